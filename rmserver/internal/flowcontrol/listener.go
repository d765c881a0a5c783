package flowcontrol

import (
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Listen returns a listener whose connections are a [*Conn] each. TLS goes on top of it.
func (c *Controller) Listen(l *net.TCPListener) net.Listener { return &listener{l, c.conns} }

// limitUnsentBytes keeps the kernel from taking megabytes of each reply that nobody reads, out of
// memory that all sockets share. Unlike a small send buffer, it slows no transfer.
func limitUnsentBytes(conn *net.TCPConn) {
	const maxBytes = 128 << 10
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxBytes) })
	}
}

// maxConnections leaves some of the process's descriptors to the store, the logs and the embedded node.
func maxConnections() int {
	files := unix.Rlimit{Cur: 1024}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &files)
	n := int(min(files.Cur, 1<<30))
	return n - max(n/16, min(n/2, 256))
}

type listener struct {
	*net.TCPListener
	table *connTable
}

func (l *listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	limitUnsentBytes(tcp)
	conn := &Conn{TCPConn: tcp, table: l.table}
	for {
		wait := l.table.add(conn, time.Now())
		if wait == 0 {
			return conn, nil
		}
		time.Sleep(min(wait, 10*time.Millisecond)) // room may come sooner
	}
}

// Conn is a connection that is charged to an account: the anonymous one at first, and then
// that of its latest authenticated request. It is closed if its room is needed.
//
// For each request a front end calls [Conn.BeginRequest], [Conn.Claim] if it knows the
// caller, and [Conn.EndRequest]. All three do nothing on a nil Conn.
type Conn struct {
	*net.TCPConn
	table *connTable
	entry tableEntry

	inRequest   atomic.Bool
	headerBytes atomic.Int64 // read since the last request ended
}

// ConnOf returns the Conn that c is or encrypts, or nil.
func ConnOf(c net.Conn) *Conn {
	if encrypted, ok := c.(*tls.Conn); ok {
		c = encrypted.NetConn()
	}
	conn, _ := c.(*Conn)
	return conn
}

func (c *Conn) Read(into []byte) (int, error) {
	n, err := c.TCPConn.Read(into)
	if n > 0 && !c.inRequest.Load() {
		total := c.headerBytes.Add(int64(n))
		if total > freeHeaderBytes {
			c.table.chargeHeaders(c, total)
		}
	}
	return n, err
}

// BeginRequest says that a request's headers have arrived, and how much memory they take.
func (c *Conn) BeginRequest(headerMemory int) {
	if c == nil {
		return
	}
	c.inRequest.Store(true)
	if headerMemory <= ordinaryHeaderMemory {
		c.releaseHeaders() // most of what was counted was a handshake, or the start of a body
	}
}

// Claim charges the connection to the sender of its request. If that is one too many, and
// none of the account's others is idle, it returns a refusal: send that, and close the connection.
func (c *Conn) Claim(p Principal) error {
	if c == nil || p.Kind == Anonymous {
		return nil
	}
	return c.table.claim(c, p)
}

// EndRequest says that the reply has been sent.
func (c *Conn) EndRequest() {
	if c == nil {
		return
	}
	c.releaseHeaders()
	c.inRequest.Store(false)
}

func (c *Conn) releaseHeaders() {
	counted := c.headerBytes.Swap(0)
	if counted > freeHeaderBytes {
		c.table.chargeHeaders(c, 0)
	}
}

// Close closes the connection, and frees its room.
func (c *Conn) Close() error {
	c.table.remove(c)
	return c.TCPConn.Close()
}
