// Package blob keeps what users upload out of the records and out of memory.
//
// Content is addressed by its SHA-256. [SplitLaunch] turns the large parts of a launch into
// content, and a [Dir] holds content as files. Which content is still needed is for the
// store to say, since only it knows the records.
package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// ErrDamaged means that content does not match its digest.
var ErrDamaged = errors.New("stored content is damaged or truncated")

// Identify returns the reference to what it reads. It is the [PutFunc] that stores nothing.
func Identify(r io.Reader) (record.Content, error) {
	h := newHasher()
	_, err := io.Copy(h, r)
	return h.content(), err
}

// hasher is a writer that computes the reference to what is written to it.
type hasher struct {
	hash hash.Hash
	size int64
}

func newHasher() *hasher { return &hasher{hash: sha256.New()} }

func (h *hasher) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	return h.hash.Write(p)
}

func (h *hasher) content() record.Content {
	return record.Content{Digest: hex.EncodeToString(h.hash.Sum(nil)), Size: h.size}
}

// Verify returns a reader of r that ends with [ErrDamaged], in place of io.EOF, unless it has read want.
func Verify(r io.Reader, want record.Content) io.Reader {
	h := newHasher()
	return &verifier{io.TeeReader(r, h), h, want}
}

type verifier struct {
	r      io.Reader
	hasher *hasher
	want   record.Content
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.r.Read(p)
	if errors.Is(err, io.EOF) && v.hasher.content() != v.want {
		return n, ErrDamaged
	}
	return n, err
}
