package cluster

import (
	"cmp"
	"fmt"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// The checks in this file hold what enters a queue to that queue's limits: a submission, an AM's ask, or a move.

// roundDown returns the largest container within a limit.
func (c *Cluster) roundDown(limit resource.Vector) resource.Vector {
	unit := resource.FromSize(c.conf.MinAllocation)
	for t := range limit {
		limit[t] -= limit[t] % unit[t]
	}
	return limit
}

// checkSize checks the container that a request would get, which may be larger than the request.
func (c *Cluster) checkSize(q *queueconf.Queue, asked resource.Vector, subject refusal.Subject) *refusal.Error {
	size, limit := c.sched.RoundUp(asked), resource.FromSize(q.MaxAllocation)
	t, over := size.Exceeds(limit)
	if !over {
		return nil
	}
	container := fmt.Sprintf("a container of %d %s", asked[t], t.Unit())
	if asked[t] <= limit[t] {
		container += fmt.Sprintf(" rounds up to %d, which", size[t])
	}
	keys := [resource.NumTypes]string{resource.Memory: q.MaxMemoryKey, resource.VCores: q.MaxVCoresKey}
	err := refusal.Errorf(api.CodeOverQueueLimit, subject,
		"%s is larger than the %d that queue %s allows; ask for at most %d, or raise %s",
		container, limit[t], q.Path, c.roundDown(limit)[t], keys[t])
	err.Resource = t
	return err
}

func checkLabel(q *queueconf.Queue, label string, subject refusal.Subject) *refusal.Error {
	if q.CanUse(label) {
		return nil
	}
	return refusal.Errorf(api.CodeInvalid, subject,
		"queue %s may not use nodes labelled %q; choose another queue, or add the label to %s",
		q.Path, label, q.Key(queueconf.KeyLabels))
}

// checkMove returns why an application cannot move to another queue, or nil. It changes nothing.
func (c *Cluster) checkMove(now int64, a *app, q *queueconf.Queue) error {
	if !q.IsLeaf() {
		return refusal.Errorf(api.CodeUnknownQueue, refusal.Queue,
			"queue %s has children and holds no applications; choose one such as %s", q.Path, q.Children[0].Path)
	}
	labels := []string{a.Label, a.FirstLabel()}
	for _, ask := range a.attempt().Asks {
		labels = append(labels, ask.Label)
	}
	for _, label := range labels {
		if err := checkLabel(q, label, refusal.Queue); err != nil {
			return err
		}
	}
	lifetime := queueconf.Lifetime{
		Submitted: time.UnixMilli(a.Submitted),
		Elapsed:   time.Duration(now-a.Submitted) * time.Millisecond,
		Total:     time.Duration(a.TimeoutMs(api.Lifetime)) * time.Millisecond,
	}
	return cmp.Or(
		c.checkQueueAccepts(q.Path, a.spec, true),
		queueconf.CheckMovedSize(a.largestContainer().Size(), q.Path, q.MaxAllocation),
		queueconf.CheckMovedLifetime(lifetime, q.Path, q.MaxLifetime))
}

// largestContainer covers the containers that an application holds or asks for, and the first of a later attempt.
func (a *app) largestContainer() resource.Vector {
	largest := a.Size.Vector()
	for _, ctr := range a.containers {
		largest = largest.Max(ctr.Size.Vector())
	}
	for _, ask := range a.attempt().Asks {
		if ask.Total > ask.Granted {
			largest = largest.Max(ask.Size.Vector())
		}
	}
	return largest
}
