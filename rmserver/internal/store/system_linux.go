package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// preallocate gives a file the blocks for its first size bytes, and changes neither its content nor its length.
func preallocate(f *os.File, size int64) error {
	return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
}

// createInMemory creates a file that is on no disk, and vanishes when it is closed.
func createInMemory(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), name), nil
}
