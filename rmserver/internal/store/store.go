// Package store keeps rmserver's records, in its data directory or in etcd.
//
// A commit is all or nothing, and durable when it returns. Reads may run beside one,
// and return only what is whole and durable. [Store.Load] reads what is live; the
// history is read a record or a page at a time, so it never has to fit in memory.
//
// Both stores read and write a bbolt file with the same code. After [Open] that
// file is the store. After [Join] it is a copy: a commit's changes are appended to
// a log in etcd before the file takes them, and standbys replay that log.
package store

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// Store is the records, in the hands of the one server that may change them.
type Store struct {
	db           *bolt.DB
	keepFinished int64
	start        Start

	// bbolt shows a transaction to readers before it has synced it. A read that has
	// seen the unpublished one waits for writing.
	writing     sync.RWMutex
	unpublished atomic.Int64 // a transaction's id, or 0

	// One of these is set.
	dir  *directory
	term *etcdlog.Term
}

// Start is one start of a server on the store, or one takeover.
type Start struct {
	// Epoch is the time of the start, or one more than the last epoch if the clock
	// says less. It is the timestamp in new ids, and fences older servers off.
	Epoch int64 `json:"epoch"`
	// Secret signs the tokens of attempts. It is made once.
	Secret string `json:"secret"`
	Format int    `json:"format"`
}

// ErrNotActive says that another server may have taken the store over.
var ErrNotActive = etcdlog.ErrTermOver

func newerFormat(what string, format int) error {
	return fmt.Errorf("%s has format %d, and this rmserver reads up to %d; run the newer rmserver that wrote it", what, format, record.Format)
}

// begin raises the epoch of the store that is called name. One that has been used
// must have the record of its last start.
func (s *Store) begin(name string, used bool, now time.Time) error {
	return s.update(func(t table) error {
		if err := t.get(keyStart, &s.start); err != nil {
			return err
		}
		if s.start.Format > record.Format {
			return newerFormat(name, s.start.Format)
		}
		if s.start.Secret == "" {
			if used {
				return errors.New("the store is damaged (the record of its last start is gone)")
			}
			s.start.Secret = rand.Text()
		}
		s.start.Epoch, s.start.Format = max(now.UnixMilli(), s.start.Epoch+1), record.Format
		return t.put(keyStart, s.start)
	}, nil)
}

// update makes all of write's changes durable, or none.
func (s *Store) update(write func(table) error, publish func()) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			s.unpublished.Store(int64(tx.ID()))
			b, err := tx.CreateBucketIfNotExists(bucketName)
			if err != nil {
				return err
			}
			if s.term == nil {
				return write(table{b: b})
			}
			var entry bytes.Buffer
			changes := newEncoder(&entry, gzip.Header{})
			if err := errors.Join(write(table{b, changes}), changes.finish()); err != nil {
				return err
			}
			return s.term.Append(entry.Bytes())
		})
	})
	if err != nil {
		return err
	}
	if publish != nil {
		publish()
	}
	s.unpublished.Store(0)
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
	if !s.Active() { // so the file may be behind, or half rebuilt
		return api.Errorf(api.CodeUnavailable, "", "%v; repeat the request", ErrNotActive)
	}
	return err
}

// awaitPublished returns false for a transaction that could be read and then failed.
func (s *Store) awaitPublished(tx int64) bool {
	if s.unpublished.Load() != tx {
		return true
	}
	s.writing.RLock()
	defer s.writing.RUnlock()
	return s.unpublished.Load() != tx
}

// Start describes the start that opened the store.
func (s *Store) Start() Start { return s.start }

// Kind is bbolt or etcd.
func (s *Store) Kind() string {
	if s.term == nil {
		return "bbolt"
	}
	return "etcd"
}

// Active reports whether it is certain that no other server has taken over.
func (s *Store) Active() bool { return s.term == nil || s.term.Held() }

// Lost is closed when the store can no longer be written. [Store.Err] then says why.
func (s *Store) Lost() <-chan struct{} {
	if s.term == nil {
		return nil
	}
	return s.term.Done()
}

// Err is nil until a store in etcd is lost. Then it is [ErrNotActive], or a fault that needs an operator.
func (s *Store) Err() error {
	if s.term == nil {
		return nil
	}
	return s.term.Err()
}

// Close lets another server have the store.
func (s *Store) Close() error {
	if s.term != nil {
		s.term.Resign()
		return nil
	}
	return errors.Join(s.db.Close(), s.dir.release())
}
