package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Submit admits an application whose user is in the given groups. It fails with
// [ErrIDUsed] if anything was ever submitted under its id.
func Submit(spec *record.Spec, groups []string) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if c.usedIDs.has(spec.ID) {
			return None{}, ErrIDUsed
		}
		r, err := c.admit(now, spec, groups)
		if err != nil {
			return None{}, err
		}
		if err := c.sched.CheckRoom(r.Queue, r.User, false); err != nil {
			return None{}, err
		}
		c.accept(now, r, spec)
		return None{}, nil
	}
}

// accept starts an application that was admitted.
func (c *Cluster) accept(now int64, r record.App, spec *record.Spec) {
	r.ID = spec.ID
	c.usedIDs.add(spec.ID)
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
		User: spec.User, Name: spec.Name, Type: spec.Type, Tags: spec.Tags,
		Queue: q.Path, Priority: q.DefaultPriority, Label: cmp.Or(spec.Label, q.DefaultLabel),
		Size: record.Size(c.sched.RoundUp(api.Size(spec.Size))), Submitted: now,
		QueueLimitMs: spec.QueueLimitMs, RunLimitMs: spec.RunLimitMs, GraceMs: spec.GraceMs,
	}
	if spec.Priority != nil {
		r.Priority = *spec.Priority
	}
	r.Priority = min(r.Priority, c.conf.MaxPriority)
	if err := c.checkSize(q, spec.Size, "resource"); err != nil {
		return r, err
	}
	if err := checkLabel(q, r.Label, "app-node-label-expression"); err != nil {
		return r, err
	}
	limit := record.Limit{TotalMs: q.DefaultLifetime.Milliseconds()}
	if spec.Lifetime != nil {
		limit = *spec.Lifetime
	} else if limit.TotalMs > 0 {
		r.LifetimeFrom = q.DefaultLifetimeFrom
	}
	r.Expiry, err = expiry(q, now, limit, "timeouts")
	return r, err
}

func (c *Cluster) checkSize(q *queueconf.Queue, size record.Size, field string) error {
	const tooLarge = "a container of %d %s is larger than the %d that queue %s allows; ask for less, or raise %s"
	switch limit := q.MaxAllocation; {
	case size.MemoryMB > limit.MemoryMB:
		return api.Errorf(api.CodeOverQueueLimit, field+".memory", tooLarge,
			size.MemoryMB, "MB", limit.MemoryMB, q.Path, q.Key(queueconf.KeyMaxAllocationMB))
	case size.VCores > limit.VCores:
		return api.Errorf(api.CodeOverQueueLimit, field+".vCores", tooLarge,
			size.VCores, "vcores", limit.VCores, q.Path, q.Key(queueconf.KeyMaxAllocationVCores))
	}
	return nil
}

func checkLabel(q *queueconf.Queue, label, field string) error {
	if q.CanUse(label) {
		return nil
	}
	return api.Errorf(api.CodeInvalid, field, "queue %s may not use nodes labelled %q; choose another queue, or add the label to %s",
		q.Path, label, q.Key(queueconf.KeyLabels))
}

// expiry turns a limit into a deadline, or 0 for none, within the queue's maximum.
func expiry(q *queueconf.Queue, submitted int64, limit record.Limit, field string) (int64, error) {
	at := limit.At
	if limit.TotalMs > 0 {
		at = submitted + limit.TotalMs
	}
	if at != 0 && at <= submitted {
		return 0, api.Errorf(api.CodeInvalid, field, "the expiry time %s is not after the submission at %s; give a later one",
			instant(at), instant(submitted))
	}
	if most := q.MaxLifetime.Milliseconds(); most > 0 && (at == 0 || at-submitted > most) {
		asked := "an unlimited lifetime"
		if at != 0 {
			asked = "a lifetime of " + duration(at-submitted)
		}
		return 0, api.Errorf(api.CodeOverQueueLimit, field, "%s is more than the %s that queue %s allows; shorten it, or raise %s",
			asked, duration(most), q.Path, q.Key(queueconf.KeyMaxLifetime))
	}
	return at, nil
}

func instant(ms int64) string { return api.FormatInstant(time.UnixMilli(ms)) }

func duration(ms int64) string {
	return api.FormatDuration(time.Duration(min(ms, api.MaxDuration.Milliseconds())) * time.Millisecond)
}

// addApp makes an application live. It asks for nothing yet.
func (c *Cluster) addApp(r record.App, spec *record.Spec) *app {
	a := &app{App: r, spec: spec}
	a.sched = c.sched.AddApp(scheduler.AppSpec{
		ID: r.ID, User: r.User, Queue: r.Queue, Priority: r.Priority, Submitted: r.Submitted, Started: started(&r),
	})
	c.apps[r.ID] = a
	c.countRunning(a, 1)
	c.watch(a)
	if name := spec.Schedule; name != "" {
		i, _ := slices.BinarySearchFunc(c.runs[name], r.ID, func(run *app, id api.AppID) int { return run.ID.Compare(id) })
		c.runs[name] = slices.Insert(c.runs[name], i, a)
	}
	return a
}

// started reports whether the application has ever had a container.
func started(r *record.App) bool { return len(r.Attempts) > 0 && r.Attempts[0].Containers > 0 }
