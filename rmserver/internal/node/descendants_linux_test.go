package node

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// daemon leaves its parent, its process group, its session and its environment, and writes its pid to $S/NAME.
func daemon(name, prelude string) string {
	return `(setsid env -i S=$S bash -c '` + prelude + ` echo $$ >$S/` + name + `; exec sleep 600' &); await ` + name + `; `
}

// running is false for a zombie too, which an orphan stays for as long as init likes.
func running(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoDescendantOutlivesItsContainer(t *testing.T) {
	h := newHarness(t)
	h.start()
	for name, prelude := range map[string]string{
		"plain": "", "ignoring-sigterm": `trap "" TERM;`, "unmarked": "ulimit -x unlimited;",
	} {
		j := h.launch(daemon(name, prelude)+"await go-"+name+"; exit 4", grace(50*time.Millisecond))
		pid := h.pid(name)
		h.touch("go-" + name)
		h.awaitEnd(j, 4, "")
		if alive(pid) {
			t.Errorf("the %s daemon is alive", name)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestDaemonOfAnotherContainerIsLeftAlone(t *testing.T) {
	h := newHarness(t)
	h.start()
	stays := h.launch(daemon("stays", "") + "await never")
	pid := h.pid("stays")
	h.awaitEnd(h.launch(daemon("ends", "")), 0, "")
	if !running(pid) {
		t.Error("it went with the other container")
	}
	h.stop(stays)
	h.awaitEnd(stays, 143, api.StopOrdered)
	if alive(pid) {
		t.Error("it outlived its own")
	}
}

func TestDescendantsInOtherSessionsGetTheGracePeriod(t *testing.T) {
	h := newHarness(t)
	h.start()
	j := h.launch(`(setsid sh save.sh orphan &); setsid sh save.sh child & wait`, func(j *job) {
		j.Launch.Files = api.Entries{"save.sh": `trap 'echo "$1 saved"; exit' TERM; echo >$S/$1; while :; do sleep 0.02; done`}
	})
	h.line("orphan")
	h.line("child")
	h.stop(j)
	h.awaitEnd(j, 143, api.StopOrdered)
	wantContains(t, h.stdout(j), "orphan saved")
	wantContains(t, h.stdout(j), "child saved")
}

func TestDaemonDoesNotOutliveAKilledSupervisor(t *testing.T) {
	h := newHarness(t)
	h.start()
	j := h.launch(daemon("daemon", "") + "echo $PPID >$S/supervisor; await never")
	pid := h.pid("daemon")
	h.awaitStart(j)
	if err := syscall.Kill(h.pid("supervisor"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	h.awaitEnd(j, -1, "")
	if running(pid) {
		t.Error("the daemon is alive")
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func TestMemoryOfADaemonCounts(t *testing.T) {
	h := newHarness(t)
	h.start()
	j := h.launch(`(setsid sh hold.sh 40 &); await never`, memory(32))
	wantMemoryKill(t, h.awaitEnd(j, 137, api.StopMemory), 32)
}

func TestMemoryThatForksShareCountsOnce(t *testing.T) {
	h := newHarness(t)
	h.start()
	// The end of the second container shows that the monitor has measured the first since it forked.
	sharer := h.launch(`x=$(head -c 12000000 /dev/zero | tr '\0' x)
		for i in 1 2 3 4 5 6 7 8 9; do await go & done; echo >$S/forked; wait`, memory(100))
	h.line("forked")
	h.awaitEnd(h.launch("sh hold.sh 40", memory(32)), 137, api.StopMemory)
	h.touch("go")
	h.awaitEnd(sharer, 0, "")
}
