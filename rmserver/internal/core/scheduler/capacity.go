package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// computeLimits derives every guarantee and maximum from the partition's size. It
// unblocks every leaf, since any of them may now be able to place.
func (p *partition) computeLimits() {
	p.stale = false
	root := p.root()
	root.guarantee, root.ceiling = p.total.Fractional(), p.total.Fractional()
	for _, sh := range p.shares {
		sh.roundLimits()
		for t := range resource.NumTypes {
			sh.divide(t)
		}
		sh.resetRunnable()
	}
	for _, sh := range p.shares {
		if sh.queue.conf.IsLeaf() {
			sh.updateRunnable()
		}
	}
}

// divide shares one resource among the children: absolute amounts are taken
// first, percentages apply to what is left, and weights split the rest. Claims
// that add up to more than there is are scaled down.
func (sh *share) divide(t resource.Type) {
	var claimed [3]float64
	for _, child := range sh.children {
		a := t.In(child.conf.Capacity)
		claimed[a.Mode] += a.Value
	}
	var worth [3]float64 // of one unit of each mode
	left := sh.guarantee[t]
	if total := claimed[api.Absolute]; total > 0 {
		worth[api.Absolute] = min(1, left/total)
		left = max(left-total, 0)
	}
	worth[api.Percent] = left / max(claimed[api.Percent], 100)
	if total := claimed[api.Weight]; total > 0 {
		worth[api.Weight] = left * max(100-claimed[api.Percent], 0) / 100 / total
	}

	for _, child := range sh.children {
		ceiling := sh.ceiling[t]
		if m := t.In(child.conf.Maximum); m.Mode == api.Absolute {
			ceiling = min(ceiling, m.Value)
		} else {
			ceiling *= m.Value / 100
		}
		a := t.In(child.conf.Capacity)
		child.guarantee[t], child.ceiling[t] = min(a.Value*worth[a.Mode], ceiling), ceiling
	}
}

// roundLimits derives a share's maximum and cap from its ceiling.
func (sh *share) roundLimits() {
	sh.guaranteedFraction, _ = sh.partition.dominant(sh.guarantee)
	sh.maximum = sh.ceiling.Round(resource.Floor)
	if sh.ceiling[resource.VCores] > 0 {
		// 25% of 2 vcores would round to a queue that can never run anything.
		sh.maximum[resource.VCores] = max(sh.maximum[resource.VCores], 1)
	}
	// A maximum no lower than the parent's adds nothing, and the root's is the
	// nodes' own size: a refusal there is a full cluster, not a capped queue.
	sh.cap = unlimited
	if sh.parent == nil {
		return
	}
	for t := range resource.NumTypes {
		if sh.partition.enforces(t) && sh.maximum[t] < sh.parent.maximum[t] {
			sh.cap[t] = sh.maximum[t]
		}
	}
	sh.hasCap = sh.cap != unlimited
	sh.underCap = sh.parent.underCap || sh.parent.hasCap
}
