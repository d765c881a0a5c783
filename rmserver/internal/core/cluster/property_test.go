package cluster_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// The histories are the same in every run. Look further with, for example,
// -rapid.seed=0 -rapid.checks=20000.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "4314"), flag.Set("rapid.checks", "100")); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	leaves    = []string{"root.a", "root.p.b", "root.p.c"}
	nodeNames = []string{"n1", "n2"}
	askSizes  = []api.Size{{MemoryMB: 512, VCores: 1}, {MemoryMB: 2048, VCores: 1}}
)

func pick[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "") }

// uniform draws from 0 to n-1 without rapid's bias toward small numbers.
func uniform(t *rapid.T, n uint64) int {
	return int(rapid.Uint64().Draw(t, "") * 0x9e3779b97f4a7c15 >> 32 % n)
}

// history is a cluster and what its callers have said to it.
type history struct {
	*harness
	totals map[api.AttemptID][2]int // of an AM's two asks
}

func newHistory(t *rapid.T, preempt string) *history {
	h := &history{harness: newHarness(t), totals: map[api.AttemptID][2]int{}}
	const g, rm = api.ConfPrefix, "yarn.resourcemanager.monitor.capacity.preemption."
	conf, err := queueconf.Parse(map[string]string{
		g + "root.queues": "a,p", g + "root.p.queues": "b,c", g + "maximum-am-resource-percent": "0.5",
		g + "root.a.capacity": "50", g + "root.p.capacity": "50", g + "root.p.b.capacity": "50", g + "root.p.c.capacity": "50",
		g + "root.p.c.max-parallel-apps": "1", g + "root.p.b.ordering-policy": "fair",
		queueconf.KeyPreemption: preempt, rm + "max_wait_before_kill": "2000", rm + "natural_termination_factor": "1",
	})
	if err != nil {
		t.Fatal(err)
	}
	must(h.harness, cluster.Configure(conf, 1))
	return h
}

// drawStep draws something that a client, node, AM or the clock could do next.
// Callers may be late or wrong, so a refusal is no failure.
func drawStep(t *rapid.T, h *history) func(*history) {
	live := slices.DeleteFunc(h.appIDs(), func(id api.AppID) bool { return h.apps[id].Finished != 0 })
	kind := uniform(t, 24)
	switch {
	case kind < 2:
		name, size := pick(t, nodeNames...), api.Size{MemoryMB: pick[int64](t, 4096, 2048), VCores: 8}
		return func(h *history) {
			_, _ = apply(h.harness, cluster.RegisterNode(name, api.NodeRegistration{Identity: name, Size: size, Isolation: api.IsolationOn}, 1000))
		}
	case kind < 6 || len(live) == 0:
		spec := record.Spec{
			User: "alice", Queue: pick(t, leaves...), Size: record.SizeFromWire(pick(t, askSizes...)), MaxAttempts: pick(t, 1, 3),
			Instances: pick(t, 1, 4), Lifetime: pick(t, nil, nil, &record.Limit{TotalMs: 20_000}),
		}
		for _, typ := range timeout.Types {
			if typ.Name != api.Lifetime {
				spec.SetTimeout(typ.Name, record.Limit{TotalMs: pick[int64](t, 0, 0, 9000)})
			}
		}
		spec.Master = spec.Instances == 1 && pick(t, true, true, false)
		return func(h *history) {
			own := spec
			own.ID = h.newID()
			must(h.harness, cluster.Submit(&own, nil))
		}
	case kind < 9:
		node := pick(t, nodeNames...)
		return func(h *history) { _ = h.report(node, 1000, h.dueReports(node)...) }
	case kind < 13:
		node, n, code := pick(t, nodeNames...), rapid.IntRange(0, 7).Draw(t, ""), pick(t, new(0), new(0), new(1), nil)
		return func(h *history) {
			if work := h.work[node]; len(work) > 0 {
				_ = h.report(node, 1000, ranAndExited(work[n%len(work)].ID, code))
			}
		}
	case kind < 16:
		ms := pick[int64](t, 1, 700, 3000, 3000, 9000, 40_000)
		return func(h *history) { h.advance(ms, func() {}) }
	case kind == 16:
		down := pick[int64](t, 0, 5000)
		return func(h *history) {
			h.now += down
			h.restart()
		}
	}
	return drawAppStep(t, kind, pick(t, live...))
}

func drawAppStep(t *rapid.T, kind int, id api.AppID) func(*history) {
	switch kind {
	case 17, 18:
		to := pick(t, leaves...)
		return func(h *history) { must(h.harness, cluster.Move(id, to)) }
	case 19:
		if pick(t, true, false) {
			return func(h *history) { must(h.harness, cluster.Kill(id, "alice", "")) }
		}
		return func(h *history) {
			attempt := api.AttemptID{App: id, Seq: len(h.apps[id].Attempts)}
			_, _ = apply(h.harness, cluster.UnregisterMaster(attempt, api.Unregister{FinalStatus: api.StatusSucceeded}))
		}
	}
	ask, total, launch, seen := pick(t, 0, 1), pick(t, 3, 1, 0, 6), pick(t, true, true, false), pick(t, true, false)
	return func(h *history) {
		attempt := api.AttemptID{App: id, Seq: len(h.apps[id].Attempts)}
		if _, err := apply(h.harness, cluster.RegisterMaster(attempt, 1000)); err != nil {
			return
		}
		h.sequence++
		beat := api.Allocate{Sequence: h.sequence, Asks: []api.Ask{{ID: int64(ask), Total: total, Size: askSizes[ask]}}}
		for _, e := range h.feeds[attempt] {
			if launch {
				beat.Launches = append(beat.Launches, api.ContainerLaunch{ContainerID: e.ContainerID})
			} else {
				beat.Releases = append(beat.Releases, e.ContainerID)
			}
			if seen {
				beat.Seen = e.Number
			}
		}
		must(h.harness, cluster.Allocate(attempt, beat, cluster.LaunchRecords(beat), 1000))
		totals := h.totals[attempt]
		totals[ask] = total
		h.totals[attempt] = totals
	}
}

func ranAndExited(id api.ContainerID, code *int) api.ContainerReport {
	return api.ContainerReport{ID: id.String(), StartedAgoMs: new(int64(0)), Ended: true, ExitCode: code}
}

func steps(t *rapid.T) int { return rapid.IntRange(30, 120).Draw(t, "steps") }

// pending works out what an application waits for from its containers alone.
func (h *history) pending(a record.App) (am record.Size, others map[record.Size]int64) {
	attempt, spec := api.AttemptID{App: a.ID, Seq: len(a.Attempts)}, h.specs[a.ID]
	if a.Attempts[attempt.Seq-1].Finished != 0 {
		return am, nil
	}
	if _, placed := h.containers[api.ContainerID{Attempt: attempt, Seq: 1}]; !placed {
		return spec.Size, nil
	}
	unplaced, asks := spec.Instances, h.totals[attempt]
	for id, ctr := range h.containers {
		switch {
		case id.Attempt.App != a.ID || ctr.Master:
		case spec.Master && id.Attempt == attempt:
			asks[ctr.Ask]--
		case ctr.Finished == 0, ctr.ExitStatus >= 0, ctr.ExitStatus == api.ExitAborted && id.Attempt.Seq == spec.MaxAttempts:
			unplaced-- // it runs, has exited, or was lost with no attempt left
		}
	}
	if !spec.Master {
		return am, map[record.Size]int64{spec.Size: int64(unplaced)}
	}
	others = map[record.Size]int64{}
	for i, size := range askSizes {
		others[record.SizeFromWire(size)] = int64(max(asks[i], 0))
	}
	return am, others
}

// waitOracle sums waits the slow way: every application, over every span of time.
type waitOracle struct {
	until int64
	sums  map[waitKey]int64
}

type waitKey struct {
	of   string // an attempt, an application or a queue
	size record.Size
	am   bool
}

func (oracle *waitOracle) catchUp(h *history) {
	since := oracle.until
	oracle.until = h.now
	for _, a := range h.apps {
		span := h.now - since
		if deadline, _ := timeout.Earliest(&a); deadline != 0 { // which may have passed in an outage
			span = min(span, deadline-since)
		}
		owners := []string{api.AttemptID{App: a.ID, Seq: len(a.Attempts)}.String(), a.ID.String()}
		for path := a.Queue; path != ""; path, _ = api.SplitQueuePath(path) {
			owners = append(owners, path)
		}
		am, others := h.pending(a)
		for _, owner := range owners {
			if am != (record.Size{}) {
				oracle.sums[waitKey{owner, am, true}] += span
			}
			for size, n := range others {
				oracle.sums[waitKey{owner, size, false}] += n * span
			}
		}
	}
}

func (oracle *waitOracle) check(t *rapid.T, of string, got api.Wait) {
	var am, others int64
	for _, size := range askSizes {
		stored := record.SizeFromWire(size)
		want := api.SizeWait{
			Size: size, AMWaitMs: oracle.sums[waitKey{of, stored, true}], ContainerWaitMs: oracle.sums[waitKey{of, stored, false}],
		}
		if !slices.Contains(got.BySize, want) && want.AMWaitMs+want.ContainerWaitMs > 0 {
			t.Fatalf("%s has waited %+v, which lacks %+v", of, got, want)
		}
		am += want.AMWaitMs
		others += want.ContainerWaitMs
	}
	if got.AMWaitMs != am || got.ContainerWaitMs != others {
		t.Fatalf("%s has waited %+v, but the sums are %d and %d", of, got, am, others)
	}
}

func TestWaitTimesEqualABruteForceSum(t *testing.T) {
	retries := 0
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, pick(t, "true", "false"))
		oracle := &waitOracle{until: h.now, sums: map[waitKey]int64{}}
		h.flushed = func(cluster.Output) { oracle.catchUp(h) }
		for range steps(t) {
			drawStep(t, h)(h)
			oracle.catchUp(h)
			for _, w := range h.c.QueueWaits(h.now, "root") {
				oracle.check(t, w.Path, w.Wait)
			}
			for id, a := range h.apps {
				w := cluster.AppWait(h.now, &a)
				oracle.check(t, id.String(), w.Wait)
				for _, attempt := range w.Attempts {
					oracle.check(t, attempt.ID, attempt.Wait)
				}
			}
		}
		for _, a := range h.apps {
			retries += len(a.Attempts) - 1
		}
	})
	if retries == 0 {
		t.Error("no history had a retry, so the generator no longer covers it")
	}
}

// Reads are served by a second cluster that is given the same commands.
func TestTwoClustersStayEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		preempt := pick(t, "true", "false")
		pair := []*history{newHistory(t, preempt), newHistory(t, preempt)}
		for range steps(t) {
			step := drawStep(t, pair[0])
			var output [2]string
			for i, h := range pair {
				h.flushed = func(out cluster.Output) { output[i] += asJSON(out) }
				step(h)
				activities := h.c.Activities(h.now, scheduler.Filter{Queue: "root.a"})
				output[i] += asJSON([]any{h.c.Nodes(), h.c.Metrics(), h.c.Next(), activities})
			}
			if output[0] != output[1] {
				t.Fatalf("one cluster said\n%s\nand the other\n%s", output[0], output[1])
			}
		}
	})
}

func TestWorkRunsOnceAndEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, pick(t, "true", "false"))
		h.flushed = func(out cluster.Output) { checkOutput(t, h, out) }
		for range steps(t) {
			drawStep(t, h)(h)
			checkStored(t, h)
		}

		// With a healthy node, on which every process exits at once, all work ends.
		huge := api.NodeRegistration{Identity: "last", Size: api.Size{MemoryMB: 1 << 20, VCores: 1000}, Isolation: api.IsolationOn}
		must(h.harness, cluster.RegisterNode("last", huge, forever))
		for range 100 {
			for _, order := range h.work["last"] {
				_ = h.report("last", forever, ranAndExited(order.ID, new(0)))
			}
			h.advance(5000, func() {})
		}
		checkStored(t, h)
		if m := h.c.Metrics(); m.AppsPending+m.AppsRunning+m.AllocatedMB+m.PendingMB+m.ReservedMB != 0 ||
			m.AppsSubmitted != m.AppsCompleted+m.AppsFailed+m.AppsKilled || len(h.feeds) > 0 {
			t.Fatalf("work is left: %+v", m)
		}
		for id := range h.apps {
			if _, err := apply(h.harness, cluster.Submit(h.specs[id], nil)); !errors.Is(err, cluster.ErrIDUsed) {
				t.Fatalf("submitting %v again gave %v", id, err)
			}
		}
	})
}

func checkOutput(t *rapid.T, h *history, out cluster.Output) {
	for _, ctr := range out.Records.Containers {
		before, known := h.containers[ctr.ID]
		if known && (before.Finished != 0 || before.Node != ctr.Node || before.Allocated != ctr.Allocated) {
			t.Fatalf("%v was %+v and has become %+v", ctr.ID, before, ctr)
		}
	}
	for _, a := range out.Records.Apps {
		if h.apps[a.ID].Finished != 0 {
			t.Fatalf("%v has changed after it finished", a.ID)
		}
	}
	for _, w := range out.Work {
		for _, order := range w.Containers {
			if ctr := h.containers[order.ID]; ctr.Finished != 0 || order.Launch != nil && (ctr.Started != 0 || ctr.Stop != "") {
				t.Fatalf("%v is ordered again: %+v", order.ID, ctr)
			}
		}
	}
}

// checkStored checks that the store agrees with the cluster's memory, and that both keep the rules.
func checkStored(t *rapid.T, h *history) {
	var allocated int64
	succeeded, ams := map[string]bool{}, map[api.AppID]int{}
	for _, id := range h.containerIDs() {
		ctr, a := h.containers[id], h.apps[id.Attempt.App]
		instance := fmt.Sprint(a.ID, " instance ", ctr.Instance)
		if ctr.Instance > 0 && succeeded[instance] {
			t.Fatalf("%s ran again after it had succeeded", instance)
		}
		succeeded[instance] = ctr.Finished != 0 && ctr.ExitStatus == 0
		if ctr.Finished != 0 {
			continue
		}
		allocated += ctr.Size.MemoryMB
		if ctr.Master {
			ams[a.ID]++
		}
		ordered := slices.ContainsFunc(h.work[ctr.Node], func(o cluster.Order) bool { return o.ID == id && o.Stop == (ctr.Stop != "") })
		if a.Finished != 0 || ordered != ctr.Ordered || ams[a.ID] > 1 || a.Expiry != 0 && a.Expiry <= h.now && ctr.Stop == "" {
			t.Fatalf("%v should not be as it is: %+v of %+v", id, ctr, a)
		}
	}
	if counted := h.c.Metrics().AllocatedMB; counted != allocated {
		t.Fatalf("%d MB are counted, and the stored containers hold %d", counted, allocated)
	}
	for id, a := range h.apps {
		overdue := slices.ContainsFunc(timeout.Types, func(typ timeout.Type) bool {
			at := typ.Deadline(&a)
			return at != 0 && at <= h.now
		})
		if _, live := h.c.App(h.now, id); live != (a.Finished == 0) || overdue && a.Outcome == nil {
			t.Fatalf("%v should not be as it is: %+v", id, a)
		}
	}
}
