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

// Hasher is a writer that computes the reference to what is written to it.
type Hasher struct {
	hash hash.Hash
	size int64
}

// NewHasher returns a hasher that has seen nothing.
func NewHasher() *Hasher { return &Hasher{hash: sha256.New()} }

func (h *Hasher) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	return h.hash.Write(p)
}

// Content returns the reference to what has been written.
func (h *Hasher) Content() record.Content {
	return record.Content{Digest: hex.EncodeToString(h.hash.Sum(nil)), Size: h.size}
}

// Verify returns a reader of r that ends with [ErrDamaged], in place of io.EOF, unless it has read want.
func Verify(r io.Reader, want record.Content) io.Reader {
	hasher := NewHasher()
	return &verifier{io.TeeReader(r, hasher), hasher, want}
}

type verifier struct {
	r      io.Reader
	hasher *Hasher
	want   record.Content
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.r.Read(p)
	if errors.Is(err, io.EOF) && v.hasher.Content() != v.want {
		return n, ErrDamaged
	}
	return n, err
}
