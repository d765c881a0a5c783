package fileutil

import (
	"errors"
	"os"
	"syscall"
)

// Space is the size of a file system and what is free of it. A file system that
// makes inodes on demand, such as btrfs, has 0 of them.
type Space struct {
	Bytes, FreeBytes   int64
	Inodes, FreeInodes int64
}

// SpaceOf measures the file system that holds path. Blocks that are reserved for root do not count as free.
func SpaceOf(path string) (Space, error) {
	var fs syscall.Statfs_t
	if err := syscall.Statfs(path, &fs); err != nil {
		return Space{}, &os.PathError{Op: "statfs", Path: path, Err: err}
	}
	return Space{
		Bytes: int64(fs.Blocks * uint64(fs.Bsize)), FreeBytes: int64(fs.Bavail * uint64(fs.Bsize)),
		Inodes: int64(fs.Files), FreeInodes: int64(fs.Ffree),
	}, nil
}

// IsFull reports whether err comes from a file system, or a quota, that has no block or inode left.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
