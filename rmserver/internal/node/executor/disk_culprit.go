package executor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

const (
	// freeingTime is how long a stopped container has to free its files before another may be stopped.
	freeingTime = time.Minute
	// slowWalkFiles is the size of a tree that takes so long to walk that a fast writer could use up the disk meanwhile.
	slowWalkFiles = 2000
)

// holder is a container, and what it holds of one file system.
type holder struct {
	*diskWatch
	held      disk.Usage
	elsewhere []disk.WrittenFile // included in held
	outdated  bool               // its tree was not walked again
}

// stopCulprit stops the container that has filled a file system to the given level, if there is one.
//
// The first search takes the last measurement of each large tree. That
// is enough if a container with a small tree has filled it alone.
func (m *diskMonitor) stopCulprit(path string, level disk.Level) {
	m.culpritWalk.Lock()
	defer m.culpritWalk.Unlock()
	for _, quick := range []bool{true, false} {
		f := m.check(path)
		if f.Level > level || slices.ContainsFunc(m.list(), (*diskWatch).isFreeing) {
			return
		}
		holders := m.holders(f.Device(), quick)
		f = m.check(path) // measuring takes time
		h, found := findCulprit(f, holders)
		complete := !slices.ContainsFunc(holders, func(h holder) bool { return h.outdated })
		if found && f.Level <= level && (complete || h.filledAlone(f)) {
			m.kill(h.diskWatch, h.explain(f), h.elsewhere)
			return
		}
		if complete {
			return
		}
	}
}

func (w *diskWatch) isFreeing() bool {
	verdict := w.verdict.Load()
	return verdict != nil && time.Since(verdict.at) < freeingTime
}

// holders measures the containers that have not been stopped.
func (m *diskMonitor) holders(device disk.Device, quick bool) (holders []holder) {
	for _, w := range m.list() {
		if w.verdict.Load() != nil {
			continue
		}
		usage := w.measured.Load()
		outdated := quick && usage != nil && usage.total().Files > slowWalkFiles
		if !outdated {
			usage = m.measure(w)
		}
		h := holder{w, usage.byDevice[device], m.writtenElsewhere(w, device), outdated}
		for _, file := range h.elsewhere {
			h.held = h.held.Plus(file.Usage)
		}
		holders = append(holders, h)
	}
	return holders
}

// findCulprit returns the largest container of the user who holds most. Comparing users
// first keeps one with many small containers from having another's stopped.
//
// There is no culprit if stopping that user's containers would free little, or if most of what the file
// system has lost since that container started is held by no container. Then something else has filled it.
func findCulprit(f disk.FileSystem, holders []holder) (holder, bool) {
	if len(holders) == 0 {
		return holder{}, false
	}
	var total int64
	byUser := map[string]int64{}
	for _, h := range holders {
		total += f.Scarce(h.held)
		byUser[h.user] += f.Scarce(h.held)
	}
	largest := slices.MaxFunc(holders, func(a, b holder) int {
		return cmp.Or(cmp.Compare(byUser[a.user], byUser[b.user]), cmp.Compare(f.Scarce(a.held), f.Scarce(b.held)))
	})
	return largest, byUser[largest.user] >= max(f.Scarce(f.Margin), f.Scarce(f.Free)) && total >= largest.lostSinceStart(f)/2
}

// lostSinceStart returns how much less a file system has free than at the container's start.
func (w *diskWatch) lostSinceStart(f disk.FileSystem) int64 {
	for _, before := range w.atStart {
		if before.Path == f.Path {
			return f.Scarce(before.Free.Minus(f.Free))
		}
	}
	return 0
}

// filledAlone reports whether the container holds nearly all that the file system has lost since its start.
func (h holder) filledAlone(f disk.FileSystem) bool {
	return !h.outdated && f.Scarce(h.held) >= h.lostSinceStart(f)/10*9
}

func (h holder) explain(f disk.FileSystem) string {
	fate := "its files were deleted"
	if i := slices.IndexFunc(h.elsewhere, func(file disk.WrittenFile) bool { return !isTemporary(file) }); i >= 0 {
		fate += fmt.Sprintf(", but for those in shared directories, such as %s", h.elsewhere[i].Path)
	}
	return fmt.Sprintf("The container filled the node's disk, of which it held %s, and %s. "+
		"Write less, or give the node a larger disk.", f.Format(h.held), fate)
}
