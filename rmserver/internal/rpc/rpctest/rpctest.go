// Package rpctest is a client of Hadoop's RPC for tests. It never repeats a call.
package rpctest

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc/digestmd5"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

// The protocols.
const (
	ClientProtocol    = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB"
	MasterProtocol    = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB"
	ContainerProtocol = "org.apache.hadoop.yarn.api.ContainerManagementProtocolPB"
)

// Options are those of a connection.
type Options struct {
	// Encrypt chooses auth-conf.
	Encrypt bool
}

// Client is one connection. Its calls may overlap.
type Client struct {
	socket   net.Conn
	received *bufio.Reader

	writeMu  sync.Mutex
	toServer *digestmd5.Cipher // nil without encryption, as is toClient
	toClient *digestmd5.Cipher
	plain    bytes.Buffer // decrypted and not yet read

	mu      sync.Mutex
	nextID  int32
	pending map[int32]chan reply

	ended chan struct{}
	cause error // of the end
}

type reply struct {
	header   ipc.ResponseHeader
	response []byte // after its length
}

// Dial returns a client that is closed when the test ends. address may be a server's URL.
func Dial(tb testing.TB, address string, token api.HadoopToken) *Client {
	tb.Helper()
	c, err := Connect(tb.Context(), address, token, Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(c.Close)
	return c
}

// Connect returns an authenticated client, which must be closed. address may be a server's URL.
func Connect(ctx context.Context, address string, token api.HadoopToken, o Options) (*Client, error) {
	if _, hostPort, isURL := strings.Cut(address, "://"); isURL {
		address = hostPort
	}
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return NewClient(socket, token, o)
}

// NewClient is [Connect] on a socket that is open.
func NewClient(socket net.Conn, token api.HadoopToken, o Options) (*Client, error) {
	c := &Client{socket: socket, received: bufio.NewReader(socket), pending: map[int32]chan reply{}, ended: make(chan struct{})}
	if err := c.authenticate(token, o); err != nil {
		_ = socket.Close()
		return nil, err
	}
	go func() {
		c.cause = c.receive()
		_ = socket.Close()
		close(c.ended)
	}()
	return c, nil
}

// Close hangs up, and ends the calls in progress.
func (c *Client) Close() {
	_ = c.socket.Close()
	<-c.ended
}

// Raw is an encoded message of any type, which a call takes as a request and, by a pointer, as a response.
type Raw []byte

// Call decodes the reply into response, unless that is nil. A refusal is an [*ipc.Exception].
func (c *Client) Call(protocol, method string, request, response any) error {
	answered := make(chan reply, 1)
	c.mu.Lock()
	id := c.nextID
	c.nextID++
	c.pending[id] = answered
	c.mu.Unlock()
	// If sending fails, so does receiving, and that may find the reason.
	_ = c.Send(callFrame(id, ipc.MethodHeader{Method: method, Protocol: protocol, Version: 1}, request))

	var r reply
	select {
	case r = <-answered:
	case <-c.ended:
		if len(answered) == 0 {
			return c.cause
		}
		r = <-answered
	}
	if r.header.Status != ipc.StatusSuccess || response == nil {
		return exceptionOf(r.header)
	}
	if raw, ok := response.(*Raw); ok {
		*raw, _ = protowire.ConsumeBytes(r.response)
		return nil
	}
	_, err := wire.ConsumeDelimited(r.response, response)
	return err
}

func callFrame(id int32, method ipc.MethodHeader, request any) []byte {
	encoded, ok := request.(Raw)
	if !ok {
		encoded = wire.Marshal(request)
	}
	frame := protowire.AppendBytes(ipc.Frame(ipc.RequestHeader{CallID: id}, method), encoded)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

// Send writes any bytes, encrypted if the connection is.
func (c *Client) Send(data []byte) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if c.toServer != nil {
		data = saslFrame(ipc.SASLMessage{State: ipc.SASLWrap, Token: c.toServer.Wrap(data)})
	}
	_, err := c.socket.Write(data)
	return err
}

// Wait returns why the connection has ended.
func (c *Client) Wait() error {
	<-c.ended
	return c.cause
}

// Class returns the class of the exception that err is, without its package, or "".
func Class(err error) string {
	if e, ok := errors.AsType[*ipc.Exception](err); ok {
		return e.Class[strings.LastIndexAny(e.Class, ".$")+1:]
	}
	return ""
}

func (c *Client) authenticate(token api.HadoopToken, o Options) error {
	start := append([]byte(ipc.Magic), ipc.Version, 0, ipc.WithSASL)
	offer, err := c.exchangeSASL(append(start, saslFrame(ipc.SASLMessage{State: ipc.SASLNegotiate})...))
	if err != nil {
		return err
	}
	challenge, err := digestmd5.ParseChallenge(offer.Auths[0].Challenge)
	if err != nil {
		return err
	}
	response := digestmd5.Response{
		Challenge: challenge, Username: base64.StdEncoding.EncodeToString(token.Identifier),
		ClientNonce: rand.Text(), URI: "/" + offer.Auths[0].ServerID, QOP: digestmd5.Auth,
	}
	if o.Encrypt {
		response.QOP = digestmd5.AuthConf
	}
	password := base64.StdEncoding.EncodeToString(token.Password)
	success, err := c.exchangeSASL(saslFrame(ipc.SASLMessage{State: ipc.SASLInitiate, Token: response.Sign(password), Auths: offer.Auths[:1]}))
	if err != nil {
		return err
	}
	if !bytes.Equal(success.Token, response.Confirmation(password)) {
		return errors.New("the server does not know the password")
	}
	if o.Encrypt {
		c.toServer, c.toClient = response.Ciphers(password)
	}
	return c.Send(ipc.Frame(ipc.RequestHeader{CallID: ipc.ContextCallID}, struct{}{}))
}

func saslFrame(message ipc.SASLMessage) []byte {
	return ipc.Frame(ipc.RequestHeader{CallID: ipc.SASLCallID}, message)
}

func (c *Client) exchangeSASL(data []byte) (ipc.SASLMessage, error) {
	if err := c.Send(data); err != nil {
		return ipc.SASLMessage{}, err
	}
	return readSASL(c.received)
}

func readSASL(source io.Reader) (message ipc.SASLMessage, err error) {
	r, err := readReply(source)
	if err == nil {
		_, err = wire.ConsumeDelimited(r.response, &message)
	}
	return message, err
}

// receive hands out replies until the connection ends.
func (c *Client) receive() error {
	var source io.Reader = c.received
	if c.toClient != nil {
		source = decrypter{c}
	}
	for {
		r, err := readReply(source)
		if err != nil {
			return err
		}
		c.mu.Lock()
		if answered, ok := c.pending[int32(r.header.CallID)]; ok {
			answered <- r
			delete(c.pending, int32(r.header.CallID))
		}
		c.mu.Unlock()
	}
}

type decrypter struct{ *Client }

func (d decrypter) Read(into []byte) (int, error) {
	if d.plain.Len() == 0 {
		message, err := readSASL(d.received)
		if err != nil {
			return 0, err
		}
		if err := d.toClient.Unwrap(&d.plain, bytes.NewReader(message.Token), int64(len(message.Token))); err != nil {
			return 0, err
		}
	}
	return d.plain.Read(into)
}

// ReadFatal returns the exception with which the server ends a socket that a test has written to by itself.
func ReadFatal(socket io.Reader) error {
	for {
		if _, err := readReply(socket); err != nil {
			return err
		}
	}
}

// readReply returns a fatal reply as an error.
func readReply(source io.Reader) (r reply, err error) {
	var length uint32
	if err := binary.Read(source, binary.BigEndian, &length); err != nil {
		return r, err
	}
	frame := make([]byte, length)
	if _, err := io.ReadFull(source, frame); err != nil {
		return r, err
	}
	r.response, err = wire.ConsumeDelimited(frame, &r.header)
	if err == nil && r.header.Status == ipc.StatusFatal {
		err = exceptionOf(r.header)
	}
	return r, err
}

func exceptionOf(header ipc.ResponseHeader) error {
	if header.Status == ipc.StatusSuccess {
		return nil
	}
	return &ipc.Exception{Class: *header.Class, Message: *header.Message}
}
