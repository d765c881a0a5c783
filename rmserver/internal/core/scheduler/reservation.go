package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// A reservation keeps a large container from starving. When an ask is first in line,
// passes every limit, and fits a node's size but not what is free there, the node takes
// no other container. So the ask starts at the latest when the containers that were on
// that node have ended. A reservation counts as used by its queue and its user.

// nodeToReserve returns a node on which an ask will fit once other containers have ended, or nil.
// It prefers one where no ApplicationMaster has to end first.
func (s *Scheduler) nodeToReserve(ask *Ask) *Node {
	p, need := ask.share.partition, ask.need()
	// A service on each node could keep every reservation waiting, so one user reserves at most half of the nodes.
	if ask.level != offSwitch || p.reservedBy[ask.app.user] >= max(p.countNodesFor(ask.app)/2, 1) {
		return nil
	}
	query := nodeQuery{total: need, features: ask.app.needs}
	query.accept = func(n *Node) bool { return ask.allows(n) && need.FitsIn(allAMs.leftOn(n)) }
	if n := p.index.find(&query); n != nil {
		return n
	}
	query.accept = ask.mayReserve
	return p.index.find(&query)
}

// mayReserve reports whether the ask fits on a node beside the AMs that will not end before it starts.
func (a *Ask) mayReserve(n *Node) bool {
	if n == a.unreservable { // fault point: avoid-own-am
		return false
	}
	return a.mayUse(n) && a.need().FitsIn(deadlockedAMs.leftOn(n))
}

func (s *Scheduler) reserve(ask *Ask, n *Node) {
	ask.app.edit(func() {
		n.reservation = ask
		ask.reservations = append(ask.reservations, n)
		ask.chargeReservations(1)
	})
	s.reserved.insert(n)
	addCount(n.partition.reservedBy, ask.app.user, 1)
	n.partition.reservedFree.Accumulate(n.free, 1)
	n.partition.index.update(n.slot)
}

func (s *Scheduler) unreserve(n *Node) {
	ask := n.reservation
	ask.app.edit(func() {
		n.reservation = nil
		ask.reservations = slices.DeleteFunc(ask.reservations, func(other *Node) bool { return other == n })
		ask.chargeReservations(-1)
	})
	s.reserved.remove(n)
	addCount(n.partition.reservedBy, ask.app.user, -1)
	n.partition.reservedFree.Accumulate(n.free, -1)
	n.partition.index.update(n.slot)
}

// chargeReservations counts n reservations against the ask's queues and its user. n may be negative.
func (a *Ask) chargeReservations(n int) {
	for sh := a.share; sh != nil; sh = sh.parent {
		sh.reserved.add(a.spec.Size, n)
	}
	a.share.charge(a.app, a.spec.Size, n, a.spec.Master)
}

// allocateReserved allocates on the first reserved node that has enough free by now.
func (s *Scheduler) allocateReserved(now int64) *Container {
	for len(s.reservationsToRetry) > 0 {
		n := s.reservationsToRetry[0]
		s.reservationsToRetry = s.reservationsToRetry[1:]
		ask := n.reservation
		if ask == nil || !s.need(ask.spec.Size).FitsIn(n.free) {
			continue
		}
		s.unreserve(n)
		if s.crowdsOutWorkersOn(ask, n) {
			continue // other AMs have started since the node was reserved
		}
		record := s.recent.add(now, n, pathTo(ask, verdict{}))
		c := s.allocate(now, ask, n)
		record.state, record.container = api.AllocatedFromReserved, c.ID
		return c
	}
	return nil
}

func (s *Scheduler) dropReservations(sh *share) {
	for _, n := range slices.Clone(s.reserved.items) {
		if n.reservation.share == sh {
			s.unreserve(n)
		}
	}
}

// dropForbiddenReservations gives up those that break a limit after a change, so that
// allocateReserved never has to check one.
func (s *Scheduler) dropForbiddenReservations(p *partition) {
	for _, n := range slices.Backward(slices.Clone(s.reserved.items)) {
		if n.partition != p {
			continue
		}
		ask := n.reservation
		overCap := ask.share.cappedBy(s.need(resource.Vector{})) != nil
		if _, futile := s.futile(ask); futile || overCap || !ask.app.admitted || !ask.mayReserve(n) {
			s.unreserve(n)
		}
	}
}
