package rig

import (
	"fmt"
	"syscall"
	"testing"
)

// SmallDisk returns a [PublicDir] that is a file system of its own, of so many MiB. Only root can make one.
func SmallDisk(tb testing.TB, mib int) string {
	tb.Helper()
	dir := PublicDir(tb)
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm", mib)); err != nil {
		tb.Fatalf("cannot mount a small disk: %v; this test needs root", err)
	}
	tb.Cleanup(func() { must(tb, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}
