package cache

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// The entry of a tree is a directory, which holds the tree and its [summary].
const (
	treeSuffix  = "-tree"
	treeName    = "tree"
	summaryName = "summary.json"
)

// Tree is a directory or file in the cache that the node has made, such as an unpacked archive.
type Tree struct {
	Path string
	// Size has the lengths of its files, and the number of its files, directories and links.
	Size disk.Usage
}

// summary lets a later agent count a tree without a walk, and tell whether a crash has damaged it.
type summary struct {
	Size     disk.Usage `json:"size"`
	Checksum uint32     `json:"checksum"`
}

func (s summary) cost() int64 {
	const blockBytes = 4096
	return s.Size.Bytes + s.Size.Files*blockBytes
}

// GetTree is [Cache.Get] for the tree that a user has under a key. If the cache lacks it, build must create it
// at path, whose parent is an empty directory. Nothing may write to it once build has returned.
func (c *Cache) GetTree(ctx context.Context, user, key string, build func(path string) error) (_ Tree, release func(), err error) {
	e := c.use(nameOf(user, fmt.Sprintf("%x%s", sha256.Sum256([]byte(key)), treeSuffix)), 0)
	dir := filepath.Join(c.dir, e.name)
	isWhole := func() bool {
		found, err := summarize(filepath.Join(dir, treeName))
		return err == nil && found == readSummary(dir)
	}
	if err := e.fill(ctx, dir, isWhole, func() error { return buildTree(dir, build) }); err != nil {
		c.release(e)
		return Tree{}, nil, err
	}
	stored := readSummary(dir)
	c.mu.Lock()
	defer c.mu.Unlock()
	e.cost = c.costOf(stored.cost())
	return Tree{Path: filepath.Join(dir, treeName), Size: stored.Size}, sync.OnceFunc(func() { c.release(e) }), nil
}

// buildTree gives an entry's directory its name only when it is complete.
func buildTree(dir string, build func(path string) error) error {
	if err := errors.Join(disk.RemoveAll(dir), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial")
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveAll(partial) }()
	if err := build(filepath.Join(partial, treeName)); err != nil {
		return err
	}
	made, err := summarize(filepath.Join(partial, treeName))
	if err != nil {
		return err
	}
	text, _ := json.Marshal(made)
	if err := os.WriteFile(filepath.Join(partial, summaryName), text, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// readSummary returns one that matches no tree if it cannot be read.
func readSummary(dir string) (s summary) {
	text, _ := os.ReadFile(filepath.Join(dir, summaryName))
	_ = json.Unmarshal(text, &s)
	return s
}

func summarize(tree string) (s summary, err error) {
	sum := crc32.NewIEEE()
	err = filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		s.Size.Files++
		_, _ = fmt.Fprintf(sum, "%q %d\n", strings.TrimPrefix(path, tree), entry.Type())
		if !entry.Type().IsRegular() {
			return nil
		}
		n, err := copyFrom(sum, path)
		s.Size.Bytes += n
		return err
	})
	s.Checksum = sum.Sum32()
	return s, err
}

func copyFrom(to io.Writer, path string) (int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return io.Copy(to, f)
}
