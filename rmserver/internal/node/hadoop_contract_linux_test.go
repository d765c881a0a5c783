//go:build all

package node

import (
	"syscall"
	"testing"
)

func TestHadoopContractHoldsForAnotherAccount(t *testing.T) {
	for _, node := range []struct {
		name              string
		waived, otherDisk bool
	}{{"isolated", false, false}, {"not isolated", true, false}, {"on another file system", false, true}} {
		for name, test := range map[string]func(*testing.T, *fetchHarness){
			"directory": testAppDir, "logs": testLogDir, "budget": testAppDirBudget,
		} {
			t.Run(node.name+"/"+name, func(t *testing.T) {
				scratch, workDir := publicDir(t), publicDir(t)
				if node.otherDisk {
					must(t, syscall.Mount("tmpfs", workDir, "tmpfs", 0, "size=1g"))
					t.Cleanup(func() { must(t, syscall.Unmount(workDir, syscall.MNT_DETACH)) })
				}
				h := newFetchHarness(t)
				h.scratch, h.cfg.User, h.cfg.WorkDir, h.cfg.Waived = scratch, "", workDir, node.waived
				defer syscall.Umask(syscall.Umask(0o077))
				test(t, h)
			})
		}
	}
}

func TestIsolationClosesAnAppDirToOtherApplications(t *testing.T) {
	scratch, workDir := publicDir(t), publicDir(t)
	h := newFetchHarness(t)
	h.scratch, h.cfg.User, h.cfg.WorkDir, h.cfg.Waived = scratch, "", workDir, false
	h.start()
	app := h.newHadoopApp(1)
	app.run(`echo map >"$LOCAL_DIRS/out"; echo "$LOCAL_DIRS" >"$S/local"; sleep 600`)
	local := h.line("local")
	read := "cat " + local + "/out " + local + "/../../shuffle-token; true"
	h.wantOutput(app.run(read), "map\n")
	h.wantOutput(h.newHadoopApp(2).run(read), "")
}
