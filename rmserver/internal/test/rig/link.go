package rig

import (
	"net"
	"sync"
	"testing"
)

// Link carries TCP connections to one address, until it is cut or stalled.
type Link struct {
	Address string
	to      string

	mu      sync.Mutex
	changed sync.Cond
	cut     bool
	stalled bool
	budget  int // if positive, the bytes toward the target after which it is cut
	conns   map[net.Conn]bool
}

// NewLink returns a link that is whole.
func NewLink(tb testing.TB, to string) *Link {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	l := &Link{Address: listener.Addr().String(), to: to, conns: map[net.Conn]bool{}}
	l.changed.L = &l.mu
	tb.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go l.carry(conn)
		}
	}()
	return l
}

// Cut closes every connection, and each new one.
func (l *Link) Cut() { l.change(func() { l.cut, l.stalled = true, false }) }

// CutAfter cuts the link once about so many more bytes have gone to its target.
func (l *Link) CutAfter(bytes int) { l.change(func() { l.budget = bytes }) }

// Stall holds all data back without a sign, and delivers it late.
func (l *Link) Stall() { l.change(func() { l.stalled = true }) }

// Mend undoes a cut or a stall.
func (l *Link) Mend() { l.change(func() { l.cut, l.stalled, l.budget = false, false, 0 }) }

func (l *Link) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f(); l.cut {
		for conn := range l.conns {
			_ = conn.Close()
		}
	}
	l.changed.Broadcast()
}

func (l *Link) carry(near net.Conn) {
	defer near.Close()
	far, err := net.Dial("tcp", l.to)
	if err != nil {
		return
	}
	defer far.Close()
	l.change(func() { l.conns[near] = true })
	defer l.change(func() { delete(l.conns, near) })
	go l.pump(near, far, false)
	l.pump(far, near, true)
}

func (l *Link) pump(to, from net.Conn, forward bool) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if !l.admit(n, forward) {
			return
		}
		if _, broken := to.Write(buffer[:n]); err != nil || broken != nil {
			return
		}
	}
}

// admit waits out a stall, and reports whether n bytes may pass.
func (l *Link) admit(n int, forward bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.stalled {
		l.changed.Wait()
	}
	if forward && l.budget > 0 {
		l.budget -= n
		l.cut = l.cut || l.budget <= 0
	}
	return !l.cut
}
