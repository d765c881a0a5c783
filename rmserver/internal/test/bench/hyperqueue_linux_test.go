//go:build all

package bench

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	trivialInstances = 4000
	trivialAtOnce    = 64
)

// BenchmarkAgainstHyperQueue runs one job of many trivial processes on each runner in
// turn. On rmserver it is an ordinary user's, and isolated. It needs root.
func BenchmarkAgainstHyperQueue(b *testing.B) {
	const rounds, wanted = 5, 1.5
	python := rig.Python(b, "testdata/requirements.txt")
	runners := []struct {
		name      string
		run       func(*testing.B) time.Duration
		hasTarget bool
	}{
		{"HyperQueue", func(b *testing.B) time.Duration { return timeOnHyperQueue(b, python) }, false},
		{"root agent", func(b *testing.B) time.Duration { return timeOnRmserver(b, 0) }, true},
		{"non-root agent", func(b *testing.B) time.Duration { return timeOnRmserver(b, rig.OrdinaryUID) }, true},
		{"bare processes", timeOfBareProcesses, false},
	}
	rates := map[string][]float64{}
	for range rounds {
		for _, runner := range runners {
			syscall.Sync() // or it would wait for the last runner's writes
			b.Run(runner.name, func(b *testing.B) {
				rates[runner.name] = append(rates[runner.name], trivialInstances/runner.run(b).Seconds())
			})
		}
	}

	measure.Heading(b, "%d trivial processes, %d at once: those ended a second, as the median of %d rounds", trivialInstances, trivialAtOnce, rounds)
	for _, runner := range runners {
		if len(rates[runner.name]) == 0 {
			continue
		}
		rate := measure.Percentile(rates[runner.name], 50)
		if !runner.hasTarget || len(rates["HyperQueue"]) == 0 {
			measure.Figure(runner.name, fmt.Sprintf("%.0f", rate))
			continue
		}
		ratio := rate / measure.Percentile(rates["HyperQueue"], 50)
		measure.Target(runner.name, fmt.Sprintf("%.0f, %.2f times HyperQueue", rate, ratio), fmt.Sprint(wanted), ratio >= wanted)
	}
}

func timeOnHyperQueue(b *testing.B, python string) time.Duration {
	out := rig.Output(b, python, "testdata/hyperqueue_tasks.py", b.TempDir(), strconv.Itoa(trivialInstances), strconv.Itoa(trivialAtOnce))
	words := strings.Fields(out) // the seconds come after what HyperQueue prints
	took, err := time.ParseDuration(words[len(words)-1] + "s")
	check(b, err)
	return took
}

func timeOnRmserver(b *testing.B, agentUID int) time.Duration {
	c := minicluster.Start(b, minicluster.Options{Server: rmtest.Options{
		Account:  rig.NewAccount(b, agentUID),
		NodeSize: api.Size{MemoryMB: 128 * trivialAtOnce, VCores: trivialAtOnce},
	}})
	// Only a node that isolates takes the job of an ordinary user.
	ana := c.As("ana")
	ana.AwaitEnd(ana.Submit("true"))

	began := time.Now()
	id := ana.Submit("", func(job *api.Submission) {
		job.Launch = api.Launch{Commands: api.Commands{Command: "true"}}
		job.Instances = trivialInstances
	})
	check(b, retry.Every(20*time.Millisecond).Until(b.Context(), func() (bool, error) { return ana.App(id).State.Ended(), nil }))
	took := time.Since(began)
	if app := ana.App(id); app.FinalStatus != api.StatusSucceeded {
		b.Fatalf("the job ended as %s: %s", app.FinalStatus, app.Diagnostics)
	}
	return took
}

func timeOfBareProcesses(b *testing.B) time.Duration {
	var all errgroup.Group
	all.SetLimit(trivialAtOnce)
	began := time.Now()
	for range trivialInstances {
		all.Go(exec.Command("/bin/sh", "-c", "true").Run)
	}
	check(b, all.Wait())
	return time.Since(began)
}
