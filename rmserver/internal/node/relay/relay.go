// Package relay passes the connections of Hadoop's RPC on to the server.
package relay

import (
	"context"
	"io"
	"net"
	"sync"
)

// Config says where connections go.
type Config struct {
	// Servers returns the HOST:PORT of each server, the active one first.
	Servers func() []string
}

// Server serves one listener.
type Server struct {
	stop  context.CancelFunc
	tasks sync.WaitGroup
}

// Serve accepts connections until the server is closed.
func Serve(listener net.Listener, cfg Config) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{stop: func() { stop(); _ = listener.Close() }}
	s.tasks.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.tasks.Go(func() { forward(ctx, conn, cfg.Servers()[0]) })
		}
	})
	return s
}

func forward(ctx context.Context, conn net.Conn, address string) {
	defer conn.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	go func() { _, _ = io.Copy(server, conn); _ = server.Close() }()
	_, _ = io.Copy(conn, server)
}

// Close ends every connection.
func (s *Server) Close() {
	s.stop()
	s.tasks.Wait()
}
