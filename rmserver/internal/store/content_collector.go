package store

import (
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
)

// sweepInterval is how often the directory is searched for files that earlier servers left. Once
// at the start is not enough: a server that has lost its lease may finish writing a file later.
const sweepInterval = 10 * time.Minute

// startCollector deletes unused files until the store is closed. No commit and no
// request does that itself, since a shared directory may be slow.
func (s *Store) startCollector() {
	c := s.content
	if c.dir == "" {
		return
	}
	stopped := make(chan struct{})
	var collector sync.WaitGroup
	c.stop = sync.OnceFunc(func() {
		close(stopped)
		collector.Wait()
	})
	collector.Go(func() {
		sweeps := time.NewTicker(sweepInterval)
		defer sweeps.Stop()
		s.sweep()
		for {
			select {
			case <-c.wake:
				s.deleteGarbage()
			case <-sweeps.C:
				s.sweep()
			case <-stopped:
				s.deleteGarbage()
				return
			}
		}
	})
}

// discard hands files that may no longer be needed to the collector.
func (c *contentStore) discard(files []blob.File) {
	if len(files) == 0 {
		return
	}
	c.addGarbage(files)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *contentStore) addGarbage(files []blob.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.garbage = append(c.garbage, files...)
}

// sweep deletes what servers of earlier epochs wrote and no record adopted, or released and did not
// get to delete. It leaves later epochs alone, since this server may itself have been replaced.
func (s *Store) sweep() {
	files, _ := s.content.dir.Files() // on failure, the next sweep tries again
	s.content.addGarbage(slices.DeleteFunc(files, func(f blob.File) bool {
		epoch, ok := f.Epoch()
		// A standby that has yet to learn of this epoch looks for the marker of the one before.
		return !ok || epoch >= s.start.Epoch || f == blob.Marker(s.previousEpoch)
	}))
	s.deleteGarbage()
}

// hold keeps files from being deleted until [contentStore.letGo].
func (c *contentStore) hold(files []blob.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range files {
		c.held[f]++
	}
}

// letGo ends a hold on files. The collector deletes those that nothing else needs.
func (c *contentStore) letGo(files []blob.File) {
	c.mu.Lock()
	for _, f := range files {
		c.held[f]--
		if c.held[f] == 0 {
			delete(c.held, f)
		}
	}
	c.mu.Unlock()
	c.discard(files)
}

// deleteGarbage deletes the discarded files that are neither held nor named by an entry. A file
// stays if that is in doubt, as after a commit whose outcome is unknown, and is tried again later.
func (s *Store) deleteGarbage() {
	c := s.content
	c.deleting.Lock()
	defer c.deleting.Unlock()
	c.mu.Lock()
	files := slices.DeleteFunc(c.garbage, func(f blob.File) bool { return c.held[f] > 0 })
	c.garbage = nil
	c.mu.Unlock()
	if len(files) == 0 {
		return
	}

	// No later commit can adopt a file that is not held, but the one in progress may be doing so.
	s.writing.RLock()
	s.writing.RUnlock() //nolint:staticcheck // it only waits
	var unused []blob.File
	err := s.view(func(t table) error {
		for _, f := range files {
			var entry contentEntry
			if err := t.get(prefixContent+f.Digest(), &entry); err != nil {
				return err
			}
			if entry.File != f {
				unused = append(unused, f)
			}
		}
		return nil
	})
	if err != nil {
		c.addGarbage(files)
		return
	}
	c.addGarbage(slices.DeleteFunc(unused, func(f blob.File) bool { return c.dir.Remove(f) == nil }))
}
