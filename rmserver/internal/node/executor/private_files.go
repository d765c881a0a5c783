package executor

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// createPrivateFiles gives a working directory the [Launch.PrivateFiles], and its <LOG_DIR>.
func (l *Launch) createPrivateFiles(work string) error {
	if len(l.PrivateFiles) == 0 && !l.LogDir {
		return nil
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, data := range l.PrivateFiles {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o700), root.WriteFile(name, data, 0o600)); err != nil {
			return err
		}
	}
	if l.LogDir {
		return root.Mkdir(logDirName, 0o700)
	}
	return nil
}

// noteCleanUp records what must be done at the container's end, which a later supervisor may see.
func (r *record) noteCleanUp(l *Launch) {
	r.PrivateFiles = slices.Sorted(maps.Keys(l.PrivateFiles))
	if l.LogDir {
		r.MaxLogFileBytes = l.MaxLogBytes
	}
}

// removePrivateFiles keeps them out of the working directory that is retained.
func (d Dir) removePrivateFiles(r record) {
	if len(r.PrivateFiles) == 0 {
		return
	}
	work, err := openBeneath(d.workDirOf(r), ".")
	if err != nil {
		return
	}
	defer func() { _ = work.Close() }()
	for _, name := range r.PrivateFiles {
		_ = work.Remove(name) // the container may have done so
	}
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

// openBeneath opens dir/name, both of which a container may have replaced. No link leads out of the parent of dir.
func openBeneath(dir, name string) (*os.Root, error) {
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer func() { _ = parent.Close() }()
	// The final dot makes a named pipe an error. Without it, OpenRoot would wait for a writer.
	return parent.OpenRoot(filepath.Join(filepath.Base(dir), name) + "/.")
}
