package scheduler

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
)

// preemption is the state between rounds. Rounds run only while something waits.
type preemption struct {
	due    int64 // of the next round; 0 if none is planned
	warned []*Container
}

func (p *preemption) next() int64 { return cmp.Or(p.due, deadlines.Never) }

func (p *preemption) arm(s *Scheduler, now int64) {
	conf := s.conf.Preemption
	if conf.Enabled && s.anyPending() || len(p.warned) > 0 {
		p.due = min(p.next(), now+max(conf.Interval.Milliseconds(), 1))
	}
}

// Preempt runs a round if one is due. It returns the containers whose PreemptAt
// has changed, because they were warned or are spared after all, and those whose
// warning period is over, which the owner must stop.
func (s *Scheduler) Preempt(now int64) (changed, taken []*Container) {
	if now < s.preempt.next() {
		return nil, nil
	}
	s.settle()
	conf := s.conf.Preemption
	var chosen []*Container
	var heirs []*Ask
	if conf.Enabled && !conf.ObserveOnly {
		for _, p := range s.partitions {
			victims, owed := s.chooseVictims(p)
			chosen, heirs = append(chosen, victims...), append(heirs, owed...)
		}
	}

	isChosen := make(map[*Container]bool, len(chosen))
	for _, c := range chosen {
		isChosen[c] = true
	}
	for _, c := range s.preempt.warned {
		if !c.Stopping && !isChosen[c] {
			c.PreemptAt, changed = 0, append(changed, c)
		}
	}
	s.preempt = preemption{}
	for _, c := range chosen {
		if c.PreemptAt == 0 {
			c.PreemptAt, changed = now+conf.Warning.Milliseconds(), append(changed, c)
		}
		if c.PreemptAt <= now {
			taken = append(taken, c)
			s.bequeath(c.Node, heirs)
			s.health.Preemption.note(c.ID, c.Node, c.app, c.Size)
		} else {
			s.preempt = preemption{min(s.preempt.next(), c.PreemptAt), append(s.preempt.warned, c)}
		}
	}
	return changed, taken
}

// bequeath reserves a victim's node for one that it is taken for. A large victim can
// leave its queue first in line, and would otherwise get the room straight back.
func (s *Scheduler) bequeath(n *Node, heirs []*Ask) {
	for _, ask := range heirs {
		if n.reservation != nil || ask.share.partition != n.partition || len(ask.reservations) == ask.count || !fits(s.need(ask.spec.Size), n.spec.Size) {
			continue
		}
		if _, over := s.overLimit(ask); !over {
			s.reserve(ask, n)
		}
	}
}

// preemptable reports whether a leaf is far enough above its guarantee to give anything up.
func (s *Scheduler) preemptable(sh *share) bool {
	return sh.queue.conf.IsLeaf() && !sh.queue.conf.PreemptionDisabled &&
		sh.partition.part(sh.used()) > sh.guaranteed*(1+s.conf.Preemption.DeadZone)+slack
}

// chooseVictims finds what the leaves below their ideal are owed, and picks that
// much from the leaves above theirs. It drops their reservations on the spot.
func (s *Scheduler) chooseVictims(p *partition) (victims []*Container, heirs []*Ask) {
	conf := s.conf.Preemption
	ideal := s.ideals(p)
	var owed, smallest api.Size
	for i, sh := range p.shares {
		room := sub(ideal[i], sh.allocated.size)
		for ask, count := range s.usableAsks(sh) {
			if fits(s.need(ask.spec.Size), room) {
				heirs = append(heirs, ask)
			}
			// Only whole containers count. Else two queues that each want more than
			// their half would take it from each other for ever.
			for ; count > 0 && fits(s.need(ask.spec.Size), room); count-- {
				if owed == (api.Size{}) {
					smallest = ask.spec.Size
				}
				room, owed, smallest = sub(room, ask.spec.Size), add(owed, ask.spec.Size), least(smallest, ask.spec.Size)
			}
		}
	}
	if owed == (api.Size{}) {
		return nil, nil
	}

	budget := conf.PerRound
	for i, sh := range slices.Backward(p.shares) {
		if !s.preemptable(sh) {
			continue
		}
		if !fits(s.need(sh.used()), ideal[i]) {
			s.dropReservations(sh)
		}
		excess := atLeastZero(sub(sh.allocated.size, ideal[i]))
		goal := p.part(excess) * conf.Factor
		for _, c := range s.candidates(sh, smallest) {
			if goal <= slack || budget <= slack || fits(s.need(owed), api.Size{}) {
				break
			}
			// A container that is on its way out frees its room without our help.
			if !c.Stopping {
				victims = append(victims, c)
			}
			goal, budget, owed = goal-p.part(c.Size), budget-p.part(c.Size), sub(owed, c.Size)
		}
	}
	return victims, heirs
}

func (s *Scheduler) dropReservations(sh *share) {
	for _, n := range slices.Clone(s.reserved.items) {
		if n.reservation.share == sh {
			s.unreserve(n)
		}
	}
}

// candidates returns a leaf's containers in the order in which it gives them up.
// Those on a node too small for what is owed are of no use to anyone.
func (s *Scheduler) candidates(sh *share, smallest api.Size) []*Container {
	var all []*Container
	for _, app := range slices.Backward(slices.SortedFunc(slices.Values(sh.queue.apps.items), compareApps)) {
		from := len(all)
		for _, c := range slices.Backward(app.containers.items) {
			if c.Label == sh.partition.label && c.Node.partition == sh.partition && fits(s.need(smallest), c.Node.spec.Size) {
				all = append(all, c)
			}
		}
		slices.SortStableFunc(all[from:], func(a, b *Container) int { return cmp.Compare(b.Priority, a.Priority) })
	}
	tier := func(c *Container) int {
		switch {
		case c.Stopping:
			return 0
		case c.Master: // its loss takes the whole attempt
			return 4
		case c.PreemptAt != 0: // a warning stands, or none would ever run out
			return 1
		case c.Node.reservation != nil: // room freed here adds up for one who waits
			return 2
		}
		return 3
	}
	slices.SortStableFunc(all, func(a, b *Container) int { return tier(a) - tier(b) })
	return all
}

// usableAsks yields a leaf's asks that only a lack of room holds back, with the
// number of containers that each wants.
func (s *Scheduler) usableAsks(sh *share) iter.Seq2[*Ask, int] {
	return func(yield func(*Ask, int) bool) {
		for _, c := range sh.classes.items {
			first := c.wants.items[0].ask
			_, never := s.impossible(first)
			_, overAM := s.overAMLimit(first)
			_, overUser := s.overUserLimit(first)
			if never || first.level != anywhere || !c.key.reserved && (overAM || overUser) {
				continue
			}
			for _, w := range c.wants.items {
				count := len(w.ask.reservations)
				if !w.reserved() {
					count = w.ask.count - count
				}
				if !yield(w.ask, count) {
					return
				}
			}
		}
	}
}

// ideals returns what each share would hold if room could be dealt afresh: its
// guarantee as far as it wants it, and of the rest a part by guarantee.
func (s *Scheduler) ideals(p *partition) []api.Size {
	claims := make([]claim, len(p.shares))
	for i, sh := range slices.Backward(p.shares) {
		c := &claims[i]
		if sh.queue.conf.IsLeaf() {
			demand := sh.allocated.size
			for ask, count := range s.usableAsks(sh) {
				demand = add(demand, times(ask.spec.Size, count))
			}
			if c.demand = amountsOf(demand); sh.queue.conf.PreemptionDisabled {
				c.kept = amountsOf(sh.allocated.size)
			}
		}
		for r, limit := range amountsOf(sh.maximum) {
			c.demand[r] = max(min(c.demand[r], limit), c.kept[r])
			if sh.parent != nil {
				above := &claims[sh.parent.queue.index]
				above.demand[r], above.kept[r] = above.demand[r]+c.demand[r], above.kept[r]+c.kept[r]
			}
		}
	}

	claims[0].ideal = amountsOf(p.total)
	ideal := make([]api.Size, len(p.shares))
	for i, sh := range p.shares {
		deal(sh, claims, memory)
		deal(sh, claims, vcores)
		ideal[i] = claims[i].ideal.size(func(x float64) int64 { return int64(math.Round(x)) })
	}
	return ideal
}

// claim is a share's part in [Scheduler.ideals]. kept is what cannot be taken from it.
type claim struct{ demand, kept, ideal amounts }

// deal splits a share's ideal among its children. Each gets the same multiple of
// its guarantee, within what it keeps and what it wants. Children without a
// guarantee get only what the others leave.
func deal(sh *share, claims []claim, r int) {
	const noGuarantee = 1e-9
	give := func(level float64) (total float64) {
		for _, child := range sh.children {
			c := &claims[child.queue.index]
			c.ideal[r] = min(max(level*max(child.guarantee[r], noGuarantee), c.kept[r]), c.demand[r])
			total += c.ideal[r]
		}
		return total
	}
	room := claims[sh.queue.index].ideal[r]
	low, high := 0.0, (room+1)/noGuarantee
	for i := 0; i < 128 && len(sh.children) > 0; i++ {
		if middle := (low + high) / 2; give(middle) > room {
			high = middle
		} else {
			low = middle
		}
	}
	give(low)
}
