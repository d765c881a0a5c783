package store

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"os"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// openReplica creates the member's replica in the data directory, or in memory if the disk is full.
func (m *Member) openReplica() (err error) {
	path := m.dir.file(scratchFile)
	m.db, err = openScratch(path)
	// Once unlinked, the replica and the secrets in it vanish with this process, however it ends.
	unlinkErr := os.Remove(path)
	if fileutil.IsFull(err) {
		return m.moveReplicaToMemory(err)
	}
	return cmp.Or(err, unlinkErr)
}

// moveReplicaToMemory replaces a replica that has found its disk full by an empty one in memory.
// The store itself is in etcd, so the server can go on with all its work.
func (m *Member) moveReplicaToMemory(cause error) error {
	db, err := openScratchWith(scratchFile, func(name string, _ int, _ os.FileMode) (*os.File, error) { return createInMemory(name) })
	if err != nil {
		return errors.Join(cause, err)
	}
	m.logger.Warn("the data directory's disk is full, so this server keeps its copy of the store in memory until it restarts",
		"error", cause)
	if old := m.db; old != nil {
		go old.Close() // it waits for readers, and nothing of it is needed
	}
	m.db = db
	return nil
}

// fileReplica implements etcdlog.Replica on a bbolt file.
type fileReplica struct{ db *bolt.DB }

func (f fileReplica) Clear() error {
	return f.db.Update(func(tx *bolt.Tx) error {
		if err := tx.DeleteBucket(bucketName); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		_, err := tx.CreateBucket(bucketName)
		return err
	})
}

func (f fileReplica) Apply(r io.Reader) error {
	d, err := newDecoder(r)
	if err != nil {
		return err
	}
	return replay(f.db, d.next)
}

func (f fileReplica) Dump(w io.Writer) error {
	out := newEncoder(w, gzip.Header{})
	if err := view(f.db, func(t table) error { return t.dump(out) }); err != nil {
		return err
	}
	return out.finish()
}
