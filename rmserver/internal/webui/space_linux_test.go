//go:build all

package webui_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestBannerStaysWhileTheStoreIsShortOfSpace(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 61)
	s := rmtest.Start(t, rmtest.Options{NoNode: true, DataDir: filepath.Join(disk, "data")})
	filler := filepath.Join(disk, "filler")
	if err := os.WriteFile(filler, make([]byte, 61<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
	b := signedIn(t, s, "/apps")
	b.waitForText("The server refuses new work", "free some space on it.")
	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	b.waitFor(`document.querySelector("#space-banner:empty")`)
}
