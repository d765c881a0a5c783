// Package fetch puts a container's local resources into its working directory, and unpacks archives for the node's cache.
//
// It reads with the rights of the process that calls it, so the executor calls it
// in a process of the container's user. It writes only through an [os.Root], and
// only so much.
package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// fileMode makes every file executable, as Hadoop does.
const fileMode = 0o755

// Budget bounds what all the resources of one container may write.
type Budget struct {
	Bytes int64 `json:"bytes"`
	// Entries counts the files, directories and links that come out of archives.
	Entries int64 `json:"entries"`
}

// Check fails if more has been used than b allows.
func (b Budget) Check(used Budget) error {
	switch {
	case used.Bytes > b.Bytes:
		return fmt.Errorf("the container's resources come to more than the node's limit of %d MB; "+
			"make them smaller, or raise the node's --max-resources-mb", b.Bytes>>20)
	case used.Entries > b.Entries:
		return fmt.Errorf("the container's archives hold more than the limit of %d entries; pack fewer files", b.Entries)
	}
	return nil
}

// All fetches resources into dir, and stops at the first that fails.
func All(dir *os.Root, resources api.LocalResources, budget Budget) error {
	m := &meter{budget: budget}
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if err := fetchOne(dir, name, resources[name], m); err != nil {
			return fmt.Errorf("the local resource %q: %w", name, err)
		}
	}
	return nil
}

func fetchOne(dir *os.Root, name string, r api.LocalResource, m *meter) error {
	source, err := open(r)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := dir.MkdirAll(path.Dir(name), fileMode); err != nil {
		return err
	}
	if r.Type != api.ResourceArchive && r.Type != api.ResourcePattern {
		return m.write(dir, name, source)
	}
	address, _ := url.Parse(r.URL) // open has parsed it
	return Archive{FileName: path.Base(address.Path), Type: r.Type, Pattern: r.Pattern}.unpack(dir, name, source, m)
}

// spool copies a download to a file without a name, since a zip is read from its end.
func spool(dir *os.Root, download io.Reader, budget Budget) (*os.File, error) {
	const name = "download"
	if err := (&meter{budget: budget}).write(dir, name, download); err != nil {
		return nil, err
	}
	file, err := dir.Open(name)
	return file, errors.Join(err, dir.Remove(name))
}

// meter counts what has been written against a budget. It counts bytes as they
// arrive, since the sizes that an archive states may be false.
type meter struct {
	budget, used Budget
	countsLinks  bool // whether a hard link takes the bytes of its file
}

func (m *meter) write(dir *os.Root, name string, content io.Reader) error {
	f, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	n, err := io.Copy(f, io.LimitReader(content, m.budget.Bytes-m.used.Bytes+1))
	m.used.Bytes += n
	return errors.Join(cmp.Or(m.budget.Check(m.used), err), f.Close())
}

func (m *meter) link(dir *os.Root, target, name string) error {
	if err := dir.Link(target, name); err != nil || !m.countsLinks {
		return err
	}
	info, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	m.used.Bytes += info.Size()
	return m.budget.Check(m.used)
}

func (m *meter) countEntry() error {
	m.used.Entries++
	return m.budget.Check(m.used)
}
