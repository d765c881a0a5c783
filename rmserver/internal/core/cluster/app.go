package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/waittime"
)

// app is a live application. It goes through these stages, never backward
// within an attempt:
//
//	waiting   its attempt has no container yet
//	running   a process has started, or its AM has registered
//	ending    its Outcome is decided, and its containers are being stopped
//	finished  the last of them is gone
type app struct {
	record.App
	spec       *record.Spec
	sched      *scheduler.App
	containers []*container // those that hold resources, by id
	// pending is what the meters count as waiting, by the id of the ask.
	pending map[int64]waittime.Pending

	deadline int64 // the earliest, as the timer and the nodes know it
	// expiredInOutage says that the deadline had passed when the server started.
	expiredInOutage bool
	// lastExit is the latest end among the containers that a node was told to run.
	lastExit int64

	events   []Event         // for its AM. Only appended to and cut at the front, so copies stay valid
	liveness livenessMonitor // of its AM

	account      *account      // of its user
	endedCost    cost          // of its ended attempts and containers
	amBytes      int64         // the cost of its AM's asks, launches and events
	endedWorkers []endedWorker // oldest first

	dirty, feedDirty bool
}

func (a *app) attempt() *record.Attempt { return &a.Attempts[len(a.Attempts)-1] }

func (a *app) attemptID() api.AttemptID { return api.AttemptID{App: a.ID, Seq: len(a.Attempts)} }

func (a *app) findContainer(id api.ContainerID) (int, bool) {
	return slices.BinarySearchFunc(a.containers, id, func(ctr *container, id api.ContainerID) int { return ctr.ID.Compare(id) })
}

// container returns one that holds resources, or nil.
func (a *app) container(id api.ContainerID) *container {
	if i, found := a.findContainer(id); found {
		return a.containers[i]
	}
	return nil
}

// hasAttemptLeft reports whether another attempt may follow the current one, which fails at the given time.
// An old failure may stop counting against the application's own limit. It stays in the record, so it
// always counts against the limit for all applications.
func (a *app) hasAttemptLeft(at int64) bool {
	all, recent := 0, 0
	for _, attempt := range a.Attempts {
		if attempt.Preempted {
			continue
		}
		all++
		if validity := a.spec.FailureValidityMs; validity == 0 || attempt.Outcome == nil || at-attempt.Finished < validity {
			recent++
		}
	}
	return recent < a.spec.MaxAttempts && all < api.MaxAttempts
}

// noteExit must be given each container that has ended.
func (a *app) noteExit(ctr *record.Container) {
	if ctr.Ordered {
		a.lastExit = max(a.lastExit, ctr.Finished)
	}
}

func newOutcome(state api.AppState, status api.FinalStatus, reason api.EndReason, diagnostics string) *record.Outcome {
	return &record.Outcome{State: string(state), Status: string(status), Reason: string(reason), Diagnostics: diagnostics}
}

func failure(reason api.EndReason, format string, args ...any) *record.Outcome {
	return newOutcome(api.AppFailed, api.StatusFailed, reason, fmt.Sprintf(format, args...))
}

func killed(reason api.EndReason, diagnostics string) *record.Outcome {
	return newOutcome(api.AppKilled, api.StatusKilled, reason, diagnostics)
}

func (c *Cluster) beginAttempt(now int64, a *app) {
	a.Attempts = append(a.Attempts, record.Attempt{Started: now})
	a.sched.LastContainer = api.ContainerID{Attempt: a.attemptID()}
	c.syncImplicitAsk(now, a)
	if a.spec.Master {
		c.setRunning(a, false)
		a.Progress = 0
		c.notifyAM(a)
	}
}

// closeAttempt gives the current attempt its outcome and withdraws its asks, unless that has been done.
// at is when it ended, which is before now if the news is late.
func (c *Cluster) closeAttempt(now, at int64, a *app, outcome *record.Outcome) {
	attempt := a.attempt()
	if attempt.Outcome != nil {
		return
	}
	if attempt.Containers == 0 {
		at = now // it lasted as long as its AM wait
	}
	c.dropAsks(now, a)
	a.chargeAM(demandCost(attempt.Asks, attempt.Blacklist), -1)
	attempt.Outcome, attempt.Finished, attempt.Asks = outcome, max(at, attempt.Started), nil
	attempt.Blacklist, attempt.Address.TrackingURL = nil, "" // the page ends with its AM
	a.chargeEnded(endedAttemptCost(attempt), 1)
	c.saveApp(a)
	if a.Outcome != nil || a.spec.Master { // a plain command's other instances carry on in the next attempt
		c.orphanAll(a, outcome)
	}
	if a.spec.Master {
		a.chargeAM(eventsCost(a.events...), -1)
		a.events = nil
		c.amChecks.Remove(a)
		c.changes.endedFeeds = append(c.changes.endedFeeds, Feed{Attempt: a.attemptID(), Over: true})
	}
}

// end decides the outcome, unless one was decided before, and stops everything.
func (c *Cluster) end(now int64, a *app, outcome *record.Outcome) { c.endAsOf(now, now, a, outcome) }

// endAsOf is [Cluster.end] for an outcome that came about at an earlier time.
func (c *Cluster) endAsOf(now, at int64, a *app, outcome *record.Outcome) {
	if a.Outcome == nil {
		a.Outcome = outcome
		c.saveApp(a)
	}
	c.closeAttempt(now, at, a, outcome)
	c.deadlines.Remove(a)
	c.stopAll(now, a, nil)
	c.advance(now, a)
}

// advance finishes an application, or begins its next attempt, once its last
// container is gone. So two of its AMs never run at once.
func (c *Cluster) advance(now int64, a *app) {
	switch {
	case len(a.containers) > 0 || a.Finished != 0:
	case a.Outcome != nil:
		c.finish(a)
	case a.attempt().Outcome != nil: // fault point: begin-next-attempt
		c.beginAttempt(now, a)
	}
}

// finish dates an application's end by its outcome and its processes, however late they were reported.
func (c *Cluster) finish(a *app) {
	if !a.spec.Master {
		a.finalizeInstances()
	}
	a.Finished = max(a.attempt().Finished, a.lastExit, a.Submitted)
	c.countEnd(a)
	c.saveApp(a)
	c.deadlines.Remove(a)
	c.amChecks.Remove(a)
	c.sched.RemoveApp(a.sched)
	delete(c.apps, a.ID)
	a.account.charge(appCost(a.spec).plus(a.endedCost), -1)
	c.countRunning(a, -1)
	if name := a.spec.Schedule; name != "" {
		c.runs.remove(name, a)
	}
	c.removeChild(a)
	c.removeStagingDir(a.spec.StagingDir())
	if a.spec.Launch.HasSecrets() || len(a.spec.Launch.Staged) > 0 {
		c.changes.batch.Scrubbed = append(c.changes.batch.Scrubbed, a.spec.Scrubbed())
	}
}

func (c *Cluster) setRunning(a *app, running bool) {
	c.countRunning(a, -1)
	a.Running = running
	c.countRunning(a, 1)
}

func (c *Cluster) countRunning(a *app, sign int64) {
	if a.Running {
		c.running += sign
	}
}
