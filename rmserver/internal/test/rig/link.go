package rig

import (
	"net"
	"sync"
	"testing"
)

// Link is a TCP proxy to one target, which a test can cut or stall.
type Link struct {
	Address string
	target  string

	mu      sync.Mutex
	changed sync.Cond
	cut     bool
	stalled bool
	budget  int                   // if positive, the link is cut after so many more bytes to the target
	conns   map[net.Conn]net.Conn // from each caller's connection to the one with the target
}

// NewLink returns a link that passes all data.
func NewLink(tb testing.TB, target string) *Link {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	l := &Link{Address: listener.Addr().String(), target: target, conns: map[net.Conn]net.Conn{}}
	l.changed.L = &l.mu
	tb.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go l.proxy(conn)
		}
	}()
	return l
}

// Cut closes every connection, and each new one.
func (l *Link) Cut() { l.change(func() { l.cut, l.stalled = true, false }) }

// CutAfter cuts the link once about so many more bytes have gone to its target.
func (l *Link) CutAfter(bytes int) { l.change(func() { l.budget = bytes }) }

// Stall holds all data back without closing anything, and delivers it when the stall ends.
func (l *Link) Stall() { l.change(func() { l.stalled = true }) }

// Heal undoes a cut or a stall.
func (l *Link) Heal() { l.change(func() { l.cut, l.stalled, l.budget = false, false, 0 }) }

// Connections returns how many are open. One that its caller has closed counts until
// the target has reacted to that.
func (l *Link) Connections() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

func (l *Link) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	if l.cut {
		for caller, target := range l.conns {
			_ = caller.Close()
			_ = target.Close()
		}
	}
	l.changed.Broadcast()
}

func (l *Link) proxy(caller net.Conn) {
	defer caller.Close()
	target, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	defer target.Close()
	l.change(func() { l.conns[caller] = target })
	defer l.change(func() { delete(l.conns, caller) })
	go func() {
		l.copy(target, caller, true)
		_ = target.(*net.TCPConn).CloseWrite()
	}()
	l.copy(caller, target, false)
}

func (l *Link) copy(to, from net.Conn, toTarget bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		if !l.admit(n, toTarget) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

// admit waits until a stall ends, and reports whether n bytes may pass.
func (l *Link) admit(n int, toTarget bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.stalled {
		l.changed.Wait()
	}
	if toTarget && l.budget > 0 {
		l.budget -= n
		l.cut = l.cut || l.budget <= 0
	}
	return !l.cut
}
