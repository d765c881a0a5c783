package isolation

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The login sessions of a user keep sockets and tickets in /tmp, and whoever opens one acts
// as that user. On every kernel, mounts hide the well-known ones that exist when an application
// starts. On a recent one, Landlock also denies the sockets that have other names or come later.

// sessionPrefixes begin the names of ssh-agent's directories and of Kerberos tickets.
var sessionPrefixes = []string{"ssh-", "krb5cc_"}

// maxSessionFiles keeps an application that creates many such names from using up the mounts of the next.
const maxSessionFiles = 1000

// The versions of Landlock that first restrict abstract sockets (Linux 6.12), and those with a path (7.1).
const (
	abstractSocketsABI = 6
	pathSocketsABI     = 9
)

// sessionFiles returns the paths to hide in /tmp.
func sessionFiles() []string {
	tmux := filepath.Join(sharedTemp, fmt.Sprint("tmux-", os.Geteuid()))
	_ = os.Mkdir(tmux, 0o700) // as tmux would, so that a server that starts later is hidden too
	paths := []string{tmux}
	entries, _ := os.ReadDir(sharedTemp)
	for _, entry := range entries {
		isSession := slices.ContainsFunc(sessionPrefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) })
		if isSession && isOwn(entry) && len(paths) < maxSessionFiles {
			paths = append(paths, filepath.Join(sharedTemp, entry.Name()))
		}
	}
	return paths
}

func isOwn(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// denyOutsideSockets denies abstract sockets and the user's sockets in /tmp, as far as
// the kernel can. Landlock always allows those that the application itself creates.
func denyOutsideSockets() error {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || abi < abstractSocketsABI {
		return nil
	}
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	if abi >= pathSocketsABI {
		attr.Handled_access_fs = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | unix.LANDLOCK_ACCESS_FS_REFER
	}
	//nolint:gosec // x/sys has no wrapper
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer func() { _ = unix.Close(int(ruleset)) }()
	if abi >= pathSocketsABI {
		// Any rule on files would otherwise forbid moving them between directories.
		if err := allowBeneath(ruleset, "/", unix.LANDLOCK_ACCESS_FS_REFER); err != nil {
			return err
		}
		for _, path := range sharedSocketPlaces() {
			_ = allowBeneath(ruleset, path, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX) // it may have gone
		}
	}
	_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	return errorOf(errno)
}

// sharedSocketPlaces returns every top directory but /tmp, and the sockets of other users in /tmp and its directories.
// It names those one by one: Landlock forbids renaming a file into a directory that allows more than its own.
func sharedSocketPlaces() (paths []string) {
	entries, _ := os.ReadDir("/")
	for _, entry := range entries {
		if path := "/" + entry.Name(); entry.IsDir() && path != sharedTemp {
			paths = append(paths, path)
		}
	}
	entries, _ = os.ReadDir(sharedTemp)
	for _, entry := range entries {
		path := filepath.Join(sharedTemp, entry.Name())
		switch {
		case entry.Type() == fs.ModeSocket && !isOwn(entry):
			paths = append(paths, path)
		case entry.IsDir() && !isOwn(entry):
			paths = append(paths, othersSockets(path)...)
		}
	}
	return paths
}

// othersSockets returns the sockets of other users among the first entries of dir.
func othersSockets(dir string) (paths []string) {
	const maxEntries = 100 // a large directory holds data, and would slow every start
	f, err := os.OpenFile(dir, unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	entries, _ := f.ReadDir(maxEntries)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSocket && !isOwn(entry) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func allowBeneath(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0) //nolint:gosec // x/sys has no wrapper
	return errorOf(errno)
}
