package rpc

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// ConnectionCalls is how many calls of one connection are in progress at a time. Further ones wait unread.
const ConnectionCalls = 8

// connection takes a client's calls through the steps that package flowcontrol lists.
type connection struct {
	*server
	ipc     *ipc.Conn
	flow    *flowcontrol.Conn
	address string
	token   ipc.Token

	calls  sync.WaitGroup
	slots  chan struct{} // holds a value for each call in progress, and one for the next
	mu     sync.Mutex
	active int // the frames that are being read or answered
}

func (s *server) serveConn(ctx context.Context, socket net.Conn) {
	c := &connection{
		server: s, ipc: ipc.NewConn(ctx, socket), flow: flowcontrol.ConnOf(socket), address: socket.RemoteAddr().String(),
		slots: make(chan struct{}, ConnectionCalls),
	}
	err := c.serve(ctx)
	switch {
	case ctx.Err() != nil:
		err = flowcontrol.ErrInterrupted
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errTooSlow
	}
	c.flow.BeginRequest(0) // what the client still sends is dropped, and takes no memory
	c.ipc.Close(toException(err))
}

// serve returns why the connection ends, once no call is in progress.
func (c *connection) serve(ctx context.Context) error {
	if err := c.ipc.Authenticate(c); err != nil {
		return err
	}
	defer c.calls.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		c.slots <- struct{}{}
		if err := c.ipc.AwaitFrame(); err != nil {
			return err
		}
		c.beginFrame()
		answer, err := c.receive()
		if err != nil {
			return err
		}
		c.calls.Go(func() {
			defer c.endFrame()
			answer(ctx)
		})
	}
}

func (c *connection) beginFrame() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.active++
	c.flow.BeginRequest(0)
}

func (c *connection) endFrame() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.active--
	if c.active == 0 {
		c.flow.EndRequest()
	}
	<-c.slots
}

// receive reads a frame, and returns the rest of the work on it. An error ends the connection.
func (c *connection) receive() (answer func(context.Context), err error) {
	in, err := c.ipc.ReadCall()
	if in == nil {
		return func(context.Context) {}, err
	}
	// A token can end while its connection lasts.
	caller, principal, err := c.identify()
	if err != nil {
		return nil, err
	}
	x := &exchange{connection: c, in: in, caller: caller, principal: principal}
	if refusal := x.admit(); refusal != nil {
		_, err := io.Copy(io.Discard, in.Request)
		return func(ctx context.Context) { x.refuse(ctx, refusal) }, err
	}
	return x.answer, x.receiveRequest()
}

// identify authenticates the connection's token, and charges the connection to its holder.
func (c *connection) identify() (*auth.Caller, flowcontrol.Principal, error) {
	if !c.cfg.Active() {
		return nil, flowcontrol.Principal{}, errStandby
	}
	caller, err := c.service.AuthenticateHadoop(c.token.Identifier, c.token.Password, c.address)
	if err != nil {
		return nil, flowcontrol.Principal{}, err
	}
	principal := c.service.Principal(caller, service.Users, service.Target{})
	return caller, principal, c.flow.Claim(principal)
}

// Password implements [ipc.Authenticator].
func (c *connection) Password(identifier []byte) []byte { return c.service.HadoopPassword(identifier) }

// Unknown implements [ipc.Authenticator].
func (c *connection) Unknown() error { return auth.UnknownHadoopToken() }

// Admit implements [ipc.Authenticator].
func (c *connection) Admit(token ipc.Token, encrypted bool) (func() ipc.Buffer, error) {
	if !encrypted && c.cfg.Protection == api.RPCPrivacy {
		return nil, errUnencrypted
	}
	c.token = token
	_, principal, err := c.identify()
	return func() ipc.Buffer { return c.service.Flow().NewRequestBuffer(principal.Account) }, err
}
