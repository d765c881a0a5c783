package disk

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// build runs a script in a new directory, beside which is the directory ../outside with a large file.
func build(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command("/bin/sh", "-ec", "mkdir tree outside; head -c 900000 /dev/urandom >outside/file; cd tree; "+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, "tree")
}

func wantRemovable(t *testing.T, tree string) {
	t.Helper()
	if err := RemoveAll(tree); err != nil {
		t.Error(err)
	}
	if _, err := os.Lstat(tree); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the tree is still there: %v", err)
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(tree), "outside", "file")); err != nil {
		t.Errorf("a link was followed: %v", err)
	}
}

func TestMeasureCountsAllocatedBlocksOnce(t *testing.T) {
	tree := build(t, `mkdir closed; head -c 300000 /dev/urandom >closed/file; ln closed/file again; chmod 0 closed
		dd if=/dev/null of=sparse bs=1 seek=7000000; ln -s ../outside link; mkfifo fifo`)
	got := Measure(tree, Unlimited)
	if got.Files != 7 || got.Bytes < 300_000 || got.Bytes > 400_000 || got.Hidden {
		t.Errorf("got %+v", got)
	}
	if info, err := os.Stat(filepath.Join(tree, "closed")); err != nil || info.Mode().Perm() != 0 {
		t.Errorf("the closed directory has become %v, %v", info, err)
	}
	wantRemovable(t, tree)
}

func TestMeasureStopsPastItsLimit(t *testing.T) {
	tree := build(t, `touch $(seq 613)`)
	if got := Measure(tree, Usage{Bytes: 1 << 30, Files: 41}); got.Files != 42 {
		t.Errorf("got %+v", got)
	}
	wantRemovable(t, tree)
}

func TestTreeThatIsTooDeepIsHiddenAndCanBeRemoved(t *testing.T) {
	tree := build(t, "")
	dir, err := os.OpenRoot(tree)
	for i := 0; i < 2*MaxDepth+7 && err == nil; i++ {
		parent := dir
		made := parent.Mkdir("nested", 0o700)
		dir, err = parent.OpenRoot("nested")
		err = errors.Join(made, err, parent.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = dir.Close()
	if got := Measure(tree, Unlimited); !got.Hidden {
		t.Errorf("got %+v", got)
	}
	wantRemovable(t, tree)
}
