package executor

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptsOrphans says that [adopted] returns only descendants of this process.
const adoptsOrphans = true

// forkMarked starts a process with a mark. Calls must not overlap.
//
// The mark is stored as the soft limit on file locks (RLIMIT_LOCKS). Children inherit that,
// any user can read it, and the kernel has not enforced it since Linux 2.4. Unlike an
// environment variable it survives `env -i` and a program that rewrites its title.
func forkMarked(m mark, path string, args []string, attr *syscall.ProcAttr) (int, error) {
	var own unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_LOCKS, &own)
	if err == nil {
		err = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: own.Max})
	}
	if err == nil {
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }()
	}
	return syscall.ForkExec(path, args, attr)
}

func markOf(pid int) mark {
	n, _ := numberAfter(readProc(pid, "limits"), "Max file locks")
	return mark(n)
}

func adopted() []int { return newChildLister()(os.Getpid()) }

func childrenOfThread(pid, thread int) []int {
	return numbers(strings.Fields(readProc(pid, "task/"+strconv.Itoa(thread)+"/children")))
}

// listsChildren reports whether /proc lists a task's children. It does on nearly every
// Linux kernel, but not in every sandbox that emulates one.
var listsChildren = sync.OnceValue(func() bool {
	return unix.Access(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()), unix.R_OK) == nil
})

func newChildLister() childLister {
	if !listsChildren() {
		return childrenFromTable(allProcesses())
	}
	return func(pid int) (children []int) {
		for _, thread := range numbersIn(fmt.Sprintf("/proc/%d/task", pid)) {
			children = append(children, childrenOfThread(pid, thread)...)
		}
		return children
	}
}

func allProcesses() (all []processInfo) {
	for _, pid := range numbersIn("/proc") {
		p, stat, state := processInfo{pid: pid}, readProc(pid, "stat"), ""
		afterName := stat[strings.LastIndexByte(stat, ')')+1:]
		if _, err := fmt.Sscan(afterName, &state, &p.parent, &p.group, &p.session); err == nil {
			p.zombie = state == "Z"
			all = append(all, p)
		}
	}
	return all
}

// residentBytes leaves out the pages of files, which the kernel can reclaim.
func residentBytes(pid int) int64 {
	status := readProc(pid, "status")
	if bytes, ok := sumKB(status, "RssAnon:", "RssShmem:"); ok {
		return bytes
	}
	bytes, _ := sumKB(status, "VmRSS:")
	return bytes
}

// proportionalBytes divides each page among those that share it. For another
// user's process that takes CAP_SYS_PTRACE, which root lacks in Docker.
func proportionalBytes(pid int) int64 {
	if bytes, ok := sumKB(readProc(pid, "smaps_rollup"), "Pss_Anon:", "Pss_Shmem:"); ok {
		return bytes
	}
	return residentBytes(pid)
}

func sumKB(text string, keys ...string) (bytes int64, ok bool) {
	for _, key := range keys {
		kb, ok := numberAfter(text, key)
		if !ok {
			return 0, false
		}
		bytes += kb << 10
	}
	return bytes, true
}

// readProc returns "" for a process that no longer exists. It runs at the end of
// every container, and makes a third of the system calls of [os.ReadFile].
func readProc(pid int, name string) string {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	var text bytes.Buffer
	var chunk [4096]byte
	for {
		n, _ := unix.Read(fd, chunk[:])
		if n <= 0 {
			return text.String()
		}
		text.Write(chunk[:n])
	}
}

func numbersIn(dir string) []int {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(0)
	return numbers(names)
}

func numbers(words []string) (all []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			all = append(all, n)
		}
	}
	return all
}
