package scheduler

import (
	"cmp"
	"iter"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// preemption is the state between rounds. Rounds run only while something is pending.
type preemption struct {
	due    int64 // of the next round; 0 if none is planned
	warned []*Container
}

func (p *preemption) next() int64 { return cmp.Or(p.due, deadlines.Never) }

func (p *preemption) planRound(s *Scheduler, now int64) {
	conf := s.conf.Preemption
	if conf.Enabled && s.anyPending() || len(p.warned) > 0 {
		p.due = min(p.next(), now+max(conf.Interval.Milliseconds(), 1))
	}
}

// Preempt runs a round if one is due. It returns the containers whose PreemptAt
// has changed, because they were warned or are spared after all, and those whose
// warning period is over, which the owner must stop.
func (s *Scheduler) Preempt(now int64) (changed, toStop []*Container) {
	if now < s.preemption.next() {
		return nil, nil
	}
	s.refreshPartitions()
	conf := s.conf.Preemption
	var victims []*Container
	var preemptors []*Ask
	if conf.Enabled && !conf.ObserveOnly {
		for _, p := range s.partitions {
			moreVictims, morePreemptors := s.chooseVictims(p)
			victims = append(victims, moreVictims...)
			preemptors = append(preemptors, morePreemptors...)
		}
	}

	isVictim := make(map[*Container]bool, len(victims))
	for _, c := range victims {
		isVictim[c] = true
	}
	for _, c := range s.preemption.warned {
		if !c.Stopping && !isVictim[c] {
			c.PreemptAt = 0
			changed = append(changed, c)
		}
	}
	s.preemption = preemption{}
	for _, c := range victims {
		if c.PreemptAt == 0 {
			c.PreemptAt = now + conf.Warning.Milliseconds()
			changed = append(changed, c)
		}
		if c.PreemptAt <= now {
			toStop = append(toStop, c)
			c.Stopping = true
			s.trackAM(c.app)
			s.health.Preemption.record(c.ID, c.Node, c.app, c.Size)
		} else {
			s.preemption.due = min(s.preemption.next(), c.PreemptAt)
			s.preemption.warned = append(s.preemption.warned, c)
		}
	}
	s.refreshPartitions() // a deadlock may end with a victim
	for _, c := range toStop {
		s.reserveForPreemptor(c.Node, preemptors)
	}
	return changed, toStop
}

// reserveForPreemptor reserves a victim's node for one of the asks that caused the
// preemption. Otherwise the loss of a large container could put the victim's queue
// first in line, and it would get the node straight back.
func (s *Scheduler) reserveForPreemptor(n *Node, preemptors []*Ask) {
	for _, ask := range preemptors {
		if n.reservation != nil {
			return
		}
		if _, futile := s.futile(ask); futile || !ask.mayReserve(n) || len(ask.reservations) == ask.count {
			continue
		}
		if _, over := s.overLimit(ask); !over {
			s.reserve(ask, n)
			ask.hasPreempted = true
		}
	}
}

// preemptable reports whether a leaf is far enough above its guarantee to give anything up.
func (s *Scheduler) preemptable(sh *share) bool {
	return sh.queue.conf.IsLeaf() && !sh.queue.conf.PreemptionDisabled &&
		sh.partition.fraction(sh.used()) > sh.guaranteedFraction*(1+s.conf.Preemption.DeadZone)+resource.Epsilon
}

// chooseVictims finds what the leaves below their ideal allocation are owed, and picks
// that much from the leaves above theirs. It drops those leaves' reservations at once.
func (s *Scheduler) chooseVictims(p *partition) (victims []*Container, preemptors []*Ask) {
	conf := s.conf.Preemption
	ideal := s.idealAllocations(p)
	var owed resource.Vector
	for i, sh := range p.shares {
		deficit := ideal[i].Sub(sh.allocated.size)
		for ask, count := range s.satisfiableAsks(sh) {
			size, need := ask.spec.Size, s.need(ask.spec.Size)
			if need.FitsIn(deficit) {
				preemptors = append(preemptors, ask)
			}
			// Only whole containers count. Otherwise two queues that each want more than
			// their half would preempt each other forever.
			for ; count > 0 && need.FitsIn(deficit); count-- {
				deficit = deficit.Sub(size)
				owed = owed.Add(size)
			}
		}
	}
	if owed.IsZero() {
		return nil, nil
	}

	// Asks of one class follow each other, and gain from the same containers.
	kinds := slices.CompactFunc(slices.Clone(preemptors), func(a, b *Ask) bool {
		return a.unreserved.class != nil && a.unreserved.class == b.unreserved.class
	})
	budget := conf.PerRound
	for i, sh := range slices.Backward(p.shares) {
		if !s.preemptable(sh) {
			continue
		}
		if !s.need(sh.used()).FitsIn(ideal[i]) {
			s.dropReservations(sh)
		}
		goal := p.fraction(sh.allocated.size.Remaining(ideal[i])) * conf.Factor
		for _, c := range s.candidates(sh, kinds) {
			if goal <= resource.Epsilon || budget <= resource.Epsilon || s.need(owed).FitsIn(resource.Vector{}) {
				break
			}
			// A container that is already stopping counts, but need not be preempted.
			if !c.Stopping {
				victims = append(victims, c)
			}
			goal -= p.fraction(c.Size)
			budget -= p.fraction(c.Size)
			owed = owed.Sub(c.Size)
		}
	}
	return victims, preemptors
}

// candidates returns a leaf's containers in the order in which they are preempted. It
// leaves out those whose end would help no preemptor.
func (s *Scheduler) candidates(sh *share, preemptors []*Ask) []*Container {
	var all []*Container
	for _, app := range slices.Backward(sh.queue.inSchedulingOrder()) {
		from := len(all)
		for _, c := range slices.Backward(app.containers.items) {
			if c.Label == sh.partition.label && slices.ContainsFunc(preemptors, func(ask *Ask) bool { return s.gainsFrom(ask, c) }) {
				all = append(all, c)
			}
		}
		slices.SortStableFunc(all[from:], func(a, b *Container) int { return cmp.Compare(b.Priority, a.Priority) })
	}
	slices.SortStableFunc(all, func(a, b *Container) int { return preemptionCost(a) - preemptionCost(b) })
	return all
}

// gainsFrom reports whether the end of a container brings an ask closer to a place on its node.
func (s *Scheduler) gainsFrom(ask *Ask, c *Container) bool {
	n := c.Node
	if c.Master && (c.deadlocked || c.Stopping) {
		return ask.mayUse(n) && ask.need().FitsIn(n.spec.Size) && n != ask.unreservable
	}
	if _, futile := s.futile(ask); futile || !ask.mayReserve(n) {
		return false
	}
	// An AM that would be held back for want of room gains only from the end of another AM.
	return c.Master || !s.crowdsOutWorkersOn(ask, n)
}

func preemptionCost(c *Container) int {
	switch {
	case c.Stopping:
		return 0
	case c.Master: // losing the AM ends the whole attempt
		return 4
	case c.PreemptAt != 0: // if each round chose anew, no warning period would ever run out
		return 1
	case c.Node.reservation != nil: // what is freed on this node goes toward the reservation
		return 2
	}
	return 3
}

// satisfiableAsks yields a leaf's asks that wait only for free resources, with the
// number of containers that each needs.
func (s *Scheduler) satisfiableAsks(sh *share) iter.Seq2[*Ask, int] {
	return func(yield func(*Ask, int) bool) {
		for _, class := range sh.classes.items {
			first := class.first().ask
			_, impossible := s.impossible(first)
			_, overAM := s.overAMLimit(first)
			_, overUser := s.overUserLimit(first)
			if impossible || first.level != offSwitch || !class.key.reserved && (overAM || overUser) {
				continue
			}
			for _, r := range class.requests.items {
				count := len(r.ask.reservations)
				if !r.isReserved() {
					count = r.ask.count - count
				}
				if !s.blockedByOwnAM(r.ask) && !yield(r.ask, count) {
					return
				}
			}
		}
	}
}
