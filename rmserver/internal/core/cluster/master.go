package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// MasterReply answers an ApplicationMaster's registration or heartbeat.
type MasterReply struct {
	Events  []Event
	Urgency heartbeat.Urgency
}

// AttemptOver is the refusal of an ApplicationMaster whose attempt has ended.
func AttemptOver(id api.AttemptID) error {
	return refusal.Errorf(api.CodeAttemptOver, refusal.None, "attempt %v has ended; its ApplicationMaster should exit", id)
}

// appOfAM returns the application of an attempt that has an AM and has not ended.
func (c *Cluster) appOfAM(id api.AttemptID) (*app, error) {
	a := c.apps[id.App]
	if a == nil || !a.spec.Master || id != a.attemptID() || a.attempt().Outcome != nil || a.attempt().Containers == 0 {
		return nil, AttemptOver(id)
	}
	return a, nil
}

// amContainer returns the container of the current attempt's AM, or nil.
func (a *app) amContainer() *container {
	if ctr := a.container(api.ContainerID{Attempt: a.attemptID(), Seq: 1}); ctr != nil && ctr.Master {
		return ctr
	}
	return nil
}

// RegisterMaster makes an application RUNNING. advisedMs is the longest heartbeat
// interval that the AM will be advised.
func RegisterMaster(id api.AttemptID, advisedMs int64) Command[MasterReply] {
	return func(c *Cluster, now int64) (MasterReply, error) {
		a, err := c.appOfAM(id)
		if err != nil {
			return MasterReply{}, err
		}
		if attempt := a.attempt(); !attempt.Registered {
			attempt.Registered = true
			c.setRunning(a, true)
			c.saveApp(a)
		}
		return c.replyToAM(now, a, advisedMs), nil
	}
}

func (c *Cluster) replyToAM(now int64, a *app, advisedMs int64) MasterReply {
	c.expectAMHeartbeat(now, a, advisedMs)
	urgency := heartbeat.Urgency{Priority: a.Priority, Weight: c.sched.GuaranteedFraction(a.sched)}
	allocated, _, pending := a.sched.Usage()
	if pendingMB := pending[resource.Memory]; pendingMB > 0 {
		workersMB := allocated.Remaining(a.Size.Vector())[resource.Memory]
		urgency.Starvation = float64(pendingMB) / float64(pendingMB+workersMB)
	}
	return MasterReply{Events: a.events, Urgency: urgency}
}

// unregisteredEnds has the end reason for each status that an AM may unregister with. The last two are for Hadoop's AMs.
var unregisteredEnds = map[api.FinalStatus]api.EndReason{
	api.StatusSucceeded: api.EndSucceeded, api.StatusFailed: api.EndFailed,
	api.StatusKilled: api.EndKilled, api.StatusUndefined: api.EndUnknown,
}

// UnregisterMaster decides the outcome. The AM is left time to exit by itself.
// A repeat fails with [ErrNotLive] once the application has finished.
func UnregisterMaster(id api.AttemptID, u api.Unregister) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		a := c.apps[id.App]
		if a == nil {
			return None{}, ErrNotLive
		}
		if _, err := c.appOfAM(id); err != nil {
			return None{}, CheckUnregistered(&a.App, id)
		}
		a.Outcome = newOutcome(api.AppFinished, u.FinalStatus, unregisteredEnds[u.FinalStatus], u.Diagnostics)
		c.closeAttempt(now, now, a, a.Outcome)
		c.stopAll(now, a, a.amContainer())
		c.expectAMHeartbeat(now, a, 0)
		return None{}, nil
	}
}

// CheckUnregistered accepts the repeat of an unregistration that took effect.
func CheckUnregistered(r *record.App, id api.AttemptID) error {
	if id.Seq == len(r.Attempts) && r.Outcome != nil && r.Outcome.State == string(api.AppFinished) {
		return nil
	}
	return AttemptOver(id)
}

func (c *Cluster) amEnded(now int64, ctr *container, e exit) {
	a := ctr.app
	switch attempt := a.attempt(); {
	case attempt.Outcome == nil:
		attempt.Preempted = ctr.costsNoAttempt(e)
		c.failAttempt(now, ctr.Finished, a, amFailure(ctr, e))
	case a.endedByTimeout() && ctr.Finished < a.deadline && ctr.endedByItself(e) && !a.hasAttemptLeft(ctr.Finished):
		a.replaceTimeout(ctr.Finished, amFailure(ctr, e))
	}
	if a.Outcome != nil {
		a.ExitCode = e.code
	}
}

// amFailure describes the end of an AM that had not unregistered.
func amFailure(ctr *container, e exit) *record.Outcome {
	if ctr.preempted(e) {
		return failure(api.EndFailed, "The ApplicationMaster was preempted on node %s.", ctr.Node)
	}
	outcome := e.failure("The ApplicationMaster", ctr)
	if e.code != nil && !e.overLimit() {
		outcome.Diagnostics += " It had not unregistered."
	}
	return outcome
}

// failAttempt stops all that the attempt runs. The caller must then call [Cluster.advance].
func (c *Cluster) failAttempt(now, at int64, a *app, outcome *record.Outcome) {
	if a.Outcome == nil && !a.hasAttemptLeft(at) {
		a.Outcome = outcome
	}
	c.closeAttempt(now, at, a, outcome)
	c.stopAll(now, a, nil)
}
