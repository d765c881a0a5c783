package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"runtime/debug"
	"slices"

	bolt "go.etcd.io/bbolt"
)

var bucketName = []byte("records")

// table is the key space within one transaction.
type table struct {
	b *bolt.Bucket
	// pending holds the writes since the last flush. A nil value is a deletion.
	pending map[string][]byte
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
	t.pending[key] = data
	return t.trackReferences(key, value)
}

func (t table) delete(key string) error {
	t.pending[key] = nil
	return t.trackReferences(key, nil)
}

// flush applies the pending writes in the order of their keys. bbolt splits and merges pages only when a
// transaction ends, so in any other order a large batch would take quadratic time.
func (t table) flush() error {
	defer clear(t.pending)
	for _, key := range slices.Sorted(maps.Keys(t.pending)) {
		var err error
		value := t.pending[key]
		if value == nil {
			err = t.b.Delete([]byte(key))
		} else {
			err = t.b.Put([]byte(key), value)
		}
		if err == nil && t.changes != nil {
			err = t.changes.write(key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// flushed yields the keys and values under a prefix, without the pending writes.
func (t table) flushed(prefix string) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		c := t.b.Cursor()
		key, value := c.Seek([]byte(prefix))
		for bytes.HasPrefix(key, []byte(prefix)) && yield(key, value) {
			key, value = c.Next()
		}
	}
}

// deleteAll deletes the flushed records under a prefix.
func (t table) deleteAll(prefix string) error {
	for key := range t.flushed(prefix) {
		if err := t.delete(string(key)); err != nil {
			return err
		}
	}
	return nil
}

// value returns a record as it is encoded, or nil.
func (t table) value(key string) []byte {
	if data, written := t.pending[key]; written {
		return data
	}
	return t.b.Get([]byte(key))
}

// get decodes a record. If there is none, it leaves into unchanged.
func (t table) get(key string, into any) error {
	data := t.value(key)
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

// scan decodes each flushed record under a prefix, in order, and hands it to visit with the rest of its key.
func scan[T any](t table, prefix string, visit func(rest string, value T) error) error {
	for k, data := range t.flushed(prefix) {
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
