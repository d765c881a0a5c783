package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
)

// Resources are kept free for a large request: a node is reserved, or the requests behind
// it in its queue must wait. That can block an ApplicationMaster which needs more
// containers to finish, while the large request needs what that AM holds. Neither would
// ever proceed.
//
// So, at intervals, AMs are served out of turn. One that has no worker gets one. One that a
// large request waits for gets all that fit, since the request cannot start before it has
// ended anyway. No new AM is let in that way, so the large request does not starve.

const outOfTurnIntervalMs = 3000

// outOfTurn is the state between rounds, which run only while an AM waits.
type outOfTurn struct {
	due int64 // of the next round; 0 if none is planned
}

func (o *outOfTurn) next() int64 { return cmp.Or(o.due, deadlines.Never) }

func (o *outOfTurn) planRound(s *Scheduler, now int64) {
	if s.ams.waiting.len() > 0 {
		o.due = min(o.next(), now+outOfTurnIntervalMs)
	}
}

// ServeOutOfTurn runs a round if one is due, and calls allocated with each container
// that it gives out. Call [Scheduler.Place] before and afterwards.
func (s *Scheduler) ServeOutOfTurn(now int64, allocated func(*Container)) {
	if now < s.outOfTurn.next() {
		return
	}
	s.outOfTurn.due = 0
	withoutWorker := slices.DeleteFunc(slices.Clone(s.ams.waiting.items), func(app *App) bool { return app.containers.len() > 1 })
	awaited := s.awaitedAMs()
	if len(withoutWorker)+len(awaited) == 0 {
		return
	}
	restore := s.liftReservations(withoutWorker)
	defer restore()
	for _, app := range withoutWorker {
		if c := s.allocateOutOfTurn(now, app); c != nil {
			allocated(c)
		}
	}
	for _, app := range awaited {
		for c := s.allocateOutOfTurn(now, app); c != nil; c = s.allocateOutOfTurn(now, app) {
			allocated(c)
		}
	}
}

// awaitedAMs returns the applications whose AM waits, and is among those that a large request does not fit beside.
func (s *Scheduler) awaitedAMs() []*App {
	caps := s.capsThatAwaitAMs()
	return slices.DeleteFunc(slices.Clone(s.ams.waiting.items), func(app *App) bool {
		// Workers that were preempted for the request would only be preempted again.
		if n := app.am.Node; n.awaitsAMs() && !n.reservation.hasPreempted {
			return false
		}
		for sh := s.shareOf(app, app.am.Label); sh != nil; sh = sh.parent {
			if caps[sh] {
				return false
			}
		}
		return true
	})
}

// awaitsAMs reports whether the node is reserved for an ask that does not fit beside its AMs.
func (n *Node) awaitsAMs() bool {
	return n.reservation != nil && !n.reservation.need().FitsIn(allAMs.leftOn(n))
}

// capsThatAwaitAMs returns the shares under whose cap a request holds up others until an AM ends.
func (s *Scheduler) capsThatAwaitAMs() map[*share]bool {
	caps := map[*share]bool{}
	for _, p := range s.partitions {
		for _, sh := range p.shares {
			for _, class := range sh.classes.items {
				ask := class.first().ask
				if at := allAMs.cappedBy(ask); at != nil && s.holdsUpOthers(ask) {
					caps[at] = true
				}
			}
		}
	}
	return caps
}

// liftReservations gives up the reservations that wait for AMs, and those on the nodes of the given
// applications' AMs. The function that it returns makes them again, as far as the limits then allow.
func (s *Scheduler) liftReservations(apps []*App) (restore func()) {
	var nodes []*Node
	var asks []*Ask
	lift := func(n *Node) {
		nodes, asks = append(nodes, n), append(asks, n.reservation)
		s.unreserve(n)
	}
	for _, n := range slices.Clone(s.reserved.items) {
		if n.awaitsAMs() {
			lift(n)
		}
	}
	for _, app := range apps {
		if app.am.Node.reservation != nil {
			lift(app.am.Node)
		}
	}
	return func() {
		for i, ask := range asks {
			if _, over := s.overMaximum(ask); !over && len(ask.reservations) < ask.count {
				s.reserve(ask, nodes[i])
			}
		}
	}
}

// allocateOutOfTurn gives an AM one container within every limit, or returns nil.
func (s *Scheduler) allocateOutOfTurn(now int64, app *App) *Container {
	for _, ask := range app.asks {
		if _, impossible := s.impossible(ask); impossible || ask.level != offSwitch {
			continue
		}
		n := s.nearestNode(ask)
		if n == nil {
			continue
		}
		// A reservation already counts against the limits, so trading it for a container passes them.
		if len(ask.reservations) > 0 {
			s.unreserve(ask.reservations[len(ask.reservations)-1])
		} else if _, over := s.overLimit(ask); over {
			continue
		}
		record := s.recent.add(now, n, pathTo(ask, verdict{}))
		c := s.allocate(now, ask, n)
		record.state, record.container = api.Allocated, c.ID
		return c
	}
	return nil
}
