// Package ipc is the server's end of Hadoop's IPC, version 9: frames, authentication by a token over SASL,
// and calls that may overlap. It knows no protocol that runs on it.
//
// A frame is a length of four bytes and then messages, each after its own length. A client opens with
// [Magic], authenticates, and sends a frame for each call. The replies may come in any order.
// If the client chose encryption, the stream of those frames travels in pieces, each in a frame of SASL.
//
// No large frame is held in memory, and no read or write waits for ever. An [*Exception] from a read
// is the client's fault: pass it to [Conn.Close], so that the client learns the cause.
package ipc

import (
	"bufio"
	"context"
	"io"
	"net"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc/digestmd5"
)

// The limits of a connection. The guide to limits states them.
const (
	// MaxHeaderBytes bounds each frame before authentication, and each header after it.
	MaxHeaderBytes = 4 << 10
	MaxFrameBytes  = 16 << 20

	AuthenticationTimeout = 10 * time.Second
	frameTimeout          = time.Minute
	idleTimeout           = 15 * time.Minute
	// writeTimeout is for each chunkBytes bytes, so a reply of any size reaches a slow reader.
	writeTimeout = 30 * time.Second
	chunkBytes   = 32 << 10
	// closeTimeout is how long a client has to finish its sending, and read why its connection ends.
	closeTimeout = 2 * time.Second
)

// Conn is a client's connection. One goroutine reads from it, and any number may reply meanwhile.
type Conn struct {
	socket    net.Conn
	ctx       context.Context
	stopWatch func() bool

	received  *bufio.Reader
	decrypter *decrypter // nil without encryption

	writeMu   sync.Mutex
	encrypter *digestmd5.Cipher // nil without encryption
}

// NewConn returns a connection that is yet to be authenticated, and must be closed. Its reads fail once ctx has ended.
func NewConn(ctx context.Context, socket net.Conn) *Conn {
	c := &Conn{socket: socket, ctx: ctx, received: bufio.NewReader(socket)}
	c.stopWatch = context.AfterFunc(ctx, func() { _ = socket.SetReadDeadline(time.Now()) })
	return c
}

// Refuse ends a new connection with an exception, which the client raises from its call.
func Refuse(socket net.Conn, e *Exception) { NewConn(context.Background(), socket).Close(e) }

// readWithin sets the deadline of the reads that follow.
func (c *Conn) readWithin(timeout time.Duration) error {
	err := c.socket.SetReadDeadline(time.Now().Add(timeout))
	if c.ctx.Err() != nil { // which may have set its own deadline just before
		return c.ctx.Err()
	}
	return err
}

// Close ends the connection. Unless e is nil, the client raises it from every call that has no reply.
func (c *Conn) Close(e *Exception) {
	c.stopWatch()
	defer c.socket.Close()
	if c.decrypter != nil {
		c.decrypter.discard()
	}
	if e == nil || c.sendException(RequestHeader{CallID: noCallID}, StatusFatal, fatalUnknown, e) != nil {
		return
	}
	// To close with unread data would reset the connection, and the client would not read the exception.
	_ = c.socket.SetReadDeadline(time.Now().Add(closeTimeout))
	_, _ = io.Copy(io.Discard, c.received)
}
