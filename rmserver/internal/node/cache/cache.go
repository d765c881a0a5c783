// Package cache keeps on a node's disk the content that it has fetched from the server, and the trees that it has made of that.
//
// An entry belongs to one user. Equal content of two users is fetched and kept twice, so
// that nobody gets another's bytes, or learns of them, by naming their digest.
//
// The bound on the cache counts only the entries that no launch is using. So content of
// any size can be used, and what one user has in use displaces nothing. Past the bound,
// the user who has most in the cache loses the entry that they used longest ago.
//
// Files are not synced. An entry of an earlier agent is checked when it is first used.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// maxEntries bounds the unused entries, however small they are.
const maxEntries = 10_000

// entryName matches the file or directory of an entry: a hash of its user's name, and its digest or a hash of its key.
var entryName = regexp.MustCompile(`^[0-9a-f]{32}-[0-9a-f]{64}(` + treeSuffix + `)?$`)

// Cache is a directory of content. It is safe for concurrent use.
type Cache struct {
	dir      string
	maxBytes int64

	mu          sync.Mutex
	entries     map[string]*entry // by the name of the file
	unusedBytes int64             // the cost of those that are not in use
}

type entry struct {
	name, owner string

	// The cache's mutex guards these.
	cost     int64 // what it counts against the bound
	uses     int
	lastUsed time.Time

	// A launch that has put a value into busy may fill the file and set verified.
	busy     chan struct{}
	verified bool
}

// Open takes over the entries in dir, and removes all else there.
func Open(dir string, maxBytes int64) (*Cache, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the first download creates it, so a node starts on a full disk
		return nil, err
	}
	c := &Cache{dir: dir, maxBytes: maxBytes, entries: map[string]*entry{}}
	for _, file := range files {
		info, err := file.Info()
		path, isTree := filepath.Join(dir, file.Name()), strings.HasSuffix(file.Name(), treeSuffix)
		switch {
		case err != nil || !entryName.MatchString(file.Name()) || !isTree && !info.Mode().IsRegular():
			_ = disk.RemoveAll(path)
		case isTree:
			c.add(file.Name(), readSummary(path).cost()).lastUsed = info.ModTime()
		default:
			c.add(file.Name(), info.Size()).lastUsed = info.ModTime()
		}
	}
	c.shrink()
	return c, nil
}

// add makes an entry that is not in use. The caller holds c.mu.
func (c *Cache) add(name string, size int64) *entry {
	owner, _, _ := strings.Cut(name, "-")
	e := &entry{name: name, owner: owner, cost: c.costOf(size), busy: make(chan struct{}, 1)}
	c.entries[name] = e
	c.unusedBytes += e.cost
	return e
}

func (c *Cache) costOf(size int64) int64 { return max(size, c.maxBytes/maxEntries) }

func nameOf(user, digest string) string {
	owner := sha256.Sum256([]byte(user))
	return hex.EncodeToString(owner[:16]) + "-" + digest
}

// Get returns the path of a file that holds a user's content, until the caller calls release. If the
// cache lacks the content, fetch must write it. Calls for the same entry wait for each other, so
// only the first fetches. If that one fails or is cancelled, the next does.
func (c *Cache) Get(
	ctx context.Context, user string, content api.Content, fetch func(*Download) error,
) (path string, release func(), err error) {
	name := nameOf(user, content.Digest)
	if !entryName.MatchString(name) || strings.HasSuffix(name, treeSuffix) {
		return "", nil, fmt.Errorf("%.80q is not a SHA-256 digest", content.Digest)
	}
	e := c.use(name, content.Size)
	path = filepath.Join(c.dir, name)
	isWhole := func() bool { return holds(path, content) }
	if err := e.fill(ctx, path, isWhole, func() error { return download(path, content, fetch) }); err != nil {
		c.release(e)
		return "", nil, err
	}
	return path, sync.OnceFunc(func() { c.release(e) }), nil
}

func (c *Cache) use(name string, size int64) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[name]
	if e == nil {
		e = c.add(name, size)
	}
	if e.uses == 0 {
		c.unusedBytes -= e.cost
	}
	e.uses++
	return e
}

// fill returns when the entry is at path. It calls create if nothing is there, or what an earlier agent left is not whole.
func (e *entry) fill(ctx context.Context, path string, isWhole func() bool, create func() error) error {
	select {
	case e.busy <- struct{}{}:
		defer func() { <-e.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// The time tells the next agent when the entry was last used. Setting it fails if there is no file.
	exists := os.Chtimes(path, time.Time{}, time.Now()) == nil
	e.verified = exists && (e.verified || isWhole())
	if e.verified {
		return nil
	}
	err := create()
	e.verified = err == nil
	return err
}

func (c *Cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.uses--
	if e.uses > 0 {
		return
	}
	e.lastUsed = time.Now()
	c.unusedBytes += e.cost
	if !e.verified || e.cost > c.maxBytes { // to make room for it would be in vain
		c.remove(e)
	}
	c.shrink()
}

// shrink removes entries until the cache is within its bound. The caller holds c.mu.
func (c *Cache) shrink() {
	for c.unusedBytes > c.maxBytes {
		held, oldest := map[string]int64{}, map[string]*entry{}
		var most string
		for _, e := range c.entries {
			if e.uses > 0 {
				continue
			}
			held[e.owner] += e.cost
			if held[e.owner] > held[most] {
				most = e.owner
			}
			if oldest[e.owner] == nil || e.lastUsed.Before(oldest[e.owner].lastUsed) {
				oldest[e.owner] = e
			}
		}
		c.remove(oldest[most])
	}
}

// remove deletes an entry that is not in use. The caller holds c.mu.
func (c *Cache) remove(e *entry) {
	// A tree loses its name first, so that a supervisor that is still reading it does not take a part for the whole.
	path := filepath.Join(c.dir, e.name)
	if removed := path + ".removed"; os.Rename(path, removed) == nil {
		path = removed
	}
	_ = disk.RemoveAll(path) // what stays is removed or counted again by the next agent
	delete(c.entries, e.name)
	c.unusedBytes -= e.cost
}

// Drop deletes a user's content, unless a launch is using it.
func (c *Cache) Drop(user string, content api.Content) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[nameOf(user, content.Digest)]; e != nil && e.uses == 0 {
		c.remove(e)
	}
}

// DropUnused deletes every entry that no launch is using.
func (c *Cache) DropUnused() { c.DropUnusedFor(0) }

// DropUnusedFor deletes the entries that no launch has used for the given time.
func (c *Cache) DropUnusedFor(age time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.uses == 0 && time.Since(e.lastUsed) >= age {
			c.remove(e)
		}
	}
}
