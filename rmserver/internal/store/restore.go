package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// Restore atomically restores a backup to a place that has no store.
type Restore struct {
	Backup io.Reader
	// Reconcile receives the records that were live when the backup was taken, and the new
	// epoch. It returns the changes that account for the time since the backup.
	Reconcile func(live *record.Batch, taken time.Time, epoch int64) (*record.Batch, error)
}

// IntoDirectory makes the backup the store of a data directory.
func (r Restore) IntoDirectory(dir string) error {
	d, err := openDirectory(dir)
	if err != nil {
		return err
	}
	defer func() { _ = d.release() }()
	if _, err := os.Lstat(d.file(DBFile)); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists, and it was left as it is; move it away, or choose another --data-dir", d.file(DBFile))
	}
	scratch := d.file(scratchFile)
	defer os.Remove(scratch)
	db, err := openScratch(scratch)
	if err != nil {
		return err
	}
	if err := errors.Join(r.unpack(db, d.contentStore()), db.Sync(), db.Close()); err != nil {
		return err
	}
	// The directory is marked first. After a crash, a server then either finds the restored
	// store or reports it missing, and never starts an empty cluster.
	if err := d.markUsed(); err != nil {
		return err
	}
	if err := os.Remove(d.file(etcdFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fileutil.Rename(scratch, d.file(DBFile))
}

// IntoEtcd makes the backup the store under a prefix of etcd. See [Join] for contentRoot.
func (r Restore) IntoEtcd(ctx context.Context, contentRoot string, cfg etcdlog.Config) error {
	dir, err := os.MkdirTemp("", "rmserver-restore")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := openScratch(filepath.Join(dir, scratchFile))
	if err != nil {
		return err
	}
	defer db.Close()
	log, err := etcdlog.Open(ctx, cfg, fileReplica{db})
	if err != nil {
		return err
	}
	defer log.Close()
	if !log.Exists() { // otherwise Seed refuses, and would leave the content behind
		if err := r.unpack(db, newContentStore(contentRoot, true)); err != nil {
			return err
		}
	}
	return log.Seed(ctx, "{}")
}

// unpack makes an empty file the restored store. If it fails, it leaves no content behind.
func (r Restore) unpack(db *bolt.DB, content *contentStore) error {
	s := &Store{db: db, content: content}
	taken, err := s.readBackup(r.Backup)
	if err == nil {
		err = r.reconcile(s, taken)
	}
	if err == nil {
		return nil
	}
	if content.dir != "" {
		_ = os.RemoveAll(string(content.dir))
		if !content.shared {
			_ = os.Remove(content.root) // if it is empty
		}
	}
	return fmt.Errorf("cannot restore from the file: %w", err)
}

// readBackup fills an empty store from a backup, and starts it in the latest format.
func (s *Store) readBackup(backup io.Reader) (taken time.Time, err error) {
	d, taken, err := openBackup(backup)
	if err != nil {
		return taken, err
	}
	nextRecord := func() (change, error) {
		if d.nextHasPrefix(prefixChunk) {
			return change{}, io.EOF
		}
		return d.next()
	}
	if err := replay(s.db, nextRecord); err != nil {
		return taken, err
	}
	if err := s.update(table.forgetContentDir, nil); err != nil {
		return taken, err
	}
	if err := s.recordStart("the backup", true, time.Now()); err != nil {
		return taken, err
	}
	if err := s.restoreContent(d); err != nil {
		return taken, err
	}
	return taken, s.migrate()
}

// forgetContentDir has the next start create a directory, in place of that of the store that was backed up.
func (t table) forgetContentDir() error {
	var start StartInfo
	if err := t.get(keyStart, &start); err != nil {
		return err
	}
	start.ContentDir = ""
	return t.put(keyStart, start)
}

func (r Restore) reconcile(s *Store, taken time.Time) error {
	live, err := s.Load()
	if err != nil {
		return err
	}
	reconciled, err := r.Reconcile(live, taken, s.start.Epoch)
	if err != nil {
		return err
	}
	if err := s.Commit(s.start.Epoch, reconciled, nil); err != nil {
		return err
	}
	s.deleteGarbage() // the secrets of the applications that have ended
	return nil
}
