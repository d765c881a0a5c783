package store

import (
	"errors"
	"os"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// minCompactedBytes is the least that compaction must give back to the disk.
const minCompactedBytes = 4 << 20

// compactIfSparse rewrites the file of a local store that is mostly free pages, as it is once a migration has
// moved the large files out. bbolt never shrinks a file, and writes the list of its free pages at every commit.
// Nothing else may use the store meanwhile.
func (s *Store) compactIfSparse() error {
	var size int64
	err := view(s.db, func(t table) error {
		size = t.b.Tx().Size()
		return nil
	})
	if free := int64(s.db.Stats().FreeAlloc); err != nil || free < max(size/2, minCompactedBytes) {
		return err
	}
	path, scratch := s.db.Path(), s.dir.file(scratchFile)
	defer os.Remove(scratch)
	if !isRegularFile(path) || !copyCompactly(s.db, scratch) {
		return nil // the file works as it is, and the next start tries again
	}
	if err := errors.Join(s.db.Close(), fileutil.Rename(scratch, path)); err != nil {
		return err
	}
	db, err := s.dir.openFile(bolt.Options{InitialMmapSize: mmapBytes})
	if err == nil {
		s.db = db
	}
	return err
}

// isRegularFile is false for a link, which a rename would replace.
func isRegularFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// copyCompactly reports whether it made a durable copy. It may well find no space for one.
func copyCompactly(from *bolt.DB, path string) bool {
	_ = os.Remove(path)
	to, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout, NoSync: true})
	if err != nil {
		return false
	}
	err = catchCorruption(func() error { return bolt.Compact(to, from, maxTransactionBytes) })
	return errors.Join(err, to.Sync(), to.Close()) == nil
}
