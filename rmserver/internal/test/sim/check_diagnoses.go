package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// checkDiagnoses holds that exactly those who wait are given a reason, and that each reason is so.
func (w *world) checkDiagnoses(c *cluster.Cluster, pending []want) {
	var open []api.Node
	for _, n := range w.nodes {
		if view, _ := c.Node(n.name); view.State == api.NodeRunning {
			open = append(open, view)
		}
	}
	for _, wt := range pending {
		d, diagnosed := c.Diagnose(wt.app.ID)
		if diagnosed != (wt.waits != waits{}) {
			w.fail(Diagnoses, "%v lacks %+v, and its diagnosis is %q", wt.app.ID, wt.waits, d.Reason)
		} else if !diagnosed {
			continue
		}
		w.tally["diagnosis "+string(d.Reason)]++
		if !(situation{w, wt, open}).bearsOut(d) {
			w.fail(Diagnoses, "%v is said to wait for %s: %s\nthe open nodes are %+v\n%s", wt.app.ID, d.Reason, d.Message, open, w.describeLeftovers())
		}
		for _, blocker := range d.Blockers {
			if id, _ := api.ParseAppID(blocker.ApplicationID); w.disk.apps[id].Finished != 0 {
				w.fail(Diagnoses, "%v is said to wait for %v, which has finished", wt.app.ID, id)
			}
		}
	}
}

// situation is one waiting application, and the nodes that take work.
type situation struct {
	w *world
	want
	open []api.Node
}

func (s situation) bearsOut(d api.Diagnosis) bool {
	a, settings := s.app, s.w.disk.conf.Properties
	usable := slices.DeleteFunc(slices.Clone(s.open), func(n api.Node) bool { return strings.Join(n.Labels, "") != a.Label })
	switch {
	case len(s.open) == 0:
		return d.Reason == api.ReasonNoNodes
	case len(usable) == 0:
		return d.Reason == api.ReasonNoMatchingLabel
	case s.firstMB > nodeMB:
		return d.Reason == api.ReasonTooLarge && !d.WaitingHelps
	}

	hasRoom := slices.ContainsFunc(usable, func(n api.Node) bool { return n.ReservedFor == "" && n.Available.MemoryMB >= s.firstMB })
	underParent := func(other *storedApp) bool { return strings.HasPrefix(other.Queue, "root.p.") }
	switch d.Reason {
	case api.ReasonMaxParallelApps:
		limit, _ := strconv.Atoi(settings[keyParallel])
		others := slices.DeleteFunc(slices.Clone(s.w.disk.live), func(other *storedApp) bool { return other == a || other.Queue != a.Queue })
		return a.Queue == "root.p.c" && limit > 0 && len(others) >= limit && len(a.containers) == 0
	case api.ReasonAMLimit:
		return a.spec.Master && s.waits.am == 1 && d.Shortfall.Used+d.Shortfall.Asked > d.Shortfall.Limit &&
			s.heldBy(func(other *storedApp) bool { return other != a && other.Queue == a.Queue && other.spec.Master }) > 0
	case api.ReasonQueueMaxCapacity: // room that is kept under it is kept from other queues too
		limit := int64(len(usable)) * nodeMB * 3 / 4
		return settings[keyMaximum] != "" && s.heldBy(underParent)+s.largestWant(underParent) > limit
	case api.ReasonUserLimit:
		held := s.heldBy(func(other *storedApp) bool { return other.Queue == a.Queue && other.User == a.User })
		return settings[keyUserFactor] != "" && a.Queue == "root.a" && d.Shortfall.Used == held && held > d.Shortfall.Limit
	case api.ReasonClusterFull:
		return !hasRoom
	case api.ReasonLocalityDelay:
		return hasRoom && len(a.spec.Locality.Nodes) > 0
	default:
		return false
	}
}

// heldBy sums what some applications hold or have reserved, in the waiting one's partition.
func (s situation) heldBy(counts func(*storedApp) bool) (mb int64) {
	for a, k := range s.w.disk.holding {
		if counts(a) && k.Label == s.app.Label {
			mb += k.Size.MemoryMB
		}
	}
	for _, a := range s.w.disk.live {
		if counts(a) && a.Label == s.app.Label {
			view, _ := s.w.server.cluster.App(0, a.ID)
			mb += view.Reserved.MemoryMB
		}
	}
	return mb
}

// largestWant is the largest container that some applications may be asking for. Room is kept for it.
func (s situation) largestWant(counts func(*storedApp) bool) (mb int64) {
	for _, wt := range s.w.waits.pending {
		if counts(wt.app) && wt.waits != (waits{}) {
			if mb = max(mb, wt.firstMB); wt.app.spec.Master {
				mb = max(mb, slices.Max(workerMB[:]))
			}
		}
	}
	return mb
}
