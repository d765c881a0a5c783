package fetch

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func filesIn(t *testing.T, dir string) string {
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return strings.Join(names, " ")
}

func TestAPatternUnpacksWhatMatchesBesideTheJar(t *testing.T) {
	dir := t.TempDir()
	web := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer web.Close()
	jar := zipOf(t, "Main.class=", "lib/a.jar=", "my/lib/b.jar=")
	for _, c := range []struct{ name, pattern, want string }{
		{"job.jar", "classes/.*|lib/.*", "job.jar lib/a.jar"},
		{"job.JAR", "lib/", "job.JAR"},
		{"job.jar", "", "Main.class job.jar lib/a.jar my/lib/b.jar"},
		{"job.zip", "lib/.*", "Main.class lib/a.jar my/lib/b.jar"},
	} {
		must(t, os.WriteFile(filepath.Join(dir, c.name), jar, 0o600))
		for _, url := range []string{"file://" + dir + "/" + c.name, web.URL + "/" + c.name + "?signature=a/b"} {
			outer, err := get(t, api.LocalResource{URL: url, Type: api.ResourcePattern, Pattern: c.pattern})
			must(t, err)
			if got := filesIn(t, outer+"/work/got"); got != c.want {
				t.Errorf("%s with %q gives %s, want %s", url, c.pattern, got, c.want)
			}
			if kept, err := os.ReadFile(outer + "/work/got/" + c.name); err == nil && !bytes.Equal(kept, jar) {
				t.Errorf("%s is not kept whole", url)
			}
		}
	}
}

func TestFingerprintsTellArchivesApart(t *testing.T) {
	fingerprint := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "archive")
		must(t, os.WriteFile(path, data, 0o600))
		file, err := os.Open(path)
		must(t, err)
		defer file.Close()
		text, err := Archive{FileName: "archive", Type: api.ResourceArchive}.Fingerprint(file)
		must(t, err)
		return text
	}
	// The two texts have the same CRC-32.
	seen := map[string]string{"": "no zip"}
	for _, entry := range []string{"a=plumless1", "a=buckeroo1", "b=plumless1", "a->plumless1"} {
		text := fingerprint(zipOf(t, entry))
		if other, ok := seen[text]; ok {
			t.Errorf("%s has the fingerprint of %s", entry, other)
		}
		seen[text] = entry
	}
	if text := fingerprint(tarOf(t, "inner.zip="+string(zipOf(t, "a=")))); text != "" {
		t.Errorf("a tar has the fingerprint %s of the zip at its end", text)
	}
}

func TestAHardLinkInTheCacheCountsAsItsFile(t *testing.T) {
	third := "a=" + strings.Repeat("0", 1<<20/3)
	for want, entries := range map[string][]string{
		"<nil>":         {third, "b=>a", "c=>b"},
		"limit of 1 MB": {third, "b=>a", "c=>b", "d=>a"},
	} {
		dir, err := os.OpenRoot(t.TempDir())
		must(t, err)
		defer func() { _ = dir.Close() }()
		must(t, dir.WriteFile("archive", tarOf(t, entries...), 0o600))
		file, err := dir.Open("archive")
		must(t, err)
		defer file.Close()
		wantError(t, strings.Join(entries[1:], " "), Archive{Type: api.ResourceArchive}.Unpack(dir, "tree", file, budget), want)
	}
}
