package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// The two resources, as indexes of [amounts].
const (
	memory = iota
	vcores
)

// amounts is a size before rounding. 40% of 2 vcores is still a guarantee.
type amounts [2]float64

func amountsOf(s api.Size) amounts { return amounts{float64(s.MemoryMB), float64(s.VCores)} }

func (a amounts) size(round func(float64) int64) api.Size {
	return api.Size{MemoryMB: round(a[memory]), VCores: round(a[vcores])}
}

func amountIn(c api.Capacity, resource int) api.Amount {
	if resource == memory {
		return c.Memory
	}
	return c.VCores
}

// resize computes every guarantee and maximum from the partition's size, and
// wakes every leaf, since any of them may now be able to place.
func (p *partition) resize(s *Scheduler) {
	p.stale = false
	root := p.root()
	root.guarantee, root.ceiling = amountsOf(p.total), amountsOf(p.total)
	for _, sh := range p.shares {
		sh.fixLimits(s)
		sh.divide(memory)
		sh.divide(vcores)
		sh.forgetPasses()
	}
	for _, sh := range p.shares {
		if sh.queue.conf.IsLeaf() {
			sh.reorder()
		}
	}
}

// divide shares one resource among the children: absolute amounts are taken
// first, percentages apply to what is left, and weights split the rest. Claims
// that add up to more than there is are scaled down.
func (sh *share) divide(resource int) {
	var claimed [3]float64
	for _, child := range sh.children {
		a := amountIn(child.conf.Capacity, resource)
		claimed[a.Mode] += a.Value
	}
	var worth [3]float64 // of one unit of each mode
	left := sh.guarantee[resource]
	if total := claimed[api.Absolute]; total > 0 {
		worth[api.Absolute] = min(1, left/total)
		left = max(left-total, 0)
	}
	worth[api.Percent] = left / max(claimed[api.Percent], 100)
	if total := claimed[api.Weight]; total > 0 {
		worth[api.Weight] = left * max(100-claimed[api.Percent], 0) / 100 / total
	}

	for _, child := range sh.children {
		ceiling := sh.ceiling[resource]
		if m := amountIn(child.conf.Maximum, resource); m.Mode == api.Absolute {
			ceiling = min(ceiling, m.Value)
		} else {
			ceiling *= m.Value / 100
		}
		a := amountIn(child.conf.Capacity, resource)
		child.guarantee[resource], child.ceiling[resource] = min(a.Value*worth[a.Mode], ceiling), ceiling
	}
}

// fixLimits turns the ceiling into whole amounts, and finds where it is a cap.
func (sh *share) fixLimits(s *Scheduler) {
	sh.guaranteed, _ = sh.partition.dominant(sh.guarantee[memory], sh.guarantee[vcores])
	sh.maximum = sh.ceiling.size(roundDown)
	if sh.ceiling[vcores] > 0 {
		// 25% of 2 vcores would round to a queue that can never run anything.
		sh.maximum.VCores = max(sh.maximum.VCores, 1)
	}
	// A maximum no lower than the parent's adds nothing, and the root's is the
	// nodes' own size: a refusal there is a full cluster, not a capped queue.
	sh.cap = unbounded
	if sh.parent == nil {
		return
	}
	if sh.maximum.MemoryMB < sh.parent.maximum.MemoryMB {
		sh.cap.MemoryMB = sh.maximum.MemoryMB
	}
	if sh.maximum.VCores < sh.parent.maximum.VCores && !s.conf.MemoryOnly {
		sh.cap.VCores = sh.maximum.VCores
	}
	sh.underCap = sh.parent.underCap || sh.parent.cap != unbounded
}

// headroom returns the room under every cap on the way to the root.
func (sh *share) headroom() api.Size {
	room := unbounded
	for at := sh; at != nil; at = at.parent {
		room = least(room, sub(at.cap, at.used()))
	}
	return atLeastZero(room)
}

// cappedBy returns the lowest share under whose cap need does not fit, or nil.
// With alone set, it asks whether need would fit if the shares held nothing.
func (sh *share) cappedBy(need api.Size, alone bool) *share {
	for at := sh; at != nil; at = at.parent {
		room := at.cap
		if !alone {
			room = sub(room, at.used())
		}
		if !fits(need, room) {
			return at
		}
	}
	return nil
}
