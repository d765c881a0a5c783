package executor

import (
	"bytes"
	"fmt"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adoptsOrphans says that [adopted] returns only descendants of this process.
// Here orphans go to launchd, among all its other children.
const adoptsOrphans = false

// markVariable holds the mark, so a process that clears its environment loses it.
const markVariable = "RMSERVER_MARK="

var supervisorStart = time.Now()

func forkMarked(m mark, path string, args []string, attr *syscall.ProcAttr) (int, error) {
	attr.Env = append(attr.Env, fmt.Sprint(markVariable, m))
	return syscall.ForkExec(path, args, attr)
}

func markOf(pid int) mark {
	args, _ := unix.SysctlRaw("kern.procargs2", pid)
	n, _ := numberAfter(string(bytes.ReplaceAll(args, []byte{0}, []byte{'\n'})), markVariable)
	return mark(n)
}

// adopted returns the children of launchd that started after this supervisor did.
func adopted() (pids []int) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range table {
		if p := &table[i]; p.Eproc.Ppid == 1 && p.Proc.P_starttime.Sec >= supervisorStart.Unix() {
			pids = append(pids, int(p.Proc.P_pid))
		}
	}
	return pids
}

func newChildLister() childLister { return childrenFromTable(allProcesses()) }

func allProcesses() (all []processInfo) {
	const zombie = 5 // SZOMB
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range table {
		p, pid := &table[i], int(table[i].Proc.P_pid)
		if pid == 0 { // the kernel, which is its own parent
			continue
		}
		session, _ := unix.Getsid(pid)
		all = append(all, processInfo{
			pid: pid, parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), session: session, zombie: p.Proc.P_stat == zombie,
		})
	}
	return all
}

// residentBytes is the footprint that Activity Monitor shows, from what
// proc_pid_rusage calls. It leaves out clean pages of files.
func residentBytes(pid int) int64 {
	const callPidRusage, infoV0 = 9, 0
	var usage struct {
		_         [9]uint64 // a UUID, times, wake-ups, page-ins, wired and resident sizes
		footprint uint64
		_         [2]uint64
	}
	//nolint:gosec,staticcheck // libproc needs cgo
	_, _, _ = syscall.Syscall6(unix.SYS_PROC_INFO, callPidRusage, uintptr(pid), infoV0, 0, uintptr(unsafe.Pointer(&usage)), 0)
	return int64(usage.footprint)
}

func proportionalBytes(pid int) int64 { return residentBytes(pid) }
