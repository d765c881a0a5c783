package executor

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// An application whose containers share files has a [sandboxDir] of its own. It outlasts its
// containers, its sandboxes and the supervisor, until the agent learns that the application has ended.
// Beside what every sandboxDir has, it holds:
//
//	shuffle-token   out of the reach of the containers
//	work/local/     LOCAL_DIRS
const (
	appsName         = "apps"
	localName        = "local"
	shuffleTokenName = "shuffle-token"
)

func (s sandboxDir) local() string { return filepath.Join(s.shared(), localName) }

// appDir returns an application's directory, which is [fs.ErrNotExist] if it has none.
func (d Dir) appDir(app api.AppID) (sandboxDir, error) {
	entry := d.path(appsName, app.String())
	dir, err := os.Readlink(entry)
	if err != nil {
		dir = entry
	}
	if !isOwn(dir) || !strings.Contains(filepath.Base(dir), app.String()) {
		return "", &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	return sandboxDir(dir), nil
}

// prepareAppDir makes the directory of a container's application ready for it. It returns "" if the launch needs none.
func (s *supervisor) prepareAppDir(o Order) (sandboxDir, error) {
	if !o.Launch.AppDir {
		return "", nil
	}
	id, _ := api.ParseContainerID(o.ID) // checked when the order arrived
	s.appDirs.Lock()
	defer s.appDirs.Unlock()
	dir, err := s.dir.appDir(id.Attempt.App)
	if err != nil {
		dir, err = s.dir.createAppDir(id.Attempt.App, o.Launch.Sandbox.WorkDir)
	}
	if err != nil {
		return "", err
	}
	return dir, errors.Join(dir.createLocal(o.Launch.Sandbox), dir.storeShuffleToken(o.Launch.ShuffleToken))
}

// createAppDir creates it in workDir, or in d if that is empty.
func (d Dir) createAppDir(app api.AppID, workDir string) (sandboxDir, error) {
	if err := os.MkdirAll(d.path(appsName), 0o700); err != nil {
		return "", err
	}
	entry := d.path(appsName, app.String())
	dir := entry
	if workDir != "" {
		dir = filepath.Join(workDir, externalPrefix+app.String()+"-"+rand.Text()[:8])
		_ = os.Remove(entry) // a link to a directory that has gone
		if err := os.Symlink(dir, entry); err != nil {
			return "", err
		}
	}
	return sandboxDir(dir), os.Mkdir(dir, 0o700)
}

// createLocal creates what is missing of LOCAL_DIRS, and gives it to the containers' user.
func (s sandboxDir) createLocal(settings Sandbox) error {
	if err := s.createShared(); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := os.Mkdir(s.local(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if settings.Account == nil {
		return nil
	}
	mode := fs.FileMode(0o700)
	if settings.Isolation == nil { // no mount leads past it
		mode = externalMode
	}
	return errors.Join(os.Lchown(s.local(), int(settings.Account.UID), int(settings.Account.GID)), os.Chmod(string(s), mode))
}

// storeShuffleToken replaces the token at once, since the agent may be reading it.
func (s sandboxDir) storeShuffleToken(token []byte) error {
	if len(token) == 0 {
		return nil
	}
	path := filepath.Join(string(s), shuffleTokenName)
	if err := os.WriteFile(path+".partial", token, 0o600); err != nil {
		return err
	}
	return rename(path+".partial", path)
}

// OpenLocalDir opens the LOCAL_DIRS of an application, or fails with [fs.ErrNotExist].
// Its containers decide what is in there, such as a named pipe.
func (d Dir) OpenLocalDir(app api.AppID) (*os.Root, error) {
	dir, err := d.appDir(app)
	if err != nil {
		return nil, err
	}
	return openBeneath(dir.local(), ".")
}

// ShuffleToken returns the last that a launch of the application had, or fails with [fs.ErrNotExist].
func (d Dir) ShuffleToken(app api.AppID) ([]byte, error) {
	dir, err := d.appDir(app)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(string(dir), shuffleTokenName))
}

// AppDirs returns the applications that have a directory.
func (d Dir) AppDirs() (apps []api.AppID) {
	names, _ := namesIn(d.path(appsName))
	for _, name := range names {
		if app, err := api.ParseAppID(name); err == nil {
			apps = append(apps, app)
		}
	}
	return apps
}

// MeasureLocalDir returns what the LOCAL_DIRS of an application holds.
func (d Dir) MeasureLocalDir(app api.AppID) disk.Tree {
	dir, err := d.appDir(app)
	if err != nil {
		return disk.Tree{}
	}
	return disk.Measure(dir.local(), disk.Unlimited)
}

// RemoveLocalDir deletes the LOCAL_DIRS of an application that has no container on the node. Its next one gets an empty one.
func (d Dir) RemoveLocalDir(app api.AppID) error {
	dir, err := d.appDir(app)
	if err != nil {
		return err
	}
	return disk.RemoveAll(dir.local())
}

// RemoveAppDir deletes the directory of an application that has ended, and has no container on the node.
func (d Dir) RemoveAppDir(app api.AppID) error {
	if dir, err := d.appDir(app); err == nil {
		if err := disk.RemoveAll(string(dir)); err != nil {
			return err
		}
	}
	return disk.RemoveAll(d.path(appsName, app.String()))
}
