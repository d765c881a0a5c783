package ipc

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc/digestmd5"
)

// Buffer holds up to [MaxFrameBytes], and need not do so in memory.
type Buffer interface {
	io.Writer
	io.ReaderAt
	Size() int64
	Close()
}

// decrypter reads the stream that a client sends in encrypted pieces. It gives out nothing of a piece until all
// of that is verified. Java ignores the size that SASL has agreed on, so a piece may be as large as a call.
type decrypter struct {
	source    io.Reader
	cipher    *digestmd5.Cipher
	newBuffer func() Buffer

	piece  Buffer // nil unless it has unread bytes
	offset int64
}

func (d *decrypter) Read(into []byte) (int, error) {
	for d.piece == nil || d.piece.Size() == 0 {
		d.discard()
		if err := d.nextPiece(); err != nil {
			d.discard()
			return 0, err
		}
	}
	n, err := d.piece.ReadAt(into[:min(int64(len(into)), d.piece.Size()-d.offset)], d.offset)
	d.offset += int64(n)
	if d.offset == d.piece.Size() {
		d.discard()
	}
	return n, err
}

func (d *decrypter) nextPiece() error {
	f, header, err := openFrame(d.source, MaxFrameBytes+MaxHeaderBytes)
	if err != nil {
		return err
	}
	if header.CallID != SASLCallID {
		return malformed("a frame", "it is not encrypted")
	}
	size, err := readToWrapped(f)
	if err != nil {
		return err
	}
	d.piece, d.offset = d.newBuffer(), 0
	err = d.cipher.Unwrap(d.piece, f, size)
	if errors.Is(err, digestmd5.ErrAltered) {
		return Exceptionf(TryAgain, "%v; check the network between the client and the server", err)
	}
	return err
}

// wrapStart is how a [SASLMessage] with an encrypted piece starts: its state, and the tag of its token.
var wrapStart = [...]byte{2<<3 | byte(protowire.VarintType), byte(SASLWrap), 3<<3 | byte(protowire.BytesType)}

// readToWrapped reads a [SASLMessage] up to the bytes of its token, and returns their number.
func readToWrapped(f *frame) (int64, error) {
	if _, err := f.lastLength(); err != nil {
		return 0, err
	}
	var start [len(wrapStart)]byte
	if _, err := io.ReadFull(f, start[:]); err != nil {
		return 0, err
	}
	if start != wrapStart {
		return 0, malformed("a frame", "it is not encrypted")
	}
	return f.lastLength()
}

func (d *decrypter) discard() {
	if d.piece != nil {
		d.piece.Close()
		d.piece = nil
	}
}
