package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// An application has up to three timeouts, and ends at the earliest that applies:
//
//	LIFETIME    from its submission
//	QUEUE_TIME  from its submission, until it is given its first container
//	RUN_TIME    from the start of its first process

// Expiry returns the deadline of one type, and 0 if none applies now.
func Expiry(r *record.App, t api.TimeoutType) int64 {
	switch {
	case t == api.Lifetime:
		return r.Expiry
	case t == api.QueueTime && r.QueueLimitMs != 0 && !started(r):
		return r.Submitted + r.QueueLimitMs
	case t == api.RunTime && r.RunLimitMs != 0 && r.Launched != 0:
		return r.Launched + r.RunLimitMs
	}
	return 0
}

// earliest returns the first deadline and its type, or 0 and LIFETIME.
func earliest(r *record.App) (int64, api.TimeoutType) {
	at, typ := r.Expiry, api.Lifetime
	for _, t := range []api.TimeoutType{api.QueueTime, api.RunTime} {
		if e := Expiry(r, t); e != 0 && (at == 0 || e < at) {
			at, typ = e, t
		}
	}
	return at, typ
}

// watch must follow everything that may move an application's deadline.
func (c *Cluster) watch(a *app) {
	at, _ := earliest(&a.App)
	if at == a.deadline {
		return
	}
	if a.deadline = at; at == 0 {
		c.deadlines.Remove(a)
	} else {
		c.deadlines.Set(a, at)
	}
	c.tellNodesOf(a)
}

func (c *Cluster) tellNodesOf(a *app) {
	for _, k := range a.containers {
		if k.Ordered {
			c.tellNode(k.node)
		}
	}
}

// timedOut is the outcome of the earliest timeout, which a node may have enforced
// by itself. Clients of Hadoop look for the words "exceeded the lifetime period".
func (c *Cluster) timedOut(now int64, a *app, enforcedBy string) *record.Outcome {
	at, typ := earliest(&a.App)
	what, limit := "the lifetime period", a.Expiry-a.Submitted
	switch typ {
	case api.QueueTime:
		what, limit = "its queue timeout", a.QueueLimitMs
	case api.RunTime:
		what, limit = "its run timeout", a.RunLimitMs
	case api.Lifetime:
	}
	text := fmt.Sprintf("The application exceeded %s of %s.", what, duration(limit))
	if at == 0 || at > now+clockSlackMs {
		text = fmt.Sprintf("The application exceeded %s that node %s knew of; a later deadline had not reached it.", what, enforcedBy)
	} else if !started(&a.App) {
		text = fmt.Sprintf("The application exceeded %s of %s while it waited in queue %s.", what, duration(limit), a.Queue)
		if f := c.sched.Diagnose(a.sched); f.Reason != "" {
			text += fmt.Sprintf(" %s: %s", f.Reason, f.Explain().Message)
		}
	}
	return outcome(api.AppKilled, api.StatusKilled, api.EndReason(typ), text)
}

// clockSlackMs is how far a node's timer may run ahead of ours over one deadline.
const clockSlackMs = 100

// byTimeout reports whether a timeout decided the outcome.
func (a *app) byTimeout() bool {
	_, typ := earliest(&a.App)
	return a.Outcome != nil && a.Outcome.Reason == string(typ)
}

// Extension is the reply to [SetTimeout].
type Extension struct {
	App record.App
	// Applied is false if the outcome was decided before.
	Applied bool
	// Nodes may still know an earlier deadline, and would enforce it.
	Nodes []string
}

// SetTimeout replaces one of an application's timeouts. A deadline that has passed ends it.
func SetTimeout(id api.AppID, typ api.TimeoutType, limit record.Limit, field string) Command[Extension] {
	return func(c *Cluster, now int64) (reply Extension, err error) {
		reply.App, err = update(id, func(c *Cluster, now int64, a *app) error {
			before := a.deadline
			if err := c.setLimit(a, typ, limit, field); err != nil {
				return err
			}
			reply.Applied = true
			c.saveApp(a)
			c.watch(a)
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

func (c *Cluster) setLimit(a *app, typ api.TimeoutType, limit record.Limit, field string) error {
	switch {
	case typ == api.QueueTime:
		a.QueueLimitMs = limit.TotalMs
	case typ == api.RunTime:
		a.RunLimitMs = limit.TotalMs
	case limit == record.Limit{At: a.Expiry}, a.Expiry != 0 && limit == record.Limit{TotalMs: a.Expiry - a.Submitted}:
		a.LifetimeFrom = "" // a repeat, which stands even if the queue would no longer allow it
	default:
		at, err := expiry(c.conf.Queue(a.Queue), a.Submitted, limit, field)
		if err != nil {
			return err
		}
		a.Expiry, a.LifetimeFrom = at, ""
	}
	return nil
}

// nodes returns those that have been told to run something of the application.
func (a *app) nodes() (names []string) {
	for _, k := range a.containers {
		if k.Ordered {
			names = append(names, k.Node)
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
		c.tellNodesOf(a)
		return nil
	})
}
