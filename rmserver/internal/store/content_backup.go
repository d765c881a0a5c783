package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// In a backup the content follows the records, as chunks under the keys that the table would
// give them. So a backup is the same wherever the content was, and can be restored to any place.

// contentFiles returns the files that the entries name, and what each should hold.
func (t table) contentFiles() (files []blob.File, contents []record.Content, err error) {
	err = scan(t, prefixContent, func(digest string, entry contentEntry) error {
		if entry.File != "" {
			files = append(files, entry.File)
			contents = append(contents, record.Content{Digest: digest, Size: entry.Size})
		}
		return nil
	})
	return files, contents, err
}

// writeFile adds a file's chunks to a backup. It fails rather than copy a damaged file.
func (e *encoder) writeFile(path string, content record.Content) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read stored content: %w", err)
	}
	defer f.Close()
	r, chunk := blob.Verify(f, content), make([]byte, min(content.Size+1, chunkBytes))
	for index := int64(0); ; index++ {
		n, err := io.ReadFull(r, chunk)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("cannot read %s: %w", path, err)
		}
		value, _ := json.Marshal(chunk[:n])
		if err := e.write(chunkKey(content.Digest, index), value); err != nil {
			return err
		}
	}
}

// restoreContent stores the chunks that are left in a backup, whose records are in the table.
func (s *Store) restoreContent(d *decoder) error {
	missing := map[string]contentEntry{}
	err := s.view(func(t table) error {
		return scan(t, prefixContent, func(digest string, entry contentEntry) error {
			missing[digest] = entry
			return nil
		})
	})
	if err != nil {
		return err
	}
	empty, _ := blob.Identify(strings.NewReader(""))
	if missing[empty.Digest].References > 0 { // it has no chunk
		err = s.restoreOne(strings.NewReader(""), missing)
	}
	for err == nil && d.nextHasPrefix(prefixChunk) {
		err = s.restoreOne(&backupChunks{decoder: d, prefix: prefixChunk}, missing)
	}
	if err != nil {
		return err
	}
	_, err = d.next()
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err == nil || len(missing) > 0:
		return damagedStreamError(errors.New("its content does not match its records"))
	}
	return nil
}

// restoreOne stores one piece of content, and strikes it from the missing ones.
func (s *Store) restoreOne(r io.Reader, missing map[string]contentEntry) error {
	upload := s.NewUpload()
	defer upload.Close()
	content, err := upload.Put(r)
	if err != nil {
		return err
	}
	entry, ok := missing[content.Digest]
	if !ok {
		return damagedStreamError(blob.ErrDamaged)
	}
	delete(missing, content.Digest)
	return s.update(func(t table) error { return t.adopt(upload.staged[0], entry.References) }, nil)
}

// backupChunks reads the next piece of content in a backup.
type backupChunks struct {
	decoder *decoder
	prefix  string // of its keys; the first chunk narrows it to one digest
	rest    []byte
}

func (r *backupChunks) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if !r.decoder.nextHasPrefix(r.prefix) {
			return 0, io.EOF
		}
		c, err := r.decoder.next()
		if err != nil {
			return 0, err
		}
		if err := decode(c.key, c.value, &r.rest); err != nil {
			return 0, err
		}
		r.prefix = string(c.key[:bytes.LastIndexByte(c.key, '/')+1])
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
