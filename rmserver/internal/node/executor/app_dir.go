package executor

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// An application whose containers share files has a [sandboxDir] of its own, which lasts until it has ended:
//
//	shuffle-token   out of the reach of its containers
//	work/local/     LOCAL_DIRS
const (
	appsName         = "apps"
	localName        = "local"
	shuffleTokenName = "shuffle-token"
)

// appDir returns an application's directory, which is [fs.ErrNotExist] if it has none.
func (d Dir) appDir(app api.AppID) (sandboxDir, error) {
	entry := d.path(appsName, app.String())
	dir, err := os.Readlink(entry)
	if err != nil {
		dir = entry
	}
	if !isOwn(dir) {
		return "", &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	return sandboxDir(dir), nil
}

// OpenLocalDir opens the LOCAL_DIRS of an application, or fails with [fs.ErrNotExist].
// Its containers decide what is in there, such as a named pipe.
func (d Dir) OpenLocalDir(app api.AppID) (*os.Root, error) {
	dir, err := d.appDir(app)
	if err != nil {
		return nil, err
	}
	return openBeneath(filepath.Join(dir.shared(), localName), ".")
}

// ShuffleToken returns the last that a launch of the application had, or fails with [fs.ErrNotExist].
func (d Dir) ShuffleToken(app api.AppID) ([]byte, error) {
	dir, err := d.appDir(app)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(string(dir), shuffleTokenName))
}
