package node

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNodeIsRenamedOnlyWithoutContainers(t *testing.T) {
	dir := t.TempDir()
	open := func(name string) error {
		d, err := openDataDirectory(dir, name)
		if err != nil {
			return err
		}
		return d.close()
	}
	container := filepath.Join(string(containersIn(dir)), "live", "container_1_0001_01_000001")
	if err := errors.Join(open("first"), open("second"), os.MkdirAll(container, 0o700), open("second"), open("")); err != nil {
		t.Fatal(err)
	}
	if err := open("third"); err == nil || !strings.Contains(err.Error(), "is named second and still has containers") {
		t.Errorf("renaming it with a container gave %v", err)
	}
}
