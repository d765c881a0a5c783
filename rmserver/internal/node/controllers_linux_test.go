//go:build all

package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// Where a controller is bound to cgroup v1, or not delegated, the test runs in a virtual machine.
func TestKernelEnforcesTheLimitsOfAContainer(t *testing.T) {
	if delegated := os.Getenv(delegatedVariable); delegated != "" {
		testAsOrdinaryUser(t, delegated)
		return
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/cgroup.subtree_control")
	lacks := func(controller string) bool { return !slices.Contains(strings.Fields(string(text)), controller) }
	if slices.ContainsFunc([]string{"cpu", "memory", "pids"}, lacks) {
		runInVM(t)
		return
	}
	for _, c := range []struct {
		name string
		run  func(t *testing.T, h *harness)
	}{
		{"vcores weigh CPU time", testCPUWeight},
		{"processes are bounded", testProcessLimit},
		{"a unit's limit on tasks is shared", testUnitProcessLimit},
		{"memory is bounded", testKernelMemoryLimit},
		{"a cgroup that has a process of its own still runs containers", testPopulatedCgroup},
		{"an agent without root uses a delegated cgroup", testDelegation},
	} {
		t.Run(c.name, func(t *testing.T) {
			cgroup := newCgroup(t)
			h := newRootHarness(t, publicDir(t))
			h.cfg.Cgroup, h.cfg.Waived = cgroup, false
			c.run(t, h)
		})
	}
}

func (h *harness) cgroupFile(j *job, name string) string {
	text, _ := os.ReadFile(filepath.Join(h.cfg.Cgroup, j.ID, name))
	return strings.TrimSpace(string(text))
}

func testCPUWeight(t *testing.T, h *harness) {
	h.start()
	// They compete for one processor, and the smaller one has more processes.
	spin := func(processes int, vcores int64) *job {
		command := strings.Repeat("taskset 1 sh -c 'while :; do :; done' & ", processes) + "wait"
		return h.launch(command, func(j *job) { j.Size.VCores = vcores })
	}
	small, large := spin(4, 1), spin(1, 3)
	h.awaitStart(small)
	h.awaitStart(large)
	used := func(j *job) (seconds float64) {
		_, _ = fmt.Sscanf(h.cgroupFile(j, "cpu.stat"), "usage_usec %f", &seconds)
		return seconds / 1e6
	}
	rig.Eventually(t, "both are past their start", func() bool { return used(large) > 0.5 })
	smallBefore, largeBefore := used(small), used(large)
	rig.Eventually(t, "they have used 2 s", func() bool { return used(small)+used(large) > smallBefore+largeBefore+2 })
	ratio := (used(large) - largeBefore) / (used(small) - smallBefore)
	t.Logf("3 vcores got %.2f times the CPU time of 1", ratio)
	if ratio < 2 || ratio > 4.5 {
		t.Error("want about 3")
	}
}

// sleepers is a command that starts n processes at once, and fails if it cannot.
func sleepers(n int) string { return strings.Repeat("sleep 600 & ", n) + ":" }

func testProcessLimit(t *testing.T, h *harness) {
	h.cfg.MaxProcesses = 13
	h.start()
	full := h.launch(sleepers(11)+"; echo >$S/full; wait", grace(0))
	h.line("full")
	over := h.launch(sleepers(20), grace(0))
	wantContains(t, h.awaitEnd(over, 2, "").Diagnostics, "refused a new process or thread, with a limit of 13")
	if end := h.awaitEnd(h.launch(sleepers(11)+"; exit 3", grace(0)), 3, ""); end.Diagnostics != "" {
		t.Errorf("a failure within the limit is explained as %q", end.Diagnostics)
	}
	if full.ended {
		t.Error("another container has ended too")
	}
}

func testUnitProcessLimit(t *testing.T, h *harness) {
	must(t, os.WriteFile(filepath.Join(h.cfg.Cgroup, "pids.max"), []byte("4915"), 0))
	h.start()
	j := h.launch("sleep 600")
	h.awaitStart(j)
	if got := h.cgroupFile(j, "pids.max"); got != "2457" {
		t.Errorf("of the unit's 4915 tasks, a container may have %s", got)
	}
}

func testKernelMemoryLimit(t *testing.T, h *harness) {
	h.start()
	end := h.awaitEnd(h.launch("sh hold.sh 80", memory(37)), 137, api.StopMemory)
	wantMemoryKill(t, end, 37)
}

// That is the cgroup of a unit with Delegate=yes and no DelegateSubgroup.
func testPopulatedCgroup(t *testing.T, h *harness) {
	dir, err := os.Open(h.cfg.Cgroup)
	must(t, err)
	defer dir.Close()
	resident := exec.Command("sleep", "600")
	resident.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(dir.Fd())}
	must(t, resident.Start())
	t.Cleanup(func() {
		_ = resident.Process.Kill()
		_ = resident.Wait()
	})
	h.start()
	h.awaitEnd(h.launch("true", func(j *job) { j.Size.VCores = 1 }), 0, "")
}

// delegatedVariable names the cgroup of a test process that [testDelegation] has started.
const delegatedVariable = "RMSERVER_TEST_CGROUP"

// testDelegation does what systemd does for a unit with User=, Delegate=yes and DelegateSubgroup=agent.
func testDelegation(t *testing.T, h *harness) {
	account, unit := rig.NewAccount(t, 4321), h.cfg.Cgroup
	own := filepath.Join(unit, "agent")
	must(t, os.Mkdir(own, 0o755))
	t.Cleanup(func() { must(t, syscall.Rmdir(own)) })
	for _, name := range []string{".", "cgroup.procs", "cgroup.subtree_control"} {
		must(t, os.Chown(filepath.Join(unit, name), account.UID, account.UID))
	}
	dir, err := os.Open(own)
	must(t, err)
	defer dir.Close()
	self, err := os.Executable()
	must(t, err)

	parent, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.Command(account.Install(self), "-test.run", "^"+parent+"$")
	cmd.Dir, cmd.Env = "/", []string{delegatedVariable + "=" + unit}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Credential: &syscall.Credential{Uid: uint32(account.UID), Gid: uint32(account.UID)}, UseCgroupFD: true, CgroupFD: int(dir.Fd()),
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// The job's user owns the files of its cgroup, so only isolation keeps it from writing to them.
func testAsOrdinaryUser(t *testing.T, cgroup string) {
	h := newHarness(t)
	h.cfg.Cgroup, h.cfg.Waived, h.cfg.MaxProcesses = cgroup, false, 13
	h.start()
	j := h.launch("for limit in "+cgroup+"/container_*/pids.max; do echo max >$limit; done; "+sleepers(20), grace(0))
	wantContains(t, h.awaitEnd(j, 2, "").Diagnostics, "with a limit of 13")
	wantContains(t, string(h.log(j, api.Stderr, 0, 1000).Data), "Read-only file system")
}
