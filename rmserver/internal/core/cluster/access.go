package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Actor is the user on whose behalf something is done.
type Actor struct {
	User   string
	Groups []string
	// Admin manages every application and schedule.
	Admin bool
	// AnyQueue may submit regardless of the ACLs.
	AnyQueue bool
}

// Manages reports whether the actor may change and inspect what owner has in a
// queue. For a queue that has been removed, its nearest ancestor decides.
func (a Actor) Manages(conf *queueconf.Config, owner, queue string) bool {
	if a.Admin || a.User == owner {
		return true
	}
	for queue != "" {
		if q := conf.Queue(queue); q != nil {
			return q.MayAdminister(a.User, a.Groups)
		}
		queue, _ = api.SplitQueuePath(queue)
	}
	return false
}

// ManagesSchedule goes by the queue that the schedule's next run would enter.
func (a Actor) ManagesSchedule(conf *queueconf.Config, s *record.Schedule) bool {
	queue := api.RootQueue
	if q, err := conf.Place(s.Spec.User, s.Groups, s.Spec.Queue); err == nil {
		queue = q.Path
	}
	return a.Manages(conf, s.Spec.User, queue)
}

func (a Actor) checkSubmit(q *queueconf.Queue) error {
	if a.AnyQueue || q.MaySubmit(a.User, a.Groups) {
		return nil
	}
	return refusal.Errorf(api.CodeForbidden, refusal.Queue,
		"user %s may not submit to queue %s; choose another queue, or have the user or a group of theirs added to %s",
		a.User, q.Path, q.Key(queueconf.KeySubmitACL))
}

// checkPlacement checks a submission against the ACLs of the queue that it would enter,
// which a mapping may choose.
func (c *Cluster) checkPlacement(by Actor, spec *record.Spec) error {
	if by.AnyQueue {
		return nil
	}
	q, err := c.conf.Place(by.User, by.Groups, spec.Queue)
	if err != nil {
		return err
	}
	return by.checkSubmit(q)
}

// Owner returns the user and the queue of a live application.
func (c *Cluster) Owner(id api.AppID) (user, queue string, live bool) {
	if a := c.apps[id]; a != nil {
		return a.User, a.Queue, true
	}
	return "", "", false
}

// The commands below check a right in the same step that uses it, so no change of
// the configuration or of an owner can come between.

// SubmitAs is [Submit] under the ACLs. The actor must be the spec's user.
func SubmitAs(by Actor, spec *record.Spec) Command[None] {
	return guarded(Submit(spec, by.Groups), func(c *Cluster) error {
		if c.usedIDs.has(spec.ID) { // a repeat gets the first answer, even if the ACL has changed
			return nil
		}
		return c.checkPlacement(by, spec)
	})
}

// MoveAs is [Move] for an actor who, as on Hadoop, must be allowed to submit to the target.
func MoveAs(by Actor, id api.AppID, queue string) Command[record.App] {
	return guarded(Move(id, queue), func(c *Cluster) error {
		q, _ := c.conf.Resolve(queue)
		if a := c.apps[id]; a != nil && q != nil && q.Path != a.Queue {
			return by.checkSubmit(q)
		}
		return nil
	})
}

// OnScheduleAs runs a command if the named schedule is the actor's to manage, or does not exist.
func OnScheduleAs[Reply any](by Actor, name string, command Command[Reply]) Command[Reply] {
	return guarded(command, func(c *Cluster) error {
		if s := c.schedules[name]; s != nil && !by.ManagesSchedule(c.conf, &s.Schedule) {
			return refusal.Errorf(api.CodeForbidden, refusal.ScheduleName,
				"schedule %s belongs to user %s; choose another name, or ask that user or an administrator",
				name, s.Spec.User)
		}
		return nil
	})
}

func guarded[Reply any](command Command[Reply], check func(*Cluster) error) Command[Reply] {
	return func(c *Cluster, now int64) (none Reply, err error) {
		if err := check(c); err != nil {
			return none, err
		}
		return command(c, now)
	}
}

// actorOf is the user who wrote a schedule, with the rights that they had then.
func actorOf(s *record.ScheduleSettings) Actor {
	return Actor{User: s.Spec.User, Groups: s.Groups, Admin: !s.UnderACLs, AnyQueue: !s.UnderACLs}
}

// admitRun is [Cluster.admit] for a run of a schedule.
func (c *Cluster) admitRun(now int64, s *record.ScheduleSettings, spec *record.Spec) (record.App, error) {
	if err := c.checkPlacement(actorOf(s), spec); err != nil {
		return record.App{}, err
	}
	return c.admit(now, spec, s.Groups)
}
