package executor

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A cgroup that was given no weight, such as the agent's, has 100. So the agent and
// the supervisor count as ten vcores, and stay responsive on a busy node.
const cpuWeightPerVCore = 10

// The highest values that the kernel takes.
const (
	maxCPUWeight = 10_000
	maxPids      = 1 << 22
)

// Controllers says which limits of a container the kernel enforces.
type Controllers struct {
	Memory, CPU, Processes bool
}

// create makes the cgroup with the limits of l, as far as its parent has their controllers.
func (c cgroup) create(l *Launch) (enforced Controllers, err error) {
	if c == "" {
		return enforced, nil
	}
	if err := os.Mkdir(string(c), 0o755); err != nil { //nolint:gosec // runtimes size their heaps from memory.max
		return enforced, err
	}
	if l.Sandbox.Isolation != nil && l.Sandbox.Account == nil {
		if err := c.closeToOwner(); err != nil {
			return enforced, err
		}
	}
	var memoryErr, cpuErr, processesErr error
	enforced.Memory, memoryErr = c.limit("memory.max", l.MemoryBytes)
	enforced.CPU, cpuErr = c.limit("cpu.weight", min(l.VCores*cpuWeightPerVCore, maxCPUWeight))
	enforced.Processes, processesErr = c.limit("pids.max", min(l.MaxProcesses, maxPids))
	if enforced.Memory {
		_ = c.set("memory.swap.max", "0") // absent from a kernel that does not count swap
		memoryErr = c.set("memory.oom.group", "1")
	}
	return enforced, errors.Join(memoryErr, cpuErr, processesErr)
}

// closeToOwner keeps other containers, whose user owns the cgroup, from starting a process in it and using up
// its limits. On older kernels a read-only mount does not stop clone3. A sandbox's init may override the mode.
func (c cgroup) closeToOwner() error {
	err := os.Chmod(filepath.Join(string(c), "cgroup.procs"), 0o444) //nolint:gosec // as readable as before
	if c.populated() {
		c.kill() // a process that came before the chmod
	}
	return err
}

// limit writes value to a controller's file. It does nothing for 0, or if c lacks the controller.
func (c cgroup) limit(name string, value int64) (written bool, err error) {
	if value == 0 {
		return false, nil
	}
	err = c.set(name, strconv.FormatInt(value, 10))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// oomKilledAt returns the bytes in use when the kernel killed c for reaching its own limit.
// It returns 0 if there was no kill, or only one because the whole machine was out of memory.
func (c cgroup) oomKilledAt() int64 {
	if c.number("memory.events", "oom ") == 0 || c.number("memory.events", "oom_kill ") == 0 {
		return 0
	}
	return max(c.number("memory.peak", ""), c.number("memory.max", ""))
}

// processLimitDiagnostics explains a failure if the kernel has refused c a process or a thread, and is otherwise empty.
func (c cgroup) processLimitDiagnostics() string {
	if c.number("pids.events", "max ") == 0 {
		return ""
	}
	return fmt.Sprintf("The container was refused a new process or thread, with a limit of %d. "+
		"Start fewer at once, or raise the node's --max-processes.", c.number("pids.max", ""))
}

// CgroupProcessLimit returns the bound on the processes of all containers together, or 0 if there is none.
func (s Sandbox) CgroupProcessLimit() int64 { return cgroup(s.Cgroup).number("pids.max", "") }

// ProbeCgroup passes the cgroup's controllers on to containers, checks that a container's
// shell can run there, and reports which limits the kernel will enforce.
func (s Sandbox) ProbeCgroup() (enforced Controllers, err error) {
	if err := cgroup(s.Cgroup).enableControllers(); err != nil {
		return enforced, err
	}
	probe := cgroup(filepath.Join(s.Cgroup, "probe-"+rand.Text()))
	defer func() { err = errors.Join(err, probe.remove()) }()
	enforced, err = probe.create(&Launch{MemoryBytes: 1 << 30, VCores: 1, MaxProcesses: 1})
	if err != nil {
		return enforced, err
	}
	cmd := exec.Command(shell, "-c", ":")
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{}
	done, err := probe.placeChild(cmd.SysProcAttr)
	if err != nil {
		return enforced, err
	}
	defer done()
	return enforced, errors.Join(cmd.Run(), probe.set("cgroup.kill", "1"))
}

// enableControllers enables for the children of c those controllers that it can.
func (c cgroup) enableControllers() error {
	available, err := os.ReadFile(filepath.Join(string(c), "cgroup.controllers"))
	if err != nil {
		return fmt.Errorf("it is not a cgroup v2: %w", err)
	}
	// Only the root, which has no type, may have both processes and controlled children. In any other the
	// kernel refuses memory. It accepts cpu and pids, but after that lets no process into a child.
	_, err = os.Stat(filepath.Join(string(c), "cgroup.type"))
	if err == nil && c.number("cgroup.procs", "") != 0 {
		return nil
	}
	for _, name := range []string{"memory", "cpu", "pids"} {
		if slices.Contains(strings.Fields(string(available)), name) {
			_ = c.set("cgroup.subtree_control", "+"+name) // the probe shows which were accepted
		}
	}
	return nil
}
