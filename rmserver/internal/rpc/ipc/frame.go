package ipc

import (
	"encoding/binary"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

// Frame returns a frame of messages.
func Frame(messages ...any) []byte {
	frame := make([]byte, 4)
	for _, message := range messages {
		frame = wire.AppendDelimited(frame, message)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

// frame reads one frame as it arrives.
type frame struct {
	source io.Reader
	left   int64
}

// openFrame reads the length and the header of the next frame.
func openFrame(source io.Reader, maxBytes int64) (*frame, RequestHeader, error) {
	var header RequestHeader
	var length uint32
	if err := binary.Read(source, binary.BigEndian, &length); err != nil {
		return nil, header, err
	}
	if int64(length) > maxBytes {
		return nil, header, Exceptionf(BadFrame,
			"a frame of %d bytes is larger than the limit of %d; send less at a time, and large files as local resources", length, maxBytes)
	}
	f := &frame{source: source, left: int64(length)}
	err := f.decode(&header)
	return f, header, err
}

// Read fails with [io.ErrUnexpectedEOF] if the connection ends within the frame.
func (f *frame) Read(into []byte) (int, error) {
	if f.left == 0 {
		return 0, io.EOF
	}
	n, err := f.source.Read(into[:min(int64(len(into)), f.left)])
	f.left -= int64(n)
	if err == io.EOF && f.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (f *frame) ReadByte() (byte, error) {
	if f.left == 0 {
		return 0, malformed("a frame", "it ends too early")
	}
	var b [1]byte
	_, err := io.ReadFull(f, b[:])
	return b[0], err
}

// length reads the length of what follows, which must lie within the frame.
func (f *frame) length() (int64, error) {
	n, err := binary.ReadUvarint(f)
	if err == nil && n > uint64(f.left) {
		return 0, malformed("a frame", "a message goes on beyond its end")
	}
	return int64(n), err
}

// lastLength reads the length of what follows, which must be all the rest of the frame.
func (f *frame) lastLength() (int64, error) {
	n, err := f.length()
	if err == nil && n != f.left {
		return 0, malformed("a frame", "it goes on after its last message")
	}
	return n, err
}

// decode reads a small message.
func (f *frame) decode(message any) error {
	n, err := f.length()
	if err != nil {
		return err
	}
	if n > MaxHeaderBytes {
		return malformed("a header", "it is too long")
	}
	data := make([]byte, n)
	if _, err := io.ReadFull(f, data); err != nil {
		return err
	}
	if err := wire.Unmarshal(data, message); err != nil {
		return malformed("a header", err)
	}
	return nil
}

// skip reads the rest.
func (f *frame) skip() error {
	_, err := io.Copy(io.Discard, f)
	return err
}
