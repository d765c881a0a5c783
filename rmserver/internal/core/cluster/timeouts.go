package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// clockSlackMs is how far a node's timer may run ahead of ours over one deadline.
const clockSlackMs = 100

// updateDeadline must follow everything that may move an application's earliest deadline.
func (c *Cluster) updateDeadline(a *app) {
	at, _ := timeout.Earliest(&a.App)
	if at == a.deadline {
		return
	}
	a.deadline = at
	if at == 0 {
		c.deadlines.Remove(a)
	} else {
		c.deadlines.Set(a, at)
	}
	c.notifyNodesOf(a)
}

// startRunTime records an application's first start. If that is reported after its lifetime
// has ended it, the run timeout may turn out to have come first.
func (c *Cluster) startRunTime(now int64, a *app, at int64) {
	timedOut := a.endedByTimeout()
	a.Launched = at
	c.saveApp(a)
	c.updateDeadline(a)
	if timedOut && !a.endedByTimeout() {
		a.replaceTimeout(min(a.deadline, a.attempt().Finished), c.timedOut(now, a, ""))
	}
}

func (c *Cluster) notifyNodesOf(a *app) {
	for _, ctr := range a.containers {
		if ctr.Ordered {
			c.notifyNode(ctr.node)
		}
	}
}

// timedOut returns the outcome of the earliest timeout. enforcedBy names the node, if one enforced it by itself.
func (c *Cluster) timedOut(now int64, a *app, enforcedBy string) *record.Outcome {
	at, typ := timeout.Earliest(&a.App)
	limit := duration(a.TimeoutMs(typ.Name))
	text := "The application exceeded " + typ.Phrase
	switch {
	case at == 0 || at > now+clockSlackMs:
		text += fmt.Sprintf(" that node %s knew of; a later deadline had not reached it.", enforcedBy)
	case a.HasHadContainer():
		text += fmt.Sprintf(" of %s.", limit)
	default:
		text += fmt.Sprintf(" of %s while it waited in queue %s.", limit, a.Queue)
		if d := c.whyWaiting(a); d.Reason != "" {
			text += fmt.Sprintf(" %s: %s", d.Reason, d.Message)
		}
	}
	return killed(api.EndReason(typ.Name), text)
}

// enforceDeadline ends an application as of its deadline.
func (c *Cluster) enforceDeadline(now int64, a *app) {
	if a.expiredInOutage {
		now = a.deadline // no wait meter has been read or changed since, so its waits can end there too
	}
	c.endAsOf(now, a.deadline, a, c.timedOut(now, a, ""))
}

// replaceTimeout replaces the outcome of a timeout, once a late report shows that the application had ended before.
func (a *app) replaceTimeout(at int64, outcome *record.Outcome) {
	attempt := a.attempt()
	a.chargeEnded(endedAttemptCost(attempt), -1)
	a.Outcome, attempt.Outcome, attempt.Finished = outcome, outcome, max(at, attempt.Started)
	a.chargeEnded(endedAttemptCost(attempt), 1)
}

// endedByTimeout reports whether a timeout decided the outcome.
func (a *app) endedByTimeout() bool {
	_, typ := timeout.Earliest(&a.App)
	return a.Outcome != nil && a.Outcome.Reason == string(typ.Name)
}

// TimeoutUpdate is the reply to [SetTimeout].
type TimeoutUpdate struct {
	App record.App
	// Applied is false if the outcome was decided before.
	Applied bool
	// Nodes may still know an earlier deadline, and would enforce it.
	Nodes []string
}

// SetTimeout replaces one of an application's timeouts. A deadline that has passed ends it.
func SetTimeout(id api.AppID, typ api.TimeoutType, limit record.Limit) Command[TimeoutUpdate] {
	return func(c *Cluster, now int64) (reply TimeoutUpdate, err error) {
		reply.App, err = update(id, func(c *Cluster, now int64, a *app) error {
			before := a.deadline
			if typ != api.Lifetime {
				a.SetTimeoutMs(typ, limit.TotalMs)
			} else if err := c.setLifetime(a, limit); err != nil {
				return err
			}
			reply.Applied = true
			c.saveApp(a)
			c.updateDeadline(a) // fault point: apply-new-deadline
			switch {
			case a.deadline != 0 && a.deadline <= now:
				c.end(now, a, c.timedOut(now, a, ""))
			case a.deadline == 0 || before != 0 && a.deadline >= before:
				reply.Nodes = a.nodes()
			}
			return nil
		})(c, now)
		return reply, err
	}
}

// setLifetime differs from the other timeouts in that a queue limits it.
func (c *Cluster) setLifetime(a *app, limit record.Limit) error {
	// A repeat stands even if the queue would no longer allow it.
	repeat := limit == record.Limit{At: a.Expiry} || limit == record.Limit{TotalMs: a.TimeoutMs(api.Lifetime)}
	if !repeat {
		subject := refusal.TimeoutDeadline
		if limit.TotalMs > 0 {
			subject = refusal.TimeoutLength
		}
		at, err := lifetimeExpiry(c.conf.Queue(a.Queue), a.Submitted, limit, subject)
		if err != nil {
			return err
		}
		a.Expiry = at
	}
	a.LifetimeFrom = ""
	return nil
}

// lifetimeExpiry turns a lifetime into a deadline, or 0 for none, within the queue's maximum.
func lifetimeExpiry(q *queueconf.Queue, submitted int64, limit record.Limit, subject refusal.Subject) (int64, error) {
	at := limit.At
	if limit.TotalMs > 0 {
		at = submitted + limit.TotalMs
	}
	if at != 0 && at <= submitted {
		return 0, refusal.Errorf(api.CodeInvalid, subject, "the expiry time %s is not after the submission at %s; give a later one",
			timestamp(at), timestamp(submitted))
	}
	if maxMs := q.MaxLifetime.Milliseconds(); maxMs > 0 && (at == 0 || at-submitted > maxMs) {
		asked := "an unlimited lifetime"
		if at != 0 {
			asked = "a lifetime of " + duration(at-submitted)
		}
		return 0, refusal.Errorf(api.CodeOverQueueLimit, subject,
			"%s is more than the %s that queue %s allows; shorten it, or raise %s",
			asked, duration(maxMs), q.Path, q.Key(queueconf.KeyMaxLifetime))
	}
	return at, nil
}

// nodes returns those that have been told to run a container of the application.
func (a *app) nodes() []string {
	var names []string
	for _, ctr := range a.containers {
		if ctr.Ordered {
			names = append(names, ctr.Node)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SetGrace replaces the time from SIGTERM to SIGKILL. nil takes the server's.
func SetGrace(id api.AppID, graceMs *int64) Command[record.App] {
	return update(id, func(c *Cluster, _ int64, a *app) error {
		a.GraceMs = graceMs
		c.saveApp(a)
		c.notifyNodesOf(a)
		return nil
	})
}
