package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// A backup is a stream of every record and all content, the same from either store. Its
// gzip header has this name, and the backup's timestamp as its comment.
const backupName = "rmserver-backup"

// Backup writes a consistent snapshot of the store, in constant memory. It does not block commits.
func (s *Store) Backup(w io.Writer) error {
	out := newEncoder(w, gzip.Header{Name: backupName, Comment: time.Now().UTC().Format(time.RFC3339Nano)})
	var files []blob.File
	var contents []record.Content
	defer func() { s.content.letGo(files) }()

	// No file may be deleted between the snapshot and the hold on the files that it names.
	s.content.deleting.Lock()
	allowDeleting := sync.OnceFunc(s.content.deleting.Unlock)
	err := s.view(func(t table) (err error) {
		files, contents, err = t.contentFiles()
		s.content.hold(files)
		allowDeleting()
		if err != nil {
			return err
		}
		return t.dump(out)
	})
	allowDeleting()
	if err != nil {
		return err
	}
	for i, file := range files {
		if err := out.writeFile(s.content.dir.Path(file), contents[i]); err != nil {
			return err
		}
	}
	return out.finish()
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
	s := &Store{db: db, content: d.contentStore()}
	if err := s.view(func(t table) error { return t.get(keyStart, &s.start) }); err != nil {
		return err
	}
	s.content.dir = blob.Dir(filepath.Join(s.content.root, s.start.ContentDir))
	return s.Backup(w)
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
		c, err := d.next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return 0, err
		}
		if !bytes.HasPrefix(c.key, []byte(prefixChunk)) {
			records++
		}
	}
}
