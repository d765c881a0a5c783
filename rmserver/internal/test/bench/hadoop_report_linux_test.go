//go:build all

package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
)

// metric is one row of the comparison with Hadoop.
type metric struct {
	name           string
	higherIsBetter bool
	target         float64 // times better than Hadoop with its own defaults
}

var (
	submitToStart  = metric{"Submit to process start, p50, ms", false, 30}
	deadlineToGone = metric{"Deadline to process gone, p50, ms", false, 200}
	jobsEnded      = metric{"Trivial jobs ended, 16 clients, /s", true, 60}
	submissionRate = metric{"Submissions, 16 clients, /s", true, 4}
	placementRate  = metric{"Placements over the wire, /s", true, 5}
	launchToReady  = metric{"Launch to ready, with one node, ms", false, 50}
	idleMemory     = metric{"Idle memory, with one node, MiB", false, 12}

	comparedMetrics = []metric{submitToStart, deadlineToGone, jobsEnded, submissionRate, placementRate, launchToReady, idleMemory}
)

// baselineTolerance is how much worse than the baseline a figure may be before it is marked.
const baselineTolerance = 0.10

func (m metric) timesBetter(ours, theirs float64) float64 {
	if m.higherIsBetter {
		return ours / theirs
	}
	return theirs / ours
}

// worseBy returns by what fraction of theirs ours is worse. It is negative if ours is better.
func (m metric) worseBy(ours, theirs float64) float64 {
	if m.higherIsBetter {
		return 1 - ours/theirs
	}
	return ours/theirs - 1
}

// median is NaN if the stage has failed or was not chosen.
func (s *subject) median(m metric) float64 {
	sorted := slices.Sorted(slices.Values(s.samples[m]))
	if len(sorted) == 0 {
		return math.NaN()
	}
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (s *subject) spread(m metric) string {
	return fmt.Sprintf("(%.1f to %.1f)", slices.Min(s.samples[m]), slices.Max(s.samples[m]))
}

func printAgainstHadoop(b *testing.B, current, stock, tuned *subject) {
	measure.Heading(b, "rmserver against Hadoop 3.5.0, with its defaults and with heartbeats and timeout scans of 100 ms")
	fmt.Printf("  %-38s %9s %9s %7s %9s %7s\n", "", "rmserver", "Hadoop", "ratio", "tuned", "ratio")
	for _, m := range comparedMetrics {
		ours := current.median(m)
		row := fmt.Sprintf("  %-38s %9.1f", m.name, ours)
		for _, theirs := range []float64{stock.median(m), tuned.median(m)} {
			row += fmt.Sprintf(" %9.1f %7.1f", theirs, m.timesBetter(ours, theirs))
		}
		if ratio := m.timesBetter(ours, stock.median(m)); !math.IsNaN(ratio) {
			row += fmt.Sprintf("   target %v: %s", m.target, measure.Verdict(ratio >= m.target))
		}
		fmt.Println(strings.ReplaceAll(row, "NaN", "  -"))
	}
	if idle := current.median(idleMemory); !math.IsNaN(idle) {
		measure.Target("Idle memory of rmserver", fmt.Sprintf("%.1f MiB", idle), "under 40", idle < 40)
	}
}

func printAgainstBaseline(b *testing.B, current, baseline *subject) {
	measure.Heading(b, "rmserver against %s: the medians and ranges of %d rounds", *baselineBinary, *baselineRounds)
	fmt.Printf("  %-38s %9s %-22s %9s %-22s %5s\n", "", "rmserver", "", "baseline", "", "ratio")
	for _, m := range comparedMetrics {
		ours, theirs := current.median(m), baseline.median(m)
		if math.IsNaN(ours / theirs) {
			fmt.Printf("  %-38s not compared\n", m.name)
			continue
		}
		mark := ""
		if worse := m.worseBy(ours, theirs); worse > baselineTolerance {
			mark = fmt.Sprintf("   WORSE by %.0f%%", 100*worse)
		}
		fmt.Printf("  %-38s %9.1f %-22s %9.1f %-22s %5.2f%s\n",
			m.name, ours, current.spread(m), theirs, baseline.spread(m), ours/theirs, mark)
	}
}
