package fileutil

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"
)

func TestSpaceOf(t *testing.T) {
	dir := t.TempDir()
	s, err := SpaceOf(dir)
	if err != nil || s.FreeBytes <= 0 || s.FreeBytes > s.Bytes {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := SpaceOf(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) || IsFull(err) {
		t.Errorf("got %v", err)
	}
}
