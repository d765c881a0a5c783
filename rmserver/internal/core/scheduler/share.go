package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// share is one queue's limits and usage in one partition.
type share struct {
	queue      *queue
	partition  *partition
	conf       queueconf.Share
	accessible bool // the queue may use the partition
	parent     *share
	children   []*share

	guarantee, ceiling resource.Fractional // its capacity and maximum-capacity, before rounding
	guaranteedFraction float64             // the guarantee as a fraction of the partition
	maximum            resource.Vector     // the ceiling in whole amounts
	cap                resource.Vector     // the maximum where it is below the parent's, else unlimited
	hasCap             bool                // cap limits some resource
	underCap           bool                // an ancestor has a cap

	allocated, reserved, pending usage // pending includes what is reserved
	ams                          amUsage

	runnable   ordered[*share] // the children that a pass has to try, in that order
	isRunnable bool            // it is in parent.runnable
	rank       rank            // as of when it was put there
	// blockedLeaves wait for resources to be freed at or below this share.
	blockedLeaves ordered[*share]

	// The rest is for leaves.

	blockedUntil *share // whose blockedLeaves it is in, or nil
	classes      ordered[*requestClass]
	classByKey   map[classKey]*requestClass
	users        users
	amUsed       resource.Vector // by the containers of ApplicationMasters
}

// usage sums containers.
type usage struct {
	size  resource.Vector
	count int
}

func (u *usage) add(size resource.Vector, n int) {
	u.size.Accumulate(size, n)
	u.count += n
}

func newShare(q *queue, p *partition) *share {
	sh := &share{queue: q, partition: p, cap: unlimited}
	sh.runnable.cmp = func(a, b *share) int { return a.rank.compare(b.rank) }
	sh.blockedLeaves.cmp = func(a, b *share) int { return cmp.Compare(a.queue.index, b.queue.index) }
	sh.classes.cmp = func(a, b *requestClass) int { return compareRequests(a.first(), b.first()) }
	return sh
}

// used is what counts against the queue's limits, which includes reservations.
func (sh *share) used() resource.Vector { return sh.allocated.size.Add(sh.reserved.size) }

// belowCap is what the share's own cap leaves. It is negative if the cap was lowered below the usage.
func (sh *share) belowCap() resource.Vector { return sh.cap.Sub(sh.used()) }

// headroom returns what the queue may still take under every cap on the way to the root.
func (sh *share) headroom() resource.Vector {
	headroom := unlimited
	for at := sh; at != nil; at = at.parent {
		headroom = headroom.Min(at.cap.Remaining(at.used()))
	}
	return headroom
}

// cappedBy returns the lowest share that need would take over its cap, or nil.
func (sh *share) cappedBy(need resource.Vector) *share {
	for at := sh; at != nil; at = at.parent {
		if at.hasCap && !need.FitsIn(at.belowCap()) {
			return at
		}
	}
	return nil
}

// alwaysCappedBy is cappedBy as if every queue were empty.
func (sh *share) alwaysCappedBy(need resource.Vector) *share {
	for at := sh; at != nil; at = at.parent {
		if at.hasCap && !need.FitsIn(at.cap) {
			return at
		}
	}
	return nil
}

// charge counts n containers or reservations against an application and its user, once
// the totals of the leaf and its ancestors have changed. n may be negative.
func (sh *share) charge(app *App, size resource.Vector, n int, am bool) {
	app.addHoldings(n)
	sh.users.change(sh.queue, app.user, func(u *user) {
		u.used.Accumulate(size, n)
		if am {
			u.amUsed.Accumulate(size, n)
			sh.amUsed.Accumulate(size, n)
		}
	})
	sh.unblock()
	if n < 0 {
		for at := sh; at != nil; at = at.parent {
			at.unblockLeaves()
		}
	}
}
