package disk

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// chmodDirectory follows no link. Before Linux 6.6, that takes a way through /proc.
func chmodDirectory(parent int, name string, mode uint32) error {
	fd, err := unix.Openat(parent, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	return unix.Chmod(pathOf(fd), mode)
}

// pathOf returns a path to an open file, which stays the same file whatever happens to its name.
func pathOf(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
