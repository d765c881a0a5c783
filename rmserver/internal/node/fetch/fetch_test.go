package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var (
	budget   = Budget{Bytes: 1 << 20, Entries: 20}
	modified = time.Date(2020, 2, 2, 2, 2, 2, 0, time.UTC)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tarOf packs entries written as "dir/", "file=text", "link->target", "hard=>target" or "fifo|".
func tarOf(t *testing.T, entries ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, e := range entries {
		h, text := &tar.Header{Name: e, Typeflag: tar.TypeDir, Mode: 0o4400, ModTime: modified}, ""
		if name, target, ok := strings.Cut(e, "->"); ok {
			h.Name, h.Linkname, h.Typeflag = name, target, tar.TypeSymlink
		} else if name, target, ok := strings.Cut(e, "=>"); ok {
			h.Name, h.Linkname, h.Typeflag = name, target, tar.TypeLink
		} else if name, content, ok := strings.Cut(e, "="); ok {
			h.Name, h.Size, h.Typeflag, text = name, int64(len(content)), tar.TypeReg, content
		} else if strings.HasSuffix(e, "|") {
			h.Typeflag = tar.TypeFifo
		}
		must(t, w.WriteHeader(h))
		_, _ = io.WriteString(w, text)
	}
	must(t, w.Close())
	return out.Bytes()
}

func tgzOf(t *testing.T, entries ...string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(tarOf(t, entries...))
	must(t, w.Close())
	return out.Bytes()
}

func zipOf(t *testing.T, entries ...string) []byte {
	var out bytes.Buffer
	w, r := zip.NewWriter(&out), tar.NewReader(bytes.NewReader(tarOf(t, entries...)))
	for h, err := r.Next(); err == nil; h, err = r.Next() {
		zipped := &zip.FileHeader{Name: h.Name, Method: zip.Deflate, Modified: modified}
		zipped.SetMode(h.FileInfo().Mode())
		content, err := w.CreateHeader(zipped)
		must(t, err)
		_, _ = io.Copy(content, io.MultiReader(strings.NewReader(h.Linkname), r))
	}
	must(t, w.Close())
	return out.Bytes()
}

var formats = map[string]func(*testing.T, ...string) []byte{"tar": tarOf, "tgz": tgzOf, "zip": zipOf}

// addresses offers data as a file and from a web server.
func addresses(t *testing.T, data []byte) []string {
	dir := t.TempDir()
	path := filepath.Join(dir, "the data")
	must(t, os.WriteFile(path, data, 0o600))
	must(t, os.Chtimes(path, modified, modified))
	web := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(web.Close)
	return []string{"file://" + dir + "/the%20data", web.URL + "/the%20data"}
}

// get fetches r as work/got, and returns the directory that work lies in.
func get(t *testing.T, r api.LocalResource) (string, error) {
	outer := t.TempDir()
	must(t, os.Mkdir(outer+"/work", 0o700))
	must(t, os.WriteFile(outer+"/neighbour", []byte("untouched"), 0o600))
	work, err := os.OpenRoot(outer + "/work")
	must(t, err)
	defer func() { _ = work.Close() }()
	return outer, All(work, api.LocalResources{"got": r}, budget)
}

func wantError(t *testing.T, what string, err error, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("%.80s: got %v, want %q", what, err, words)
	}
}

func TestEveryFormatUnpacksFromEverySource(t *testing.T) {
	for format, pack := range formats {
		archive := pack(t, "./", "empty/", "bin/tool=old", "bin/tool=new", "tool->bin/tool", "python->/usr/bin/python3")
		for _, url := range addresses(t, archive) {
			outer, err := get(t, api.LocalResource{URL: url, Type: api.ResourceArchive, Timestamp: modified.UnixMilli()})
			must(t, err)
			got := outer + "/work/got/"
			text, _ := os.ReadFile(got + "tool")
			target, _ := os.Readlink(got + "python")
			entries, _ := os.ReadDir(got)
			info, err := os.Stat(got + "bin/tool")
			must(t, err)
			if string(text) != "new" || target != "/usr/bin/python3" || len(entries) != 4 ||
				info.Mode()&(fs.ModeSetuid|0o700) != 0o700 || !info.ModTime().Equal(modified) {
				t.Errorf("%s from %s: %q, %q, %v, %v", format, url, text, target, entries, fs.FormatFileInfo(info))
			}
		}
	}
}

func TestArchiveCannotLeaveItsDirectoryOrItsBudget(t *testing.T) {
	half := strings.Repeat("0", 1<<19)
	for format, pack := range formats {
		for _, c := range []struct {
			entries []string
			want    string
		}{
			{[]string{"../../neighbour=changed"}, "not a path inside"},
			{[]string{"a/../../sibling=x"}, "not a path inside"},
			{[]string{filepath.Join(t.TempDir(), "absolute=x")}, "not a path inside"},
			{[]string{"up->../..", "up/neighbour=changed"}, "escapes"},
			{[]string{"up->..", "up/sibling/"}, "escapes"},
			{[]string{"link->../../neighbour", "link=changed"}, "<nil>"}, // it replaces the link
			{[]string{"fifo|"}, "FIFO"},
			{[]string{"a=" + half, "b=" + half, "c=1"}, "limit of 1 MB"},
			{strings.Fields(strings.Repeat("again=x ", 21)), "limit of 20 entries"},
			{[]string{strings.Repeat("d/", 21)}, "limit of 20 entries"},
		} {
			outer, err := get(t, api.LocalResource{URL: addresses(t, pack(t, c.entries...))[0], Type: api.ResourceArchive})
			wantError(t, fmt.Sprint(format, c.entries), err, c.want)
			text, _ := os.ReadFile(outer + "/neighbour")
			if inWork, _ := os.ReadDir(outer + "/work"); string(text) != "untouched" || len(inWork) != 1 {
				t.Errorf("%s %.80s got out: %q, %v", format, c.entries, text, inWork)
			}
		}
	}
	for entry, want := range map[string]string{"hard=>a": "<nil>", "hard=>../../neighbour": "escapes"} {
		_, err := get(t, api.LocalResource{URL: addresses(t, tarOf(t, "a=x", entry))[0], Type: api.ResourceArchive})
		wantError(t, entry, err, want)
	}
}

func TestBadSourceIsExplained(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(fifo, 0o600))
	text, large, whole := addresses(t, []byte("text")), addresses(t, make([]byte, 1<<20+1)), tgzOf(t, "a=x")
	signed := strings.Replace(text[1], "//", "//user:secret@", 1) + "-gone?signature=secret"
	for r, want := range map[api.LocalResource]string{
		{URL: "file://" + fifo}:               "not a plain file",
		{URL: "file://" + filepath.Dir(fifo)}: "not a plain file",
		{URL: signed}:                         "404",
		{URL: text[0], Timestamp: 1}:          "was modified at",
		{URL: text[1], Timestamp: 1}:          "was modified at",
		{URL: large[0]}:                       "--max-resources-mb",
		{URL: large[1]}:                       "--max-resources-mb",

		{URL: text[0], Type: api.ResourceArchive}:                               "not a whole zip",
		{URL: addresses(t, nil)[0], Type: api.ResourceArchive}:                  "not a whole zip",
		{URL: addresses(t, whole[:len(whole)-4])[0], Type: api.ResourceArchive}: "not a whole zip",
	} {
		_, err := get(t, r)
		wantError(t, r.URL, err, want)
		if strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v shows a secret", err)
		}
	}
}
