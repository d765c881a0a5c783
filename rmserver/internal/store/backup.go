package store

import (
	"compress/gzip"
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

// A backup is a stream of every record, the same from either store. Its gzip header
// has this name, and the backup's timestamp as its comment.
const backupName = "rmserver-backup"

func (t table) backup(w io.Writer) error {
	return t.dump(w, gzip.Header{Name: backupName, Comment: time.Now().UTC().Format(time.RFC3339Nano)})
}

// Backup writes a consistent snapshot of the store. It does not block commits.
func (s *Store) Backup(w io.Writer) error {
	return s.view(func(t table) error { return t.backup(w) })
}

// BackupDirectory writes a backup of a stopped server's store, and changes
// nothing. If the server is running, it fails with [ErrInUse].
func BackupDirectory(dir string, w io.Writer) error {
	if format, err := readFormatFile(dir); err != nil {
		return err
	} else if format == 0 {
		return fmt.Errorf("%s holds no store; give the --data-dir of rmserver serve", dir)
	}
	d, err := openDirectory(dir)
	if err != nil {
		return err
	}
	defer func() { _ = d.release() }()
	if d.etcd != "" {
		return fmt.Errorf("the store of %s is in %s; start a server, and take the backup from that", dir, d.etcd)
	}
	db, err := d.openFile(bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return view(db, func(t table) error { return t.backup(w) })
}

func openBackup(r io.Reader) (*decoder, time.Time, error) {
	d, err := newDecoder(r)
	if err == nil && d.header.Name == backupName {
		if taken, err := time.Parse(time.RFC3339Nano, d.header.Comment); err == nil {
			return d, taken, nil
		}
	}
	return nil, time.Time{}, errors.New("it is not a backup; give a file as rmserver backup wrote it")
}

// IsBackup reports whether a file begins as a backup does.
func IsBackup(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_, _, err = openBackup(f)
	return err == nil
}

// CheckBackup reads a backup to its end, and counts its records.
func CheckBackup(r io.Reader) (records int, err error) {
	d, _, err := openBackup(r)
	if err != nil {
		return 0, err
	}
	for {
		_, err := d.next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return 0, err
		}
		records++
	}
}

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
	if err := errors.Join(r.unpack(db), db.Sync(), db.Close()); err != nil {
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

// IntoEtcd makes the backup the store under a prefix of etcd.
func (r Restore) IntoEtcd(ctx context.Context, cfg etcdlog.Config) error {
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
	if err := r.unpack(db); err != nil {
		return err
	}
	log, err := etcdlog.Open(ctx, cfg, fileReplica{db})
	if err != nil {
		return err
	}
	defer log.Close()
	return log.Seed(ctx, "{}")
}

func (r Restore) unpack(db *bolt.DB) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot restore from the file: %w", err)
		}
	}()
	d, taken, err := openBackup(r.Backup)
	if err != nil {
		return err
	}
	if err := replay(db, d); err != nil {
		return err
	}
	const keepAll = 1 << 62 // until a server applies its own limit
	s := &Store{db: db, keepFinished: keepAll}
	if err := s.recordStart("the backup", true, time.Now()); err != nil {
		return err
	}
	live, err := s.Load()
	if err != nil {
		return err
	}
	reconciled, err := r.Reconcile(live, taken, s.start.Epoch)
	if err != nil {
		return err
	}
	return s.Commit(s.start.Epoch, reconciled, nil)
}
