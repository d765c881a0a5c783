package fetch

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Archive says how to unpack a local resource of the type ARCHIVE or PATTERN.
type Archive struct {
	FileName string
	Type     api.ResourceType
	Pattern  string
}

// Unpack makes the directory name in dir, and fills it from file. A hard link counts
// as its file does, since the cache reads every name of a tree, and may copy each.
func (a Archive) Unpack(dir *os.Root, name string, file *os.File, budget Budget) error {
	return a.unpack(dir, name, file, &meter{budget: budget, countsLinks: true})
}

// keepsJar reports whether the pattern applies. Hadoop unpacks anything but a jar whole.
func (a Archive) keepsJar() bool {
	return a.Type == api.ResourcePattern && strings.EqualFold(path.Ext(a.FileName), ".jar")
}

func (a Archive) isZip(content *bufio.Reader) bool {
	magic, _ := content.Peek(4)
	extension := strings.ToLower(path.Ext(a.FileName))
	return string(magic) == "PK\x03\x04" || extension == ".zip" || extension == ".jar"
}

func (a Archive) unpack(dir *os.Root, name string, source io.Reader, m *meter) error {
	if err := dir.Mkdir(name, fileMode); err != nil {
		return err
	}
	into, err := dir.OpenRoot(name) // so that one archive cannot reach another resource either
	if err != nil {
		return err
	}
	defer func() { _ = into.Close() }()
	u := &unpacker{into: into, meter: m, made: map[string]bool{".": true}}
	buffered := bufio.NewReader(source)
	if !a.isZip(buffered) {
		return u.untar(buffered)
	}
	file, isFile := source.(*os.File)
	if !isFile {
		file, err = spool(into, buffered, m.budget)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
	}
	if a.keepsJar() {
		return a.unpackMatching(u, file)
	}
	return u.unzip(file)
}

// unpackMatching unpacks the entries whose whole name matches the pattern, and puts the jar beside them.
func (a Archive) unpackMatching(u *unpacker, jar *os.File) (err error) {
	u.only, err = regexp.Compile("^(?:" + cmp.Or(a.Pattern, ".*") + ")$")
	if err != nil {
		return fmt.Errorf("its pattern cannot be used (%w); write it in the syntax of RE2", err)
	}
	if err := u.unzip(jar); err != nil {
		return err
	}
	if _, err := jar.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return u.put(entry{name: a.FileName, content: jar})
}

// Fingerprint returns a text that two zips share if their entries differ only in their times.
// It is empty for any other archive, and for a jar that is kept whole.
func (a Archive) Fingerprint(file *os.File) (string, error) {
	if a.keepsJar() || !a.isZip(bufio.NewReader(file)) {
		return "", nil
	}
	archive, unread, err := openZip(file)
	if err != nil {
		return "", err
	}
	// The entries' own checksums would spare reading them, but anyone can make two files with the same.
	sum := sha256.New()
	for _, f := range archive.File {
		stored, err := f.OpenRaw()
		if err != nil {
			return "", unreadable(err)
		}
		_, _ = fmt.Fprintf(sum, "%q %d %d %d %d\n", f.Name, f.Mode().Type(), f.Method, f.CRC32, f.CompressedSize64)
		n, err := io.Copy(sum, stored)
		if err != nil {
			return "", err
		}
		unread -= n
		if unread < 0 {
			return "", unreadable(errors.New("its entries overlap"))
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
