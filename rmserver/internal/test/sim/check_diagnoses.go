package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// checkDiagnoses checks that exactly those who wait are given a reason, and that each reason is true.
func (w *world) checkDiagnoses(c *cluster.Cluster, pending []demand) {
	var running []api.Node
	for _, n := range w.nodes {
		if view, _ := c.Node(n.name); view.State == api.NodeRunning {
			running = append(running, view)
		}
	}
	for _, dem := range pending {
		d, diagnosed := c.Diagnose(dem.app.ID)
		if diagnosed != (dem.waits != waits{}) {
			w.fail(Diagnoses, "%v lacks %+v, and its diagnosis is %q", dem.app.ID, dem.waits, d.Reason)
		} else if !diagnosed {
			continue
		}
		w.tally["diagnosis "+string(d.Reason)]++
		if !(waitingApp{w, dem, running}).confirms(d) {
			w.fail(Diagnoses, "%v is said to wait for %s: %s\nthe running nodes are %+v\n%s",
				dem.app.ID, d.Reason, d.Message, running, w.describeLeftovers())
		}
		for _, blocker := range d.Blockers {
			if id, _ := api.ParseAppID(blocker.ApplicationID); w.disk.apps[id].Finished != 0 {
				w.fail(Diagnoses, "%v is said to wait for %v, which has finished", dem.app.ID, id)
			}
		}
	}
}

// waitingApp is one waiting application, and the nodes that take work.
type waitingApp struct {
	w *world
	demand
	running []api.Node
}

func (s waitingApp) confirms(d api.Diagnosis) bool {
	a, settings := s.app, s.w.disk.conf.Properties
	usable := slices.DeleteFunc(slices.Clone(s.running), func(n api.Node) bool { return strings.Join(n.Labels, "") != a.Label })
	inService := slices.ContainsFunc(usable, func(n api.Node) bool { return takes(n, a) })
	absent := slices.DeleteFunc(s.w.server.cluster.Nodes(), func(n api.Node) bool {
		return n.State == api.NodeRunning || strings.Join(n.Labels, "") != a.Label
	})
	wouldFit := func(n api.Node) bool { return takes(n, a) && s.firstMB <= nodeMB }
	switch {
	case len(s.running) == 0, len(usable) == 0 && len(absent) > 0, !inService && slices.ContainsFunc(absent, wouldFit):
		return d.Reason == api.ReasonNoNodes
	case len(usable) == 0:
		return d.Reason == api.ReasonNoMatchingLabel
	case !inService:
		return d.Reason == api.ReasonNoIsolation
	case s.firstMB > nodeMB:
		return d.Reason == api.ReasonTooLarge && !d.WaitingHelps
	}

	hasRoom := func(n api.Node) bool { return n.ReservedFor == "" && n.Available.MemoryMB >= s.firstMB }
	fitsANode := slices.ContainsFunc(usable, func(n api.Node) bool { return hasRoom(n) && takes(n, a) })
	if s.blockedByOwnAM() && d.WaitingHelps && s.w.server.cluster.Metrics().UnhealthyNodes == 0 {
		return false
	}
	switch d.Reason {
	case api.ReasonAMDeadlock:
		return s.confirmsDeadlock(d)
	case api.ReasonNoRoomForWorkers:
		return s.confirmsNoRoom(d)
	case api.ReasonMaxParallelApps:
		limit, _ := strconv.Atoi(settings[keyParallel])
		others := slices.DeleteFunc(slices.Clone(s.w.disk.live), func(other *storedApp) bool {
			return other == a || other.Queue != a.Queue
		})
		return a.Queue == "root.p.c" && limit > 0 && len(others) >= limit && len(a.containers) == 0
	case api.ReasonAMLimit:
		return a.spec.Master && s.waits.am == 1 && d.Shortfall.Used+d.Shortfall.Asked > d.Shortfall.Limit &&
			s.heldBy(func(other *storedApp) bool { return other != a && other.Queue == a.Queue && other.spec.Master }) > 0
	case api.ReasonQueueMaxCapacity: // what is withheld under it is withheld from other queues too
		limit := int64(len(usable)) * nodeMB * 3 / 4
		return settings[keyMaximum] != "" && s.heldBy(underParent)+s.largestDemand(underParent) > limit
	case api.ReasonUserLimit:
		held := s.heldBy(func(other *storedApp) bool { return other.Queue == a.Queue && other.User == a.User })
		return settings[keyUserFactor] != "" && a.Queue == "root.a" && d.Shortfall.Used == held && held > d.Shortfall.Limit
	case api.ReasonNoIsolation:
		return !fitsANode && slices.ContainsFunc(usable, hasRoom)
	case api.ReasonClusterFull:
		return !slices.ContainsFunc(usable, hasRoom)
	case api.ReasonLocalityDelay:
		return fitsANode && (len(a.spec.Locality.Nodes) > 0 || a.spec.Launch.Hadoop && s.waits.others > 0)
	default:
		return false
	}
}

// heldBy sums what some applications hold or have reserved, in the waiting one's partition.
func (s waitingApp) heldBy(counts func(*storedApp) bool) (mb int64) {
	for a, ctr := range s.w.disk.liveContainers {
		if counts(a) && ctr.Label == s.app.Label {
			mb += ctr.Size.MemoryMB
		}
	}
	for _, a := range s.w.disk.live {
		if counts(a) && a.Label == s.app.Label {
			view, _ := s.w.server.cluster.App(0, a.ID)
			mb += view.Reserved[resource.Memory]
		}
	}
	return mb
}

// largestDemand is the largest container that some applications may be asking for. That much may be withheld.
func (s waitingApp) largestDemand(counts func(*storedApp) bool) (mb int64) {
	for _, dem := range s.w.waits.pending {
		if counts(dem.app) && dem.waits != (waits{}) {
			mb = max(mb, dem.firstMB)
			if dem.app.spec.Master {
				mb = max(mb, workerMB[1]) // which may be its second ask
			}
		}
	}
	return mb
}
