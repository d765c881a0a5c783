package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// computeLimits derives every guarantee and maximum from the partition's size. It
// unblocks every leaf, since any of them may now be able to place.
func (p *partition) computeLimits() {
	p.stale = false
	for i, allotted := range p.allot(p.total) {
		sh := p.shares[i]
		sh.guarantee, sh.ceiling = allotted.guarantee, allotted.ceiling
		sh.roundLimits()
		sh.resetRunnable()
	}
	for _, sh := range p.shares {
		if sh.queue.conf.IsLeaf() {
			sh.updateRunnable()
		}
	}
}

// allotment is a share's capacity and maximum-capacity, before rounding.
type allotment struct{ guarantee, ceiling resource.Fractional }

// allot shares out a total among the partition's shares, in their order.
func (p *partition) allot(total resource.Vector) []allotment {
	all := make([]allotment, len(p.shares))
	all[0] = allotment{total.Fractional(), total.Fractional()}
	for _, sh := range p.shares {
		for t := range resource.NumTypes {
			sh.divide(t, all)
		}
	}
	return all
}

// divide shares out one resource of the share's allotment among those of its children.
func (sh *share) divide(t resource.Type, all []allotment) {
	if len(sh.children) == 0 {
		return
	}
	var claims queueconf.Claims
	for _, child := range sh.children {
		claims.Add(t.In(child.conf.Capacity))
	}
	own := &all[sh.queue.index]
	division := claims.Divide(queueconf.Allotment{Guarantee: own.guarantee[t], Maximum: own.ceiling[t]})
	for _, child := range sh.children {
		allotted := division.Allot(t.In(child.conf.Capacity), t.In(child.conf.Maximum))
		all[child.queue.index].guarantee[t] = allotted.Guarantee
		all[child.queue.index].ceiling[t] = allotted.Maximum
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
