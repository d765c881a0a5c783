package executor

import (
	"errors"
	"io/fs"
	"log"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

const (
	// A file system is checked again by the time that a writer of fastestWrites bytes a second could have filled it.
	minFileSystemInterval, maxFileSystemInterval = 2 * time.Millisecond, 100 * time.Millisecond
	fastestWrites                                = 8 << 30
	// reclaimTime is how long the agent has to free retained directories, unless the file system is full.
	reclaimTime = 2 * time.Second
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
	for pause := minFileSystemInterval; ; {
		time.Sleep(pause)
		paths := m.pathsInUse()
		if len(paths) == 0 {
			return
		}
		pause = maxFileSystemInterval
		for _, path := range paths {
			f := m.check(path)
			level, now := f.Level, time.Now()
			pause = min(pause, checkInterval(f))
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

func checkInterval(f disk.FileSystem) time.Duration {
	if f.Level == disk.Full || f.Margin.Bytes == 0 { // there is no lower level to notice
		return maxFileSystemInterval
	}
	seconds := min(float64(f.Free.Bytes-f.Margin.Bytes)/fastestWrites, maxFileSystemInterval.Seconds())
	return max(time.Duration(seconds*float64(time.Second)), minFileSystemInterval)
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
	if f.Exhausted() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lastExhausted = time.Now()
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
		held := m.measure(w).byDevice[f.Device()]
		if f.Scarce(held) >= f.Scarce(f.Margin) {
			m.stopCulprit(f.Path, disk.Full)
		}
	}
}

// freeFiles deletes the working directory of a container that has no process left, and empties the temporary files that
// it was writing elsewhere. If the disk that holds its logs is still tight, it also deletes all but the end of those.
// Of the files in its <LOG_DIR>, only the ends stay in any case.
func (m *diskMonitor) freeFiles(w *diskWatch, elsewhere []disk.WrittenFile) {
	logs := m.dir.openLogFiles(m.dir.read(w.id))
	defer logs.close()
	logs.trim(keptLogBytes)
	err := m.dir.removeWorkDir(liveName, w.id)
	if w.sandbox != "" {
		err = errors.Join(err, disk.RemoveIn(w.sandbox.shared(), m.entriesOf(w)))
	}
	if held := w.measured.Load(); w.appDir != "" && held != nil && held.mustFreeAppDir(w.budget) {
		err = errors.Join(err, disk.RemoveAll(w.appDir.local()))
	}
	for _, file := range elsewhere {
		if isTemporary(file) {
			err = errors.Join(err, file.Empty())
		}
	}
	if m.check(string(m.dir)).Level <= disk.Tight {
		err = errors.Join(err, m.dir.trimLogs(w.id, keptLogBytes))
	}
	err = errors.Join(err, m.dir.keepLogFiles(w.id, logs, keptLogBytes))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Printf("cannot free the files of %s: %v", w.id, err)
	}
}
