//go:build all

package node

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The tests in this file are about the life of isolated containers. Those in test/e2e are about what they can reach.

func newIsolatingHarness(t *testing.T) *harness {
	t.Helper()
	h := newRootHarness(t, publicDir(t))
	h.cfg.Waived = false
	return h
}

// launchBeside adds a container to the application of another.
func (h *harness) launchBeside(sibling *job, command string, options ...func(*job)) *job {
	id, _ := api.ParseContainerID(sibling.ID)
	return h.launch(command, append(options, func(j *job) {
		id.Seq = len(h.jobs) + 1
		j.ID = id.String()
	})...)
}

// reportNamespace writes what [harness.processesOf] needs.
const reportNamespace = "readlink /proc/self/ns/pid >$S/namespace; "

// processesOf returns the ids of the processes in a sandbox, by their command lines.
func (h *harness) processesOf() map[string]int {
	namespace, found := h.line("namespace"), map[string]int{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		line, _ := os.ReadFile(dir + "/cmdline")
		if own, _ := os.Readlink(dir + "/ns/pid"); own == namespace && len(line) > 0 {
			found[strings.TrimSuffix(string(line), "\x00")], _ = strconv.Atoi(filepath.Base(dir))
		}
	}
	return found
}

func (h *harness) awaitNoSandbox() {
	h.tb.Helper()
	rig.Eventually(h.tb, "no sandbox is left", func() bool {
		return len(entriesOf(h.path("sandboxes"))) == 0 && len(entriesOf(h.cfg.WorkDir)) == 0
	})
}

func TestIsolatedContainersOfOneApplicationEndSeparately(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	stays := h.launch(daemon("stays", "") + "await check; kill -0 $(cat $S/stays)")
	h.line("stays")
	for name, prelude := range map[string]string{
		"plain": "", "ignoring-sigterm": `trap "" TERM;`, "unmarked": "ulimit -x unlimited;",
	} {
		h.awaitEnd(h.launchBeside(stays, daemon(name, prelude)+"exit 4", grace(50*time.Millisecond)), 4, "")
		h.awaitEnd(h.launchBeside(stays, "kill -0 $(cat $S/"+name+")"), 1, "")
	}
	wantMemoryKill(t, h.awaitEnd(h.launchBeside(stays, `(setsid sh hold.sh 40 &); await never`, memory(32)), 137, api.StopMemory), 32)
	h.touch("check")
	h.awaitEnd(stays, 0, "")
	h.awaitNoSandbox()
}

func TestIsolatedContainerOutlivesItsAgentAndGetsSignalsAndItsGracePeriod(t *testing.T) {
	h := newIsolatingHarness(t)
	h.cfg.Cgroup = newCgroup(t)
	stop := h.start()
	j := h.launch(`grep ^0:: /proc/self/cgroup; trap 'echo >$S/quit' QUIT
		(setsid sh save.sh orphan &); setsid sh save.sh child & wait; wait`, func(j *job) {
		j.Launch.Files = api.Entries{"save.sh": `trap 'echo "$1 saved"; exit' TERM; echo >$S/$1; while :; do sleep 0.02; done`}
	})
	h.line("orphan")
	h.line("child")
	h.awaitStart(j)
	stop()
	h.change(func() { h.registration = api.NodeRegistration{} })
	h.start()
	h.awaitIsolation(api.IsolationOn)
	must(t, containersIn(h.cfg.DataDir).Signal(api.ContainerSignal{ContainerID: j.ID, Name: "SIGQUIT"}))
	h.line("quit")
	h.stop(j)
	h.awaitEnd(j, 143, api.StopOrdered)
	for _, want := range []string{filepath.Base(h.cfg.Cgroup) + "/" + j.ID, "orphan saved", "child saved"} {
		wantContains(t, h.stdout(j), want)
	}
}

func TestKilledInitEndsOnlyItsApplication(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	other, j := h.launch("await go"), h.launch(reportNamespace+"await never")
	h.awaitStart(j)
	init := h.processesOf()["rmserver-init"]
	if init == 0 {
		t.Fatal("the sandbox has no init")
	}
	must(t, syscall.Kill(init, syscall.SIGKILL))
	h.awaitEnd(j, 137, "")
	h.awaitEnd(h.launchBeside(j, "true"), 0, "")
	h.touch("go")
	h.awaitEnd(other, 0, "")
	h.awaitNoSandbox()
}

func TestKilledSupervisorLeavesNoSandbox(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	j := h.launch("echo >result; " + daemon("daemon", "ulimit -x unlimited;") + reportNamespace + "await never")
	h.awaitStart(j)
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(h.processesOf()["rmserver-init"]) + "/stat")
	must(t, err)
	supervisor, err := strconv.Atoi(strings.Fields(string(stat))[3])
	must(t, err)
	must(t, syscall.Kill(supervisor, syscall.SIGKILL))
	wantContains(t, h.awaitEnd(j, -1, "").Diagnostics, "was killed")
	rig.Eventually(t, "its processes have gone", func() bool { return len(h.processesOf()) == 0 })
	rig.Eventually(t, "its files are retained", func() bool { return exists(h.path("retired", j.ID, "work", "result")) })
	h.awaitNoSandbox()
}

func TestApplicationThatSuspendsItsOwnLaunchesCanBeStopped(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	// The test of its parent keeps the signals within a sandbox.
	first := h.launch(`[ "$(cat /proc/1/comm)" = rmserver-init ] || exit; echo >$S/ready; while :; do kill -STOP -1; done`, grace(0))
	h.line("ready")
	jobs := []*job{first}
	for range 7 {
		jobs = append(jobs, h.launchBeside(first, "await never", grace(0)))
	}
	h.awaitEnd(h.launch("true"), 0, "")
	for _, j := range jobs {
		h.stop(j)
	}
	h.await("all have ended", func() bool { return !slices.ContainsFunc(jobs, func(j *job) bool { return !j.ended }) })
}

func TestIsolatedWorkOnAnotherDiskIsKeptThereAndRemovedInTime(t *testing.T) {
	h := newIsolatingHarness(t)
	h.cfg.WorkDir = rig.SmallDisk(t, 256)
	must(t, os.Chmod(h.cfg.WorkDir, 0o755))
	stop := h.start()
	j := h.launch(`echo secret >result; chmod 777 . result`)
	h.awaitEnd(j, 0, "")
	kept, _ := filepath.Glob(filepath.Join(h.cfg.WorkDir, "*"+j.ID+"*", "work", "result"))
	if len(kept) != 1 {
		t.Fatalf("the result is in %q", kept)
	}
	h.awaitEnd(h.launch("cat "+kept[0]), 1, "")
	stop()
	h.cfg.Retention = time.Nanosecond
	h.start()
	h.awaitNoSandbox()
}

func TestApplicationsDoNotAllHaveTheSameProcessID(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	ids := map[int]bool{}
	for range 5 {
		j := h.launch("echo $$")
		h.awaitEnd(j, 0, "")
		id, _ := strconv.Atoi(strings.TrimSpace(h.stdout(j)))
		ids[id/100] = true
	}
	if len(ids) == 1 {
		t.Error("their files in /tmp would have the same names")
	}
}

func TestNodeClaimsIsolationOnlyOnceEarlierContainersHaveEnded(t *testing.T) {
	for name, startEarlier := range map[string]func(*harness, *job){
		"of the last release": func(h *harness, j *job) { startReleasedSupervisor(h, j) },
		"without isolation": func(h *harness, j *job) {
			h.cfg.Waived = true
			defer h.start()()
			h.awaitStart(j)
			h.cfg.Waived = false
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newIsolatingHarness(t)
			earlier := h.launch("await never")
			startEarlier(h, earlier)
			h.start()
			h.awaitIsolation(api.IsolationNone)
			h.await("the node says that it will isolate", func() bool { return h.registration.IsolationPending })
			h.awaitEnd(h.launch("true", ofAna), -1, api.StopNodeFault)
			h.stop(earlier)
			h.awaitIsolation(api.IsolationOn)
			h.awaitEnd(h.launch("test $PPID = 1", ofAna), 0, "")
		})
	}
}

func TestSandboxIsReusedOnlyForItsUserAndIsAsGoodAsNew(t *testing.T) {
	h := newIsolatingHarness(t)
	h.start()
	// The kernel reuses the id of a namespace, so the time at which its init started is part of the result.
	run := func(user, check string) (sandbox string) {
		j := h.launch(`set -e; readlink /proc/self/ns/pid; cut -d' ' -f22 /proc/1/stat
			test -z "$(ls /dev/shm)"; test $(ipcs -q | grep -c ^0x) = 0
			touch /dev/shm/left; ipcmk -Q >&2; `+check, func(j *job) { j.User = user })
		h.awaitEnd(j, 0, "")
		return h.stdout(j)
	}
	// Whether an application comes in time to reuse one depends on the machine's load.
	ofAna := map[string]bool{}
	rig.Eventually(t, "a sandbox is reused", func() bool {
		time.Sleep(300 * time.Millisecond)
		mounted := rig.SmallDisk(t, 1) // after the idle sandbox was set up
		must(t, os.Chmod(mounted, 0o755), os.WriteFile(mounted+"/file", nil, 0o644))
		sandbox := run("ana", "cat "+mounted+"/file")
		reused := ofAna[sandbox]
		ofAna[sandbox] = true
		return reused
	})
	time.Sleep(300 * time.Millisecond)
	if ofAna[run("bob", "true")] {
		t.Error("bob's application got ana's sandbox")
	}
}
