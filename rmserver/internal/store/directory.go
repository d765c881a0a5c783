package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// The files of a data directory.
const (
	formatFile = "format"
	DBFile     = "state.db"
	etcdFile   = "etcd" // the URL of etcd, if the store is there
	// scratchFile is a replica of etcd, or a backup that is being restored. It is safe to delete.
	scratchFile = "scratch.db"
)

// ErrInUse means that another process has locked the data directory.
var ErrInUse = errors.New("another rmserver is using the data directory")

const (
	// lockTimeout is long enough for a killed process to release its locks.
	lockTimeout = 500 * time.Millisecond
	// mmapBytes is how far a file can grow without a commit having to wait for readers.
	mmapBytes = 1 << 30
)

// directory is a data directory that this process has locked.
type directory struct {
	path    string
	format  int    // 0 if no server has used the directory
	etcd    string // the content of etcdFile, or "" for a local store
	release func() error
}

func openDirectory(path string) (*directory, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w; choose another with --data-dir", err)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the data directory: %w", err)
	}
	d := &directory{path: path, release: sync.OnceValue(func() error { return fileutil.Unlock(f) })}
	err = d.lock(f)
	if err == nil {
		d.format, err = readFormatFile(path)
	}
	if err != nil {
		_ = d.release()
		return nil, err
	}
	url, _ := os.ReadFile(d.file(etcdFile))
	d.etcd = strings.TrimSpace(string(url))
	return d, nil
}

func (d *directory) lock(f *os.File) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	for range retry.Every(lockTimeout / 50).Attempts(ctx) {
		err := fileutil.TryLock(f)
		if err == nil {
			return nil
		}
		if !errors.Is(err, fileutil.ErrLocked) {
			return fmt.Errorf("cannot lock the data directory %s: %w; choose one on a local disk", d.path, err)
		}
	}
	return d.inUseError()
}

func (d *directory) inUseError() error {
	return fmt.Errorf("%w %s; stop it, or choose another with --data-dir", ErrInUse, d.path)
}

func (d *directory) file(name string) string { return filepath.Join(d.path, name) }

func (d *directory) contentStore() *contentStore { return newContentStore(d.file(ContentDir), false) }

// markUsed writes the format file. With it, a later server does not mistake a lost store
// for a new cluster, and a release with an older format refuses the directory.
func (d *directory) markUsed() error {
	if d.format == record.Format {
		return nil
	}
	err := fileutil.WriteFile(d.file(formatFile), fmt.Appendln(nil, record.Format))
	if err == nil {
		d.format = record.Format
	}
	return err
}

// ignoreFullDisk lets a server go on without a file that only guards against an operator's mistakes. A later start writes it.
func ignoreFullDisk(err error) error {
	if fileutil.IsFull(err) {
		return nil
	}
	return err
}

// Open opens the store in a data directory, or creates one, and raises its epoch. The
// history is pruned to the limit as applications finish.
func Open(dir string, now time.Time, keep HistoryLimit) (*Store, error) {
	d, err := openDirectory(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: d, keep: keep, content: d.contentStore()}
	s.db, err = d.openFile(bolt.Options{InitialMmapSize: mmapBytes})
	if err != nil {
		return nil, errors.Join(err, d.release())
	}
	err = s.recordStart(s.db.Path(), d.format != 0, now)
	if errors.Is(err, ErrNoSpace) {
		err = s.readLastStart(err)
	}
	if err == nil {
		err = ignoreFullDisk(d.markUsed())
	}
	if err == nil {
		err = s.migrate()
	}
	if err == nil {
		err = s.compactIfSparse()
	}
	if err == nil {
		s.reserve, err = openDiskReserve(s.db)
	}
	if err == nil {
		s.measureSpace()
		s.startCollector()
		return s, nil
	}
	_ = s.Close()
	if _, ok := errors.AsType[*formatError](err); ok {
		return nil, err
	}
	return nil, d.openError(err)
}

func (d *directory) openFile(options bolt.Options) (db *bolt.DB, err error) {
	path := d.file(DBFile)
	if d.etcd != "" {
		return nil, fmt.Errorf("the server of the data directory %s keeps its store in etcd; give --store %s, or another --data-dir",
			d.path, d.etcd)
	}
	if d.format != 0 && missingOrEmpty(path) {
		return nil, fmt.Errorf("%s is missing or empty, though the data directory has been used; "+
			"restore it, or start with another --data-dir", path)
	}
	options.Timeout = lockTimeout
	err = catchCorruption(func() (err error) {
		db, err = bolt.Open(path, 0o600, &options)
		return err
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, d.inUseError()
	} else if err != nil {
		return nil, d.openError(err)
	}
	return db, nil
}

func missingOrEmpty(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// openError adds the remedy to the cause.
func (d *directory) openError(cause error) error {
	remedy := "it was left as it is, so repair or restore it, or start with another --data-dir"
	if fileutil.IsFull(cause) { // perhaps halfway through a migration
		remedy = "nothing was lost, so free some disk space and start again"
	}
	return fmt.Errorf("cannot open %s: %w; %s", d.file(DBFile), cause, remedy)
}

// openScratch creates an empty bbolt file whose commits are not synced.
func openScratch(path string) (*bolt.DB, error) {
	_ = os.Remove(path)
	return openScratchWith(path, os.OpenFile)
}

func openScratchWith(path string, open func(string, int, os.FileMode) (*os.File, error)) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		Timeout: lockTimeout, InitialMmapSize: mmapBytes, NoSync: true, NoFreelistSync: true, OpenFile: open,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", path, err)
	}
	if err := (fileReplica{db}).Clear(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
