package node

import (
	"runtime"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

func TestContainerOverItsDiskBudgetIsKilledAlone(t *testing.T) {
	h := newHarness(t)
	h.cfg.MaxDisk = disk.Usage{Bytes: 3 << 20, Files: 613}
	h.start()
	const write, overBytes = "head -c 3300000 /dev/urandom", "MB of disk, with a limit of 3 MB"
	commands := map[string]string{
		write + " >file": overBytes,
		write:            overBytes,
		"mkdir d; " + write + " >d/file; chmod 0 d .": overBytes,
		"touch $(seq 617)":                            "its limit of 613 files",
		"mkdir -p $(printf 'd/%.0s' $(seq 503))":      "could not be measured",
	}
	if runtime.GOOS == "linux" {
		commands["exec 3>file; rm file; "+write+" >&3"] = overBytes
	}
	modest := h.launch(`dd if=/dev/null of=sparse bs=1 seek=9000000; head -c 1900000 /dev/urandom >file; ln file again
		until [ -e $S/go ]; do sleep 0.1; done; test -s file`)
	greedy := map[*job]string{}
	for command, diagnostics := range commands {
		greedy[h.launch("trap '' TERM; "+command+"; sleep 600")] = diagnostics
	}
	for j, diagnostics := range greedy {
		wantContains(t, h.awaitEnd(j, 137, api.StopDisk).Diagnostics, diagnostics)
		if exists(h.path("live", j.ID, "work")) || exists(h.path("retired", j.ID, "work")) {
			t.Errorf("%s has kept its files", j.ID)
		}
	}
	h.touch("go")
	h.awaitEnd(modest, 0, "")
}
