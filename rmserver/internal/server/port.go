package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
)

const (
	// firstByteTimeout is how long a new connection may be silent.
	firstByteTimeout = 10 * time.Second
	// shutdownTimeout is how long a server that stops waits for its last replies to be read.
	shutdownTimeout = time.Second
)

// sharedPort tells Hadoop's RPC from HTTP and TLS by a connection's first byte, which is a small letter only in RPC.
// As a listener it gives all but RPC. Each connection waits for its byte by itself, so a silent one delays no other.
type sharedPort struct {
	net.Listener // of flow control

	http   chan accepted
	rpc    chan net.Conn
	closed context.Context
	close  context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func sharePort(l net.Listener) *sharedPort {
	p := &sharedPort{Listener: l, http: make(chan accepted), rpc: make(chan net.Conn)}
	p.closed, p.close = context.WithCancel(context.Background())
	go p.acceptAll()
	return p
}

func (p *sharedPort) acceptAll() {
	for {
		conn, err := p.Listener.Accept()
		if err == nil {
			go p.route(flowcontrol.ConnOf(conn))
			continue
		}
		select {
		case p.http <- accepted{err: err}: // net/http pauses after it, or gives up
		case <-p.closed.Done():
			return
		}
	}
}

func (p *sharedPort) route(conn *flowcontrol.Conn) {
	stop := context.AfterFunc(p.closed, func() { _ = conn.Close() })
	first, err := peek(conn.TCPConn)
	if !stop() || err != nil {
		_ = conn.Close()
		return
	}
	toHTTP, toRPC := p.http, p.rpc
	if first == ipc.Magic[0] {
		toHTTP = nil
	} else {
		toRPC = nil
	}
	select {
	case toHTTP <- accepted{conn: conn}:
	case toRPC <- conn:
	case <-p.closed.Done():
		_ = conn.Close()
	}
}

// peek returns a connection's first byte, and leaves it to be read. That is 0 if the peer has hung up.
func peek(conn *net.TCPConn) (byte, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	_ = conn.SetReadDeadline(time.Now().Add(firstByteTimeout))
	defer conn.SetReadDeadline(time.Time{}) //nolint:errcheck // the next read fails too
	var first [1]byte
	err = raw.Read(func(fd uintptr) (done bool) {
		_, _, err := unix.Recvfrom(int(fd), first[:], unix.MSG_PEEK)
		return !errors.Is(err, unix.EAGAIN)
	})
	return first[0], err
}

func (p *sharedPort) Accept() (net.Conn, error) {
	select {
	case next := <-p.http:
		return next.conn, next.err
	case <-p.closed.Done():
		return nil, net.ErrClosed
	}
}

func (p *sharedPort) Close() error {
	p.close()
	return p.Listener.Close()
}

// serveRPC gives each connection of RPC to serve. It returns when the port is closed and they have ended.
func (p *sharedPort) serveRPC(ctx context.Context, serve rpc.Handler) {
	overdue, closeAll := context.WithCancel(context.WithoutCancel(ctx))
	defer closeAll()
	var conns sync.WaitGroup
	for {
		select {
		case conn := <-p.rpc:
			conns.Go(func() {
				stop := context.AfterFunc(overdue, func() { _ = conn.Close() })
				defer stop()
				serve(ctx, conn)
			})
		case <-p.closed.Done():
			time.AfterFunc(shutdownTimeout, closeAll)
			conns.Wait()
			return
		}
	}
}
