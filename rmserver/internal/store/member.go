package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// Member is one of the servers that share a store in etcd.
type Member struct {
	url          string
	dir          *directory
	db           *bolt.DB
	log          *etcdlog.Log
	logger       *slog.Logger
	keep         HistoryLimit
	contentRoot  string
	checkedEpoch int64 // the last whose content directory this server has seen
}

// LeaderInfo is what the active server tells its standbys about itself.
type LeaderInfo struct {
	Endpoint string `json:"endpoint"`
	// TokenHash lets a standby check that it has the same administrator's token.
	TokenHash string `json:"tokenHash,omitempty"`
	// NoContentDir is set by [Member.Campaign] if the server has no shared directory for content.
	NoContentDir bool `json:"noContentDir,omitempty"`
}

// Join connects to a store in etcd, and keeps a replica of it in the data directory.
// contentRoot, unless empty, is a directory for large content that all servers share.
// See [Open] for keep.
func Join(ctx context.Context, dir, contentRoot string, cfg etcdlog.Config, keep HistoryLimit) (_ *Member, err error) {
	m := &Member{url: cfg.URL, keep: keep, contentRoot: contentRoot}
	defer func() {
		if err != nil {
			_ = m.Close()
		}
	}()
	m.dir, err = openDirectory(dir)
	if err != nil {
		return nil, err
	}
	if contentRoot != "" { // it must exist by the time that an embedded node hides it from containers
		if err := os.MkdirAll(contentRoot, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make the directory for content: %w; check --content-dir", err)
		}
	}
	m.logger = cmp.Or(cfg.Log, slog.Default())
	if err := m.openReplica(); err != nil {
		return nil, err
	}
	log, err := etcdlog.Open(ctx, cfg, fileReplica{m.db})
	if err != nil {
		return nil, err
	}
	m.log = log
	// Starting a new, empty cluster by mistake would make the nodes stop all their containers.
	if m.dir.format != 0 && !log.Exists() {
		return nil, fmt.Errorf("%s holds no cluster, though the data directory %s has served one; "+
			"check --store, put a backup there with rmserver restore, or start with another --data-dir", cfg.URL, dir)
	}
	return m, nil
}

// Campaign waits as a standby until this server is elected, raises the epoch, and returns the
// store. Meanwhile it repeatedly calls follow with the active server, or with the zero
// LeaderInfo if there is none. Once the store is lost and closed, Campaign may be called again.
func (m *Member) Campaign(ctx context.Context, self LeaderInfo, follow func(active LeaderInfo) error) (*Store, error) {
	self.NoContentDir = m.contentRoot == ""
	value, err := json.Marshal(self)
	if err != nil {
		return nil, err
	}
	for {
		term, err := m.log.Campaign(ctx, string(value), func(leader string) error {
			var active LeaderInfo
			_ = json.Unmarshal([]byte(leader), &active) // "" leaves it zero
			return errors.Join(m.checkReplica(self, active), follow(active))
		})
		if fileutil.IsFull(err) {
			if err := m.moveReplicaToMemory(err); err != nil {
				return nil, err
			}
			m.log.SetReplica(fileReplica{m.db})
			continue
		} else if err != nil {
			return nil, err
		}
		s := &Store{db: m.db, term: term, keep: m.keep, content: newContentStore(m.contentRoot, true)}
		err = m.begin(s)
		if err == nil {
			return s, nil
		}
		_ = s.Close()
		switch {
		case errors.Is(err, ErrNoSpace):
			m.logger.Warn("this server was elected, but has no space to begin; it remains a standby", "error", err)
			_ = retry.Sleep(ctx, noSpacePause) // the next campaign fails if ctx has ended
		case !errors.Is(err, ErrNotActive):
			return nil, err
		}
	}
}

// noSpacePause leaves the next election to a server that may have space.
const noSpacePause = time.Second

// begin prepares the store of a term that has just begun.
func (m *Member) begin(s *Store) error {
	if s.term.ReadOnly() {
		return s.readLastStart(ErrNoSpace)
	}
	if err := s.recordStart("the store in "+m.url, m.log.Exists(), time.Now()); err != nil {
		return err
	}
	if err := ignoreFullDisk(m.markUsed()); err != nil {
		return err
	}
	if err := s.migrate(); err != nil {
		return err
	}
	s.startCollector()
	return nil
}

// checkReplica fails a standby that would be unable to take over, so that the operator
// learns of it before a failover.
func (m *Member) checkReplica(self, active LeaderInfo) error {
	var start StartInfo
	if err := view(m.db, func(t table) error { return t.get(keyStart, &start) }); err != nil || start.Epoch == 0 {
		return err
	}
	if err := checkFormat("the store in "+m.url, start.Format); err != nil {
		return err
	}
	if active.Endpoint != "" && active.Endpoint != self.Endpoint {
		if err := m.checkContentDir(start, active); err != nil {
			return err
		}
	}
	return ignoreFullDisk(m.markUsed())
}

func (m *Member) markUsed() error {
	if m.dir.etcd != m.url {
		if err := fileutil.WriteFile(m.dir.file(etcdFile), []byte(m.url+"\n")); err != nil {
			return err
		}
		m.dir.etcd = m.url
	}
	return m.dir.markUsed()
}

// Close releases the data directory. A store that Campaign returned must be closed first.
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
