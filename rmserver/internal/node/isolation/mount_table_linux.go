package isolation

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// mountTable lists the mounts of the calling thread.
type mountTable []*mountinfo.Info

func readMountTable() (mountTable, error) { return mountinfo.GetMounts(nil) }

// ofKind returns the mount points that show a file system of one of the kinds.
func (t mountTable) ofKind(kinds ...string) (paths []string) {
	for _, m := range t {
		var info unix.Stat_t
		if slices.Contains(kinds, m.FSType) && unix.Stat(m.Mountpoint, &info) == nil &&
			info.Dev == unix.Mkdev(uint32(m.Major), uint32(m.Minor)) {
			paths = append(paths, m.Mountpoint)
		}
	}
	return paths
}

// otherProcs returns the mounts of the machine's processes that a new /proc does not cover, such as a chroot's.
func (t mountTable) otherProcs() []string {
	return slices.DeleteFunc(t.ofKind("proc"), func(path string) bool { return contains("/proc", path) })
}

// withAliases adds the other paths that lead to the same files, as when /home is a bind mount of /data/home.
func (t mountTable) withAliases(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		for _, own := range t {
			if !contains(own.Mountpoint, path) {
				continue
			}
			inFileSystem := rebase(path, own.Mountpoint, own.Root)
			for _, other := range t {
				if other == own || other.Major != own.Major || other.Minor != own.Minor || !contains(other.Root, inFileSystem) {
					continue
				}
				if alias := rebase(inFileSystem, other.Root, other.Mountpoint); isSameFile(path, alias) {
					all = append(all, alias)
				}
			}
		}
	}
	return all
}

// rebase returns the path that is to newDir what path is to dir.
func rebase(path, dir, newDir string) string {
	rest, _ := filepath.Rel(dir, path)
	return filepath.Join(newDir, rest)
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// contains reports whether path is dir or lies beneath it.
func contains(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
