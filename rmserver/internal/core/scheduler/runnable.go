package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// A pass visits only runnable queues. A leaf is runnable if it has requests and is not
// blocked, and a parent if one of its children is. A pass blocks a leaf in which it could
// place nothing, until the leaf itself changes or resources are freed where that could help.

// rank is a queue's place among its siblings. The lowest is tried first.
type rank struct {
	tier               tier
	priority           int32
	use                float64 // relative to the guarantee, if there is one
	guaranteedFraction float64
	index              int
}

type tier int

const (
	underGuarantee tier = iota
	overGuarantee
	noGuarantee
)

func (sh *share) currentRank() rank {
	r := rank{
		tier: noGuarantee, use: sh.partition.fraction(sh.used()),
		guaranteedFraction: sh.guaranteedFraction, index: sh.queue.index,
	}
	if sh.guaranteedFraction != 0 {
		r.use /= sh.guaranteedFraction
		r.tier = underGuarantee
		if r.use >= 1-resource.Epsilon {
			r.tier = overGuarantee
		}
	}
	if sh.parent.queue.conf.ByPriority {
		r.priority = sh.queue.conf.Priority
	}
	return r
}

func (a rank) compare(b rank) int {
	switch {
	case a.tier != b.tier:
		return cmp.Compare(a.tier, b.tier)
	case a.priority != b.priority:
		return cmp.Compare(b.priority, a.priority)
	case a.use != b.use:
		return cmp.Compare(a.use, b.use)
	case a.guaranteedFraction != b.guaranteedFraction:
		return cmp.Compare(b.guaranteedFraction, a.guaranteedFraction)
	}
	return cmp.Compare(a.index, b.index)
}

// updateRunnable brings the runnable lists above a leaf in line with its state and usage.
func (sh *share) updateRunnable() {
	runnable := sh.classes.len() > 0 && sh.blockedUntil == nil
	for at := sh; at.parent != nil; at = at.parent {
		if at.isRunnable {
			at.parent.runnable.remove(at)
		}
		at.isRunnable = runnable
		if runnable {
			at.rank = at.currentRank()
			at.parent.runnable.insert(at)
		}
		runnable = at.parent.runnable.len() > 0
	}
}

// resetRunnable forgets what is runnable and what is blocked. Call it on all of a partition's shares, or on none.
func (sh *share) resetRunnable() {
	sh.runnable.items, sh.isRunnable = nil, false
	sh.blockedLeaves.items, sh.blockedUntil = nil, nil
}

// block takes a leaf out of the passes until it changes, or resources are freed at or below until.
func (sh *share) block(until *share) {
	sh.clearBlock()
	sh.blockedUntil = until
	until.blockedLeaves.insert(sh)
	sh.updateRunnable()
}

// unblock must follow every change to a leaf.
func (sh *share) unblock() {
	sh.clearBlock()
	sh.updateRunnable()
}

func (sh *share) clearBlock() {
	if sh.blockedUntil != nil {
		sh.blockedUntil.blockedLeaves.remove(sh)
		sh.blockedUntil = nil
	}
}

// unblockLeaves must follow the freeing of resources at or below a share.
func (sh *share) unblockLeaves() {
	for sh.blockedLeaves.len() > 0 {
		sh.blockedLeaves.items[sh.blockedLeaves.len()-1].unblock()
	}
}
