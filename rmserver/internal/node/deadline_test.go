package node

import (
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// deadlineLead is long enough for the agent on a loaded machine to receive a deadline before it passes.
const deadlineLead = 2 * time.Second

// launchWithDeadline returns a running container, and its shell's pid, once the
// agent has confirmed that it ends after deadlineLead.
func (h *harness) launchWithDeadline() (*job, int) {
	j := h.launch("echo $$ >$S/pid; await go")
	h.awaitStart(j)
	h.edit(func() { j.deadline = time.Now().Add(deadlineLead) })
	h.awaitConfirmed()
	return j, h.pid("pid")
}

func TestDeadlineIsEnforcedWithoutAServer(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.start()
	j, pid := h.launchWithDeadline()
	h.setOutage(true)
	rig.Eventually(t, "the container is stopped", func() bool { return !alive(pid) })
	if early := time.Until(j.deadline); early > 0 {
		t.Errorf("stopped %v early", early)
	}
	h.setOutage(false)
	h.awaitEnd(j, 143, api.StopDeadline)
}

func TestDeadlineIsEnforcedAfterARestartWithoutAServer(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	kill := h.spawn()
	j, pid := h.launchWithDeadline()
	kill(syscall.SIGKILL)
	h.setOutage(true)
	h.start()
	rig.Eventually(t, "the container is stopped", func() bool { return !alive(pid) })
	h.setOutage(false)
	h.awaitEnd(j, 143, api.StopDeadline)
}

func TestConfirmedChangeOfDeadlineSurvivesTheAgent(t *testing.T) {
	t.Parallel()
	for name, deadline := range map[string]time.Time{"extension": time.Now().Add(time.Hour), "removal": {}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t)
			kill := h.spawn()
			witness := h.launch("echo $$ >$S/witness; await never")
			witnessPID := h.pid("witness")
			j, _ := h.launchWithDeadline()
			// The witness takes over the old deadline, so its end shows that the next agent has enforced that.
			h.edit(func() { witness.deadline, j.deadline = j.deadline, deadline })
			h.awaitConfirmed()
			kill(syscall.SIGKILL)
			h.setOutage(true)
			h.start()
			rig.Eventually(t, "the witness is stopped", func() bool { return !alive(witnessPID) })
			h.touch("go")
			h.setOutage(false)
			h.awaitEnd(j, 0, "")
		})
	}
}

// expireStoredDeadline moves the deadline that the supervisor stores for a container into the past.
func (h *harness) expireStoredDeadline(j *job) {
	h.tb.Helper()
	conn, _, err := containersIn(h.cfg.DataDir).Connect()
	if err != nil {
		h.tb.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	expired := executor.StopPolicy{Grace: time.Hour, Deadline: time.Now().Add(-time.Second)}
	if err := conn.Send(executor.Order{ID: j.ID, StopPolicy: expired}); err != nil {
		h.tb.Fatal(err)
	}
	statuses, err := conn.Receive()
	if err != nil || len(statuses) != 1 || !statuses[0].StopPolicy.Deadline.Equal(expired.Deadline) {
		h.tb.Fatalf("the supervisor answered %+v, %v", statuses, err)
	}
}

func TestExtensionMadeWhileTheAgentWasDownSavesAnExpiredContainer(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	stop := h.start()
	j, _ := h.launchWithDeadline()
	stop()
	h.expireStoredDeadline(j)
	h.edit(func() { j.deadline = time.Now().Add(time.Hour) })
	h.start()
	h.awaitConfirmed()
	h.touch("go")
	h.awaitEnd(j, 0, "")
}
