package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const testBound = 1009

type fixture struct {
	*Cache
	t *testing.T
}

func open(t *testing.T, dir string) fixture {
	t.Helper()
	c, err := Open(dir, testBound)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{c, t}
}

func contentOf(text string) api.Content {
	return api.Content{Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), Size: int64(len(text))}
}

// sized returns a text of n bytes that differs for each name.
func sized(name string, n int) string { return name + strings.Repeat(".", n-len(name)) }

func sending(text string) func(*Download) error {
	return func(d *Download) error {
		_, err := io.WriteString(d, text)
		return err
	}
}

// hold gets the text for a user, checks the file, and reports whether it had to be fetched.
func (f fixture) hold(user, text string) (fetched bool, release func()) {
	f.t.Helper()
	path, release, err := f.Get(f.t.Context(), user, contentOf(text), func(d *Download) error {
		fetched = true
		return sending(text)(d)
	})
	if err != nil {
		f.t.Fatal(err)
	}
	if got, err := os.ReadFile(path); string(got) != text {
		f.t.Fatalf("the file holds %.20q (%v), want %.20q", got, err, text)
	}
	return fetched, release
}

func (f fixture) use(user, text string, wantFetch bool) {
	f.t.Helper()
	fetched, release := f.hold(user, text)
	release()
	if fetched != wantFetch {
		f.t.Errorf("%.10q was fetched for %s: %v", text, user, fetched)
	}
}

func (f fixture) files() []string {
	names, _ := filepath.Glob(filepath.Join(f.dir, "*"))
	return names
}

func (f fixture) wantBytes(want int64) {
	f.t.Helper()
	var got int64
	for _, name := range f.files() {
		info, _ := os.Stat(name)
		got += info.Size()
	}
	if got != want {
		f.t.Errorf("the directory holds %d bytes, want %d", got, want)
	}
}

func TestContentIsFetchedOnceForEachUser(t *testing.T) {
	f := open(t, t.TempDir())
	f.use("ana", "text", true)
	f.use("ana", "text", false)
	f.use("../ben", "text", true)
}

func TestUserWhoHasMostLosesTheirOldest(t *testing.T) {
	f := open(t, t.TempDir())
	f.use("ben", sized("oldest of all", 211), true)
	for i := range 20 {
		f.use("ana", sized(fmt.Sprint(i), 307), true)
	}
	f.wantBytes(211 + 2*307)
	f.use("ben", sized("oldest of all", 211), false)
	f.use("ana", sized("18", 307), false)
	f.use("ana", sized("new", 307), true)
	f.use("ana", sized("18", 307), false)
	f.use("ana", sized("19", 307), true)
}

func TestContentInUseIsKeptAndDisplacesNothing(t *testing.T) {
	f := open(t, t.TempDir())
	_, release := f.hold("ana", sized("larger than the cache", 5003))
	f.use("ana", sized("larger than the cache", 5003), false)
	f.use("ana", sized("small", 101), true)
	f.use("ben", sized("small", 701), true)
	f.wantBytes(5003 + 101 + 701)
	release()
	f.wantBytes(101 + 701)

	_, release = f.hold("ana", sized("small", 101))
	defer release()
	f.DropUnusedFor(time.Hour)
	f.wantBytes(101 + 701)
	f.DropUnused()
	f.wantBytes(101)
}

func TestWrongBytesAreNotKept(t *testing.T) {
	f := open(t, t.TempDir())
	for _, sent := range []string{"tex", "test", "text and more"} {
		if _, _, err := f.Get(t.Context(), "ana", contentOf("text"), sending(sent)); !errors.Is(err, ErrMismatch) {
			t.Errorf("%q gives %v", sent, err)
		}
	}
	if _, _, err := f.Get(t.Context(), "ana", api.Content{Digest: "/../../node.json"}, sending("")); err == nil {
		t.Error("a path passes for a digest")
	}
	f.wantBytes(0)
}

func TestNextAgentKeepsWhatIsWhole(t *testing.T) {
	f := open(t, t.TempDir())
	for _, text := range []string{"whole", "damaged", "removed"} {
		f.use("ana", text, true)
	}
	pathOf := func(text string) string {
		names, _ := filepath.Glob(filepath.Join(f.dir, "*"+contentOf(text).Digest))
		return names[0]
	}
	err := errors.Join(os.WriteFile(pathOf("damaged"), []byte("DAMAGED"), 0o600), os.WriteFile(pathOf("whole")+".partial", nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	f = open(t, f.dir)
	if len(f.files()) != 3 {
		t.Errorf("the files are %v", f.files())
	}
	f.use("ana", "whole", false)
	f.use("ana", "damaged", true)
	f.use("ana", "removed", false)
	_ = os.Remove(pathOf("removed"))
	f.use("ana", "removed", true)
}

func TestWaiterCanLeaveAndOutlastsAFailedFetch(t *testing.T) {
	f := open(t, t.TempDir())
	fetching, fail, failed := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		_, _, err := f.Get(t.Context(), "ana", contentOf("text"), func(*Download) error {
			close(fetching)
			<-fail
			return io.ErrUnexpectedEOF
		})
		failed <- err
	}()
	<-fetching
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := f.Get(ended, "ana", contentOf("text"), sending("text")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled waiter got %v", err)
	}
	close(fail)
	f.use("ana", "text", true)
	if err := <-failed; !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the first fetch gave %v", err)
	}
}
