package isolation

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// sharedTemp is where login sessions keep their sockets.
const sharedTemp = "/tmp"

// Conditions describes all that entering p depends on. A sandbox that was
// set up ahead of time is as good as a new one while this stays the same.
func (p Policy) Conditions() string {
	var text strings.Builder
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	fmt.Fprintln(&text, p, string(mounts))
	for _, path := range p.Hidden {
		var info syscall.Stat_t
		_ = syscall.Lstat(path, &info)
		fmt.Fprintln(&text, info.Ino)
	}
	if !isRoot() {
		for _, dir := range []string{sharedTemp, listingPath()} {
			if info, err := os.Lstat(dir); err == nil {
				fmt.Fprintln(&text, info.ModTime().UnixNano())
			}
		}
	}
	return text.String()
}
