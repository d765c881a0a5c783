package executor

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// diskUsage is what a container holds: its logs, its working directory,
// the deleted files that it keeps open, and its share of its application's directory.
type diskUsage struct {
	byDevice map[disk.Device]disk.Usage
	ofAppDir disk.Usage // included in byDevice
	hidden   bool       // as in [disk.Tree]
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
	share := m.shareOfAppDir(w)
	u := &diskUsage{byDevice: map[disk.Device]disk.Usage{}, ofAppDir: share.Usage}
	for _, tree := range append(trees, share) {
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

// shareOfAppDir divides an application's LOCAL_DIRS evenly among its containers on the node, since no one knows which wrote what.
func (m *diskMonitor) shareOfAppDir(w *diskWatch) disk.Tree {
	if w.appDir == "" {
		return disk.Tree{}
	}
	n := int64(1)
	for _, other := range m.list() {
		if other != w && other.appDir == w.appDir {
			n++
		}
	}
	times := func(limit int64) int64 { return min(limit, math.MaxInt64/n) * n }
	tree := disk.Measure(w.appDir.local(), disk.Usage{Bytes: times(w.budget.Bytes), Files: times(w.budget.Files)})
	tree.Usage = disk.Usage{Bytes: (tree.Bytes + n - 1) / n, Files: (tree.Files + n - 1) / n}
	return tree
}

// mustFreeAppDir reports whether a container that was stopped has most of its excess in
// its application's directory. If not, that stays for the application's other containers.
func (u *diskUsage) mustFreeAppDir(budget disk.Usage) bool {
	total := u.total()
	if total.Files > budget.Files {
		return 2*u.ofAppDir.Files > total.Files
	}
	return 2*u.ofAppDir.Bytes > total.Bytes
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
		measuredApart := name == resourcesName || name == localName && w.appDir != ""
		return name == w.id || isFirst && !measuredApart && !anySibling(func(other *diskWatch) bool { return other.id == name })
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
	if w.appDir != "" {
		measured = append(measured, string(w.appDir))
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
