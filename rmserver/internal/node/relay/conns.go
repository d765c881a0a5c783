package relay

import (
	"bufio"
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections bounds the memory and the descriptors that peers can take.
	maxConnections = 1024
	// writeTimeout is how long a peer may leave a reply unread.
	writeTimeout = 3 * time.Minute
)

// connTable holds the open connections. The relay cannot tell which of them have authenticated, so a full table
// refuses none: idle peers could then lock everyone out. It closes one instead, and Hadoop's clients connect again.
type connTable struct {
	limit int
	ticks atomic.Int64 // orders the uses of connections

	mu   sync.Mutex
	open map[*conn]struct{}
}

// add returns a connection that is closed when ctx ends, at the latest.
func (t *connTable) add(ctx context.Context, accepted net.Conn) *conn {
	host, _, _ := net.SplitHostPort(accepted.RemoteAddr().String())
	c := &conn{Conn: accepted, table: t, host: host, reader: bufio.NewReaderSize(accepted, len(rpcMagic))}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.markUsed()
	if victim := t.insert(c); victim != nil {
		_ = victim.Close()
	}
	context.AfterFunc(c.ctx, func() { _ = c.Close() })
	return c
}

// insert returns the connection that must make room, if any: of the host
// that has the most, the one that has been sent nothing for the longest time.
func (t *connTable) insert(c *conn) (victim *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[*conn]struct{}{}
	}
	t.open[c] = struct{}{}
	if len(t.open) <= t.limit {
		return nil
	}
	perHost := map[string]int{}
	for other := range t.open {
		perHost[other.host]++
	}
	return slices.MinFunc(slices.Collect(maps.Keys(t.open)), func(a, b *conn) int {
		return cmp.Or(cmp.Compare(perHost[b.host], perHost[a.host]), cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load()))
	})
}

func (t *connTable) remove(c *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, c)
}

// conn is a peer's connection.
type conn struct {
	net.Conn
	reader *bufio.Reader // holds the bytes that were looked at
	ctx    context.Context
	cancel context.CancelFunc

	table    *connTable
	host     string
	lastUsed atomic.Int64
}

func (c *conn) markUsed() { c.lastUsed.Store(c.table.ticks.Add(1)) }

func (c *conn) Read(into []byte) (int, error) { return c.reader.Read(into) }

func (c *conn) Write(data []byte) (int, error) {
	c.markUsed()
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	return c.Conn.Write(data)
}

func (c *conn) Close() error {
	c.table.remove(c)
	c.cancel()
	return c.Conn.Close()
}

// connQueue is a [net.Listener] for connections that have been accepted elsewhere.
type connQueue struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
}

func newConnQueue(address net.Addr) *connQueue {
	return &connQueue{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

// push waits until c is accepted or closed.
func (q *connQueue) push(c *conn) {
	select {
	case q.conns <- c:
	case <-c.ctx.Done():
	}
}

func (q *connQueue) Accept() (net.Conn, error) {
	select {
	case c := <-q.conns:
		return c, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

// Close may be called only once, as [net/http.Server] does.
func (q *connQueue) Close() error {
	close(q.closed)
	return nil
}

func (q *connQueue) Addr() net.Addr { return q.address }
