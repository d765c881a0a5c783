package relay

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// authenticated stands for a server's side of the authentication: two frames.
const authenticated = "\x00\x00\x00\x05offer" + "\x00\x00\x00\x07success"

// echoServer authenticates and greets each connection, and then returns what it is sent.
func echoServer(t *testing.T, greeting string) (address string) {
	t.Helper()
	return startServer(t, func(conn net.Conn) {
		_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(authenticated+greeting), conn))
	})
}

func startServer(t *testing.T, serve func(net.Conn)) (address string) {
	t.Helper()
	listener := listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

type testRelay struct {
	*Server
	t       *testing.T
	address string
	server  atomic.Value
}

func start(t *testing.T, server string, limit int) *testRelay {
	t.Helper()
	listener := listen(t)
	r := &testRelay{t: t, address: listener.Addr().String()}
	r.server.Store(server)
	r.Server = serve(listener, Config{
		Server: func() string { return r.server.Load().(string) },
		HTTP:   http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "path "+r.URL.Path) }),
	}, limit)
	t.Cleanup(r.Close)
	return r
}

func (r *testRelay) dial(parts ...string) *net.TCPConn {
	r.t.Helper()
	conn, err := new(net.Dialer).DialContext(r.t.Context(), "tcp", r.address)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	for _, part := range parts {
		_, _ = io.WriteString(conn, part)
	}
	return conn.(*net.TCPConn)
}

func expect(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

// rest returns what arrives until the relay closes the connection.
func rest(t *testing.T, conn net.Conn) string {
	t.Helper()
	got, err := io.ReadAll(conn)
	if err != nil {
		t.Fatalf("the connection did not end in order: %v", err)
	}
	return string(got)
}

func TestRPCPassesUnchangedInBothDirections(t *testing.T) {
	conn := start(t, echoServer(t, ""), maxConnections).dial("h", "rp", "c")
	sent := make([]byte, 300_007)
	_, _ = rand.Read(sent)
	go func() {
		_, _ = io.Copy(conn, bytes.NewReader(sent))
		_ = conn.CloseWrite()
	}()
	if got := rest(t, conn); got != authenticated+rpcMagic+string(sent) {
		t.Errorf("%d bytes came back, and are not the %d that were sent", len(got)-len(authenticated), len(rpcMagic)+len(sent))
	}
}

func TestOnlyRPCReachesTheServer(t *testing.T) {
	r := start(t, echoServer(t, "the server"), maxConnections)
	r.dial() // a silent peer holds up nobody
	if got := rest(t, r.dial("GET /ws/v1/cluster HTTP/1.1\r\nHost: node\r\n\r\n")); !strings.HasSuffix(got, "path /ws/v1/cluster") {
		t.Errorf("HTTP got %q, want the handler's reply", got)
	}
	if got := rest(t, r.dial("hrpX\r\n\r\n")); !strings.Contains(got, "400 Bad Request") {
		t.Errorf("another protocol got %q, want a refusal", got)
	}
}

func TestEachConnectionGoesToTheServerThatIsActiveThen(t *testing.T) {
	r := start(t, echoServer(t, "first "), maxConnections)
	expect(t, r.dial(rpcMagic), authenticated+"first hrpc")

	r.server.Store("127.0.0.1:0") // nothing can listen there
	conn := r.dial(rpcMagic)
	_ = conn.CloseWrite()
	if got := rest(t, conn); !strings.Contains(got, ipc.TryAgain) || !strings.Contains(got, "cannot reach its server") {
		t.Errorf("without a server the client got %q, want to be told to try again", got)
	}

	r.server.Store(echoServer(t, "second "))
	expect(t, r.dial(rpcMagic), authenticated+"second hrpc")
}

func TestAClientIsToldToTryAgainIfTheServerDiesWhileItAuthenticates(t *testing.T) {
	const offerBytes = 9
	for cut := range len(authenticated) + 1 {
		conn := start(t, startServer(t, func(conn net.Conn) {
			_, _ = io.CopyN(io.Discard, conn, int64(len(rpcMagic)))
			_, _ = io.WriteString(conn, authenticated[:cut])
		}), maxConnections).dial(rpcMagic)
		if cut == len(authenticated) { // what follows may be encrypted
			if got := rest(t, conn); got != authenticated {
				t.Errorf("after the authentication the client got %q, want nothing added", got)
			}
			continue
		}
		if cut >= offerBytes {
			expect(t, conn, authenticated[:offerBytes])
		}
		var length uint32
		_ = binary.Read(conn, binary.BigEndian, &length)
		if frame, _ := io.ReadAll(io.LimitReader(conn, int64(length))); !bytes.Contains(frame, []byte(ipc.TryAgain)) {
			t.Errorf("after %d bytes from the server the next frame is %q, want to be told to try again", cut, frame)
		}
	}
}

func TestAFullTableClosesTheIdlestConnection(t *testing.T) {
	r := start(t, echoServer(t, ""), 3)
	var conns []net.Conn
	for range 3 {
		conn := r.dial(rpcMagic)
		expect(t, conn, authenticated+rpcMagic)
		conns = append(conns, conn)
	}
	busy, idlest := conns[0], conns[1]
	_, _ = io.WriteString(busy, "before")
	expect(t, busy, "before")

	expect(t, r.dial(rpcMagic), authenticated+rpcMagic)
	rest(t, idlest)
	_, _ = io.WriteString(busy, "after")
	expect(t, busy, "after")
}

func TestTheHostWithMostConnectionsMakesRoom(t *testing.T) {
	table := connTable{limit: 3}
	var victim *conn
	for i, host := range []string{"master", "greedy", "greedy", "greedy"} {
		c := &conn{host: host}
		c.lastUsed.Store(int64(i))
		victim = table.insert(c)
	}
	if victim == nil || victim.lastUsed.Load() != 1 {
		t.Errorf("the victim is %+v, want the first connection of the greedy host", victim)
	}
}

func TestCloseEndsEveryConnection(t *testing.T) {
	r := start(t, echoServer(t, ""), maxConnections)
	silent, relayed := r.dial(), r.dial(rpcMagic)
	expect(t, relayed, authenticated+rpcMagic)
	r.Close()
	rest(t, silent)
	rest(t, relayed)
}
