package store

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// A commit in etcd, a snapshot and a backup are all the same kind of stream: one line
// for each change, compressed with gzip, whose checksum detects damage.
//
//	"key" value    a record
//	"key"          its deletion

// encoder writes a stream.
type encoder struct {
	zip  *gzip.Writer
	line []byte
}

var gzipWriters = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return zip
}}

func newEncoder(w io.Writer, header gzip.Header) *encoder {
	zip := gzipWriters.Get().(*gzip.Writer)
	zip.Reset(w)
	zip.Header = header
	return &encoder{zip: zip}
}

// write takes a nil value for a deletion.
func (e *encoder) write(key string, value []byte) error {
	e.line = strconv.AppendQuote(e.line[:0], key)
	if value != nil {
		e.line = append(append(e.line, ' '), value...)
	}
	e.line = append(e.line, '\n')
	_, err := e.zip.Write(e.line)
	return err
}

func (e *encoder) finish() error {
	defer gzipWriters.Put(e.zip)
	return e.zip.Close()
}

// dump writes every record, and the chunks of content after all the others. It fails rather than copy a damaged one.
func (t table) dump(out *encoder) error {
	for _, chunks := range []bool{false, true} {
		err := t.b.ForEach(func(key, value []byte) error {
			if bytes.HasPrefix(key, []byte(prefixChunk)) != chunks {
				return nil
			}
			if !json.Valid(value) {
				return fmt.Errorf("the record %s is damaged", key)
			}
			return out.write(string(key), value)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// change is one line of a stream.
type change struct{ key, value []byte }

// decoder reads a stream, or several that are concatenated.
type decoder struct {
	header gzip.Header
	lines  *bufio.Reader
}

func newDecoder(r io.Reader) (*decoder, error) {
	zip, err := gzip.NewReader(r)
	if err != nil {
		return nil, damagedStreamError(err)
	}
	return &decoder{zip.Header, bufio.NewReader(zip)}, nil
}

// damagedStreamError does not wrap its cause: that may be io.EOF, which callers take for a clean end.
func damagedStreamError(cause error) error {
	return errors.New("it is damaged or truncated (" + cause.Error() + ")")
}

// next returns io.EOF at the end, and only once the checksum has been verified.
func (d *decoder) next() (change, error) {
	line, err := d.lines.ReadBytes('\n')
	if errors.Is(err, io.EOF) && len(line) == 0 {
		return change{}, io.EOF
	} else if err != nil {
		return change{}, damagedStreamError(err)
	}
	quoted, err := strconv.QuotedPrefix(string(line[:min(len(line), 4*bolt.MaxKeySize)]))
	if err != nil {
		return change{}, damagedStreamError(err)
	}
	key, err := strconv.Unquote(quoted)
	return change{[]byte(key), bytes.TrimSpace(line[len(quoted):])}, err
}

// nextHasPrefix reports whether there is another change, and its key begins with a prefix that needs no escapes.
func (d *decoder) nextHasPrefix(prefix string) bool {
	start, _ := d.lines.Peek(1 + len(prefix)) // next reports any error
	return string(start) == `"`+prefix
}

// A long job is split into transactions of about this size, because bbolt holds the whole of each in memory.
const (
	maxTransactionChanges = 1000
	maxTransactionBytes   = 8 << 20
)

// replay applies changes to a file until next returns io.EOF.
func replay(db *bolt.DB, next func() (change, error)) error {
	for done := false; !done; {
		err := catchCorruption(func() error {
			return db.Update(func(tx *bolt.Tx) (err error) {
				done, err = replaySome(tx.Bucket(bucketName), next)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replaySome applies as many changes as suit one transaction, and reports whether the stream has ended.
func replaySome(bucket *bolt.Bucket, next func() (change, error)) (done bool, err error) {
	for n, size := 0, 0; n < maxTransactionChanges && size < maxTransactionBytes; n++ {
		c, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil:
			return false, err
		case len(c.value) == 0:
			err = bucket.Delete(c.key)
		default:
			err = bucket.Put(c.key, c.value)
		}
		if err != nil {
			return false, err
		}
		size += len(c.value)
	}
	return false, nil
}
