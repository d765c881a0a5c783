package isolation

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// privateMounts are the file systems of which each application gets a new instance, if the machine has the directory.
var privateMounts = []struct {
	path, kind string
	flags      uintptr
	options    string
}{
	{"/proc", "proc", unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC, ""},
	{"/dev/shm", "tmpfs", unix.MS_NOSUID | unix.MS_NODEV, "mode=1777"},
	{"/dev/mqueue", "mqueue", unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC, ""},
	{"/dev/pts", "devpts", unix.MS_NOSUID | unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=600"},
}

// mountView makes a new mount namespace show the machine as p allows.
func (p Policy) mountView(work string) error {
	// What the machine mounts later appears here, and nothing of ours appears there.
	if err := mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	table, err := readMountTable()
	if err != nil {
		return err
	}
	if !isRoot() {
		p.Hidden = slices.Concat(p.Hidden, p.listed())
	}
	hidden := slices.Concat(table.withAliases(p.Hidden), table.otherProcs())
	readOnly := table.withAliases(p.ReadOnly)
	if !isRoot() {
		if err := pinParents(slices.Concat(hidden, readOnly)); err != nil {
			return err
		}
		if p.Restricted {
			hidden = append(hidden, sessionFiles()...)
		}
	}
	if err := protect(readOnly, table.ofKind("cgroup", "cgroup2")); err != nil {
		return err
	}
	return cover(work, hidden)
}

// listed returns the paths that the listings hide from an application with the policy, and their own directory.
func (p Policy) listed() []string {
	dir, err := listingDir()
	if err != nil {
		return nil // so no daemon can have published one
	}
	paths := []string{dir}
	for _, l := range readListings(dir) {
		if !l.holds() {
			continue
		}
		paths = append(paths, l.Containers...)
		if p.Restricted {
			paths = append(paths, l.Private...)
		}
	}
	return Resolve(paths...)
}

// pinParents keeps the user from renaming a directory above one of the paths, after which
// the next application would find the path's content under a new name. A mount point cannot be renamed.
func pinParents(paths []string) error {
	var dirs []string
	for _, path := range paths {
		for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
			if canRename(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if err := unlessMissing(mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, "")); err != nil {
			return err
		}
	}
	return nil
}

// canRename reports whether the user can rename path, or could after a chmod.
func canRename(path string) bool {
	var own, parent unix.Stat_t
	if unix.Lstat(path, &own) != nil || unix.Lstat(filepath.Dir(path), &parent) != nil {
		return false
	}
	uid := uint32(os.Geteuid())
	allowed := parent.Mode&unix.S_ISVTX == 0 || own.Uid == uid
	return parent.Uid == uid || allowed && unix.Access(filepath.Dir(path), unix.W_OK) == nil
}

// protect makes files and whole mounts read-only.
func protect(files, mounts []string) error {
	for _, file := range files {
		if err := unlessMissing(mount(file, file, "", unix.MS_BIND, "")); err != nil {
			return err
		}
	}
	for _, path := range slices.Concat(files, mounts) {
		if err := unlessMissing(setMountFlags(path, unix.MOUNT_ATTR_RDONLY)); err != nil {
			return err
		}
	}
	return nil
}

// cover mounts the private file systems, hides paths, and then mounts work at its own path again.
func cover(work string, hidden []string) error {
	var source *os.File
	if work != "" {
		var err error
		source, err = openPath(work)
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
	}
	for _, m := range privateMounts {
		if err := unlessMissing(mount(m.kind, m.path, m.kind, m.flags, m.options)); err != nil {
			return err
		}
	}
	slices.Sort(hidden) // a directory comes before what it contains, which is then missing
	for _, path := range slices.Compact(hidden) {
		if err := unlessMissing(hide(path, work)); err != nil {
			return err
		}
	}
	if source == nil {
		return nil
	}
	if err := makeMountPoint(work); err != nil {
		return err
	}
	return mount(pathOf(source), work, "", unix.MS_BIND|unix.MS_REC, "") // with what is read-only in it
}

// hide covers a file or a directory. The cover of a directory above work has the path that leads there.
func hide(path, work string) error {
	// An application may have created the path, so it is opened once, and not followed if it is a link.
	target, err := openPath(path)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	info, err := target.Stat()
	switch {
	case err != nil || info.Mode().Type() == fs.ModeSymlink:
		return err
	case info.IsDir():
		err = unix.Mount("tmpfs", pathOf(target), "tmpfs", 0, "mode=755")
	default:
		err = unix.Mount(os.DevNull, pathOf(target), "", unix.MS_BIND, "") // cannot be opened once it is nodev
	}
	if err != nil {
		return &fs.PathError{Op: "hiding", Path: path, Err: err}
	}
	if contains(path, work) {
		if err := makeMountPoint(work); err != nil {
			return err
		}
	}
	return setMountFlags(path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
}

func makeMountPoint(dir string) error {
	defer unix.Umask(unix.Umask(0))
	return os.MkdirAll(dir, 0o755) //nolint:gosec // the application's user must pass through it
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return &fs.PathError{Op: "mounting", Path: target, Err: err}
	}
	return nil
}

func setMountFlags(path string, flags uint64) error {
	err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, &unix.MountAttr{Attr_set: flags})
	switch {
	case errors.Is(err, unix.ENOSYS):
		return errors.New("the kernel lacks mount_setattr, which came with Linux 5.12")
	case err != nil:
		return &fs.PathError{Op: "protecting", Path: path, Err: err}
	}
	return nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// openPath refers to a file of any type, or to a symbolic link itself, without opening it for reading.
func openPath(path string) (*os.File, error) {
	return os.OpenFile(path, unix.O_PATH|unix.O_NOFOLLOW, 0)
}

func pathOf(f *os.File) string { return fmt.Sprint("/proc/self/fd/", f.Fd()) }
