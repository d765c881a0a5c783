package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A reservation keeps a large container from starving. When an ask is first in
// line, passes every limit, and fits a node's size but not its free room, the node
// is closed to all others. So the ask starts at the latest when the containers
// that were on that node have ended. It counts as used by its queue and its user.

func (s *Scheduler) reserve(ask *Ask, n *Node) {
	ask.app.edit(func() {
		n.reservation, ask.reservations = ask, append(ask.reservations, n)
		ask.share.charge(ask.app, ask.spec.Size, 1, ask.spec.Master, true)
	})
	s.reserved.insert(n)
	n.partition.held = add(n.partition.held, n.free())
	n.partition.index.update(n.slot)
}

func (s *Scheduler) unreserve(n *Node) {
	ask := n.reservation
	ask.app.edit(func() {
		n.reservation, ask.reservations = nil, slices.DeleteFunc(ask.reservations, func(other *Node) bool { return other == n })
		ask.share.charge(ask.app, ask.spec.Size, -1, ask.spec.Master, true)
	})
	s.reserved.remove(n)
	n.partition.held = sub(n.partition.held, n.free())
	n.partition.index.update(n.slot)
}

// fulfil allocates on the first reserved node that has room enough by now.
func (s *Scheduler) fulfil(now int64) *Container {
	for len(s.ripe) > 0 {
		n := s.ripe[0]
		s.ripe = s.ripe[1:]
		ask := n.reservation
		if ask == nil || !fits(s.need(ask.spec.Size), n.free()) {
			continue
		}
		record := s.recent.add(now, n, pathTo(ask, verdict{}))
		s.unreserve(n)
		c := s.allocate(now, ask, n)
		record.state, record.container = api.AllocatedFromReserved, c.ID
		return c
	}
	return nil
}

// dropForbiddenReservations gives up those that a change has put out of bounds,
// so that fulfilling one never has to check a limit.
func (s *Scheduler) dropForbiddenReservations(p *partition) {
	for _, n := range slices.Backward(slices.Clone(s.reserved.items)) {
		ask := n.reservation
		if n.partition == p && (!ask.share.accessible || !ask.app.admitted ||
			!fits(s.need(ask.spec.Size), n.spec.Size) || ask.share.cappedBy(s.need(api.Size{}), false) != nil) {
			s.unreserve(n)
		}
	}
}
