package fileutil

import (
	"errors"
	"os"
	"syscall"
)

// ErrLocked means that a running process holds the lock.
var ErrLocked = errors.New("another process holds the lock")

// TryLock takes an exclusive lock on an open file or directory, without waiting.
//
// The lock is held as long as any process has f open, including a child that inherited
// it. So it ends with its last holder, and never survives a reboot.
func TryLock(f *os.File) error {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// OpenLocked opens or creates the lock file at path, and locks it with [TryLock].
func OpenLocked(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := TryLock(f); err != nil {
		_ = f.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return f, nil
}

// Unlock releases the lock at once, and closes f. Closing alone is not enough: a child
// process that is between fork and exec shares the file, and would keep the lock.
func Unlock(f *os.File) error {
	return errors.Join(syscall.Flock(int(f.Fd()), syscall.LOCK_UN), f.Close())
}
