package cluster

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/waittime"
)

// Every change to what an application asks for goes through [Cluster.setAsk], which
// tells the scheduler and the wait meters together. So they cannot disagree.

// implicitAsk is the id of the ask that the server makes itself: for an AM's own container,
// or for a plain command's instances. It never exists together with an AM's asks.
const implicitAsk = 0

// queueWait is the wait at and below one queue, and how applications have ended there.
// A parent has totals of its own, so that they outlive its children.
type queueWait struct {
	path   string
	parent *queueWait
	meter  waittime.Meter
	window *waittime.Window // of a leaf, once a wait has ended there
	ended  map[string]int64 // by end reason; records share it, so it is replaced and never changed
	dirty  bool
}

func (w *queueWait) record() record.QueueWait {
	return record.QueueWait{Path: w.path, Waits: slices.Clone(w.meter), Ended: w.ended}
}

// syncImplicitAsk asks for an attempt's first container and, once that is placed, for
// the other instances of a plain command.
func (c *Cluster) syncImplicitAsk(now int64, a *app) {
	p := waittime.Pending{Size: a.Size}
	if a.attempt().Containers == 0 {
		p.AMs = 1
	} else if !a.spec.Master {
		p.Containers = int64(a.unplaced())
	}
	c.setAsk(now, a, p, scheduler.AskSpec{
		ID: implicitAsk, Size: a.Size.Vector(), Label: a.FirstLabel(), Locality: api.Locality(a.spec.Locality), Master: a.spec.Master,
	})
}

// syncAMAsk asks for the containers that an AM has asked for and not been granted.
func (c *Cluster) syncAMAsk(now int64, a *app, ask *record.Ask) {
	spec := scheduler.AskSpec{
		ID: ask.ID, Size: ask.Size.Vector(), Priority: ask.Priority, Label: ask.Label, Locality: api.Locality(ask.Locality),
	}
	if ask.Hadoop != nil {
		c.setPlaces(&spec, ask.Hadoop)
	}
	c.setAsk(now, a, pendingOf(ask), spec)
}

func pendingOf(ask *record.Ask) waittime.Pending {
	return waittime.Pending{Size: ask.Size, Containers: int64(max(ask.Total-ask.Granted, 0))}
}

func (c *Cluster) setAsk(now int64, a *app, p waittime.Pending, spec scheduler.AskSpec) {
	c.sched.SetAsk(now, a.sched, spec, int(p.AMs+p.Containers))
	c.setPending(now, a, spec.ID, p)
}

func (c *Cluster) dropAsks(now int64, a *app) {
	c.sched.DropAsks(a.sched)
	c.sched.SetBlacklist(a.sched, nil)
	for _, id := range slices.Sorted(maps.Keys(a.pending)) {
		c.setPending(now, a, id, waittime.Pending{Size: a.pending[id].Size})
	}
}

func (c *Cluster) setPending(now int64, a *app, id int64, p waittime.Pending) {
	before := a.pending[id]
	if p.AMs+p.Containers == 0 {
		delete(a.pending, id)
	} else {
		if a.pending == nil {
			a.pending = map[int64]waittime.Pending{}
		}
		a.pending[id] = p
	}
	change := waittime.Pending{Size: p.Size, AMs: p.AMs - before.AMs, Containers: p.Containers - before.Containers}
	if c.recovering || change.AMs == 0 && change.Containers == 0 {
		return // stored meters already count what was pending
	}

	attempt := a.attempt()
	attempt.Waits = waittime.Meter(attempt.Waits).Add(now, change)
	leaf := c.waits[a.Queue]
	c.addQueueWait(now, leaf, change)
	if change.AMs < 0 {
		if leaf.window == nil {
			leaf.window = new(waittime.Window)
		}
		leaf.window.Add(now, now-attempt.Started)
	}
	if len(a.pending) == 0 {
		a.WaitingSince = 0
	} else if a.WaitingSince == 0 {
		a.WaitingSince = now
	}
	c.saveApp(a)
}

func (c *Cluster) addQueueWait(now int64, leaf *queueWait, change waittime.Pending) {
	for w := leaf; w != nil; w = w.parent {
		w.meter = w.meter.Add(now, change)
		c.changes.waits.add(w, &w.dirty)
	}
}

// moveWait splits an application's wait between two queues at this time.
func (c *Cluster) moveWait(now int64, a *app, to string) {
	for _, id := range slices.Sorted(maps.Keys(a.pending)) {
		c.addQueueWait(now, c.waits[a.Queue], a.pending[id].Negated())
		c.addQueueWait(now, c.waits[to], a.pending[id])
	}
}

// AppWait reads the meters of an application, live or finished.
func AppWait(now int64, r *record.App) api.AppWait {
	var wait api.AppWait
	var meters []waittime.Meter
	for i, attempt := range r.Attempts {
		meters = append(meters, attempt.Waits)
		wait.Attempts = append(wait.Attempts, api.AttemptWait{
			ID: api.AttemptID{App: r.ID, Seq: i + 1}.String(), Wait: waittime.Sum(now, attempt.Waits),
		})
	}
	wait.Wait = waittime.Sum(now, meters...)
	return wait
}

// QueueWaits returns the wait of a queue and of each below it, parents first.
func (c *Cluster) QueueWaits(now int64, path string) []api.QueueWait {
	var all []api.QueueWait
	c.collectWaits(now, path, &all)
	return all
}

// collectWaits appends the wait of a queue and those below it, and returns the
// AM waits behind its percentiles.
func (c *Cluster) collectWaits(now int64, path string, all *[]api.QueueWait) waittime.Histogram {
	w, waits := c.waits[path], waittime.Histogram{}
	out := api.QueueWait{
		Path: path, Wait: waittime.Sum(now, w.meter), Waiters: map[api.Reason]int64{},
		WindowSeconds: max(now-max(c.started, waittime.WindowStart(now))+999, 0) / 1000,
	}
	considerOldest := func(candidate *api.Waiter) {
		if candidate != nil && (out.Oldest == nil || candidate.WaitMs > out.Oldest.WaitMs) {
			out.Oldest = candidate
		}
	}
	if w.window != nil {
		w.window.MergeInto(waits, now)
	}

	own := len(*all)
	*all = append(*all, out)
	q := c.conf.Queue(path)
	for _, child := range q.Children {
		at := len(*all)
		for wait, count := range c.collectWaits(now, child.Path, all) {
			waits[wait] += count
		}
		for reason, count := range (*all)[at].Waiters {
			out.Waiters[reason] += count
		}
		considerOldest((*all)[at].Oldest)
	}
	if q.IsLeaf() {
		for sa := range c.sched.Apps(path) {
			a := c.apps[sa.ID()]
			if len(a.pending) == 0 {
				continue
			}
			if c.schedulerPaused() {
				out.Waiters[api.ReasonNoStoreSpace]++
			} else {
				out.Waiters[c.sched.Diagnose(sa).Reason]++
			}
			if ms := max(now-a.WaitingSince, 0); out.Oldest == nil || ms > out.Oldest.WaitMs {
				out.Oldest = &api.Waiter{ApplicationID: a.ID.String(), WaitMs: ms}
			}
			if a.pending[implicitAsk].AMs > 0 {
				waits.Add(now - a.attempt().Started)
			}
		}
	}
	out.Count = waits.Count()
	out.P50Ms, out.P95Ms, out.P99Ms = waits.Percentile(50), waits.Percentile(95), waits.Percentile(99)
	(*all)[own] = out
	return waits
}
