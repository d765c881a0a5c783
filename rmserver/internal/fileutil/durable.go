// Package fileutil has the file operations that the server's and the node's data
// directories share: writes that survive a crash, and locks that end with their holder.
package fileutil

import (
	"errors"
	"os"
	"path/filepath"
)

// WriteFile atomically and durably replaces a file that only its owner may read. A
// crash leaves either the old content or the new.
//
// The temporary file has a fixed name, so crashes do not pile up leftovers. In return,
// the caller must be the only writer of path.
func WriteFile(path string, data []byte) error {
	// It is cut to length only afterwards, so that it can use the blocks that [Withdraw] has left.
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Truncate(int64(len(data))), f.Sync(), f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), path)
}

// Withdraw removes a file, if there is one, but keeps its blocks for the next [WriteFile] of
// that path, which then works on a full disk too. The content stays on the disk.
func Withdraw(path string) {
	if os.Rename(path, path+".new") != nil {
		_ = os.Remove(path)
	}
}

// Rename durably moves a file within its directory.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(to))
}

// SyncDir makes the entries of a directory durable.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
