package executor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// RetainedDir describes the directory that is kept of a retired container.
type RetainedDir struct {
	ID    string
	Ended time.Time
	Bytes int64
}

// Retire moves an ended container's directory from live to retired. Its logs stay readable until [Dir.Remove].
func (d Dir) Retire(id string) error {
	return os.Rename(d.path(liveName, id), d.path(retiredName, id))
}

// Retired returns the ids of the retired containers.
func (d Dir) Retired() ([]string, error) {
	f, err := os.Open(d.path(retiredName))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdirnames(0)
}

// Measure describes a retired container. What cannot be read counts as empty.
func (d Dir) Measure(id string) RetainedDir {
	r := RetainedDir{ID: id}
	if info, err := os.Lstat(d.path(retiredName, id, recordName)); err == nil {
		r.Ended = info.ModTime()
	}
	count := func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				r.Bytes += info.Size()
			}
		}
		return nil
	}
	_ = filepath.WalkDir(d.path(retiredName, id), count)
	if outer, ok := d.externalDir(retiredName, id); ok {
		_ = filepath.WalkDir(outer, count)
	}
	return r
}

// Remove deletes a retired container.
func (d Dir) Remove(id string) error {
	return errors.Join(d.removeExternal(id), removeTree(d.path(retiredName, id)))
}

// RemoveWorkDir deletes a retired container's working directory and keeps its logs.
func (d Dir) RemoveWorkDir(id string) error {
	return errors.Join(d.removeExternal(id), removeTree(d.path(retiredName, id, workName)))
}

func (d Dir) removeExternal(id string) error {
	if outer, ok := d.externalDir(retiredName, id); ok {
		return removeTree(outer)
	}
	return nil
}

// removeTree also removes the read-only directories that build tools leave.
func removeTree(path string) error {
	// Root needs no chmod, and must not risk following a container's symlink with one.
	if err := os.RemoveAll(path); err == nil || os.Geteuid() == 0 {
		return err
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) //nolint:gosec // a directory of the container, about to be removed
		}
		return nil
	})
	return os.RemoveAll(path)
}
