// Package relay serves an agent's port.
//
// A Hadoop ApplicationMaster starts and stops a container by calling the container's node. On rmserver
// the server answers those calls, so the node passes each connection of Hadoop's RPC on to it, byte for
// byte. The server authenticates the caller; the relay adds no rights, and dials nothing but the server.
// Every other connection is taken for HTTP.
package relay

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

const (
	// rpcMagic begins every connection of Hadoop's RPC.
	rpcMagic = "hrpc"

	// requestTimeout is the time for a connection's first bytes, and for the headers of an HTTP request.
	requestTimeout = 10 * time.Second
	maxHeaderBytes = 16 << 10
	bufferBytes    = 4 << 10

	// dialTimeout is the time for a server that does not respond, after which the client is told to try again.
	dialTimeout = 5 * time.Second
	// acceptPause follows a failure to accept, such as for want of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Config says where connections go.
type Config struct {
	// Server returns the HOST:PORT of the server that is taken to be active.
	Server func() string
	HTTP   http.Handler
}

// Server serves one listener.
type Server struct {
	cfg       Config
	conns     connTable
	httpConns *connQueue

	stop  context.CancelFunc
	tasks sync.WaitGroup
}

// Serve takes the listener over, and accepts connections until the server is closed.
func Serve(listener net.Listener, cfg Config) *Server { return serve(listener, cfg, maxConnections) }

func serve(listener net.Listener, cfg Config, limit int) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{cfg: cfg, conns: connTable{limit: limit}, httpConns: newConnQueue(listener.Addr()), stop: stop}
	web := &http.Server{Handler: cfg.HTTP, ReadTimeout: requestTimeout, MaxHeaderBytes: maxHeaderBytes}
	web.SetKeepAlivesEnabled(false)
	s.tasks.Go(func() { _ = web.Serve(s.httpConns) })
	s.tasks.Go(func() { s.accept(ctx, listener) })
	s.tasks.Go(func() {
		<-ctx.Done()
		_ = listener.Close()
		_ = web.Close()
	})
	return s
}

// Close closes the listener and every connection.
func (s *Server) Close() {
	s.stop()
	s.tasks.Wait()
}

func (s *Server) accept(ctx context.Context, listener net.Listener) {
	for ctx.Err() == nil {
		accepted, err := listener.Accept()
		if err != nil {
			_ = retry.Sleep(ctx, acceptPause)
			continue
		}
		c := s.conns.add(ctx, accepted)
		s.tasks.Go(func() { s.dispatch(c) })
	}
}

// dispatch tells the two protocols apart.
func (s *Server) dispatch(c *conn) {
	_ = c.SetReadDeadline(time.Now().Add(requestTimeout))
	start, err := c.reader.Peek(len(rpcMagic))
	_ = c.SetReadDeadline(time.Time{})
	switch {
	case err != nil:
		_ = c.Close()
	case string(start) == rpcMagic:
		s.forward(c)
	default:
		s.httpConns.push(c)
	}
}

// forward copies in both directions until either side has closed. The server bounds how long that may take.
func (s *Server) forward(client *conn) {
	defer func() { _ = client.Close() }()
	dialer := net.Dialer{Timeout: dialTimeout}
	server, err := dialer.DialContext(client.ctx, "tcp", s.cfg.Server())
	if err != nil {
		refuse(client, err)
		return
	}
	context.AfterFunc(client.ctx, func() { _ = server.Close() })
	sent := make(chan struct{})
	s.tasks.Go(func() {
		defer close(sent)
		copyBytes(server, client)
		_ = server.(*net.TCPConn).CloseWrite() // a reply may still be on its way
	})
	if err := ipc.CopyAuthentication(client, server); err != nil {
		_ = server.Close()
		_ = client.SetReadDeadline(time.Now())
		<-sent
		refuse(client, err)
		return
	}
	copyBytes(client, server)
}

// refuse has a client try again that has not authenticated yet. If its connection just closed, it would give up.
func refuse(client *conn, cause error) {
	ipc.Refuse(client, ipc.Exceptionf(ipc.TryAgain, "the node cannot reach its server: %v", cause))
}

// copyBytes hides the further methods of its arguments, with which they would bring a larger buffer.
func copyBytes(to io.Writer, from io.Reader) {
	_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, bufferBytes))
}
