// Package measure has what the benchmarks of several packages share: how they print their figures, and how they take some. It needs Linux's /proc.
package measure

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/prometheus/procfs"
)

// Heading begins a benchmark's figures. They are printed rather than logged,
// because go test cuts a benchmark's log short.
func Heading(b *testing.B, format string, args ...any) {
	b.ReportMetric(0, "ns/op")
	fs, err := procfs.NewDefaultFS()
	check(b, err)
	load, err := fs.LoadAvg()
	check(b, err)
	fmt.Printf("\n%s (%d cores, load average %.1f)\n", fmt.Sprintf(format, args...), runtime.NumCPU(), load.Load1)
}

// Figure prints one measurement.
func Figure(name, value string) { fmt.Printf("  %-44s %s\n", name, value) }

// Target prints a measurement beside what is wanted of it.
func Target(name, value, wanted string, met bool) {
	Figure(name, fmt.Sprintf("%-28s target %s: %s", value, wanted, Verdict(met)))
}

// Verdict says whether a target was met.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// Percentile returns the value of the nearest rank.
func Percentile[T cmp.Ordered](values []T, p float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(int(math.Ceil(p*float64(len(sorted))/100)), 1)-1]
}

// ProportionalMemory is the resident memory of a process and its descendants. A page that
// several processes map, as the server and its supervisor do their binary, is divided among them.
func ProportionalMemory(b *testing.B, pid int) (bytes uint64) {
	all, err := procfs.AllProcs()
	check(b, err)
	for _, p := range all {
		stat, err := p.Stat()
		switch {
		case err != nil: // it has ended
		case stat.PID == pid:
			pages, err := p.ProcSMapsRollup()
			check(b, err)
			bytes += pages.Pss
		case stat.PPID == pid:
			bytes += ProportionalMemory(b, stat.PID)
		}
	}
	return bytes
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
