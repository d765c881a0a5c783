package cluster

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// Submit admits an application whose user is in the given groups. It fails with
// [ErrIDUsed] if anything was ever submitted under its id.
func Submit(spec *record.Spec, groups []string) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if c.usedIDs.has(spec.ID) {
			return None{}, ErrIDUsed
		}
		if err := c.checkParent(spec); err != nil {
			return None{}, err
		}
		r, err := c.admit(now, spec, groups)
		if err != nil {
			return None{}, err
		}
		if err := c.checkAccepts(now, &r, spec); err != nil {
			return None{}, err
		}
		c.accept(now, r, spec)
		return None{}, nil
	}
}

// accept starts an application that was admitted.
func (c *Cluster) accept(now int64, r record.App, spec *record.Spec) {
	r.ID = spec.ID
	c.usedIDs.add(now, spec.ID)
	c.accountOf(spec).countRun(now, appCost(spec))
	c.totals.Submitted++
	c.saveTotals()
	c.changes.batch.Specs = append(c.changes.batch.Specs, spec)
	c.beginAttempt(now, c.addApp(r, spec))
}

// admit checks a submission against its queue and fills in the queue's defaults.
func (c *Cluster) admit(now int64, spec *record.Spec, groups []string) (record.App, error) {
	q, err := c.conf.Place(spec.User, groups, spec.Queue)
	if err != nil {
		return record.App{}, err
	}
	r := record.App{
		User: spec.User, Name: spec.Name, Type: spec.Type, Tags: tagsOf(spec), Submits: spec.SubmitsAs != nil,
		Queue: q.Path, Priority: q.DefaultPriority, Label: cmp.Or(spec.Label, q.DefaultLabel), MasterLabel: spec.MasterLabel,
		Size: record.SizeOf(c.sched.RoundUp(spec.Size.Vector())), Submitted: now,
		Timeouts: spec.Timeouts, GraceMs: spec.GraceMs,
	}
	if spec.Priority != nil {
		r.Priority = *spec.Priority
	}
	r.Priority = min(r.Priority, c.conf.MaxPriority)
	if err := c.checkSize(q, spec.Size.Vector(), refusal.Size); err != nil {
		return r, err
	}
	if err := cmp.Or(checkLabel(q, r.Label, refusal.NodeLabel), checkLabel(q, r.FirstLabel(), refusal.NodeLabel)); err != nil {
		return r, err
	}
	lifetime, requested := spec.Timeout(api.Lifetime)
	if !requested && q.DefaultLifetime.Milliseconds() > 0 {
		lifetime.TotalMs, r.LifetimeFrom = q.DefaultLifetime.Milliseconds(), q.DefaultLifetimeFrom
	}
	r.Expiry, err = lifetimeExpiry(q, now, lifetime, refusal.Lifetime)
	return r, err
}

// addApp makes an application live. It asks for nothing yet.
func (c *Cluster) addApp(r record.App, spec *record.Spec) *app {
	a := &app{App: r, spec: spec, account: c.accountOf(spec)}
	a.account.charge(appCost(spec), 1)
	a.sched = c.sched.AddApp(scheduler.AppSpec{
		ID: r.ID, User: r.User, Admin: spec.Admin, Needs: needs(spec), Queue: r.Queue, Priority: r.Priority,
		Submitted: r.Submitted, Started: r.HasHadContainer(), Parent: spec.ParentContainer().Attempt.App,
	})
	c.apps[r.ID] = a
	c.countRunning(a, 1)
	c.updateDeadline(a)
	if name := spec.Schedule; name != "" {
		c.runs.add(name, a)
	}
	c.addChild(a)
	return a
}
