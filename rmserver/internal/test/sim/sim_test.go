package sim

import (
	"flag"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
)

var (
	seeds = flag.Uint64("seeds", 300, "how many seeds to run, from 1")
	seed  = flag.Uint64("seed", 0, "run this seed alone, and print its every event")
)

// mustHappen lists what the seeds must bring about between them, so that a loss of coverage is noticed.
var mustHappen = []string{
	"lost message", "late message", "repeated message", "failed commit", "unacknowledged commit", "crash",
	"clock jump forward", "clock jump back", "node away", "full disk", "node fault", "preemption", "scheduled run",
	"end as SUCCEEDED", "end as FAILED", "end as KILLED", "end as NODE_LOST", "end as UNKNOWN",
	"end as MEMORY_LIMIT", "end as DISK_LIMIT", "failed fetch", "rerun of a lost instance", "end that was reported late",
	"diagnosis NO_NODES", "diagnosis NO_MATCHING_LABEL", "diagnosis TOO_LARGE_FOR_ANY_NODE", "diagnosis MAX_PARALLEL_APPS",
	"diagnosis AM_LIMIT", "diagnosis QUEUE_MAX_CAPACITY", "diagnosis USER_LIMIT", "diagnosis CLUSTER_FULL",
	"diagnosis LOCALITY_DELAY", "diagnosis AM_DEADLOCK", "diagnosis NO_ROOM_FOR_WORKERS", "diagnosis NO_ISOLATION",
	"worker that cannot fit beside its AM", "administrator's container without isolation",
	"end of a Hadoop AM", "unused container",
}

func TestEverySeedKeepsEveryCheck(t *testing.T) {
	if *seed != 0 {
		if _, err := Run(*seed, os.Stdout); err != nil {
			t.Fatal(err)
		}
		return
	}
	const enoughFailures = 5
	var next, failures atomic.Uint64
	var workers sync.WaitGroup
	var mu sync.Mutex
	total := Tally{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1); n <= *seeds && failures.Load() < enoughFailures; n = next.Add(1) {
				tally, err := Run(n, nil)
				if err != nil {
					failures.Add(1)
					t.Errorf("-seed=%d fails %v", n, err)
				}
				mu.Lock()
				for what, count := range tally {
					total[what] += count
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	for _, what := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%10d  %s", total[what], what)
	}
	expected := slices.Clone(mustHappen)
	for _, typ := range timeout.Types { // so a type without a row in timeoutModels fails
		expected = append(expected, "end as "+string(typ.Name))
	}
	for _, what := range expected {
		if total[what] == 0 && !t.Failed() {
			t.Errorf("no seed had a %s", what)
		}
	}
}

func TestSeedReplaysExactly(t *testing.T) {
	trace := func(seed uint64) string {
		var text strings.Builder
		_, _ = Run(seed, &text)
		return text.String()
	}
	for seed := range uint64(20) {
		if first := trace(seed); first != trace(seed) || first == trace(seed+1) {
			t.Errorf("seed %d does not repeat itself, or repeats the next", seed)
		}
	}
}
