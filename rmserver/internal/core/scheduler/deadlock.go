package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
)

// Resources are kept free for a large request: a node is reserved, or the requests behind
// it in its queue must wait. That can block an ApplicationMaster which needs one more
// container to finish, while the large request needs what that AM holds. Neither would
// ever proceed.
//
// So, at intervals, each AM that has no other container gets one out of turn. The large
// request still starts once the AMs in its way have ended, since no new AM gets this favour.

const deadlockIntervalMs = 3000

// deadlockBreaker is the state between rounds, which run only while there are AMs and something is pending.
type deadlockBreaker struct {
	ams ordered[*Container]
	due int64 // of the next round; 0 if none is planned
}

func (d *deadlockBreaker) next() int64 { return cmp.Or(d.due, deadlines.Never) }

func (d *deadlockBreaker) planRound(s *Scheduler, now int64) {
	if d.ams.len() > 0 && s.anyPending() {
		d.due = min(d.next(), now+deadlockIntervalMs)
	}
}

// BreakDeadlocks runs a round if one is due, and calls allocated with each container
// that it gives out. Call [Scheduler.Place] afterwards.
func (s *Scheduler) BreakDeadlocks(now int64, allocated func(*Container)) {
	if now < s.deadlocks.next() {
		return
	}
	s.deadlocks.due = 0
	for _, am := range slices.Clone(s.deadlocks.ams.items) {
		if am.app.containers.len() > 1 {
			continue
		}
		for _, ask := range am.app.asks {
			if c := s.allocateOutOfTurn(now, ask, am.Node); c != nil {
				allocated(c)
				break
			}
		}
	}
}

// allocateOutOfTurn places one container within every limit, or returns nil. It may use
// the AM's node even if that is reserved.
func (s *Scheduler) allocateOutOfTurn(now int64, ask *Ask, amNode *Node) *Container {
	if _, impossible := s.impossible(ask); impossible || ask.level != offSwitch {
		return nil
	}
	displaced := amNode.reservation
	if displaced != nil {
		s.unreserve(amNode)
	}
	// Its own reservations would make it count twice against the limits.
	own := slices.Clone(ask.reservations)
	for _, n := range own {
		s.unreserve(n)
	}
	var c *Container
	if _, over := s.overLimit(ask); !over {
		if n := s.nearestNode(ask, s.need(ask.spec.Size)); n != nil {
			record := s.recent.add(now, n, pathTo(ask, verdict{}))
			c = s.allocate(now, ask, n)
			record.state, record.container = api.Allocated, c.ID
		}
	}
	if c == nil {
		for _, n := range own {
			s.reserve(ask, n)
		}
	}
	if displaced != nil && len(displaced.reservations) < displaced.count {
		if _, over := s.overMaximum(displaced); c == nil || !over {
			s.reserve(displaced, amNode)
		}
	}
	return c
}
