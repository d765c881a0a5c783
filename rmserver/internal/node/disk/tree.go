package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// MaxDepth is how many directories may be nested in a [Tree]. A walk holds a descriptor for each level.
const MaxDepth = 500

// Tree is the measurement of a directory and all that is in it.
type Tree struct {
	Usage
	Device Device
	// Hidden says that a part is not counted: it lies deeper than [MaxDepth], or
	// its owner took its permissions away again as soon as they were granted.
	Hidden bool
}

// Measure measures the tree at path, which is empty if it does not exist. It stops as soon as it has counted
// more than limit. A directory that its owner has made unreadable is made readable while it is measured.
func Measure(path string, limit Usage) Tree { return MeasureIn(path, all, limit) }

// Selection selects some of a directory's entries, by name.
type Selection func(name string) bool

func all(string) bool { return true }

// MeasureIn is [Measure] for a directory with only some of its entries.
func MeasureIn(path string, selected Selection, limit Usage) Tree {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return Tree{}
	}
	t := measurement{Tree: Tree{Device: Device(info.Dev)}, selected: selected, limit: limit}
	t.add(unix.AT_FDCWD, path, &info, 0)
	return t.Tree
}

// measurement is the state of one [MeasureIn].
type measurement struct {
	Tree
	selected Selection
	limit    Usage
}

func (t *measurement) add(parent int, name string, info *unix.Stat_t, depth int) {
	if isDir(info) && Device(info.Dev) != t.Device {
		return
	}
	t.Usage = t.Plus(usageOf(info))
	if !isDir(info) {
		return
	}
	if depth > MaxDepth {
		t.Hidden = true
		return
	}
	const readable = unix.S_IRUSR | unix.S_IXUSR
	granted := grant(parent, name, info, readable)
	dir, err := openDirectory(parent, name)
	if err != nil {
		t.noteDenied(info, err)
		return
	}
	defer dir.close()
	if granted {
		defer dir.revoke(info, readable)
	}
	for child := range dir.names() {
		if t.Exceeds(t.limit) {
			return
		}
		if depth == 0 && !t.selected(child) {
			continue
		}
		var childInfo unix.Stat_t
		if err := unix.Fstatat(dir.fd, child, &childInfo, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			t.noteDenied(info, err)
			continue
		}
		t.add(dir.fd, child, &childInfo, depth+1)
	}
}

// noteDenied takes note of a failure to read a directory. One that belongs to
// another account, such as Docker's, is not hidden by the tree's owner.
func (t *measurement) noteDenied(dir *unix.Stat_t, err error) {
	if errors.Is(err, unix.EACCES) && int(dir.Uid) == os.Geteuid() {
		t.Hidden = true
	}
}

// RemoveAll removes the tree at path, whatever its depth and the permissions of its directories.
func RemoveAll(path string) error {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	if err == nil {
		r := removal{device: Device(info.Dev)}
		err = r.remove(unix.AT_FDCWD, path, 0)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return &os.PathError{Op: "remove", Path: path, Err: err}
}

// RemoveIn is [RemoveAll] for some of a directory's entries.
func RemoveIn(path string, selected Selection) error {
	var info unix.Stat_t
	if unix.Lstat(path, &info) == nil {
		grant(unix.AT_FDCWD, path, &info, unix.S_IRWXU)
	}
	dir, err := openDirectory(unix.AT_FDCWD, path)
	if err != nil {
		return &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer dir.close()
	for name := range dir.names() {
		if selected(name) {
			err = cmp.Or(err, RemoveAll(filepath.Join(path, name)))
		}
	}
	return err
}

// removal is the state of one [RemoveAll].
type removal struct {
	device Device
	top    int // the descriptor of the tree's root
}

func (r *removal) remove(parent int, name string, depth int) error {
	var info unix.Stat_t
	if err := unix.Fstatat(parent, name, &info, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if !isDir(&info) {
		return unix.Unlinkat(parent, name, 0)
	}
	if Device(info.Dev) != r.device {
		return unix.EBUSY
	}
	grant(parent, name, &info, unix.S_IRWXU)
	if depth > MaxDepth {
		return unix.Renameat(parent, name, r.top, rand.Text()) // where the root's next pass finds it
	}
	// Removing entries can make a listing skip others, so it takes passes until one removes nothing.
	for {
		err := unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
		if err == nil {
			return nil
		}
		removed, failure := r.removeChildren(parent, name, depth)
		if removed == 0 {
			return cmp.Or(failure, err)
		}
	}
}

func (r *removal) removeChildren(parent int, name string, depth int) (removed int, failure error) {
	dir, err := openDirectory(parent, name)
	if err != nil {
		return 0, err
	}
	defer dir.close()
	if depth == 0 {
		r.top = dir.fd
	}
	for child := range dir.names() {
		err := r.remove(dir.fd, child, depth+1)
		if err == nil {
			removed++
		}
		failure = cmp.Or(failure, err)
	}
	return removed, failure
}

// directory is an open directory.
type directory struct {
	fd   int
	file *os.File
}

// openDirectory fails if name has become a link or a FIFO. [os.Root] would follow the one, and block on the other.
func openDirectory(parent int, name string) (directory, error) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return directory{}, err
	}
	return directory{fd, os.NewFile(uintptr(fd), name)}, nil
}

func (d directory) close() { _ = d.file.Close() }

func (d directory) names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			names, err := d.file.Readdirnames(256)
			for _, name := range names {
				if !yield(name) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}

func permissions(info *unix.Stat_t) uint32 { return uint32(info.Mode) &^ unix.S_IFMT } //nolint:unconvert // 16 bits on macOS

// grant gives a directory's owner the permissions in bits, and reports whether that changed anything. Root needs none.
func grant(parent int, name string, info *unix.Stat_t, bits uint32) bool {
	mode := permissions(info)
	return mode&bits != bits && os.Geteuid() != 0 && chmodDirectory(parent, name, mode|bits) == nil
}

// revoke undoes [grant], unless the owner has changed the permissions meanwhile.
func (d directory) revoke(before *unix.Stat_t, bits uint32) {
	var now unix.Stat_t
	if unix.Fstat(d.fd, &now) == nil && permissions(&now) == permissions(before)|bits {
		_ = unix.Fchmod(d.fd, permissions(before))
	}
}
