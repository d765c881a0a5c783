package fetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"time"
)

// maxPathBytes is the longest path that Linux takes.
const maxPathBytes = 4096

// unpacker fills one directory from one archive.
type unpacker struct {
	into  *os.Root
	meter *meter
	made  map[string]bool // directories
	only  *regexp.Regexp  // the entries of a zip to unpack, or nil for all
}

// entry is what the formats have in common. Owners and permissions are dropped.
type entry struct {
	name     string
	kind     fs.FileMode // its type bits
	modified time.Time
	content  io.Reader
	target   string // of a link, which is a hard one if kind is that of a plain file
}

func unreadable(err error) error {
	return fmt.Errorf("it is not a whole zip, jar, tar or tar.gz archive (%w); pack it again, or give it the type FILE", err)
}

func (u *unpacker) untar(source *bufio.Reader) error {
	var stream io.Reader = source
	if magic, _ := source.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		stream, err = gzip.NewReader(source)
		if err != nil {
			return unreadable(err)
		}
	} else if len(magic) == 0 {
		return unreadable(io.ErrUnexpectedEOF)
	}
	archive := tar.NewReader(stream)
	for {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// The checksum of a gzip stream lies beyond the padding of its tar.
			if _, err := io.CopyN(io.Discard, stream, 1<<20); err != nil && !errors.Is(err, io.EOF) {
				return unreadable(err)
			}
			return nil
		case err != nil:
			return unreadable(err)
		case h.Typeflag == tar.TypeXGlobalHeader: // git archive's note of the commit
			err = u.meter.countEntry()
		default:
			err = u.put(entry{
				name: h.Name, kind: h.FileInfo().Mode().Type(), modified: h.ModTime, content: archive, target: h.Linkname,
			})
		}
		if err != nil {
			return err
		}
	}
}

func openZip(file *os.File) (archive *zip.Reader, size int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	archive, err = zip.NewReader(file, info.Size())
	if err != nil {
		return nil, 0, unreadable(err)
	}
	return archive, info.Size(), nil
}

func (u *unpacker) unzip(file *os.File) error {
	archive, _, err := openZip(file)
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if u.only != nil && !u.only.MatchString(f.Name) {
			continue
		}
		if err := u.putZipped(f); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) putZipped(f *zip.File) error {
	content, err := f.Open()
	if err != nil {
		return unreadable(err)
	}
	defer func() { _ = content.Close() }()
	e := entry{name: f.Name, kind: f.Mode().Type(), modified: f.Modified, content: content}
	if e.kind == fs.ModeSymlink {
		target, err := io.ReadAll(io.LimitReader(content, maxPathBytes))
		if err != nil {
			return unreadable(err)
		}
		e.target = string(target)
	}
	return u.put(e)
}

func (u *unpacker) put(e entry) error {
	if err := u.meter.countEntry(); err != nil {
		return err
	}
	if !filepath.IsLocal(e.name) || len(e.name) > maxPathBytes {
		return fmt.Errorf("its entry %.200q is not a path inside the archive; pack it again with relative names", e.name)
	}
	if err := u.create(path.Clean(e.name), e); err != nil {
		return fmt.Errorf("unpacking %.200q: %w", e.name, err)
	}
	return nil
}

func (u *unpacker) create(name string, e entry) error {
	if e.kind == fs.ModeDir {
		return u.mkdir(name)
	}
	if err := u.mkdirImplied(path.Dir(name)); err != nil {
		return err
	}
	_ = u.into.Remove(name) // if two entries have the same name, the later one wins
	switch {
	case e.kind == fs.ModeSymlink:
		// It may point anywhere, as a virtualenv's python does. Nothing is written through one that leads out.
		return u.into.Symlink(e.target, name)
	case e.kind != 0:
		return errors.New("it is a device, socket or FIFO; leave it out of the archive")
	case e.target != "":
		return u.meter.link(u.into, e.target, name)
	}
	if err := u.meter.write(u.into, name, e.content); err != nil {
		return err
	}
	return u.into.Chtimes(name, time.Time{}, e.modified) // compiled Python is matched to its source by this
}

func (u *unpacker) mkdir(name string) error {
	if u.made[name] {
		return nil
	}
	if err := u.mkdirImplied(path.Dir(name)); err != nil {
		return err
	}
	if err := u.into.Mkdir(name, fileMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	u.made[name] = true
	return nil
}

// mkdirImplied makes a directory that may have no entry of its own, and counts it as one.
func (u *unpacker) mkdirImplied(name string) error {
	if u.made[name] {
		return nil
	}
	if err := u.meter.countEntry(); err != nil {
		return err
	}
	return u.mkdir(name)
}
