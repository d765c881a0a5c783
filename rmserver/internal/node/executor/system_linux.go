package executor

import (
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownBinary names the running program, even if an upgrade has replaced its file.
func ownBinary() (string, error) { return "/proc/self/exe", nil }

func becomeSupervisor() error {
	setProcessName(supervisorName)
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// setProcessName sets what top shows, which would be "exe".
func setProcessName(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

// bootID changes whenever the numbering of pids starts again: at a reboot, and in a new
// pid namespace such as a restarted Docker container's.
var bootID = sync.OnceValue(func() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return strings.TrimSpace(string(boot)) + " " + namespace
})

// placeChild makes a fork put its child into c. The caller calls done after the fork.
func (c cgroup) placeChild(attr *syscall.SysProcAttr) (done func(), err error) {
	if c == "" {
		return func() {}, nil
	}
	dir, err := os.Open(string(c))
	if err != nil {
		return nil, err
	}
	attr.UseCgroupFD, attr.CgroupFD = true, int(dir.Fd())
	return func() { _ = dir.Close() }, nil
}

// outputPipe is [os.Pipe] for an end w that goes to a child, and so need not be registered with Go's poller.
func outputPipe() (r, w *os.File, err error) {
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe2", err)
	}
	_, _ = unix.FcntlInt(uintptr(fds[0]), unix.F_SETFL, unix.O_NONBLOCK) // cannot fail on a new pipe
	return os.NewFile(uintptr(fds[0]), "output"), os.NewFile(uintptr(fds[1]), "output"), nil
}

// punchHole frees the first bytes of a file, which then read as zeros.
func punchHole(f *os.File, bytes int64) error {
	return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
}
