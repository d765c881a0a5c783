//go:build all

package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// A margin of the small disk is about 0.8 MiB, or 25 inodes.
const smallDiskMiB, smallDiskInodes = 31, 1013

func mountSmallDisk(t *testing.T) string {
	t.Helper()
	dir := rig.SmallDisk(t, smallDiskMiB)
	must(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT, fmt.Sprint("nr_inodes=", smallDiskInodes)))
	return dir
}

// newSmallDiskHarness has the defaults of a root agent, with its data and work directories on one small disk.
func newSmallDiskHarness(t *testing.T) (h *harness, disk string) {
	t.Helper()
	disk = mountSmallDisk(t)
	h = newRootHarness(t, filepath.Join(disk, "work"))
	h.cfg.DataDir = filepath.Join(disk, "node")
	t.Cleanup(func() { _ = os.Truncate(h.path("supervisor.log"), 0) }) // errors about the full disk are expected
	return h, disk
}

// leaveFree sizes a file that belongs to no container so that the disk has the given bytes free.
func leaveFree(t *testing.T, disk string, bytes int64) {
	t.Helper()
	f, err := os.OpenFile(filepath.Join(disk, "filler"), os.O_WRONLY|os.O_CREATE, 0o600)
	must(t, err)
	defer f.Close()
	info, statErr := f.Stat()
	space, err := fileutil.SpaceOf(disk)
	must(t, statErr, err)
	size := info.Size() + (space.FreeBytes-bytes)&^4095
	must(t, f.Truncate(size), syscall.Fallocate(int(f.Fd()), 0, 0, size))
}

func (h *harness) awaitHealth(part string) {
	h.tb.Helper()
	h.await(fmt.Sprintf("the health report has %q", part), func() bool {
		return h.session > 0 && strings.Contains(h.health, part) && (part != "" || h.health == "")
	})
}

// awaitHeartbeats returns after the node has had the time to check its disks again.
func (h *harness) awaitHeartbeats() {
	h.tb.Helper()
	var before int
	h.change(func() { before = h.heartbeats })
	h.await("more heartbeats have come", func() bool { return h.heartbeats > before+5 })
}

func TestContainerThatFillsTheDiskFailsAlone(t *testing.T) {
	h, _ := newSmallDiskHarness(t)
	h.start()
	retained := h.runAndRetire("bob", "head -c 2100000 /dev/zero")
	neighbour := h.launch("head -c 3100000 /dev/zero >file; echo >$S/written; await go; test -s file", ownedBy("bob"))
	h.line("written")
	const fill = "head -c 100M /dev/zero"
	for _, c := range []struct{ command, held string }{
		{fill + " >file; sleep 600", " MB"},
		{fill + " >file", " MB"},
		{fill + " >file; true", " MB"},
		{"exec 3>file; rm file; " + fill + " >&3; sleep 600", " MB"},
		{"head -c 40M /dev/zero; sleep 600", " MB"},
		{"touch $(seq 2000) 2>&-; sleep 600", " inodes"},
		{"fallocate -l $(($(df --output=avail . | tail -1) - 2000))K file; sleep 600", " MB"},
	} {
		h.awaitHealth("")
		j := h.launch(c.command, ownedBy("ana"))
		h.await("it has ended", func() bool { return j.ended })
		if j.end.StoppedBy != api.StopDisk || j.end.ExitCode != nil && *j.end.ExitCode == 0 {
			t.Fatalf("%s: ended as %+v", c.command, j.end)
		}
		wantContains(t, j.end.Diagnostics, c.held+", and its files were deleted")
	}
	h.awaitHealth("")
	h.touch("go")
	h.awaitEnd(neighbour, 0, "")
	if log := h.log(retained, api.Stdout, 0, 1); log.Size != 2100000 {
		t.Errorf("another user's log has become %+v", log)
	}
}

func TestLargeTreeThatHasGrownSinceItWasMeasuredIsStillTheCulprit(t *testing.T) {
	disk := rig.SmallDisk(t, smallDiskMiB)
	h := newRootHarness(t, disk)
	h.start()
	neighbour := h.launch("head -c 13100000 /dev/zero >file; echo >$S/written; await go", ownedBy("bob"))
	h.line("written")
	// Its budget is checked while it sleeps. The neighbour holds more than that check finds, and nearly half of the disk.
	j := h.launch(`touch $(seq 2113); head -c 7100000 /dev/zero >file; sleep 1.3
		head -c 100M /dev/zero >>file; sleep 600`, ownedBy("ana"))
	h.awaitEnd(j, 137, api.StopDisk)
	h.touch("go")
	h.awaitEnd(neighbour, 0, "")
}

func TestJobThatSucceedsOnANearlyFullDiskHasSucceeded(t *testing.T) {
	h, _ := newSmallDiskHarness(t)
	h.start()
	// The node may see the file before the shell has ended, and kill it. It must not take back a success.
	rig.Eventually(t, "a job ends by itself", func() bool {
		h.awaitHealth("")
		j := h.launch("exec fallocate -l $(($(df --output=avail . | tail -1) - 400))K file")
		h.await("it has ended", func() bool { return j.ended })
		return j.end.ExitCode != nil && *j.end.ExitCode == 0 && j.end.StoppedBy == ""
	})
	h.awaitHealth("")
}

func TestContainerThatFillsTheDiskFromOutsideItsDirectoryFailsAlone(t *testing.T) {
	h, disk := newSmallDiskHarness(t)
	h.cfg.Waived = false
	shared, err := os.MkdirTemp("/run", "shared") //nolint:usetesting // it must not lie in /tmp
	must(t, err, syscall.Mount(disk, shared, "", syscall.MS_BIND, ""))
	t.Cleanup(func() { must(t, syscall.Unmount(shared, syscall.MNT_DETACH), os.Remove(shared)) })
	h.start()
	// The neighbour appends to a large file of an earlier job, and reads one of a later job.
	h.awaitEnd(h.launch("head -c 19100000 /dev/zero >"+disk+"/older; sleep 0.1", ownedBy("bob")), 0, "")
	neighbour := h.launch("exec 3>>"+disk+"/older; echo >$S/open; await made; exec 4<"+disk+"/temporary; echo >$S/reads; await go",
		ownedBy("bob"))
	h.line("open")
	const fill = "head -c 100M /dev/zero >&3; sleep 600"
	j := h.launch("exec 3>"+disk+"/temporary; echo >$S/made; await reads; "+fill, ownedBy("ana"))
	wantContains(t, h.awaitEnd(j, 137, api.StopDisk).Diagnostics, "and its files were deleted.")
	h.awaitHealth("")

	j = h.launch("exec 3>"+shared+"/result; "+fill, ownedBy("ana"))
	wantContains(t, h.awaitEnd(j, 137, api.StopDisk).Diagnostics, "such as "+shared+"/result")
	for name, kept := range map[string]bool{"older": true, "temporary": false, "result": true} {
		if info, err := os.Stat(filepath.Join(disk, name)); err != nil || info.Size() > 0 != kept {
			t.Errorf("%s has become %+v, %v", name, info, err)
		}
	}
	h.touch("go")
	h.awaitEnd(neighbour, 0, "")
}

// A launch that left the node short would be refused as the node's fault, and go from node to node for ever.
func TestLaunchThatWouldLeaveTheNodeShortIsTheJobsFault(t *testing.T) {
	h := newFetchHarness(t)
	disk := mountSmallDisk(t)
	h.cfg.DataDir = filepath.Join(disk, "node")
	h.start()
	leaveFree(t, disk, 6_100_000)
	for _, sizes := range [][]int{{5_100_000}, {2_700_000, 2_300_000, 700_000}} {
		files := map[string]api.Content{}
		for _, size := range sizes {
			files[fmt.Sprint(size)] = h.offer(strings.Repeat("x", size), nil)
		}
		end := h.awaitEnd(h.launchManifest("ana", api.LaunchManifest{Files: files}), -1, api.StopDisk)
		wantContains(t, end.Diagnostics, "larger than the free space")
	}
}

func TestFilesThatCannotFitAreTheJobsFault(t *testing.T) {
	h, _ := newSmallDiskHarness(t)
	large := filepath.Join(h.scratch, "large")
	must(t, os.WriteFile(large, make([]byte, (smallDiskMiB+2)<<20), 0o644))
	h.start()
	j := h.launch("true", resource("got", api.ResourceFile, "file://"+large))
	wantContains(t, h.awaitEnd(j, -1, api.StopDisk).Diagnostics, "filled the node's disk")
	h.awaitHealth("")
	inline := h.launch("true", func(j *job) { j.Launch.Files = api.Entries{"large": strings.Repeat("x", (smallDiskMiB+2)<<20)} })
	h.awaitEnd(inline, -1, api.StopDisk)
	forged := h.launch("true", resource("got", api.ResourceFile, "file:///"+syscall.ENOSPC.Error()))
	wantContains(t, h.awaitEnd(forged, -1, "").Diagnostics, syscall.ENOSPC.Error())
}

func TestDiskThatOthersFilledMakesTheNodeUnhealthyAndSparesWhatRuns(t *testing.T) {
	h, disk := newSmallDiskHarness(t)
	stop := h.start()
	runs := h.launch("head -c 3100000 /dev/zero >file; echo >$S/written; await go; head -c 500000 /dev/zero; exit 7")
	h.line("written")
	leaveFree(t, disk, 0)
	h.awaitHealth("has 0 MB free, and needs 3 MB")
	wantContains(t, h.awaitEnd(h.launch("echo >$S/ran"), -1, api.StopNodeFault).Diagnostics, "short of disk")
	if exists(filepath.Join(h.scratch, "ran")) {
		t.Error("a command ran on the full disk")
	}

	// Its exit code must come from the full disk, through a new agent and a new supervisor. The server has restarted too.
	stop()
	h.touch("go")
	must(t, containersIn(h.cfg.DataDir).AwaitExit())
	must(t, os.RemoveAll(filepath.Join(h.cfg.DataDir, cacheName))) // release 0.1.0 has none
	var err error
	for i := 0; err == nil; i++ {
		err = os.WriteFile(filepath.Join(disk, fmt.Sprint("inode", i)), nil, 0o600)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	h.change(func() { h.epoch++ })
	h.start()
	wantContains(t, h.awaitEnd(runs, 7, "").Diagnostics, "output was lost")
	h.awaitGone("retired", runs.ID, "work")

	inodes, _ := filepath.Glob(filepath.Join(disk, "inode*"))
	for _, path := range inodes {
		must(t, os.Remove(path))
	}
	h.awaitHealth("")
	h.awaitEnd(h.launch("true"), 0, "")
	state, _ := os.ReadFile(filepath.Join(h.cfg.DataDir, stateName))
	wantContains(t, string(state), `"epoch":6`)
}

func TestNewNodeStartsOnAFullDiskAndReturnsOnlyWithSpaceToSpare(t *testing.T) {
	h, disk := newSmallDiskHarness(t)
	leaveFree(t, disk, 0)
	h.start()
	h.awaitHealth("short of disk")
	leaveFree(t, disk, 1_900_000)
	h.awaitHealth("has 1 MB free")
	leaveFree(t, disk, 2_700_000)
	h.await("the node reports at once that it is healthy", func() bool { return h.recoveries > 0 })
	leaveFree(t, disk, 1_900_000)
	h.awaitHeartbeats()
	h.awaitEnd(h.launch("true"), 0, "")
	h.awaitHealth("")
}

func TestShortNodeFreesWorkBeforeLogsAndFromTheUserWhoHoldsMost(t *testing.T) {
	h, disk := newSmallDiskHarness(t)
	h.start()
	bobs := h.runAndRetire("bob", "head -c 310000 /dev/zero | tee file")
	work := h.runAndRetire("ana", "head -c 5100000 /dev/zero >file")
	older, newer := h.runAndRetire("ana", "head -c 4100000 /dev/zero"), h.runAndRetire("ana", "head -c 1100000 /dev/zero")

	leaveFree(t, disk, 0)
	h.awaitGone("retired", work.ID, "work")
	h.awaitHealth("")
	if !exists(h.path("retired", bobs.ID, "work", "file")) || h.log(older, api.Stdout, 0, 1).Missing != "" {
		t.Error("more was freed than the node needs")
	}

	leaveFree(t, disk, 0)
	h.awaitGone("retired", older.ID)
	h.awaitHealth("")
	leaveFree(t, disk, 0)
	h.awaitGone("retired", newer.ID)
	h.awaitHeartbeats()
	h.awaitHealth("short of disk")
	if len(h.stdout(bobs)) != 310000 {
		t.Error("the last few logs were freed, though that cannot help")
	}
}

func TestWorkDiskCountsTowardHealth(t *testing.T) {
	work := mountSmallDisk(t)
	h := newRootHarness(t, work)
	h.start()
	h.awaitEnd(h.launch("head -c 100M /dev/zero >file; sleep 600"), 137, api.StopDisk)
	h.awaitHealth("")
	h.runAndRetire("ana", "head -c 5100000 /dev/zero >file; echo $PWD/file >$S/file")
	leaveFree(t, work, 0)
	rig.Eventually(t, "the retained file is freed", func() bool { return !exists(h.line("file")) })
	h.awaitHealth("")
	leaveFree(t, work, 0)
	h.awaitHealth(work + " has 0 MB free")
}

func TestReadOnlyDiskIsTheNodesFault(t *testing.T) {
	work := mountSmallDisk(t)
	h := newRootHarness(t, work)
	h.start()
	must(t, syscall.Mount("", work, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	h.awaitEnd(h.launch("true"), -1, api.StopNodeFault)
	h.awaitHealth("read-only file system")
	must(t, syscall.Mount("", work, "", syscall.MS_REMOUNT, ""))
	h.awaitHealth("")
	h.awaitEnd(h.launch("true"), 0, "")
}
