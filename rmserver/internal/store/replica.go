package store

import (
	"compress/gzip"
	"errors"
	"io"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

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
