package executor

import (
	"cmp"
	"errors"
	"io/fs"
	"log"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

const (
	fileSystemInterval = 100 * time.Millisecond
	// reclaimTime is how long the agent has to free retained directories, unless the file system is full.
	reclaimTime = 2 * time.Second
	// freeingTime is how long a stopped container has to free its files before another may be stopped.
	freeingTime = time.Minute
	// keptLogBytes is what remains of each log of a container that filled the disk with them.
	keptLogBytes = 64 << 10
)

// shortage is a file system that is low, or worse.
type shortage struct {
	worst      disk.Level
	nextSearch time.Time // for the container that filled it
}

// watchFileSystems runs while there is a container to watch.
func (m *diskMonitor) watchFileSystems() {
	shortages := map[string]shortage{}
	for {
		time.Sleep(fileSystemInterval)
		paths := m.pathsInUse()
		if len(paths) == 0 {
			return
		}
		for _, path := range paths {
			level, now := m.check(path).Level, time.Now()
			if level > disk.Low {
				delete(shortages, path)
				continue
			}
			s, known := shortages[path]
			if !known {
				s = shortage{worst: disk.Low, nextSearch: now.Add(reclaimTime)}
			}
			if now.After(s.nextSearch) || level == disk.Full && s.worst > disk.Full {
				m.stopCulprit(path, disk.Low)
				s.nextSearch = time.Now().Add(min(diskCostRatio*time.Since(now), freeingTime))
			}
			s.worst = min(s.worst, level)
			shortages[path] = s
		}
	}
}

// pathsInUse returns the file systems of the watched containers. If there are
// none, watchFileSystems must return: the next watch starts it again.
func (m *diskMonitor) pathsInUse() (paths []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range m.watched {
		for _, f := range w.atStart {
			if !slices.Contains(paths, f.Path) {
				paths = append(paths, f.Path)
			}
		}
	}
	m.running = len(paths) > 0
	return paths
}

// check returns the state of a file system. One that cannot be checked counts as ample: no container is stopped for it.
func (m *diskMonitor) check(path string) disk.FileSystem {
	f, _ := disk.Check(path)
	if f.Level == disk.Full {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lastFull = time.Now()
	}
	return f
}

// checkAtEnd finds out whether a container that has ended by itself filled the disk since the last look.
func (m *diskMonitor) checkAtEnd(w *diskWatch) {
	for _, before := range w.atStart {
		f := m.check(before.Path)
		if f.Level > disk.Full || w.verdict.Load() != nil {
			continue
		}
		// A small container does not wait for all the others to be measured.
		if held, _ := m.measure(w); f.Scarce(held[f.Device()]) >= f.Scarce(f.Margin) {
			m.stopCulprit(f.Path, disk.Full)
		}
	}
}

// holder is a container, and what it holds of one file system.
type holder struct {
	*diskWatch
	held disk.Usage
}

// stopCulprit stops the container that has filled a file system to the given level, if there is one.
func (m *diskMonitor) stopCulprit(path string, level disk.Level) {
	m.culpritWalk.Lock()
	defer m.culpritWalk.Unlock()
	watched, f := m.list(), m.check(path)
	if f.Level > level || slices.ContainsFunc(watched, (*diskWatch).isFreeing) {
		return
	}
	var holders []holder
	device := f.Device()
	for _, w := range watched {
		if held, _ := m.measure(w); w.verdict.Load() == nil {
			holders = append(holders, holder{w, held[device]})
		}
	}
	f = m.check(path) // measuring takes time
	if h, found := findCulprit(f, holders); found && f.Level <= level {
		m.kill(h.diskWatch, "The container filled the node's disk, of which it held %s, and its files were deleted. "+
			"Write less, or give the node a larger disk.", f.Format(h.held))
	}
}

func (w *diskWatch) isFreeing() bool {
	verdict := w.verdict.Load()
	return verdict != nil && time.Since(verdict.at) < freeingTime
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
	var lost int64
	for _, before := range largest.atStart {
		if before.Path == f.Path {
			lost = f.Scarce(before.Free.Minus(f.Free))
		}
	}
	return largest, byUser[largest.user] >= max(f.Scarce(f.Margin), f.Scarce(f.Free)) && total >= lost/2
}

// freeFiles deletes the working directory of a container that has no process left.
// If the disk that holds its logs is still tight, it also deletes all but the end of those.
func (m *diskMonitor) freeFiles(w *diskWatch) {
	err := m.dir.removeWorkDir(liveName, w.id)
	if w.sandbox != "" {
		err = errors.Join(err, disk.RemoveIn(w.sandbox.shared(), m.entriesOf(w)))
	}
	if m.check(string(m.dir)).Level <= disk.Tight {
		err = errors.Join(err, m.dir.trimLogs(w.id, keptLogBytes))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Printf("cannot free the files of %s: %v", w.id, err)
	}
}
