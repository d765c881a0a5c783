package executor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A container's <LOG_DIR> lies in its working directory while it runs. Then
// it moves next to its stdout and stderr, and is kept for as long as they are.
const (
	logDirName     = ".yarn-logs"
	keptLogDirName = "logs"
)

// OpenLogDir opens the <LOG_DIR> of a live or retired container. A container without one is [fs.ErrNotExist].
//
// The container decides what is in there, such as a named pipe. A log that has
// passed its limit keeps its size, and has a hole in place of its oldest bytes.
func (d Dir) OpenLogDir(id string) (*os.Root, error) {
	if _, err := api.ParseContainerID(id); err != nil {
		return nil, err
	}
	logs, err := d.openKeptLogDir(id)
	if errors.Is(err, fs.ErrNotExist) {
		logs, err = openBeneath(d.workDirOf(d.read(id)), logDirName)
	}
	if errors.Is(err, fs.ErrNotExist) { // the container may have ended meanwhile
		logs, err = d.openKeptLogDir(id)
	}
	return logs, err
}

func (d Dir) openKeptLogDir(id string) (*os.Root, error) {
	root, err := d.open(id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return openSubdir(root, keptLogDirName)
}

// workDirOf returns where a container works until it ends.
func (d Dir) workDirOf(r record) string {
	if r.WorkDir != "" {
		return r.WorkDir
	}
	if outer, ok := d.externalDir(liveName, r.ID); ok {
		return filepath.Join(outer, workName)
	}
	return d.path(liveName, r.ID, workName)
}

// openBeneath opens dir/name, both of which a container may have replaced with a link. No link leads out of the parent of dir.
func openBeneath(dir, name string) (*os.Root, error) {
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer func() { _ = parent.Close() }()
	return openSubdir(parent, filepath.Join(filepath.Base(dir), name))
}

// openSubdir is [os.Root.OpenRoot], except that it fails on a named pipe, where that would wait for a writer.
func openSubdir(parent *os.Root, name string) (*os.Root, error) { return parent.OpenRoot(name + "/.") }
