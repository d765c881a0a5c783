package scheduler

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// The histories are the same in every run. Look further with, for example,
// -rapid.seed=0 -rapid.checks=20000.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "4091"), flag.Set("rapid.checks", "200")); err != nil {
		panic(err)
	}
	m.Run()
}

// checkPlacement checks every placement of every history against its node and its maximums.
func (w *world) checkPlacement(c *Container) {
	var onNode resource.Vector
	for _, other := range w.containers {
		if other.Node == c.Node {
			onNode = onNode.Add(other.Size)
		}
	}
	if !w.s.need(onNode).FitsIn(c.Node.spec.Size) || c.Node.spec.Unschedulable || c.Node.spec.Label != c.Label {
		w.t.Fatalf("%v went to node %s (%+v), which now holds %v", c.ID, c.Node.name, c.Node.spec, onNode)
	}
	if !c.app.queue.conf.CanUse(c.Label) || !c.app.admitted || !suits(c.Node, c.app) {
		w.t.Fatalf("%v went to an application that may not have it", c.ID)
	}
	p := w.s.partition(c.Label)
	for q := c.app.queue; q != nil; q = q.parent {
		held, limit := w.allocatedUnder(q, c.Label).size, p.shares[q.index].maximum
		for t := range resource.NumTypes {
			if held[t] > limit[t] && limit[t] < p.total[t] && (t == resource.Memory || !w.s.conf.MemoryOnly) {
				w.t.Fatalf("%v took %s to %v, over its maximum of %v", c.ID, q.conf.Path, held, limit)
			}
		}
	}
}

func (w *world) allocatedUnder(q *queue, label string) (sum usage) {
	for _, c := range w.containers {
		if c.Label == label && q.contains(c.app.queue) {
			sum.add(c.Size, 1)
		}
	}
	return sum
}

func TestTotalsMatchTheContainers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runHistory(t, func(w *world, _ map[string]string, _ []op) {
			w.checkAMs()
			w.checkVariety()
			for _, p := range w.s.partitions {
				w.checkNodes(p)
				for _, sh := range p.shares {
					w.checkShare(sh)
				}
			}
		})
	})
}

func (w *world) checkNodes(p *partition) {
	var total, free, held resource.Vector
	for _, n := range w.s.nodes {
		var used resource.Vector
		for _, c := range w.containers {
			if c.Node == n {
				used = used.Add(c.Size)
			}
		}
		if n.used != used {
			w.t.Fatalf("node %s counts %v and holds %v", n.name, n.used, used)
		}
		if !n.spec.Unschedulable && n.spec.Label == p.label {
			total = total.Add(n.spec.Size)
			free = free.Add(n.spec.Size.Remaining(used))
			if n.reservation != nil {
				held = held.Add(n.free)
				if !suits(n, n.reservation.app) || !n.reservation.allows(n) {
					w.t.Fatalf("node %s is reserved for %v, which may not use it", n.name, n.reservation.app.id)
				}
			}
		}
	}
	if p.total != total || p.free != free || p.reservedFree != held {
		w.t.Fatalf("partition %q counts %v, and has %v", p.label,
			[]resource.Vector{p.total, p.free, p.reservedFree}, []resource.Vector{total, free, held})
	}
}

func (w *world) checkShare(sh *share) {
	var reserved, pending usage
	var guaranteed resource.Fractional
	apps, admitted, byUser := 0, 0, map[string]resource.Vector{}
	for _, app := range w.apps {
		if !sh.queue.contains(app.queue) {
			continue
		}
		apps++
		if app.admitted {
			admitted++
		}
		for _, ask := range app.asks {
			if ask.spec.Label == sh.partition.label {
				reserved.add(ask.spec.Size, len(ask.reservations))
				pending.add(ask.spec.Size, ask.count)
				byUser[app.user] = byUser[app.user].Add(ask.spec.Size.Times(int64(len(ask.reservations))))
			}
		}
		for _, c := range app.containers.items {
			if c.Label == sh.partition.label {
				byUser[app.user] = byUser[app.user].Add(c.Size)
			}
		}
	}
	counted := fmt.Sprint(sh.allocated, sh.reserved, sh.pending, sh.queue.appCount, sh.queue.parallel.admitted)
	actual := fmt.Sprint(w.allocatedUnder(sh.queue, sh.partition.label), reserved, pending, apps, admitted)
	if counted != actual {
		w.t.Fatalf("%s counts %s, and has %s", sh.queue.conf.Path, counted, actual)
	}
	for name, u := range sh.users.byName {
		if u.used != byUser[name] {
			w.t.Fatalf("%s counts %v to %s, who holds %v", sh.queue.conf.Path, u.used, name, byUser[name])
		}
		if want := newUser(sh.queue, name).weight; u.weight != want {
			w.t.Fatalf("%s weighs %s at %v, and is set to %v", sh.queue.conf.Path, name, u.weight, want)
		}
	}
	w.checkLeaf(sh.queue)
	for _, child := range sh.children {
		for t := range guaranteed {
			guaranteed[t] += child.guarantee[t]
		}
	}
	if !guaranteed.Round(resource.Floor).FitsIn(sh.guarantee.Round(resource.Ceil)) {
		w.t.Fatalf("the children of %s are guaranteed %v of its %v", sh.queue.conf.Path, guaranteed, sh.guarantee)
	}
}

// checkLeaf checks what a change of the configuration must bring up to date.
func (w *world) checkLeaf(q *queue) {
	if !slices.IsSortedFunc(q.waiting.items, compareApps) {
		w.t.Fatalf("%s serves its applications out of order", q.conf.Path)
	}
	for _, app := range q.apps.items {
		_, reserved, _ := app.Usage()
		if holds := app.containers.len() > 0 || reserved != (resource.Vector{}); holds != slices.Contains(q.holding.items, app) {
			w.t.Fatalf("whether %v holds resources is %v, and %s counts otherwise", app.id, holds, q.conf.Path)
		}
		if l := app.heldBy; l != nil {
			limit := w.s.maxParallelOf(app.user)
			if l.queue != nil {
				limit = w.s.conf.Queue(l.queue.conf.Path).MaxParallelApps
			}
			if l.admitted < limit {
				w.t.Fatalf("%v is held with %d of %d admitted", app.id, l.admitted, limit)
			}
		}
	}
}

// Resources may be idle while a request could use them in three cases only: on a
// reserved node, during a locality delay, or while they are withheld for an earlier
// request that waits under a maximum.
func TestResourcesAreNeverLeftIdle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runHistory(t, func(w *world, _ map[string]string, _ []op) {
			for _, app := range w.apps {
				if !app.admitted && !slices.ContainsFunc(w.s.parallelLimits(app), (*parallelLimit).full) {
					t.Fatalf("%v is held though no max-parallel-apps is reached", app.id)
				}
				for _, ask := range app.asks {
					if n := w.nodeFor(ask); n != nil && app.admitted && w.withinLimits(ask) && !w.withheldFrom(ask) {
						t.Fatalf("%v waits for %+v while node %s has %v free", app.id, ask.spec, n.name, n.free)
					}
				}
			}
		})
	})
}

// suits restates the rules about features and blacklists.
func suits(n *Node, app *App) bool {
	blacklisted := slices.ContainsFunc(app.blacklist, func(name string) bool { return name == n.name || name == n.spec.Host || name == n.spec.Rack })
	return !blacklisted && n.spec.Lacks&app.needs == 0 && (app.admin || n.spec.Lacks&Isolation == 0)
}

func (w *world) nodeFor(ask *Ask) *Node {
	need := w.s.need(ask.spec.Size.Max(w.s.minAllocation))
	for _, n := range w.s.nodes {
		if !n.spec.Unschedulable && n.spec.Label == ask.spec.Label && need.FitsIn(n.free) && suits(n, ask.app) && ask.allows(n) &&
			(n.reservation == nil || n.reservation == ask) && (w.now >= ask.offSwitchAt || w.s.localityOf(ask, n) == nodeLocal) {
			return n
		}
	}
	return nil
}

func (w *world) withinLimits(ask *Ask) bool {
	_, over := w.s.overLimit(ask)
	_, crowds := w.s.crowdsOutWorkers(ask, len(ask.reservations) > 0)
	_, deadlocked := w.s.blockedByDeadlock(ask)
	return ask.share.accessible && !crowds && (!deadlocked || !ask.spec.Master) && (!over || len(ask.reservations) > 0)
}

func (w *world) withheldFrom(ask *Ask) bool {
	for _, app := range w.apps {
		for _, other := range app.asks {
			if other == ask || other.unreserved.class == nil || other.spec.Label != ask.spec.Label {
				continue
			}
			if w.s.holdsUpOthers(other) && earlier(other, ask) {
				return true
			}
		}
	}
	return false
}

// earlier reports whether a pass comes to a before b.
func earlier(a, b *Ask) bool {
	if a.share == b.share {
		return compareRequests(&a.unreserved, &b.unreserved) < 0
	}
	x, y := a.share, b.share
	for !x.parent.queue.contains(y.queue) {
		x = x.parent
	}
	for y.parent != x.parent {
		y = y.parent
	}
	return x.currentRank().compare(y.currentRank()) < 0
}

// One scheduler uses its optimizations and is read after every step. The other is
// never read, and tries every ask in every pass as a trace does.
func TestTracingChangesNoDecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var twin *world
		runHistory(t, func(w *world, props map[string]string, history []op) {
			if twin == nil {
				twin = newWorld(t, props, nil)
				twin.s.exhaustive = true
			}
			twin.apply(history[len(history)-1])
			if !slices.Equal(w.decisions, twin.decisions) {
				t.Fatalf("the passes decided\n%v\nand the exhaustive ones\n%v", w.decisions, twin.decisions)
			}

			w.s.Report()
			for _, app := range w.apps {
				if f := w.s.Diagnose(app); f.Reason != "" {
					f.Explain()
					f.Blockers(3)
				}
			}
			for name := range w.s.nodes {
				for _, a := range w.s.Activities(w.now, Filter{Node: name}, nil).Allocations {
					if a.State == api.Skipped {
						checkRefusals(t, a.Root)
					}
				}
			}
		})
	})
}

// checkRefusals checks that the trace of a scheduler with nothing left to place shows only refusals.
func checkRefusals(t *rapid.T, a api.Activity) {
	if a.State == api.Accepted || a.Diagnostic == "" || a.AppPriority != nil && a.Reason == "" {
		t.Fatalf("the trace has %+v, where it should have a refusal and its cause", a)
	}
	for _, child := range a.Children {
		checkRefusals(t, child)
	}
}

func TestTheDiagnosisIsTrue(t *testing.T) {
	seen := map[api.Reason]int{}
	rapid.Check(t, func(t *rapid.T) {
		runHistory(t, func(w *world, props map[string]string, history []op) {
			waiting := slices.DeleteFunc(slices.Clone(w.apps), func(a *App) bool { return len(a.asks) == 0 })
			if len(waiting) == 0 || !pick(t, false, true) {
				return
			}
			app := pick(t, waiting...)
			d := w.s.Diagnose(app).Explain()
			seen[d.Reason]++
			t.Logf("%v: %+v %+v", app.id, d, d.Shortfall)
			checkNumbers(t, d)
			checkLifting(newWorld(t, props, history), app.id, d)
			checkWaiting(newWorld(t, props, history), app.id, d)
		})
	})
	t.Log("reasons checked:", seen)
	for _, reason := range []api.Reason{
		api.ReasonNoMatchingLabel, api.ReasonTooLarge, api.ReasonMaxParallelApps, api.ReasonQueueMaxCapacity, api.ReasonClusterFull,
		api.ReasonAMDeadlock, api.ReasonNoRoomForWorkers, api.ReasonNoIsolation, api.ReasonNoNodeAddress, api.ReasonNoJava,
		api.ReasonNodesExcluded,
	} {
		if seen[reason] == 0 {
			t.Errorf("no history led to %s, so the generator no longer covers it", reason)
		}
	}
}

func checkNumbers(t *rapid.T, d api.Diagnosis) {
	s := d.Shortfall
	switch d.Reason {
	case api.ReasonLocalityDelay, api.ReasonClusterFull: // which may be a matter of which nodes have the free resources
	case api.ReasonUserLimit:
		if s.Used <= s.Limit {
			t.Fatalf("the numbers %+v show no excess", s)
		}
	default:
		if s != nil && s.Asked+s.Used <= s.Limit {
			t.Fatalf("the numbers %+v show no shortfall", s)
		}
	}
	if d.Message == "" || d.Position < 1 {
		t.Fatalf("the diagnosis %+v is incomplete", d)
	}
}

// checkLifting lifts the limit that d names. The application must then get a
// container, or be held by something else.
func checkLifting(w *world, id api.AppID, d api.Diagnosis) {
	app := w.app(id)
	ask := app.asks[0]
	wanted := ask.count
	lifted := map[string]string{
		queueconf.KeyMaxParallelApps: "10000", queueconf.KeyMaxCapacity: "100", queueconf.KeyAMPercent: "1", queueconf.KeyLabels: "*",
		queueconf.KeyUserLimitFactor: "-1", queueconf.KeyMinUserLimitPercent: "100", "weight": "1", "node-locality-delay": "-1",
	}
	w.apply(op{do: func(w *world) {
		if value, ok := lifted[d.Setting[strings.LastIndex(d.Setting, ".")+1:]]; ok {
			w.set(d.Setting, value)
		} else {
			size := resource.Vector{resource.Memory: 1 << 24, resource.VCores: 1 << 14}
			huge := NodeSpec{Label: ask.spec.Label, Size: size}
			if ask.spec.Strict {
				huge.Host = ask.spec.Only[0]
			}
			w.s.SetNode("huge", huge)
		}
	}})
	if ask.count < wanted {
		return
	}
	if after := w.s.Diagnose(app).Explain(); after.Reason == d.Reason && after.Setting == d.Setting {
		w.t.Fatalf("lifting the limit changed nothing:\nbefore %+v\nafter  %+v", d, after)
	}
}

// checkWaiting takes all other work away. The application must start if, and only if, the diagnosis
// said that waiting helps. One that blames applications which never end is checked in deadlock_test.go.
func checkWaiting(w *world, id api.AppID, d api.Diagnosis) {
	app := w.app(id)
	ask := app.asks[0]
	f := w.s.Diagnose(app)
	wanted, blockedByOwnAM := ask.count, f.v.blockedByOwnAM
	if (!d.WaitingHelps || d.Reason == api.ReasonAMDeadlock) && !blockedByOwnAM && len(f.Blockers(1)) > 0 {
		return
	}
	w.apply(op{do: func(w *world) {
		for _, other := range slices.Clone(w.apps) {
			if other != app {
				w.remove(other)
			}
		}
		for _, other := range slices.Clone(app.asks[1:]) {
			w.s.SetAsk(w.now, app, other.spec, 0)
		}
		for _, c := range slices.Clone(app.containers.items) {
			if !c.Master || !blockedByOwnAM {
				w.release(c)
			}
		}
		w.now += 10_000
	}})
	if started := ask.count < wanted; started != d.WaitingHelps {
		w.t.Fatalf("with all else gone, started = %v, but the diagnosis was %+v", started, d)
	}
}
