package ipc

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

// Call is a request whose headers have arrived.
type Call struct {
	MethodHeader
	// Request gives the encoded request. Read it to its end before the next frame.
	Request io.Reader

	header RequestHeader
}

// AwaitFrame returns when the client has begun to send its next frame.
func (c *Conn) AwaitFrame() error {
	if err := c.readWithin(idleTimeout); err != nil {
		return err
	}
	if c.decrypter != nil && c.decrypter.piece != nil {
		return nil
	}
	_, err := c.received.Peek(1)
	return err
}

// ReadCall reads the start of the next frame. It returns no call for a frame that needs no reply: a
// ping, or the connection's context, whose user counts for nothing beside the token.
func (c *Conn) ReadCall() (*Call, error) {
	if err := c.readWithin(frameTimeout); err != nil {
		return nil, err
	}
	var source io.Reader = c.received
	if c.decrypter != nil {
		source = c.decrypter
	}
	f, header, err := openFrame(source, MaxFrameBytes)
	switch {
	case err != nil:
		return nil, err
	case header.CallID == PingCallID, header.CallID == ContextCallID:
		return nil, f.skip()
	case header.CallID < 0:
		return nil, malformed("a call", "its id is negative")
	}
	call := &Call{Request: f, header: header}
	if err := f.decode(&call.MethodHeader); err != nil {
		return nil, err
	}
	if _, err := f.lastLength(); err != nil {
		return nil, err
	}
	return call, nil
}

// Reply sends an encoded response of the given size. If that fails, the socket is closed.
func (c *Conn) Reply(call *Call, response io.Reader, size int64) error {
	start := wire.AppendDelimited(make([]byte, 4), responseHeader(call.header, StatusSuccess))
	start = binary.AppendUvarint(start, uint64(size))
	total := int64(len(start)) + size
	binary.BigEndian.PutUint32(start, uint32(total-4))
	return c.sendFrame(io.MultiReader(bytes.NewReader(start), response), total)
}

// Fail answers a call with an exception. If that fails, the socket is closed.
func (c *Conn) Fail(call *Call, e *Exception) error {
	return c.sendException(call.header, StatusError, errorApplication, e)
}

func (c *Conn) sendException(request RequestHeader, status Status, code ErrorCode, e *Exception) error {
	header := responseHeader(request, status)
	header.Class, header.Message, header.Code = &e.Class, new(abridge(e.Message)), &code
	frame := Frame(header)
	return c.sendFrame(bytes.NewReader(frame), int64(len(frame)))
}

func responseHeader(request RequestHeader, status Status) ResponseHeader {
	return ResponseHeader{
		CallID: uint32(request.CallID), Status: status, Version: Version, ClientID: request.ClientID, RetryCount: request.RetryCount,
	}
}

// abridge cuts the middle out of a message that quotes a huge value. The cause and the remedy are at its ends.
func abridge(message string) string {
	const end = 1024
	if len(message) <= 2*end {
		return message
	}
	return strings.ToValidUTF8(message[:end]+" ... "+message[len(message)-end:], "")
}

func (c *Conn) sendFrame(frame io.Reader, size int64) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	chunk := make([]byte, min(size, chunkBytes))
	for ; size > 0; size -= int64(len(chunk)) {
		chunk = chunk[:min(size, chunkBytes)]
		_, err := io.ReadFull(frame, chunk)
		if err == nil {
			err = c.write(chunk)
		}
		if err != nil {
			_ = c.socket.Close() // nothing can follow a part of a frame
			return err
		}
	}
	return nil
}

// write sends the next piece of the stream. After the authentication it needs writeMu held.
func (c *Conn) write(piece []byte) error {
	if c.encrypter != nil {
		piece = saslFrame(SASLMessage{State: SASLWrap, Token: c.encrypter.Wrap(piece)})
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := c.socket.Write(piece)
	return err
}
