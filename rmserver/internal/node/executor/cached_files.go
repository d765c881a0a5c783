package executor

import (
	"errors"
	"io"
	"os"
	"path"
	"syscall"
)

// copyCachedFiles gives a working directory the [Launch.CachedFiles]. They are copies and
// not links, so the container owns them and cannot change what the next one gets.
func copyCachedFiles(work string, files map[string]string) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, cached := range files {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := copyFile(root, name, cached); err != nil {
			return err
		}
		if err := awaitWriters(root, name); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(root *os.Root, name, cached string) error {
	from, err := os.Open(cached)
	if err != nil {
		return nodeFaultError{err} // an agent that has just restarted may have removed it
	}
	defer func() { _ = from.Close() }()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_ = syscall.Flock(int(to.Fd()), syscall.LOCK_EX) // for awaitWriters
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// awaitWriters returns when no process has the copy open for writing, which would make running it fail
// with "text file busy". A process that was forked during the copy has, with its lock, until it
// calls exec. To hold off forks instead would delay every other launch for as long as the copy takes.
func awaitWriters(root *os.Root, name string) error {
	f, err := root.Open(name)
	if err != nil {
		return err
	}
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_SH) // not every file system has locks
	return f.Close()
}
