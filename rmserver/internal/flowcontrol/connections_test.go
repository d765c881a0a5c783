package flowcontrol

import (
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// testListener is a real listener on loopback, whose table the test can make small.
type testListener struct {
	*listener
	t *testing.T
}

func listen(t *testing.T, maxTotal, maxPerUser int) testListener {
	c := newController(t, Config{UserConnections: maxPerUser})
	c.conns.maxTotal = maxTotal
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tcp.Close() })
	return testListener{c.Listen(tcp).(*listener), t}
}

// connect returns both ends of a new connection.
func (l testListener) connect() (client net.Conn, server *Conn) {
	l.t.Helper()
	client, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		l.t.Fatal(err)
	}
	accepted, err := l.Accept()
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() {
		_ = client.Close()
		_ = accepted.Close()
	})
	return client, ConnOf(accepted)
}

// request returns a new connection on which a request is in progress.
func (l testListener) request(p Principal) *Conn {
	l.t.Helper()
	_, c := l.connect()
	c.BeginRequest(0)
	if err := c.Claim(p); err != nil {
		l.t.Fatal(err)
	}
	return c
}

func wantClosed(t *testing.T, conns []*Conn, want ...int) {
	t.Helper()
	var closed []int
	for i, c := range conns {
		if c.SetDeadline(time.Time{}) != nil {
			closed = append(closed, i)
		}
	}
	if !slices.Equal(closed, want) {
		t.Errorf("the connections %v are closed, want %v", closed, want)
	}
}

func TestUserAtTheLimitLosesAnIdleConnectionOrIsRefused(t *testing.T) {
	l := listen(t, 100, 3)
	conns := []*Conn{l.request(ana), l.request(ana), l.request(ana)}
	_, extra := l.connect()
	if err := extra.Claim(ana); api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("the fourth request got %v", err)
	}
	conns[1].EndRequest()
	conns = append(conns, l.request(ana), l.request(bob), l.request(Principal{Account: ana.Account, Masters: 1}))
	for range 5 {
		conns = append(conns, l.request(admin))
	}
	wantClosed(t, conns, 1)
}

func TestFullServerTakesFromWhoeverHoldsMost(t *testing.T) {
	l := listen(t, 7, 100)
	conns := []*Conn{l.request(node), l.request(bob)}
	for range 5 {
		conns = append(conns, l.request(ana))
	}
	conns[1].EndRequest()
	conns[4].EndRequest()
	conns = append(conns, l.request(admin), l.request(bob))
	wantClosed(t, conns, 2, 4)
}

func TestSilentConnectionsGiveWayOnceTheyHaveHadTimeToShowAToken(t *testing.T) {
	l := listen(t, 4, 100)
	conns := []*Conn{l.request(node)}
	for range 3 {
		_, silent := l.connect()
		conns = append(conns, silent)
	}
	if wait := l.table.add(&Conn{}, conns[1].entry.accepted.Add(newConnectionGrace-1)); wait != 1 {
		t.Errorf("a further connection waits %v", wait)
	}
	wantClosed(t, conns)
	conns[1].entry.accepted = time.Now().Add(-newConnectionGrace)
	wantClosed(t, append(conns, l.request(bob)), 1)
}

func TestConnectionsWithoutATokenHaveALimitOfTheirOwn(t *testing.T) {
	table, now := newConnTable(1<<20, 1, nil), time.Now()
	added := 0
	for added <= AnonymousConnections && table.add(&Conn{}, now) == 0 {
		added++
	}
	if added != AnonymousConnections {
		t.Errorf("%d were added", added)
	}
}

func TestOldestLargeHeadersGiveWay(t *testing.T) {
	l := listen(t, 100, 100)
	var conns []*Conn
	send := func(bytes int) *Conn {
		client, c := l.connect()
		go func() { _, _ = client.Write(make([]byte, bytes)) }()
		if _, err := io.CopyN(io.Discard, c, int64(bytes)); err != nil {
			t.Fatal(err)
		}
		conns = append(conns, c)
		return c
	}
	const large = 900_001
	send(2_437)                   // a browser's TLS handshake
	send(large).BeginRequest(500) // that was a body
	send(large).BeginRequest(large)
	for range HeaderMemory/large + 1 {
		send(large)
	}
	wantClosed(t, conns, 2, 3)
	for _, c := range conns {
		_ = c.Close()
	}
	if l.table.total != 0 || l.table.largeHeaderBytes != 0 || len(l.table.byAccount) != 0 {
		t.Errorf("%d connections and %d bytes are still charged", l.table.total, l.table.largeHeaderBytes)
	}
}
