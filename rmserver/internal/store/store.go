// Package store keeps rmserver's records, in its data directory or in etcd.
//
// A commit is atomic, and durable when it returns. Reads may run concurrently with one,
// and see only commits that are complete and durable. [Store.Load] reads the live state.
// The history is read a record or a page at a time, so it never has to fit in memory.
//
// Both kinds of store read and write a bbolt file with the same code. After [Open] that
// file is the store. After [Join] it is a replica: each commit is appended to a log in
// etcd before it is applied to the file, and standbys replay that log.
//
// The large parts of launches are not in the records, which refer to them as content: see [Upload].
package store

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// Store reads and writes the records. Only the active server has one.
type Store struct {
	db            *bolt.DB
	keep          HistoryLimit
	start         StartInfo
	previousEpoch int64
	content       *contentStore

	// bbolt shows a transaction to readers before it has synced it. A read that has seen
	// the unpublished transaction therefore waits for writing before it returns.
	writing     sync.RWMutex
	unpublished atomic.Int64 // a transaction's id, or 0

	historyTotals *historyTotals // guarded by writing; nil until a commit has read them

	space        spaceMonitor
	reserve      *diskReserve // nil unless the store is local
	full         atomic.Bool  // see [Store.ReadOnly]
	restartEpoch atomic.Int64

	// One of these is set.
	dir  *directory
	term *etcdlog.Term
}

// StartInfo describes one start of a server on the store, or one failover.
type StartInfo struct {
	// Epoch is the time of the start, or the previous epoch plus one if that is later.
	// It is the timestamp in new ids, and it fences older servers.
	Epoch int64 `json:"epoch"`
	// Secret signs the tokens of attempts. It is generated at the first start.
	Secret string `json:"secret"`
	Format int    `json:"format"`
	// ContentDir names the store's own directory for content. It is empty if all content is in etcd.
	ContentDir string `json:"contentDir,omitempty"`
}

// ErrNotActive means that another server may have taken the store over.
var ErrNotActive = etcdlog.ErrTermOver

// recordStart checks the store's format and raises its epoch. name is the store's name in
// errors. If the store is known to have been used, a missing start record means damage.
func (s *Store) recordStart(name string, used bool, now time.Time) error {
	return s.update(func(t table) error {
		if err := t.get(keyStart, &s.start); err != nil {
			return err
		}
		if err := checkFormat(name, s.start.Format); err != nil {
			return err
		}
		if s.start.Secret == "" {
			if used {
				return errors.New("the store is damaged (the record of its last start is missing)")
			}
			s.start.Secret = rand.Text()
		}
		if s.start.Format == migratedFormat {
			if err := t.put(keyMigration, migrationProgress{}); err != nil {
				return err
			}
		}
		previous := s.start
		s.previousEpoch = previous.Epoch
		s.start.Epoch = max(now.UnixMilli(), previous.Epoch+1)
		s.start.Format = record.Format
		if err := s.content.attach(t, previous, &s.start); err != nil {
			return err
		}
		return t.put(keyStart, s.start)
	}, nil)
}

// update makes all of write's changes durable, or none. See [Store.Commit] for publish.
func (s *Store) update(write func(table) error, publish func()) error {
	defer s.measureSpace()
	s.writing.Lock()
	defer s.writing.Unlock()
	var released []blob.File
	apply := func(t table) (err error) {
		t.pending, t.references = map[string][]byte{}, map[string]int64{}
		if err := write(t); err != nil {
			return err
		}
		released, err = t.settleReferences(s.content)
		if err != nil {
			return err
		}
		return t.flush()
	}
	appended := false
	err := catchCorruption(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			s.unpublished.Store(int64(tx.ID()))
			b, err := tx.CreateBucketIfNotExists(bucketName)
			if err != nil {
				return err
			}
			if s.term == nil {
				return apply(table{b: b})
			}
			var entry bytes.Buffer
			changes := newEncoder(&entry, gzip.Header{})
			if err := errors.Join(apply(table{b: b, changes: changes}), changes.finish()); err != nil {
				return err
			}
			err = s.term.Append(entry.Bytes())
			appended = err == nil
			return err
		})
	})
	err = s.asNoSpace(err)
	if appended {
		s.term.Applied(err)
	}
	if s.reserve != nil {
		s.reserve.observe(s.db)
	}
	if err != nil {
		return err
	}
	if publish != nil {
		publish()
	}
	s.unpublished.Store(0)
	s.content.discard(released)
	return nil
}

func (s *Store) view(read func(table) error) error {
	seen := int64(-1)
	err := view(s.db, func(t table) error {
		seen = int64(t.b.Tx().ID())
		return read(t)
	})
	if !s.awaitPublished(seen) {
		return api.Errorf(api.CodeUnavailable, "", "the store's last write has failed; repeat the request when the server is back")
	}
	if !s.Active() { // a standby's replica may be stale, or half rebuilt
		return api.Errorf(api.CodeUnavailable, "", "%v; repeat the request", ErrNotActive)
	}
	return err
}

// awaitPublished waits for a transaction that a read has seen. It returns false if the
// transaction then failed, in which case the read's result must not be used.
func (s *Store) awaitPublished(tx int64) bool {
	if s.unpublished.Load() != tx {
		return true
	}
	s.writing.RLock()
	defer s.writing.RUnlock()
	return s.unpublished.Load() != tx
}

// StartInfo describes the start that opened the store, or its latest [Store.Restart].
func (s *Store) StartInfo() StartInfo {
	start := s.start
	start.Epoch = max(start.Epoch, s.restartEpoch.Load())
	return start
}

// Kind returns "bbolt" or "etcd".
func (s *Store) Kind() string {
	if s.term == nil {
		return "bbolt"
	}
	return "etcd"
}

// Active reports whether it is certain that no other server has taken over.
func (s *Store) Active() bool { return s.term == nil || s.term.Held() }

// Done is closed when the store can no longer be written. [Store.Err] then says why.
func (s *Store) Done() <-chan struct{} {
	if s.term == nil {
		return nil
	}
	return s.term.Done()
}

// Err is nil until a store in etcd is lost. Then it is [ErrNotActive], [ErrNoSpace], or a fault that needs an operator.
func (s *Store) Err() error {
	if s.term == nil {
		return nil
	}
	return s.term.Err()
}

// Close releases the store, so that another server can use it.
func (s *Store) Close() error {
	s.content.stop()
	if s.term != nil {
		s.term.Resign()
		return nil
	}
	if s.reserve != nil {
		_ = s.reserve.file.Close() // nothing was written through it
	}
	return errors.Join(s.db.Close(), s.dir.release())
}
