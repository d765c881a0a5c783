package executor

import (
	"errors"
	"os"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// RetainedDir describes the directory that is kept of a retired container.
type RetainedDir struct {
	ID    string
	User  string // empty if a supervisor of release 0.1.0 ran it
	Ended time.Time
	Logs  disk.Usage // all but the working directory
	Work  disk.Tree
}

// Retire moves an ended container's directory from live to retired. Its logs stay readable until [Dir.Remove].
func (d Dir) Retire(id string) error {
	return rename(d.path(liveName, id), d.path(retiredName, id))
}

// Retired returns the ids of the retired containers.
func (d Dir) Retired() ([]string, error) { return namesIn(d.path(retiredName)) }

func namesIn(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdirnames(0)
}

// Measure describes a retired container. It stops counting its working directory past limit.
func (d Dir) Measure(id string, limit disk.Usage) RetainedDir {
	stored := d.read(id)
	r := RetainedDir{ID: id, User: stored.User, Ended: stored.Ended}
	if r.Ended.IsZero() { // the disk was too full for its last record
		if info, err := os.Lstat(d.path(retiredName, id)); err == nil {
			r.Ended = info.ModTime()
		}
	}
	r.Logs = disk.MeasureEntry(d.path(retiredName, id))
	names, _ := namesIn(d.path(retiredName, id))
	for _, name := range names {
		switch name {
		case workName:
			r.Work = disk.Measure(d.path(retiredName, id, name), limit)
		case keptLogDirName:
			r.Logs = r.Logs.Plus(disk.Measure(d.path(retiredName, id, name), disk.Unlimited).Usage)
		default:
			r.Logs = r.Logs.Plus(disk.MeasureEntry(d.path(retiredName, id, name)))
		}
	}
	if r.Work.Files > 0 {
		return r
	}
	if outer, ok := d.externalDir(retiredName, id); ok {
		r.Work = disk.Measure(outer, limit)
	}
	return r
}

// Remove deletes a retired container.
func (d Dir) Remove(id string) error {
	return errors.Join(d.RemoveWorkDir(id), disk.RemoveAll(d.path(retiredName, id)))
}

// RemoveWorkDir deletes a retired container's working directory and keeps its logs.
func (d Dir) RemoveWorkDir(id string) error { return d.removeWorkDir(retiredName, id) }

func (d Dir) removeWorkDir(state, id string) error {
	err := disk.RemoveAll(d.path(state, id, workName))
	if outer, ok := d.externalDir(state, id); ok {
		err = errors.Join(err, disk.RemoveAll(outer))
	}
	return err
}
