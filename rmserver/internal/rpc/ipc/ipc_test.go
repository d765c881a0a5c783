package ipc_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
)

var token = api.HadoopToken{Identifier: []byte("ana"), Password: []byte("password of ana")}

type authenticator struct{}

func (authenticator) Password(identifier []byte) []byte {
	return append([]byte("password of "), identifier...)
}

func (authenticator) Unknown() error { return ipc.Exceptionf(ipc.InvalidToken, "unknown") }

func (authenticator) Admit(ipc.Token, bool) (func() ipc.Buffer, error) {
	return func() ipc.Buffer { return new(buffer) }, nil
}

type buffer struct{ bytes.Buffer }

func (b *buffer) ReadAt(into []byte, offset int64) (int, error) {
	return bytes.NewReader(b.Bytes()).ReadAt(into, offset)
}

func (b *buffer) Size() int64 { return int64(b.Len()) }

func (b *buffer) Close() { b.Reset() }

// echo answers each call with its request, and returns why the connection has ended.
func echo(ctx context.Context, socket net.Conn) (err error) {
	c := ipc.NewConn(ctx, socket)
	defer func() {
		exception, _ := errors.AsType[*ipc.Exception](err)
		c.Close(exception)
	}()
	for err = c.Authenticate(authenticator{}); err == nil; {
		err = echoFrame(c)
	}
	return err
}

func echoFrame(c *ipc.Conn) error {
	if err := c.AwaitFrame(); err != nil {
		return err
	}
	call, err := c.ReadCall()
	if call == nil {
		return err
	}
	request, err := io.ReadAll(call.Request)
	if err != nil {
		return err
	}
	return c.Reply(call, bytes.NewReader(request), int64(len(request)))
}

func startEcho(t *testing.T) (socket net.Conn, ended <-chan error) {
	socket, served := net.Pipe()
	t.Cleanup(func() { _ = socket.Close() })
	result := make(chan error, 1)
	go func() { result <- echo(t.Context(), served) }()
	return socket, result
}

func newClient(t *testing.T, socket net.Conn, encrypt bool) *rpctest.Client {
	t.Helper()
	c, err := rpctest.NewClient(socket, token, rpctest.Options{Encrypt: encrypt})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

type text struct {
	Text string `pb:"1"`
}

var (
	preamble  = []byte{'h', 'r', 'p', 'c', ipc.Version, 0, ipc.WithSASL}
	negotiate = sasl(ipc.SASLMessage{State: ipc.SASLNegotiate})
	ping      = ipc.Frame(ipc.RequestHeader{CallID: ipc.PingCallID})
	hello     = ipc.Frame(ipc.RequestHeader{CallID: 900}, ipc.MethodHeader{Method: "m"}, text{"hello"})
)

func sasl(message ipc.SASLMessage) []byte {
	return ipc.Frame(ipc.RequestHeader{CallID: ipc.SASLCallID}, message)
}

func TestCallsOfAnySizeAndInAnyPieces(t *testing.T) {
	for _, encrypt := range []bool{false, true} {
		socket, _ := startEcho(t)
		c := newClient(t, socket, encrypt)
		for _, piece := range [][]byte{slices.Concat(ping, hello, ping[:3]), {}, ping[3:]} {
			if err := c.Send(piece); err != nil {
				t.Fatal(err)
			}
		}
		for _, size := range []int{0, 32<<10 - 13, 103_001} {
			var got text
			want := text{strings.Repeat("x", size)}
			if err := c.Call("p", "m", want, &got); err != nil || got != want {
				t.Errorf("encrypted %v: %d bytes came back as %d (%v)", encrypt, size, len(got.Text), err)
			}
		}
	}
}

func TestNoCallIsReadBeforeAuthentication(t *testing.T) {
	simple := sasl(ipc.SASLMessage{State: ipc.SASLInitiate, Auths: []ipc.SASLAuth{{Method: "SIMPLE"}}})
	for name, c := range map[string]struct {
		sent [][]byte
		want string
	}{
		"no SASL":         {[][]byte{[]byte("hrpc\x09\x00\x00"), hello}, "unknown"},
		"SIMPLE":          {[][]byte{preamble, negotiate, simple}, "unknown"},
		"another version": {[][]byte{[]byte("hrpc\x04\x00\xdf")}, "version 9"},
		"a call":          {[][]byte{preamble, negotiate, hello}, "a call came before"},
		"a skipped step":  {[][]byte{preamble, simple}, "out of order"},
		"a large frame":   {[][]byte{preamble, {0, 0, 0x10, 1}}, "4097 bytes is larger than the limit of 4096"},
	} {
		socket, _ := startEcho(t)
		go func() { _, _ = socket.Write(slices.Concat(c.sent...)) }()
		if err := rpctest.ReadFatal(socket); !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestBadFrameEndsTheConnectionWithItsCause(t *testing.T) {
	for want, frame := range map[string][]byte{
		"larger than the limit of 16777216": {1, 0, 0, 1},
		"ends too early":                    {0, 0, 0, 0},
		"beyond its end":                    {0, 0, 0, 2, 9, 0},
		"after its last message":            ipc.Frame(ipc.RequestHeader{}, ipc.MethodHeader{}, text{}, text{}),
		"too long":                          ipc.Frame(ipc.RequestHeader{}, ipc.MethodHeader{Method: strings.Repeat("m", 4099)}),
		"negative":                          negotiate,
	} {
		for _, encrypt := range []bool{false, true} {
			socket, _ := startEcho(t)
			c := newClient(t, socket, encrypt)
			_ = c.Send(frame)
			if err := c.Wait(); !strings.Contains(err.Error(), want) {
				t.Errorf("encrypted %v: got %v, want %q", encrypt, err, want)
			}
		}
	}
}

func TestEncryptedConnectionTakesNothingFromAThirdParty(t *testing.T) {
	for want, injected := range map[string][]byte{
		"not encrypted": hello,
		"altered":       sasl(ipc.SASLMessage{State: ipc.SASLWrap, Token: slices.Concat(hello, make([]byte, 16))}),
	} {
		socket, _ := startEcho(t)
		c := newClient(t, socket, true)
		_, _ = socket.Write(injected)
		if err := c.Wait(); !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStalledClientIsDropped(t *testing.T) {
	for want, stall := range map[time.Duration]func(*testing.T, net.Conn){
		10 * time.Second: func(_ *testing.T, socket net.Conn) { _, _ = socket.Write(preamble) },
		30 * time.Second: func(_ *testing.T, socket net.Conn) { _, _ = socket.Write(slices.Concat(preamble, negotiate)) }, // and never reads
		time.Minute:      func(t *testing.T, socket net.Conn) { _ = newClient(t, socket, true).Send(hello[:len(hello)-1]) },
		15 * time.Minute: func(t *testing.T, socket net.Conn) { newClient(t, socket, false) },
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			socket, ended := startEcho(t)
			stall(t, socket)
			if err := <-ended; !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(began) != want {
				t.Errorf("got %v after %v, want a timeout after %v", err, time.Since(began), want)
			}
		})
	}
}

// script is a socket that gives fixed bytes, and drops all that it is sent.
type script struct {
	net.Conn
	sent *bytes.Reader
}

func (s script) Read(into []byte) (int, error) { return s.sent.Read(into) }
func (script) Write(data []byte) (int, error)  { return len(data), nil }
func (script) SetReadDeadline(time.Time) error { return nil }

func (script) SetWriteDeadline(time.Time) error { return nil }

func FuzzAuthenticate(f *testing.F) {
	f.Add(slices.Concat(preamble, negotiate, sasl(ipc.SASLMessage{
		State: ipc.SASLInitiate, Auths: []ipc.SASLAuth{{Method: "TOKEN"}}, Token: []byte(`username="YW5h",nc=00000001,qop=auth`),
	})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if ipc.NewConn(t.Context(), script{sent: bytes.NewReader(data)}).Authenticate(authenticator{}) == nil {
			t.Error("it passed without having seen the challenge")
		}
	})
}

// FuzzFrames wants the server to come to an end after any bytes, sent in the stream or beside its encryption.
func FuzzFrames(f *testing.F) {
	f.Add(slices.Concat(ping, hello), false, false)
	f.Add(slices.Concat(ping, hello), true, false)
	f.Add(sasl(ipc.SASLMessage{State: ipc.SASLWrap, Token: hello}), true, true)
	f.Fuzz(func(t *testing.T, data []byte, encrypt, beside bool) {
		socket, ended := startEcho(t)
		c := newClient(t, socket, encrypt)
		if beside {
			_, _ = socket.Write(data)
		} else {
			_ = c.Send(data)
		}
		c.Close()
		if err := <-ended; errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the server waited for a client that had hung up: %v", err)
		}
	})
}
