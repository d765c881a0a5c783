package executor

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// As on Hadoop, a working directory has a symbolic link for each of the [Launch.SharedResources]. The link leads
// to resources/ID/ beside the working directory, where the container has hard links to the files in the cache. So
// the cache can drop what a container uses, and the disk budget counts each container's share of a file.
//
// The container cannot write there. Either it runs as another user than the owner, or its sandbox has
// resources/ mounted read-only. If neither holds, or the cache is on another file system, it gets copies.
const (
	resourcesName = "resources"
	sharedDirMode = 0o755
	sharedMode    = 0o555
)

// resourcesDir returns the directory of the shared resources of the container that works in work.
func resourcesDir(work, id string) string {
	return filepath.Join(filepath.Dir(work), resourcesName, id)
}

// shareResources fills dir with the launch's shared resources, and links to them from work.
func (l *Launch) shareResources(work, dir string) error {
	if len(l.SharedResources) == 0 {
		return nil
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := errors.Join(makeSharedDir(filepath.Dir(dir)), makeSharedDir(dir)); err != nil {
		return err
	}
	for i, name := range slices.Sorted(maps.Keys(l.SharedResources)) {
		target := filepath.Join(dir, strconv.Itoa(i), path.Base(name))
		if err := errors.Join(makeSharedDir(filepath.Dir(target)), root.MkdirAll(path.Dir(name), 0o755)); err != nil {
			return err
		}
		err := l.shareTree(l.SharedResources[name], target)
		if errors.Is(err, fs.ErrNotExist) {
			return nodeFaultError{err} // an agent that has just restarted may have removed it
		} else if err != nil {
			return err
		}
		if err := root.Symlink(target, name); err != nil {
			return err
		}
	}
	return nil
}

// shareTree repeats the file or directory cached at target.
func (l *Launch) shareTree(cached, target string) error {
	err := filepath.WalkDir(cached, func(from string, entry fs.DirEntry, err error) error {
		to := target + from[len(cached):]
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return makeSharedDir(to)
		case entry.Type().IsRegular():
			return l.shareFile(from, to)
		}
		destination, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(destination, to) //nolint:gosec // no container can write to either tree yet
	})
	if err != nil {
		return err
	}
	_, err = os.Lstat(cached) // if the cache has dropped it meanwhile, the walk may have missed files
	return err
}

func (l *Launch) shareFile(from, to string) error {
	protected := l.Sandbox.Account != nil || l.Sandbox.Isolation != nil
	if !protected || os.Link(from, to) != nil {
		if err := copyWithTime(from, to); err != nil {
			return err
		}
	}
	return os.Chmod(to, sharedMode)
}

func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := copyCachedFiles(filepath.Dir(to), map[string]string{filepath.Base(to): from}); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

func makeSharedDir(dir string) error {
	if err := os.Mkdir(dir, sharedDirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Chmod(dir, sharedDirMode) // whatever the umask
}

// removeSharedResources removes those of a container that has no process left.
func (d Dir) removeSharedResources(r record) error {
	if r.WorkDir != "" {
		return disk.RemoveAll(resourcesDir(r.WorkDir, r.ID))
	}
	if outer, ok := d.externalDir(liveName, r.ID); ok {
		return disk.RemoveAll(filepath.Join(outer, resourcesName))
	}
	return disk.RemoveAll(d.path(liveName, r.ID, resourcesName))
}
