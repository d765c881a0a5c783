package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ErrMismatch means that bytes are not the content that was asked for.
var ErrMismatch = errors.New("it does not match its digest")

// Download takes content as it arrives, and checks it.
type Download struct {
	want   api.Content
	out    io.Writer
	rewind func() error
	hash   hash.Hash
	size   int64
}

// NewDownload writes to out. rewind must discard what has been written there.
func NewDownload(want api.Content, out io.Writer, rewind func() error) *Download {
	return &Download{want: want, out: out, rewind: rewind, hash: sha256.New()}
}

// Write refuses more bytes than the content has.
func (d *Download) Write(p []byte) (int, error) {
	if int64(len(p)) > d.want.Size-d.size {
		return 0, ErrMismatch
	}
	n, err := d.out.Write(p)
	d.hash.Write(p[:n])
	d.size += int64(n)
	return n, err
}

// Verify returns [ErrMismatch] unless the content has been written.
func (d *Download) Verify() error {
	if hex.EncodeToString(d.hash.Sum(nil)) != d.want.Digest {
		return ErrMismatch
	}
	return nil
}

// Reset prepares for another attempt.
func (d *Download) Reset() error {
	d.hash.Reset()
	d.size = 0
	return d.rewind()
}

// download has fetch write the content, and only then gives the file its name.
func download(path string, content api.Content, fetch func(*Download) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil { // an operator may have removed the cache
		return err
	}
	partial := path + ".partial"
	f, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial) }()
	d := NewDownload(content, f, func() error { return f.Truncate(0) })
	err = fetch(d)
	if err == nil {
		err = d.Verify()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// holds reports whether the file at path has the content.
func holds(path string, content api.Content) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	d := NewDownload(content, io.Discard, nil)
	_, err = io.Copy(d, f)
	return err == nil && d.Verify() == nil
}
