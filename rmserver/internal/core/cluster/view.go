package cluster

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// maxBlockers bounds a diagnosis.
const maxBlockers = 10

// AppView is an application at one moment. A finished one has only its record.
type AppView struct {
	record.App

	Allocated, Reserved, Pending resource.Vector
	Containers, Reservations     int
	OfQueue, OfCluster           float64 // what it holds, as fractions of its queue's guarantee and of the cluster
	// Waiting has no reason unless it waits, and never has blockers.
	Waiting api.Diagnosis
}

// State is what Hadoop shows, where an application keeps its state until it has finished.
func State(r *record.App) api.AppState {
	switch {
	case r.Finished != 0:
		return api.AppState(r.Outcome.State)
	case r.Running:
		return api.AppRunning
	}
	return api.AppAccepted
}

// App returns a live application.
func (c *Cluster) App(now int64, id api.AppID) (AppView, bool) {
	a := c.apps[id]
	if a == nil {
		return AppView{}, false
	}
	v := AppView{App: a.Clone(), Containers: len(a.containers), Reservations: a.sched.Reservations()}
	v.Allocated, v.Reserved, v.Pending = a.sched.Usage()
	v.OfQueue, v.OfCluster = c.sched.UsedFractions(a.sched)
	for _, ctr := range a.containers {
		v.Used = ctr.addUse(v.Used, now)
	}
	v.Waiting = c.whyWaiting(a)
	return v, true
}

// Record returns a copy of a live application's record, or nil.
func (c *Cluster) Record(id api.AppID) *record.App {
	if a := c.apps[id]; a != nil {
		return new(a.Clone())
	}
	return nil
}

// Apps returns a page of the live applications that match, newest first. It starts below the id
// before, or at the newest for the zero id. A page ends after limit matches, and in any case soon,
// so it may be empty. next is the before of the next page, or the zero id after the last.
func (c *Cluster) Apps(now int64, before api.AppID, match func(*record.App) bool, limit int) (views []AppView, next api.AppID) {
	const maxViews, maxExamined = 128, 1024
	examined := 0
	for _, a := range c.sched.NewestFirst(before) {
		if len(views) == min(limit, maxViews) || examined == maxExamined {
			return views, next
		}
		examined++
		next = a.ID()
		if match(&c.apps[next].App) {
			v, _ := c.App(now, next)
			views = append(views, v)
		}
	}
	return views, api.AppID{}
}

// Diagnose says why a live application waits, and returns false if it does not.
func (c *Cluster) Diagnose(id api.AppID) (api.Diagnosis, bool) {
	a := c.apps[id]
	if a == nil {
		return api.Diagnosis{}, false
	}
	if d, waits := c.waitsForSpace(a); waits {
		d.ApplicationID, d.Queue = id.String(), a.Queue
		return d, true
	}
	f := c.sched.Diagnose(a.sched)
	if f.Reason == "" {
		return api.Diagnosis{}, false
	}
	d := c.explain(f)
	d.ApplicationID, d.Queue = id.String(), a.Queue
	for _, blocker := range f.Blockers(maxBlockers) {
		b := c.apps[blocker.App.ID()]
		d.Blockers = append(d.Blockers, api.Blocker{
			ApplicationID: b.ID.String(), Name: b.Name, User: b.User, Queue: b.Queue,
			Held: blocker.Held.Size(), Reserved: blocker.Reserved.Size(), ExpiryTime: ExpiryTime(b.deadline),
		})
	}
	return d, true
}

// Activities traces a pass and adds the recent placements. The filter's queue must exist.
func (c *Cluster) Activities(now int64, f scheduler.Filter) api.Activities {
	if c.schedulerPaused() {
		return api.Activities{Diagnostic: schedulerPausedText, Recent: c.sched.Recent(f)}
	}
	var sa *scheduler.App
	if a := c.apps[f.App]; a != nil {
		sa = a.sched
	}
	return c.sched.Activities(now, f, sa)
}

// Queues describes the queue tree.
func (c *Cluster) Queues() scheduler.QueueReport { return c.sched.Report() }

// Health returns the scheduler's latest operations.
func (c *Cluster) Health() scheduler.Health { return c.sched.Health() }

// Largest is the most that one container could be given now. An administrator's may also run on a node without isolation.
type Largest struct{ ForUsers, ForAdmins api.Size }

// LargestContainer returns the size of the largest container, within the configured maximum.
func (c *Cluster) LargestContainer() Largest {
	limit := resource.FromSize(c.conf.Root.MaxAllocation)
	largest := func(admin bool) api.Size { return c.roundDown(limit.Min(c.sched.LargestNode(admin))).Size() }
	return Largest{ForUsers: largest(false), ForAdmins: largest(true)}
}

// Nodes returns the nodes, by name.
func (c *Cluster) Nodes() []api.Node {
	nodes := make([]api.Node, 0, len(c.nodes))
	for _, name := range slices.Sorted(maps.Keys(c.nodes)) {
		n, _ := c.Node(name)
		nodes = append(nodes, n)
	}
	return nodes
}

// Node returns one node.
func (c *Cluster) Node(name string) (api.Node, bool) {
	n := c.nodes[name]
	if n == nil {
		return api.Node{}, false
	}
	out := api.Node{
		ID: name, HostName: name, Rack: n.Rack, State: n.state(), Version: n.Version, LastHealthUpdate: n.lastHeartbeat,
		Containers: len(n.containers), Total: api.Resource(n.Size.Wire()), Used: api.Resource(n.sched.Used().Size()),
		Isolation: api.Isolation(n.Isolation), IsolationProblem: n.isolationProblem(),
		Address: n.Address, AddressProblem: n.AddressProblem, JavaHome: n.JavaHome, JavaProblem: n.JavaProblem,
	}
	if out.State == api.NodeRunning {
		out.Available = api.Resource(n.sched.Free().Size())
	}
	switch {
	case n.Lost != 0:
		out.HealthReport = "Declared lost at " + timestamp(n.Lost)
	case n.away:
		out.HealthReport = "Its agent is not connected"
	default:
		out.HealthReport = n.healthReport
	}
	if n.Label != "" {
		out.Labels = api.List[string]{n.Label}
	}
	if a := n.sched.ReservedFor(); a != nil {
		out.ReservedFor = a.ID().String()
	}
	return out, true
}

// Metrics counts what the cluster has and does, apart from the backlog.
func (c *Cluster) Metrics() api.ClusterMetrics {
	total, free, use := c.sched.Totals()
	const mb, vcores = resource.Memory, resource.VCores
	m := api.ClusterMetrics{
		AppsSubmitted: c.totals.Submitted, AppsPending: int64(len(c.apps)) - c.running, AppsRunning: c.running,
		AppsCompleted: c.totals.Completed, AppsFailed: c.totals.Failed, AppsKilled: c.totals.Killed,
		AppsCompletedWithFailure: c.totals.CompletedWithFailure,

		TotalMB: total[mb], TotalVCores: total[vcores],
		AvailableMB: free[mb], AvailableVCores: free[vcores],
		AllocatedMB: use.Allocated[mb], AllocatedVCores: use.Allocated[vcores], ContainersAllocated: int64(use.AllocatedContainers),
		ReservedMB: use.Reserved[mb], ReservedVCores: use.Reserved[vcores], ContainersReserved: int64(use.ReservedContainers),
		PendingMB: use.Pending[mb], PendingVCores: use.Pending[vcores], ContainersPending: int64(use.PendingContainers),

		TotalNodes: int64(len(c.nodes)), ActiveNodes: int64(len(c.nodes) - len(c.unschedulable)),
	}
	for n := range c.unschedulable {
		switch n.state() {
		case api.NodeRunning: // is always schedulable
		case api.NodeDraining:
			m.DecommissioningNodes++
		case api.NodeDrained:
			m.DecommissionedNodes++
		case api.NodeAway:
			m.UnhealthyNodes++
		case api.NodeLost:
			m.LostNodes++
		}
	}
	return m
}

// AppCount counts live applications: ACCEPTED ones are pending.
type AppCount struct{ Pending, Running int64 }

// AppCounts counts the live applications of each leaf that has any.
func (c *Cluster) AppCounts() map[string]AppCount {
	counts := map[string]AppCount{}
	for _, a := range c.apps {
		n := counts[a.Queue]
		if a.Running {
			n.Running++
		} else {
			n.Pending++
		}
		counts[a.Queue] = n
	}
	return counts
}
