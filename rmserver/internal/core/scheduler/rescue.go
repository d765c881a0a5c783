package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
)

// Room is kept for a large request: a node is reserved, or its queue's turn ends. If
// that request needs room that a master holds, and the master needs the room that is
// kept, neither ever gets on. So now and then a master that has nothing else running is
// given one container out of turn. The large request still starts when those that were
// in its way have ended, since no new master is let in.

const rescueIntervalMs = 3000

// rescue is the state between rounds, which run only while there are masters and something waits.
type rescue struct {
	masters ordered[*Container]
	due     int64 // of the next round; 0 if none is planned
}

func (r *rescue) next() int64 { return cmp.Or(r.due, deadlines.Never) }

func (r *rescue) arm(s *Scheduler, now int64) {
	if r.masters.len() > 0 && s.anyPending() {
		r.due = min(r.next(), now+rescueIntervalMs)
	}
}

func (s *Scheduler) anyPending() bool {
	return slices.ContainsFunc(s.partitions, func(p *partition) bool { return p.root().pending.count > 0 })
}

// Rescue runs a round if one is due, and tells granted of each container. Call [Scheduler.Place] afterwards.
func (s *Scheduler) Rescue(now int64, granted func(*Container)) {
	if now < s.rescue.next() {
		return
	}
	s.rescue.due = 0
	for _, master := range slices.Clone(s.rescue.masters.items) {
		if master.app.containers.len() > 1 {
			continue
		}
		for _, ask := range master.app.asks {
			if c := s.outOfTurn(now, ask, master.Node); c != nil {
				granted(c)
				break
			}
		}
	}
}

// outOfTurn places one container within every limit, on an open node or on its master's,
// as if that one were not reserved.
func (s *Scheduler) outOfTurn(now int64, ask *Ask, home *Node) (c *Container) {
	if _, never := s.impossible(ask); never || ask.level != anywhere {
		return nil
	}
	holder, need := home.reservation, s.need(ask.spec.Size)
	if holder != nil {
		s.unreserve(home)
	}
	// With reservations of its own it would be counted twice.
	own := slices.Clone(ask.reservations)
	for _, n := range own {
		s.unreserve(n)
	}
	if _, over := s.overLimit(ask); !over {
		if n := s.nearestNode(ask, need); n != nil {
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
	if holder != nil && len(holder.reservations) < holder.count {
		if _, over := s.overMaximum(holder); c == nil || !over {
			s.reserve(holder, home)
		}
	}
	return c
}
