package store

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// Member is one of the servers that share a store in etcd.
type Member struct {
	url          string
	dir          *directory
	db           *bolt.DB
	log          *etcdlog.Log
	keepFinished int64
}

// Server is what the active server tells its standbys about itself.
type Server struct {
	Endpoint string `json:"endpoint"`
	// TokenHash lets a standby see that it would admit the same administrator.
	TokenHash string `json:"tokenHash,omitempty"`
}

// Join connects to a store in etcd, and keeps a copy of it in the data directory.
// See [Open] for keepFinished.
func Join(ctx context.Context, dir string, cfg etcdlog.Config, keepFinished int) (_ *Member, err error) {
	m := &Member{url: cfg.URL, keepFinished: int64(keepFinished)}
	defer func() {
		if err != nil {
			_ = m.Close()
		}
	}()
	if m.dir, err = openDirectory(dir); err != nil {
		return nil, err
	}
	if m.db, err = openScratch(m.dir.file(scratchFile)); err != nil {
		return nil, err
	}
	// Without a name, the copy and its secrets go with this process however it ends.
	if err := os.Remove(m.db.Path()); err != nil {
		return nil, err
	}
	log, err := etcdlog.Open(ctx, cfg, mirror{m.db})
	if err != nil {
		return nil, err
	}
	// A new, empty cluster would have the nodes stop all that they run.
	if m.log = log; m.dir.format != 0 && !log.Exists() {
		return nil, fmt.Errorf("%s holds no cluster, though the data directory %s has served one; "+
			"check --store, put a backup there with rmserver restore, or start with another --data-dir", cfg.URL, dir)
	}
	return m, nil
}

// Lead stands by until this server is elected, raises the epoch, and returns the
// store. Meanwhile it keeps telling follow which server is active, or the zero
// Server. Once the store is lost and closed, Lead may be called again.
func (m *Member) Lead(ctx context.Context, self Server, follow func(active Server) error) (*Store, error) {
	value, err := json.Marshal(self)
	if err != nil {
		return nil, err
	}
	for {
		term, err := m.log.Lead(ctx, string(value), func(leader string) error {
			var active Server
			_ = json.Unmarshal([]byte(leader), &active) // "" leaves it zero
			return errors.Join(m.checkCopy(), follow(active))
		})
		if err != nil {
			return nil, err
		}
		s := &Store{db: m.db, term: term, keepFinished: m.keepFinished}
		if err = s.begin("the store in "+m.url, m.log.Exists(), time.Now()); err == nil {
			err = m.markUsed()
		}
		if err == nil {
			return s, nil
		}
		if _ = s.Close(); !errors.Is(err, ErrNotActive) {
			return nil, err
		}
	}
}

// checkCopy stops a standby that could not take over, while there is time to replace it.
func (m *Member) checkCopy() error {
	var start Start
	if err := view(m.db, func(t table) error { return t.get(keyStart, &start) }); err != nil || start.Epoch == 0 {
		return err
	}
	if start.Format > record.Format {
		return newerFormat("the store in "+m.url, start.Format)
	}
	return m.markUsed()
}

func (m *Member) markUsed() error {
	if m.dir.etcd != m.url {
		if err := WriteFile(m.dir.file(etcdFile), m.url+"\n"); err != nil {
			return err
		}
		m.dir.etcd = m.url
	}
	return m.dir.markUsed()
}

// Close releases the data directory. A store that Lead returned must be closed first.
func (m *Member) Close() error {
	var errs []error
	if m.log != nil {
		errs = append(errs, m.log.Close())
	}
	if m.db != nil {
		errs = append(errs, m.db.Close())
	}
	if m.dir != nil {
		errs = append(errs, m.dir.release())
	}
	return errors.Join(errs...)
}

// mirror is a file as the [etcdlog.Replica] of a log.
type mirror struct{ db *bolt.DB }

func (m mirror) Clear() error {
	return m.db.Update(func(tx *bolt.Tx) error {
		if err := tx.DeleteBucket(bucketName); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		_, err := tx.CreateBucket(bucketName)
		return err
	})
}

func (m mirror) Apply(r io.Reader) error {
	d, err := newDecoder(r)
	if err != nil {
		return err
	}
	return replay(m.db, d)
}

func (m mirror) Dump(w io.Writer) error {
	return view(m.db, func(t table) error { return t.dump(w, gzip.Header{}) })
}
