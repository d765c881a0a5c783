package blob

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// Dir is the path of a directory that holds content, a file for each piece. Several servers may share it.
//
// Every write makes a file under a name that is never used again. So a file that the store
// has let go is garbage for good, and a server that has lost its lease without noticing
// cannot delete or overwrite what its successor has written. The directory needs no locks.
type Dir string

// File names a file of a [Dir]: EPOCH-RANDOM-DIGEST, where the epoch is that of the server that wrote it.
type File string

// Epoch returns the epoch in the name. ok is false for a file that no server wrote.
func (f File) Epoch() (epoch int64, ok bool) {
	prefix, _, found := strings.Cut(string(f), "-")
	epoch, err := strconv.ParseInt(prefix, 10, 64)
	return epoch, found && err == nil
}

// Digest returns the digest in the name, or "" if the file was never completed.
func (f File) Digest() string {
	parts := strings.Split(string(f), "-")
	if len(parts) != 3 {
		return ""
	}
	return parts[2]
}

// Path returns where a file of the directory is.
func (d Dir) Path(f File) string { return filepath.Join(string(d), filepath.Base(string(f))) }

// Create durably makes the directory and its parent, for their owner only, unless they exist.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	parent := filepath.Dir(string(d))
	return errors.Join(fileutil.SyncDir(parent), fileutil.SyncDir(filepath.Dir(parent)))
}

// Write copies r to a new file, in constant memory. The file is durable when Write
// returns, and a failure leaves nothing behind.
func (d Dir) Write(epoch int64, r io.Reader) (File, record.Content, error) {
	partial := File(fmt.Sprintf("%d-%s", epoch, rand.Text()))
	f, err := os.OpenFile(d.Path(partial), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", record.Content{}, err
	}
	h := newHasher()
	_, err = io.Copy(f, io.TeeReader(r, h))
	if err == nil {
		err = f.Sync()
	}
	content := h.content()
	file := partial + File("-"+content.Digest)
	err = errors.Join(err, f.Close())
	if err == nil {
		err = fileutil.Rename(f.Name(), d.Path(file))
	}
	if err != nil {
		return "", record.Content{}, errors.Join(err, d.Remove(partial), d.Remove(file))
	}
	return file, content, nil
}

// Remove deletes a file, if it exists.
func (d Dir) Remove(f File) error {
	if err := os.Remove(d.Path(f)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Files lists the directory.
func (d Dir) Files() ([]File, error) {
	entries, err := os.ReadDir(string(d))
	files := make([]File, len(entries))
	for i, entry := range entries {
		files[i] = File(entry.Name())
	}
	return files, err
}

// Marker names the empty file by which the server of an epoch shows that it uses a directory.
func Marker(epoch int64) File { return File(fmt.Sprintf("%d-active", epoch)) }

// Mark creates the [Marker] of an epoch.
func (d Dir) Mark(epoch int64) error {
	if err := os.WriteFile(d.Path(Marker(epoch)), nil, 0o600); err != nil {
		return err
	}
	return fileutil.SyncDir(string(d))
}
