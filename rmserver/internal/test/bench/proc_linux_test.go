package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// usage returns the processor time and the memory of a process and its children. A
// server's only child is its node's supervisor. Pages that the two share count twice.
func usage(b *testing.B, pid int) (cpu time.Duration, resident, peak int) {
	all, err := procfs.AllProcs()
	check(b, err)
	for _, p := range all {
		stat, err := p.Stat()
		if err != nil || stat.PID != pid && stat.PPID != pid {
			continue
		}
		status, err := p.NewStatus()
		check(b, err)
		cpu += time.Duration(stat.CPUTime() * float64(time.Second))
		resident, peak = resident+int(status.VmRSS), peak+int(status.VmHWM)
	}
	if resident == 0 {
		b.Fatal("the server is gone")
	}
	return cpu, resident, peak
}

// anonymousMemory leaves out the pages of files, such as those of the store, which the kernel takes back as it needs.
func anonymousMemory(b *testing.B, pid int) int {
	p, err := procfs.NewProc(pid)
	check(b, err)
	status, err := p.NewStatus()
	check(b, err)
	return int(status.RssAnon)
}

func childOf(b *testing.B, pid int) int {
	all, err := procfs.AllProcs()
	check(b, err)
	i := slices.IndexFunc(all, func(p procfs.Proc) bool {
		stat, err := p.Stat()
		return err == nil && stat.PPID == pid
	})
	if i < 0 {
		b.Fatal("the supervisor is gone")
	}
	return all[i].PID
}

func descriptors(b *testing.B, pid int) float64 {
	p, err := procfs.NewProc(pid)
	check(b, err)
	n, err := p.FileDescriptorsLen()
	check(b, err)
	return float64(n)
}
