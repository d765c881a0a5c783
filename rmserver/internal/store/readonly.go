package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// ReadOnly reports whether the store takes no commits, for lack of space. [Store.Restart] ends
// that for a local store. One in etcd is lost when there is space again: see [Store.Done].
func (s *Store) ReadOnly() bool { return s.full.Load() }

// Restart raises the epoch of a local store after a commit has failed with [ErrNoSpace], so that the
// server can load it again. While the disk has no room, it fails with the same error.
func (s *Store) Restart(now time.Time) error {
	// This small commit may fit into the file's free pages, but the one that failed would only fail again.
	if s.recentSpace().exhausted {
		return ErrNoSpace
	}
	start := s.StartInfo()
	start.Epoch = max(now.UnixMilli(), start.Epoch+1)
	return s.update(func(t table) error { return t.put(keyStart, start) }, func() {
		s.restartEpoch.Store(start.Epoch)
		s.full.Store(false)
	})
}

// readLastStart stands in for a start that could not be recorded. It returns cause if the
// store is of no use without that write, because it is new or has yet to be migrated.
func (s *Store) readLastStart(cause error) error {
	var migration *migrationProgress
	s.start = StartInfo{}
	err := view(s.db, func(t table) error {
		if t.b == nil {
			return nil
		}
		return errors.Join(t.get(keyStart, &s.start), t.get(keyMigration, &migration))
	})
	if err != nil {
		return err
	}
	if s.start.Format != record.Format || migration != nil {
		return cause
	}
	s.full.Store(true)
	if s.start.ContentDir != "" {
		s.content.dir = blob.Dir(filepath.Join(s.content.root, s.start.ContentDir))
	}
	return nil
}

// asNoSpace turns the error of a transaction that found the disk full into [ErrNoSpace]. The caller holds s.writing.
func (s *Store) asNoSpace(err error) error {
	if !fileutil.IsFull(err) {
		return err
	}
	if s.term == nil {
		// If only the last sync failed, bbolt shows a transaction that may not be durable, and nothing may build on it.
		shown := int64(0)
		_ = view(s.db, func(t table) error {
			if t.b != nil {
				shown = int64(t.b.Tx().ID())
			}
			return nil
		})
		if shown == s.unpublished.Load() {
			return err
		}
	}
	return fmt.Errorf("%w: %w", ErrNoSpace, err)
}
