package cluster

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/waittime"
)

// Every change to what an application asks for goes through [Cluster.ask], which
// tells the scheduler and the meters together. So they cannot disagree.

// ownAsk is the id of the ask for a master's own container, or for a plain
// command's instances. It never exists beside a master's asks.
const ownAsk = 0

// queueWait is the wait at and below one queue. A parent has a meter of its own,
// so that its total outlives its children.
type queueWait struct {
	path   string
	parent *queueWait
	meter  waittime.Meter
	window *waittime.Window // of a leaf, once a wait has ended there
	dirty  bool
}

func (w *queueWait) record() record.QueueWait {
	return record.QueueWait{Path: w.path, Waits: slices.Clone(w.meter)}
}

// askForOwn asks for an attempt's first container and, once that is placed, for
// the other instances of a plain command.
func (c *Cluster) askForOwn(now int64, a *app) {
	p := waittime.Pending{Size: a.Size}
	if a.attempt().Containers == 0 {
		p.AMs = 1
	} else if !a.spec.Master {
		p.Containers = int64(a.unplaced())
	}
	c.ask(now, a, p, scheduler.AskSpec{
		ID: ownAsk, Size: api.Size(a.Size), Label: a.Label, Locality: api.Locality(a.spec.Locality), Master: a.spec.Master,
	})
}

func (c *Cluster) askForMaster(now int64, a *app, ask *record.Ask) {
	c.ask(now, a, waittime.Pending{Size: ask.Size, Containers: int64(max(ask.Total-ask.Granted, 0))}, scheduler.AskSpec{
		ID: ask.ID, Size: api.Size(ask.Size), Priority: ask.Priority, Label: ask.Label, Locality: api.Locality(ask.Locality),
	})
}

func (c *Cluster) ask(now int64, a *app, p waittime.Pending, spec scheduler.AskSpec) {
	c.sched.SetAsk(now, a.sched, spec, int(p.AMs+p.Containers))
	c.setPending(now, a, spec.ID, p)
}

func (c *Cluster) dropAsks(now int64, a *app) {
	c.sched.DropAsks(a.sched)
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
	if c.restoring || change.AMs == 0 && change.Containers == 0 {
		return // stored meters already count what was pending
	}

	attempt := a.attempt()
	attempt.Waits = waittime.Meter(attempt.Waits).Add(now, change)
	leaf := c.waits[a.Queue]
	c.meterQueue(now, leaf, change)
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

func (c *Cluster) meterQueue(now int64, leaf *queueWait, change waittime.Pending) {
	for w := leaf; w != nil; w = w.parent {
		w.meter = w.meter.Add(now, change)
		c.changes.waits.add(w, &w.dirty)
	}
}

// moveWait splits an application's wait between two queues at this instant.
func (c *Cluster) moveWait(now int64, a *app, to string) {
	for _, id := range slices.Sorted(maps.Keys(a.pending)) {
		c.meterQueue(now, c.waits[a.Queue], a.pending[id].Negated())
		c.meterQueue(now, c.waits[to], a.pending[id])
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
	older := func(candidate *api.Waiter) {
		if candidate != nil && (out.Oldest == nil || candidate.WaitMs > out.Oldest.WaitMs) {
			out.Oldest = candidate
		}
	}
	if w.window != nil {
		w.window.MergeInto(waits, now)
	}

	mine := len(*all)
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
		older((*all)[at].Oldest)
	}
	if q.IsLeaf() {
		for sa := range c.sched.Apps(path) {
			a := c.apps[sa.ID()]
			if len(a.pending) == 0 {
				continue
			}
			out.Waiters[c.sched.Diagnose(sa).Reason]++
			if ms := max(now-a.WaitingSince, 0); out.Oldest == nil || ms > out.Oldest.WaitMs {
				out.Oldest = &api.Waiter{ApplicationID: a.ID.String(), WaitMs: ms}
			}
			if a.pending[ownAsk].AMs > 0 {
				waits.Add(now - a.attempt().Started)
			}
		}
	}
	out.Count, out.P50Ms, out.P95Ms, out.P99Ms = waits.Count(), waits.Percentile(50), waits.Percentile(95), waits.Percentile(99)
	(*all)[mine] = out
	return waits
}
