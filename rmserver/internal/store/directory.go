package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The files of a data directory.
const (
	formatFile = "format"
	DBFile     = "state.db"
	etcdFile   = "etcd" // its URL, if that is where the store is
	// scratchFile is a copy of etcd or of a backup. Nothing is lost with it.
	scratchFile = "scratch.db"
)

// ErrInUse says that a data directory is taken.
var ErrInUse = errors.New("another rmserver is using the data directory")

const (
	// lockWait is time enough for a process that was killed to let go.
	lockWait = 500 * time.Millisecond
	// mapBytes is how far a file can grow without a commit having to wait for readers.
	mapBytes = 1 << 30
)

// directory is a data directory that no other process has.
type directory struct {
	path    string
	format  int    // as an earlier server left it, or 0 if none has used it
	etcd    string // where that one kept the store, unless it was here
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
	d := &directory{path: path, release: sync.OnceValue(func() error {
		return errors.Join(syscall.Flock(int(f.Fd()), syscall.LOCK_UN), f.Close())
	})}
	if err = d.lock(f); err == nil {
		d.format, err = checkFormat(path)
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
	for limit := time.Now().Add(lockWait); time.Now().Before(limit); time.Sleep(lockWait / 50) {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("cannot lock the data directory %s: %w; choose one on a local disk", d.path, err)
		}
	}
	return d.inUse()
}

func (d *directory) inUse() error {
	return fmt.Errorf("%w %s; stop it, or choose another with --data-dir", ErrInUse, d.path)
}

func (d *directory) file(name string) string { return filepath.Join(d.path, name) }

// markUsed keeps a later server from taking the loss of the store for a new cluster,
// and an earlier release from opening it.
func (d *directory) markUsed() error {
	if d.format == record.Format {
		return nil
	}
	d.format = record.Format
	return WriteFile(d.file(formatFile), strconv.Itoa(record.Format)+"\n")
}

// checkFormat returns the format of a directory, or 0 for an unused one. It comes
// before all else, because a later format may not have the files that this one expects.
func checkFormat(dir string) (int, error) {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("cannot read the data directory: %w", err)
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || format < 1 {
		return 0, fmt.Errorf("%s does not hold a format number; check that --data-dir is a data directory of rmserver serve", path)
	}
	if format > record.Format {
		return 0, newerFormat("the data directory "+dir, format)
	}
	return format, nil
}

// Open opens the store in a data directory, or makes one, and raises its epoch. The
// history is cut to the latest keepFinished applications as others finish.
func Open(dir string, now time.Time, keepFinished int) (*Store, error) {
	d, err := openDirectory(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: d, keepFinished: int64(keepFinished)}
	if s.db, err = d.openFile(bolt.Options{InitialMmapSize: mapBytes}); err != nil {
		return nil, errors.Join(err, d.release())
	}
	if err = s.begin(s.db.Path(), d.format != 0, now); err == nil {
		err = d.markUsed()
	}
	if err == nil {
		return s, nil
	}
	if _ = s.Close(); s.start.Format > record.Format {
		return nil, err
	}
	return nil, d.unusable(err)
}

func (d *directory) openFile(options bolt.Options) (db *bolt.DB, err error) {
	path := d.file(DBFile)
	if d.etcd != "" {
		return nil, fmt.Errorf("the server of the data directory %s keeps its store in etcd; give --store %s, or another --data-dir", d.path, d.etcd)
	}
	if info, err := os.Stat(path); d.format != 0 && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0) {
		return nil, fmt.Errorf("%s is missing or empty, though the data directory has been used; restore it, or start with another --data-dir", path)
	}
	options.Timeout = lockWait
	err = guard(func() (err error) {
		db, err = bolt.Open(path, 0o600, &options)
		return err
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, d.inUse()
	} else if err != nil {
		return nil, d.unusable(err)
	}
	return db, nil
}

func (d *directory) unusable(cause error) error {
	remedy := "mend or restore it, or start with another --data-dir"
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) {
		remedy = "make room on the disk and start again"
	}
	return fmt.Errorf("cannot open %s: %w; it was left as it is, so %s", d.file(DBFile), cause, remedy)
}

// openScratch returns an empty file whose commits do not wait for the disk.
func openScratch(path string) (*bolt.DB, error) {
	_ = os.Remove(path)
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		Timeout: lockWait, InitialMmapSize: mapBytes, NoSync: true, NoFreelistSync: true,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", path, err)
	}
	if err := (mirror{db}).Clear(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// WriteFile replaces a small private file, so that a crash leaves the old text or the new.
func WriteFile(path, text string) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), path)
}

// Rename moves a file within its directory, durably.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
