package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

var bucketName = []byte("records")

// table is the key space within one transaction.
type table struct {
	b *bolt.Bucket
	// changes receives every write, for the log in etcd. It is nil for a local store.
	changes *encoder
	// references sums, by digest, the references to content that the transaction has added and dropped.
	references map[string]int64
}

func (t table) put(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", key, err)
	}
	return errors.Join(t.b.Put([]byte(key), data), t.logChange(key, data), t.trackReferences(key, value))
}

func (t table) delete(key string) error {
	return errors.Join(t.b.Delete([]byte(key)), t.logChange(key, nil), t.trackReferences(key, nil))
}

func (t table) logChange(key string, value []byte) error {
	if t.changes == nil {
		return nil
	}
	return t.changes.write(key, value)
}

func (t table) deleteAll(prefix string) error {
	c := t.b.Cursor()
	for k, _ := c.Seek([]byte(prefix)); bytes.HasPrefix(k, []byte(prefix)); k, _ = c.Seek([]byte(prefix)) {
		if err := t.delete(string(k)); err != nil {
			return err
		}
	}
	return nil
}

// get decodes a record. If there is none, it leaves into unchanged.
func (t table) get(key string, into any) error {
	data := t.b.Get([]byte(key))
	if data == nil {
		return nil
	}
	return decode([]byte(key), data, into)
}

func decode(key, data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the record %s is damaged: %w", key, err)
	}
	return nil
}

// scan decodes each record under a prefix, in order, and hands it to visit with the rest of its key.
func scan[T any](t table, prefix string, visit func(rest string, value T) error) error {
	c := t.b.Cursor()
	for k, data := c.Seek([]byte(prefix)); bytes.HasPrefix(k, []byte(prefix)); k, data = c.Next() {
		var value T
		if err := decode(k, data, &value); err != nil {
			return err
		}
		if err := visit(string(k[len(prefix):]), value); err != nil {
			return err
		}
	}
	return nil
}

func view(db *bolt.DB, read func(table) error) error {
	return catchCorruption(func() error {
		return db.View(func(tx *bolt.Tx) error { return read(table{b: tx.Bucket(bucketName)}) })
	})
}

// catchCorruption runs f. On a damaged file bbolt panics or causes a memory fault, and
// either is returned as an error.
func catchCorruption(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the store is damaged or truncated (bbolt failed with: %v)", cause)
		}
	}()
	return f()
}
