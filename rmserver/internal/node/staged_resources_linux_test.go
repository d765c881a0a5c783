//go:build all

package node

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestContainersOfAnotherAccountShareStagedFilesThatTheyCannotChange(t *testing.T) {
	for name, waived := range map[string]bool{"isolated": false, "not isolated": true} {
		t.Run(name, func(t *testing.T) {
			h := newFetchHarness(t)
			h.cfg.User, h.cfg.WorkDir, h.cfg.Waived = "", publicDir(t), waived
			defer syscall.Umask(syscall.Umask(0o077))
			h.start()
			h.wantResourcesUnchanged()
			resources := staged{"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a/b.jar="))}
			h.wantOutput(h.launchStaged("ana", "stat -c '%h %U' libs/a/b.jar", resources), "2 root\n")
			h.wantNoResourcesIn(h.cfg.WorkDir)
		})
	}
}

// Without root the files are the container's own, so only a read-only mount protects them.
func TestIsolatedContainersOfTheAgentsAccountShareStagedFilesThatTheyCannotChange(t *testing.T) {
	if os.Geteuid() == 0 {
		account := rig.NewAccount(t, rig.OrdinaryUID)
		again := rig.StartAs(t, account, "the same test", account.Install(os.Args[0]), "-test.v", "-test.run=^"+t.Name()+"$")
		if again.Wait() != 0 || !strings.Contains(again.Stdout(), "--- PASS") {
			t.Error(again.Output())
		}
		return
	}
	h := newFetchHarness(t)
	h.cfg.Waived = false
	h.start()
	h.wantResourcesUnchanged()
	resources := staged{"libs": h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a/b.jar="))}
	const command = `stat -c %h libs/a/b.jar; mv ../resources ../moved || echo stays; ls "$DATA/cache" || echo hidden`
	h.wantOutput(h.launchStaged("ana", "DATA="+h.cfg.DataDir+"; "+command, resources), "2\nstays\nhidden\n")
}

func TestStagedFilesAreCopiedToAWorkDirOnAnotherFileSystem(t *testing.T) {
	h := newFetchHarness(t)
	h.cfg.User, h.cfg.WorkDir, h.cfg.Waived = "", smallDisk(t, publicDir(t)), false
	h.start()
	h.wantResourcesUnchanged()
}

func TestAStagedArchiveThatDoesNotFitTheDiskFailsOnlyItsContainer(t *testing.T) {
	h := newFetchHarness(t)
	h.cfg.DataDir = smallDisk(t, publicDir(t))
	t.Cleanup(func() { must(t, KillAll(h.cfg.DataDir)) })
	h.start()
	bomb := h.stage("libs.zip", api.ResourceArchive, zipOf(2020, "a="+strings.Repeat("0", 5<<20)))
	end := h.awaitEnd(h.launchStaged("ana", "true", staged{"libs": bomb}), -1, api.StopDisk)
	wantContains(t, end.Diagnostics, "larger than the free space")
	h.wantResourcesUnchanged()
}
