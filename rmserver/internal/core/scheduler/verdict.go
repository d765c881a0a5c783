package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The questions in this file are asked by a pass and by a diagnosis alike.

// verdict is why something was passed over. The zero value accepts.
type verdict struct {
	reason api.Reason
	short  api.Shortfall
	at     *share // whose limit it is

	gate      *gate
	lever     lever
	perUser   bool // an AM limit that is the user's, not the queue's
	fluid     bool // the limit depends on what other queues hold
	ownMaster bool // what it waits for is held by its own master
	forGood   bool // it would stand with every other application gone
}

// impossible refuses an ask that no amount of waiting would let through. It is
// passed over and holds nobody up.
func (s *Scheduler) impossible(ask *Ask) (verdict, bool) {
	sh, size, need := ask.share, ask.spec.Size, s.need(ask.spec.Size)
	if !sh.accessible {
		return verdict{reason: api.ReasonCannotAccessNode, at: sh, forGood: true}, true
	}
	if !sh.partition.couldHold(need) {
		return verdict{reason: api.ReasonTooLarge, short: shortfall(size, api.Size{}, sh.partition.nearestShape(size)), forGood: true}, true
	}
	if at := sh.cappedBy(need, true); at != nil {
		short := numbers(size.MemoryMB > at.cap.MemoryMB, size, at.used(), at.cap)
		return verdict{reason: api.ReasonQueueMaxCapacity, short: short, at: at, forGood: true}, true
	}
	return verdict{}, false
}

// overLimit checks the limits in Hadoop's order, which matters: one who is over
// the user limit is passed over before the queue's maximum could end the turn.
func (s *Scheduler) overLimit(ask *Ask) (verdict, bool) {
	if v, over := s.overAMLimit(ask); over {
		return v, true
	}
	if v, over := s.overUserLimit(ask); over {
		return v, true
	}
	return s.overMaximum(ask)
}

func (s *Scheduler) overMaximum(ask *Ask) (verdict, bool) {
	at := ask.share.cappedBy(s.need(ask.spec.Size), false)
	if at == nil {
		return verdict{}, false
	}
	return verdict{reason: api.ReasonQueueMaxCapacity, short: shortfall(ask.spec.Size, at.used(), at.cap), at: at}, true
}

// heldVerdict blames the gate that holds app, or one further on that never opens.
func (s *Scheduler) heldVerdict(app *App) verdict {
	g := app.heldBy
	for q := app.queue; q != nil && g.limit > 0; q = q.parent {
		if q.gate.limit == 0 {
			g = &q.gate
		}
	}
	if g.limit > 0 && s.userParallel(app.user) == 0 {
		g = cmp.Or(s.userGates[app.user], &gate{})
	}
	return verdict{
		reason: api.ReasonMaxParallelApps, gate: g, forGood: g.limit == 0,
		short: api.Shortfall{Resource: api.ResourceApplications, Asked: 1, Used: int64(g.admitted), Limit: int64(g.limit)},
	}
}
