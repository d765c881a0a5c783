package executor

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// A container that runs as another user cannot enter the data directory, yet most programs
// need the absolute path of their working directory to resolve. So it gets an external
// directory, WORKDIR/rmserver-ID-RANDOM, with the working directory inside. Root keeps
// owning the outer one, so the container cannot replace the inner one with a symlink.
const (
	externalPrefix = "rmserver-"
	externalMode   = 0o711
)

// makeWorkDir creates the working directory of a live container that is not isolated.
func (d Dir) makeWorkDir(id string, l *Launch) (string, error) {
	if l.Sandbox.Account == nil {
		work := d.path(liveName, id, workName)
		return work, l.createWorkDir(work, resourcesDir(work, id))
	}
	outer, err := d.makeExternalDir(id, l.Sandbox.WorkDir)
	if err != nil {
		return "", err
	}
	work := filepath.Join(outer, workName)
	if err := l.createWorkDir(work, resourcesDir(work, id)); err != nil {
		return "", err
	}
	return work, os.Chmod(outer, externalMode) // only now can any other process reach it
}

// makeExternalDir creates a live container's external directory in parent, closed to all other users.
func (d Dir) makeExternalDir(id, parent string) (string, error) {
	outer := filepath.Join(parent, externalPrefix+id+"-"+rand.Text()[:8])
	if err := os.Symlink(outer, d.path(liveName, id, externalLinkName)); err != nil {
		return "", err
	}
	return outer, os.Mkdir(outer, 0o700)
}

// createWorkDir creates work with the launch's files in it, and gives it to
// the container's user. If there are files, no container may be able to reach it meanwhile.
func (l *Launch) createWorkDir(work, resources string) error {
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	if err := copyCachedFiles(work, l.CachedFiles); err != nil {
		return err
	}
	if err := l.shareResources(work, resources); err != nil {
		return err
	}
	if err := l.createPrivateFiles(work); err != nil {
		return err
	}
	account := l.Sandbox.Account
	if err := writeFiles(work, l.Files); err != nil || account == nil {
		return err
	}
	if !l.hasFiles() {
		return os.Lchown(work, int(account.UID), int(account.GID))
	}
	return filepath.WalkDir(work, func(name string, _ fs.DirEntry, err error) error {
		//nolint:gosec // only the supervisor can reach it so far
		return errors.Join(err, os.Lchown(name, int(account.UID), int(account.GID)))
	})
}

func (l *Launch) hasFiles() bool {
	return len(l.Files)+len(l.CachedFiles)+len(l.SharedResources)+len(l.PrivateFiles) > 0 || l.LogDir
}

func writeFiles(dir string, files map[string]string) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, text := range files {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		// Another container, forked now, would hold the file open for writing until
		// its exec, and running the file meanwhile would fail with "text file busy".
		syscall.ForkLock.RLock()
		err := root.WriteFile(name, []byte(text), 0o755)
		syscall.ForkLock.RUnlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// externalDir returns the directory that a live or retired container has outside d, if any.
func (d Dir) externalDir(state, id string) (string, bool) {
	outer, err := os.Readlink(d.path(state, id, externalLinkName))
	if err != nil || !strings.HasPrefix(filepath.Base(outer), externalPrefix+id) {
		return "", false
	}
	return outer, isOwn(outer)
}

// isOwn checks the owner of a directory of ours outside the data directory. Once ours is removed, any user can create one of that name.
func isOwn(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && int(info.Uid) == os.Geteuid()
}

// closeWorkDir makes an ended container's external directory inaccessible to later
// containers. It moves the working directory into d, unless that is on another file system.
func (d Dir) closeWorkDir(id string) {
	if outer, ok := d.externalDir(liveName, id); ok {
		_ = os.Chmod(outer, 0o700) //nolint:gosec // a directory
		work := filepath.Join(outer, workName)
		if err := os.Rename(work, d.path(liveName, id, workName)); err != nil {
			_ = syscall.Rmdir(work) // if it is empty
		}
		_ = syscall.Rmdir(outer)
	}
}
