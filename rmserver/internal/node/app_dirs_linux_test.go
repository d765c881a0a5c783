//go:build all

package node

import (
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestIdleApplicationsLoseTheirFilesWhenTheDiskIsShort(t *testing.T) {
	h := newFetchHarness(t)
	disk := mountSmallDisk(t)
	h.cfg.DataDir = filepath.Join(disk, "node")
	h.start()
	large, small := h.newHadoopApp(1), h.newHadoopApp(2)
	h.awaitEnd(large.run(`head -c 9100000 /dev/zero >$LOCAL_DIRS/file; echo $LOCAL_DIRS/file >$S/large`), 0, "")
	h.awaitEnd(small.run(`head -c 1300000 /dev/zero >$LOCAL_DIRS/file`), 0, "")

	leaveFree(t, disk, 500_000)
	rig.Eventually(t, "the largest directory is freed", func() bool { return !exists(h.line("large")) })
	h.awaitHeartbeats()
	h.awaitHealth("")
	h.awaitEnd(small.run(`test -s $LOCAL_DIRS/file`), 0, "")
	h.awaitEnd(large.run(`touch $LOCAL_DIRS/again`), 0, "")
}
