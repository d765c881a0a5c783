package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Content lives as long as a record refers to it:
//
//  1. An [Upload] stages it, outside the manager's loop. A file is durable from then on.
//  2. The commit of the first record that refers to it adopts a staged copy, by writing a
//     contentEntry. Later commits only count references.
//  3. The commit that drops the last reference deletes the entry.
//  4. A file that no entry names, and that no upload or backup holds, is deleted.
//
// An upload is staged whether or not the store has that content already, and a copy that is not needed is deleted
// in the background. So no reply tells a user what others have stored, and for a file neither does its duration.
// Content in the table is written only by the commit that adopts it, which therefore takes longer.

const (
	// chunkBytes is the size of the pieces in which content is kept in the table, and written to a backup.
	chunkBytes = 256 << 10
	// maxTableBytes is the most that is kept in the table when there is a directory. Such content is written by
	// the commit that adopts it, which spares it the two syncs of a file and limits the files that one request makes.
	maxTableBytes = 64<<10 - 1
	// maxEtcdBytes replaces it for a store in etcd that has no directory. No part of a
	// launch is larger, though decoding can triple the 16 MiB of a request that is not UTF-8.
	maxEtcdBytes = 64 << 20
)

// ErrNoContent means that no record refers to the content, or that none does any more.
var ErrNoContent = errors.New("the content is not stored")

// contentEntry describes stored content. Its key has the digest.
type contentEntry struct {
	Size       int64 `json:"size"`
	References int64 `json:"references"`
	// File is empty if the content is in the table, under prefixChunk.
	File blob.File `json:"file,omitempty"`
}

// contentStore is what a store knows of content besides its table.
type contentStore struct {
	// root holds the directories of stores. It is empty for a store in etcd that has none.
	root   string
	shared bool     // other servers use root too
	dir    blob.Dir // this store's directory under root

	mu      sync.Mutex
	staged  map[string][]*stagedContent // by digest
	held    map[blob.File]int           // by uploads and backups
	garbage []blob.File                 // to delete, unless they turn out to be in use

	// deleting is held from the decision that a file is unused until it is gone.
	deleting sync.Mutex
	wake     chan struct{} // signalled when garbage grows
	stop     func()        // ends the collector
}

func newContentStore(root string, shared bool) *contentStore {
	return &contentStore{
		root: root, shared: shared, staged: map[string][]*stagedContent{}, held: map[blob.File]int{},
		wake: make(chan struct{}, 1), stop: func() {},
	}
}

// stagedContent is a file, or else data for the table.
type stagedContent struct {
	record.Content
	file blob.File
	data []byte
}

// Upload holds content for records that are about to be committed. It is not safe for concurrent use.
type Upload struct {
	store  *Store
	staged []*stagedContent
}

// NewUpload returns an upload without content, which costs nothing.
func (s *Store) NewUpload() *Upload { return &Upload{store: s} }

// Put stages what it reads. Records that refer to the result may be committed until the upload is closed.
func (u *Upload) Put(r io.Reader) (record.Content, error) {
	c := u.store.content
	staged, err := c.stage(u.store.start.Epoch, r)
	if err != nil {
		return record.Content{}, err
	}
	u.staged = append(u.staged, staged)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.staged[staged.Digest] = append(c.staged[staged.Digest], staged)
	if staged.file != "" {
		c.held[staged.file]++
	}
	return staged.Content, nil
}

func (c *contentStore) stage(epoch int64, r io.Reader) (*stagedContent, error) {
	limit := maxTableBytes
	if c.dir == "" {
		limit = maxEtcdBytes
	}
	var head bytes.Buffer
	_, err := head.ReadFrom(io.LimitReader(r, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case head.Len() <= limit:
		content, err := blob.Identify(bytes.NewReader(head.Bytes()))
		return &stagedContent{Content: content, data: head.Bytes()}, err
	case c.dir == "":
		return nil, api.Errorf(api.CodeBodyTooLarge, "",
			"etcd takes no content over %d MiB; give the servers --content-dir, a directory that they share", limit>>20)
	}
	file, content, err := c.dir.Write(epoch, io.MultiReader(&head, r))
	return &stagedContent{Content: content, file: file}, err
}

// Close has the collector delete what no commit has adopted.
func (u *Upload) Close() {
	if len(u.staged) == 0 {
		return
	}
	c := u.store.content
	var files []blob.File
	c.mu.Lock()
	for _, staged := range u.staged {
		c.staged[staged.Digest] = slices.DeleteFunc(c.staged[staged.Digest], func(s *stagedContent) bool { return s == staged })
		if len(c.staged[staged.Digest]) == 0 {
			delete(c.staged, staged.Digest)
		}
		if staged.file != "" {
			files = append(files, staged.file)
		}
	}
	c.mu.Unlock()
	u.staged = nil
	c.letGo(files)
}

// stagedCopy returns any staged copy of the content, or nil.
func (c *contentStore) stagedCopy(digest string) *stagedContent {
	c.mu.Lock()
	defer c.mu.Unlock()
	if copies := c.staged[digest]; len(copies) > 0 {
		return copies[0]
	}
	return nil
}

// OpenContent opens content for reading, in constant memory. It fails with [ErrNoContent] unless a record
// refers to the content, and a read may fail so once none does. The caller decides who may see it.
func (s *Store) OpenContent(digest string) (io.ReadSeekCloser, error) {
	entry, err := s.contentEntry(digest)
	if err != nil {
		return nil, err
	}
	if entry.File == "" {
		return nopCloser{io.NewSectionReader(&chunkReader{store: s, digest: digest}, 0, entry.Size)}, nil
	}
	f, err := os.Open(s.content.dir.Path(entry.File))
	if err == nil {
		return f, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		// The content may have been deleted, and even stored again, since its entry was read.
		if latest, _ := s.contentEntry(digest); latest.File != entry.File {
			return s.OpenContent(digest)
		}
	}
	return nil, fmt.Errorf("cannot read stored content: %w", err)
}

func (s *Store) contentEntry(digest string) (entry contentEntry, err error) {
	err = s.view(func(t table) error { return t.get(prefixContent+digest, &entry) })
	if err == nil && entry.References == 0 {
		err = ErrNoContent
	}
	return entry, err
}

type nopCloser struct{ io.ReadSeeker }

func (nopCloser) Close() error { return nil }

// chunkReader reads content from the table. It holds one chunk, and no transaction between reads.
type chunkReader struct {
	store  *Store
	digest string
	index  int64
	chunk  []byte
}

func (r *chunkReader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if err := r.load(at / chunkBytes); err != nil {
			return n, err
		}
		if at%chunkBytes >= int64(len(r.chunk)) {
			return n, blob.ErrDamaged
		}
		n += copy(p[n:], r.chunk[at%chunkBytes:])
	}
	return n, nil
}

func (r *chunkReader) load(index int64) error {
	if r.chunk != nil && r.index == index {
		return nil
	}
	r.index, r.chunk = index, nil
	var chunk []byte
	if err := r.store.view(func(t table) error { return t.get(chunkKey(r.digest, index), &chunk) }); err != nil {
		return err
	}
	if chunk == nil {
		return ErrNoContent
	}
	r.chunk = chunk
	return nil
}
