package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// claim is a share's input to [Scheduler.idealAllocations], and its result.
type claim struct {
	demand      resource.Fractional
	untouchable resource.Fractional // what cannot be preempted
	ideal       resource.Fractional
}

// idealAllocations returns what each share would hold if the partition were divided
// anew: its guarantee as far as it has demand, and of the rest a part in proportion
// to that guarantee. Preemption moves the queues toward this.
func (s *Scheduler) idealAllocations(p *partition) []resource.Vector {
	claims := make([]claim, len(p.shares))
	for i, sh := range slices.Backward(p.shares) {
		c := &claims[i]
		if sh.queue.conf.IsLeaf() {
			demand := sh.allocated.size
			for ask, count := range s.satisfiableAsks(sh) {
				demand.Accumulate(ask.spec.Size, count)
			}
			c.demand = demand.Fractional()
			if sh.queue.conf.PreemptionDisabled {
				c.untouchable = sh.allocated.size.Fractional()
			}
		}
		for t, limit := range sh.maximum.Fractional() {
			c.demand[t] = max(min(c.demand[t], limit), c.untouchable[t])
			if sh.parent != nil {
				parent := &claims[sh.parent.queue.index]
				parent.demand[t] += c.demand[t]
				parent.untouchable[t] += c.untouchable[t]
			}
		}
	}

	claims[0].ideal = p.total.Fractional()
	ideal := make([]resource.Vector, len(p.shares))
	for i, sh := range p.shares {
		for t := range resource.NumTypes {
			distributeIdeal(sh, claims, t)
		}
		ideal[i] = claims[i].ideal.Round(resource.Nearest)
	}
	return ideal
}

// distributeIdeal splits a share's ideal among its children. Each gets the same multiple
// of its guarantee, but at least what is untouchable and at most its demand. Children
// without a guarantee get only what the others leave.
func distributeIdeal(sh *share, claims []claim, t resource.Type) {
	const tinyGuarantee = 1e-9
	assign := func(multiple float64) (total float64) {
		for _, child := range sh.children {
			c := &claims[child.queue.index]
			c.ideal[t] = min(max(multiple*max(child.guarantee[t], tinyGuarantee), c.untouchable[t]), c.demand[t])
			total += c.ideal[t]
		}
		return total
	}
	// Bisect for the largest multiple that fits.
	available := claims[sh.queue.index].ideal[t]
	low, high := 0.0, (available+1)/tinyGuarantee
	for i := 0; i < 128 && len(sh.children) > 0; i++ {
		middle := (low + high) / 2
		if assign(middle) > available {
			high = middle
		} else {
			low = middle
		}
	}
	assign(low)
}
