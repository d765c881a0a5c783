package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// requestBody is a body that was received before its handler ran, so that a slow sender
// holds neither a turn nor memory. Handlers get at it through [bodyOf].
type requestBody struct {
	*io.SectionReader
	err error // the refusal of a body that is too large or did not arrive

	buffer *flowcontrol.Buffer
	commas int64
	rest   io.Reader // what the spool had no room for, or nil
}

// receiveBody reads as much of a body as the buffer takes. One that declares too much is refused unread.
func receiveBody(r *http.Request, buffer *flowcontrol.Buffer) *requestBody {
	b := &requestBody{buffer: buffer}
	if r.ContentLength > maxBodyBytes {
		b.err = bodyError(nil, r.ContentLength)
		return b
	}
	chunkBytes := int64(flowcontrol.BlockBytes)
	if r.ContentLength > 0 {
		chunkBytes = min(chunkBytes, r.ContentLength)
	}
	source := io.LimitReader(r.Body, maxBodyBytes+1)
	_, err := io.CopyBuffer(writerFunc(func(chunk []byte) (int, error) {
		b.commas += int64(bytes.Count(chunk, []byte(",")))
		n, err := buffer.Write(chunk)
		if err != nil {
			b.rest = io.MultiReader(bytes.NewReader(chunk[n:]), source)
		}
		return n, err
	}), source, make([]byte, chunkBytes))
	if b.rest == nil {
		b.err = bodyError(err, buffer.Size())
	}
	b.SectionReader = io.NewSectionReader(buffer, 0, buffer.Size())
	return b
}

// memoryNeeded is what to reserve before decoding, and 0 for a body too small to matter.
// A list of tiny values grows far more than a long string does, so each comma counts extra.
func (b *requestBody) memoryNeeded() int64 {
	const bytesPerValue, negligible = 64, 32 << 10
	need := b.buffer.Size() + b.commas*bytesPerValue
	switch {
	case b.rest != nil:
		return maxBodyBytes
	case b.err != nil || need <= negligible:
		return 0
	}
	return need
}

// receiveRest reads into memory what the spool had no room for.
func (b *requestBody) receiveRest(w http.ResponseWriter) {
	if b.rest == nil {
		return
	}
	// The wait for a turn and for memory was not the sender's doing.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestTimeout))
	whole, err := io.ReadAll(io.MultiReader(b.SectionReader, b.rest))
	b.SectionReader, b.err = sectionOf(whole), bodyError(err, int64(len(whole)))
}

func (b *requestBody) Close() error {
	b.buffer.Close()
	return nil
}

// bodyOf returns the whole body of a request that has come through [server.serve].
func bodyOf(r *http.Request) (*io.SectionReader, error) {
	if body, ok := r.Body.(*requestBody); ok {
		return body.SectionReader, body.err
	}
	return sectionOf(nil), nil
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// bodyError returns the refusal of a body of the given size whose reading ended with err, or nil.
func bodyError(err error, size int64) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return api.Errorf(api.CodeRequestTimeout, "body", "it did not arrive within the limit of %s for a request; send it again",
			api.FormatDuration(requestTimeout))
	case err != nil:
		return invalid("body", "it broke off (%v); send it again", err)
	case size > maxBodyBytes:
		return api.Errorf(api.CodeBodyTooLarge, "body",
			"it is larger than the limit of %d MiB; name large files as local resources, or let the command fetch them",
			maxBodyBytes>>20)
	}
	return nil
}
