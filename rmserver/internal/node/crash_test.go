package node

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestContainersOutliveTheirAgent(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(sig.String(), func(t *testing.T) {
			h := newHarness(t)
			kill := h.spawn()
			ends := h.launch("echo before; echo $$ >$S/pid; await go; echo after; exit 7")
			stays := h.launch("await never")
			h.awaitStart(ends)
			h.awaitStart(stays)
			pid := h.pid("pid")
			kill(sig)

			h.touch("go")
			rig.Eventually(t, "the process has ended", func() bool { return !alive(pid) })
			const downtime = 500 * time.Millisecond
			time.Sleep(downtime)
			h.spawn()
			if age := milliseconds(h.awaitEnd(ends, 7, "").EndedAgoMs); age < downtime/2 {
				t.Errorf("the end is reported as %v ago, after a downtime of %v", age, downtime)
			}
			if got := h.stdout(ends); got != "before\nafter\n" {
				t.Errorf("stdout is %q", got)
			}
			h.stop(stays)
			h.awaitEnd(stays, 143, api.StopOrdered)
		})
	}
}

func TestExitCodeOutlivesAgentAndSupervisor(t *testing.T) {
	h := newHarness(t)
	h.awaitEnd(h.runWhileAgentIsDown("exit 8"), 8, "")
}

func TestAgentKilledAtRandomMomentsRunsEveryCommandOnce(t *testing.T) {
	h := newHarness(t)
	var jobs []*job
	for round := range 40 {
		var before int64
		h.change(func() { before = h.session })
		kill := h.spawn()
		if round%4 != 0 { // the other rounds hit the agent's start
			h.await("a new session begins", func() bool { return h.session > before })
		}
		for range 4 {
			n := len(jobs)
			jobs = append(jobs, h.launch(fmt.Sprintf("echo ran >>$S/%d; sleep 0.0%d; echo %[1]d; exit %[1]d", n, rand.N(4))))
			time.Sleep(rand.N(3 * time.Millisecond))
		}
		kill(syscall.SIGKILL)
	}
	h.spawn()
	for n, j := range jobs {
		h.awaitEnd(j, n, "")
		if runs, out := h.line(fmt.Sprint(n)), h.stdout(j); runs != "ran" || out != fmt.Sprintln(n) {
			t.Errorf("command %d left %q and printed %q", n, runs, out)
		}
	}
}

func TestKilledSupervisorIsReplacedAndItsContainersEnded(t *testing.T) {
	h := newHarness(t)
	h.start()
	fifo := filepath.Join(h.scratch, "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	j := h.launch(`echo $PPID >$S/supervisor; echo ran >>$S/runs; exec 3>$S/fifo; sleep 600 & wait`)
	held, err := os.Open(fifo) // reads to its end when the last of the processes has gone
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = held.Close() }()
	h.awaitStart(j)
	if err := syscall.Kill(h.pid("supervisor"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	wantContains(t, h.awaitEnd(j, -1, "").Diagnostics, "was killed")
	_ = held.SetReadDeadline(time.Now().Add(testTimeout))
	if _, err := io.ReadAll(held); err != nil {
		t.Errorf("a process is left: %v", err)
	}
	h.awaitEnd(h.launch("true"), 0, "")
	if got := h.line("runs"); got != "ran" {
		t.Errorf("the command left %q", got)
	}
}

func TestClaimWithoutAProcessIsNeverLaunched(t *testing.T) {
	h := newHarness(t)
	j := h.launch("echo >$S/ran")
	if err := os.MkdirAll(h.path("live", j.ID), 0o700); err != nil {
		t.Fatal(err)
	}
	h.start()
	wantContains(t, h.awaitEnd(j, -1, api.StopInterrupted).Diagnostics, "no trace of a process")
	if exists(filepath.Join(h.scratch, "ran")) {
		t.Error("the command ran")
	}
}

func TestRetiredContainerIsNotLaunchedAgain(t *testing.T) {
	h := newHarness(t)
	h.start()
	const command = "echo ran >>$S/runs; exit 9"
	j := h.launch(command)
	rig.Eventually(t, "it is retired", func() bool { return exists(h.path("retired", j.ID)) })
	h.change(func() { h.lastID-- }) // as a server does that was restored from a backup
	h.awaitEnd(h.launch(command), 9, "")
	if got := h.line("runs"); got != "ran" {
		t.Errorf("the command left %q", got)
	}
}

func TestProcessIDFromAnEarlierBootIsLeftAlone(t *testing.T) {
	other := newHarness(t)
	other.start()
	bystander := other.launch("echo $PPID >$S/session; echo $$ >$S/group; await go")

	h := newHarness(t)
	j := h.launch("true")
	record := fmt.Sprintf(`{"id":%q,"started":"2020-01-01T00:00:00Z","group":{"id":%d,"session":%d,"boot":"earlier"}}`,
		j.ID, other.pid("group"), other.pid("session"))
	record += "\n" + `{"id":` // a torn write
	h.leaveRecord(j, record)
	h.start()
	wantContains(t, h.awaitEnd(j, -1, "").Diagnostics, "machine restarted")
	other.touch("go")
	other.awaitEnd(bystander, 0, "")
}

func TestContainerThatAShutdownEndedHasNoExitCode(t *testing.T) {
	h := newHarness(t)
	endedWith := func(code int) *job {
		j := h.launch("true")
		h.leaveRecord(j, fmt.Sprintf(
			`{"id":%q,"started":"2020-01-01T00:00:00Z","ended":"2020-01-01T00:01:00Z","exitCode":%d,"group":{"boot":"earlier"}}`+"\n",
			j.ID, code))
		return j
	}
	terminated, killed, failed := endedWith(143), endedWith(137), endedWith(3)
	h.start()
	wantContains(t, h.awaitEnd(terminated, -1, "").Diagnostics, "machine shut down")
	h.awaitEnd(killed, -1, "")
	h.awaitEnd(failed, 3, "")
}

func TestSignalThatEndsAContainerWithoutAShutdownIsItsOwnFailure(t *testing.T) {
	h := newHarness(t)
	h.awaitEnd(h.runWhileAgentIsDown("kill -TERM $$"), 143, "")
}

// runWhileAgentIsDown has a container run a command and end with no agent, and starts one once its supervisor has exited too.
func (h *harness) runWhileAgentIsDown(command string) *job {
	h.tb.Helper()
	stop := h.start()
	j := h.launch("await go; " + command)
	h.awaitStart(j)
	stop()
	h.touch("go")
	if err := containersIn(h.cfg.DataDir).AwaitExit(); err != nil {
		h.tb.Fatal(err)
	}
	h.start()
	return j
}

// leaveRecord puts a container's record where an earlier supervisor would have.
func (h *harness) leaveRecord(j *job, record string) {
	if err := os.MkdirAll(h.path("live", j.ID), 0o700); err != nil {
		h.tb.Fatal(err)
	}
	if err := os.WriteFile(h.path("live", j.ID, "record"), []byte(record), 0o600); err != nil {
		h.tb.Fatal(err)
	}
}
