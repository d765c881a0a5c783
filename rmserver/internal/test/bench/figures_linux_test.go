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
)

// waitTimeout bounds every wait for something that should come at once.
const waitTimeout = time.Minute

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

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
