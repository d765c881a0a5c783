package fileutil

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteFileReplacesThePreviousContentAndAnyLeftover(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	check(t, WriteFile(path, []byte("the old content")))
	check(t, os.WriteFile(path+".new", []byte("left by a crash"), 0o600))
	check(t, WriteFile(path, []byte("new")))

	if got, err := os.ReadFile(path); string(got) != "new" {
		t.Errorf("read %q, %v", got, err)
	}
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v, %v", entries, err)
	}
}

func TestLockHasOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := OpenLocked(path)
	check(t, err)
	if _, err := OpenLocked(path); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v while the lock is held", err)
	}
	check(t, Unlock(first))
	second, err := OpenLocked(path)
	check(t, err)
	check(t, Unlock(second))
}
