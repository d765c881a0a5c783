package executor

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// sandboxDir holds the working directories of a sandbox's containers:
//
//	ID/                 one that is being filled
//	work/ID/            one that is complete
//	work/resources/ID/  its shared resources, read-only in the sandbox
//
// Only work/ is mounted in the sandbox. The directory itself is closed to every container: it is
// either in the data directory, which is hidden, or root's own in [Sandbox.WorkDir].
// In that case sandboxes/ in the data directory has a link to it.
type sandboxDir string

func (s sandboxDir) name() string             { return filepath.Base(string(s)) }
func (s sandboxDir) shared() string           { return filepath.Join(string(s), workName) }
func (s sandboxDir) resources() string        { return filepath.Join(s.shared(), resourcesName) }
func (s sandboxDir) workDir(id string) string { return filepath.Join(s.shared(), id) }

// newSandboxDir only chooses the path.
func (d Dir) newSandboxDir(settings Sandbox) sandboxDir {
	return sandboxDir(filepath.Join(cmp.Or(settings.WorkDir, d.path(sandboxesName)), externalPrefix+rand.Text()[:8]))
}

func (d Dir) createSandboxDir(s sandboxDir) error {
	if err := os.Mkdir(d.path(sandboxesName), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if entry := d.path(sandboxesName, s.name()); entry != string(s) {
		if err := os.Symlink(string(s), entry); err != nil {
			return err
		}
	}
	if err := os.Mkdir(string(s), 0o700); err != nil {
		return err
	}
	return s.createShared()
}

func (s sandboxDir) createShared() error {
	if err := os.Mkdir(s.shared(), externalMode); err != nil {
		return err
	}
	if err := makeSharedDir(s.resources()); err != nil {
		return err
	}
	return os.Chmod(s.shared(), externalMode) // whatever the umask
}

func (d Dir) removeSandboxDir(name string) error {
	entry := d.path(sandboxesName, name)
	if external, err := os.Readlink(entry); err == nil && filepath.Base(external) == name && isOwn(external) {
		if err := disk.RemoveAll(external); err != nil {
			return err
		}
	}
	return disk.RemoveAll(entry)
}

// removeSandboxDirs removes those that earlier supervisors left.
func (d Dir) removeSandboxDirs() (err error) {
	entries, _ := os.ReadDir(d.path(sandboxesName))
	for _, entry := range entries {
		err = errors.Join(err, d.removeSandboxDir(entry.Name()))
	}
	return err
}

// makeWorkDir creates a container's working directory. One with files is filled out
// of the reach of its application's other containers, which could plant a link in our way.
func (s sandboxDir) makeWorkDir(id string, l *Launch) error {
	resources := resourcesDir(s.workDir(id), id)
	if !l.hasFiles() {
		return l.createWorkDir(s.workDir(id), resources)
	}
	staged := filepath.Join(string(s), id)
	if err := l.createWorkDir(staged, resources); err != nil {
		return errors.Join(err, disk.RemoveAll(staged))
	}
	return rename(staged, s.workDir(id))
}

// takeWorkDir moves an ended container's working directory out of its sandbox, to where
// [Dir.closeWorkDir] leaves one. If it cannot be moved, it goes with the sandbox.
func (d Dir) takeWorkDir(id, work string) {
	if err := rename(work, d.path(liveName, id, workName)); !errors.Is(err, syscall.EXDEV) {
		return
	}
	if syscall.Rmdir(work) == nil { // it was empty
		return
	}
	sandbox := filepath.Dir(filepath.Dir(work))
	if outer, err := d.makeExternalDir(id, filepath.Dir(sandbox)); err == nil {
		_ = rename(work, filepath.Join(outer, workName))
	}
}

// rename is [os.Rename] without its look at both paths beforehand.
func rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
