package executor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// diskUsage is what a container holds: its logs, its working directory, and the deleted files that it keeps open.
type diskUsage struct {
	byDevice map[disk.Device]disk.Usage
	hidden   bool // as in [disk.Tree]
}

func (u *diskUsage) total() (total disk.Usage) {
	for _, usage := range u.byDevice {
		total = total.Plus(usage)
	}
	return total
}

// measure stops counting past the container's budget.
func (m *diskMonitor) measure(w *diskWatch) *diskUsage {
	trees := []disk.Tree{disk.Measure(m.dir.path(liveName, w.id), w.budget)}
	if w.sandbox != "" {
		trees = append(trees, disk.MeasureIn(w.sandbox.shared(), m.entriesOf(w), w.budget),
			disk.Measure(resourcesDir(w.sandbox.workDir(w.id), w.id), w.budget))
	} else if outer, ok := m.dir.externalDir(liveName, w.id); ok {
		trees = append(trees, disk.Measure(outer, w.budget))
	}
	u := &diskUsage{byDevice: map[disk.Device]disk.Usage{}}
	for _, tree := range trees {
		if tree.Files == 0 { // it does not exist, so it has no device
			continue
		}
		u.byDevice[tree.Device] = u.byDevice[tree.Device].Plus(tree.Usage)
		u.hidden = u.hidden || tree.Hidden
	}
	pids := w.pids()
	for device, usage := range u.byDevice {
		u.byDevice[device] = usage.Plus(disk.HeldOpen(pids, device))
	}
	w.measured.Store(u)
	return u
}

func (w *diskWatch) pids() []int {
	if p := w.process.Load(); p != nil {
		return newCensus().pidsOf(p)
	}
	return nil
}

// entriesOf selects what a container answers for among the working directories of its sandbox. Containers that
// run as the agent's user can put files beside those. These count against the sandbox's first container.
func (m *diskMonitor) entriesOf(w *diskWatch) disk.Selection {
	anySibling := func(is func(*diskWatch) bool) bool {
		return slices.ContainsFunc(m.list(), func(other *diskWatch) bool { return other.sandbox == w.sandbox && is(other) })
	}
	isFirst := !anySibling(func(other *diskWatch) bool { return other.id < w.id })
	return func(name string) bool {
		return name == w.id || isFirst && name != resourcesName && !anySibling(func(other *diskWatch) bool { return other.id == name })
	}
}

// writtenElsewhere returns the files that a container is writing on a device, outside the directories that are measured.
func (m *diskMonitor) writtenElsewhere(w *diskWatch, device disk.Device) []disk.WrittenFile {
	measured := []string{string(m.dir)}
	if w.sandbox != "" {
		measured = append(measured, string(w.sandbox))
	} else if outer, ok := m.dir.externalDir(liveName, w.id); ok {
		measured = append(measured, outer)
	}
	files := w.writer.Files(w.pids(), device)
	return slices.DeleteFunc(files, func(f disk.WrittenFile) bool { return liesIn(f.Path, measured...) })
}

// isTemporary reports whether a file may be emptied once its writer is killed. Any other may be of value to its user.
func isTemporary(f disk.WrittenFile) bool { return liesIn(f.Path, "/tmp", "/var/tmp") }

// liesIn reports whether a path without symbolic links is under one of the directories.
func liesIn(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		resolved, err := filepath.EvalSymlinks(dir)
		return err == nil && strings.HasPrefix(path, resolved+"/")
	})
}
