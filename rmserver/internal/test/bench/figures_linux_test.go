package bench

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// heading begins a benchmark's figures. They are printed rather than logged,
// because go test cuts a benchmark's log short.
func heading(b *testing.B, format string, args ...any) {
	b.ReportMetric(0, "ns/op")
	fs, err := procfs.NewDefaultFS()
	check(b, err)
	load, err := fs.LoadAvg()
	check(b, err)
	fmt.Printf("\n%s (%d cores, load average %.1f)\n", fmt.Sprintf(format, args...), runtime.NumCPU(), load.Load1)
}

func figure(name, value string) { fmt.Printf("  %-44s %s\n", name, value) }

func target(name, value, wanted string, met bool) {
	figure(name, fmt.Sprintf("%-28s target %s: %s", value, wanted, verdict(met)))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// percentile returns the value of the nearest rank.
func percentile[T cmp.Ordered](values []T, p float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(int(math.Ceil(p*float64(len(sorted))/100)), 1)-1]
}

func inMs(d time.Duration) float64 { return d.Seconds() * 1000 }

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", inMs(d)) }

func mib(bytes int) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

// usage returns what a process and its children have used and hold. A server's
// only child is its node's supervisor. Pages that the two share count twice.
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

// ownMemory leaves out the pages of files, such as those of the store, which the kernel takes back as it needs.
func ownMemory(b *testing.B, pid int) int {
	p, err := procfs.NewProc(pid)
	check(b, err)
	status, err := p.NewStatus()
	check(b, err)
	return int(status.RssAnon)
}

// submission returns a small application under a fresh id.
func submission(b *testing.B, c *client.Client, command string) api.Submission {
	app, err := c.NewApplication(b.Context())
	check(b, err)
	return api.Submission{ID: app.ID, Size: api.Size{MemoryMB: 64, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: command}}}
}

// waitTimeout bounds every wait for something that should come at once.
const waitTimeout = time.Minute

func await(b *testing.B, what string, done func() bool) {
	b.Helper()
	for limit := time.Now().Add(waitTimeout); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			b.Fatalf("gave up waiting for %s", what)
		}
	}
}
