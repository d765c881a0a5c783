package disk

import "golang.org/x/sys/unix"

// chmodDirectory follows no link.
func chmodDirectory(parent int, name string, mode uint32) error {
	return unix.Fchmodat(parent, name, mode, unix.AT_SYMLINK_NOFOLLOW)
}
