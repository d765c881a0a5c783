package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// share is one queue's standing in one partition.
type share struct {
	queue      *queue
	partition  *partition
	conf       queueconf.Share
	accessible bool // the queue may use the partition
	parent     *share
	children   []*share

	guarantee, ceiling amounts
	guaranteed         float64  // the guarantee as a part of the partition
	maximum            api.Size // the ceiling in whole amounts
	cap                api.Size // the maximum where it is below the parent's, else unbounded
	underCap           bool     // an ancestor has a cap

	allocated, reserved, pending tally // pending includes what is reserved for

	// awake holds the children that a pass has to try, in the order to try them.
	awake  ordered[*share]
	listed bool // in parent.awake
	rank   rank // as of when it was listed
	// sleepers are the leaves that wait for room to be freed at or below this share.
	sleepers ordered[*share]

	// The rest is for leaves.

	asleepOn *share
	classes  ordered[*class]
	byKey    map[classKey]*class
	users    users
	masters  api.Size // held by masters' own containers
}

// tally sums containers.
type tally struct {
	size  api.Size
	count int
}

func (t *tally) add(size api.Size, n int) { t.size, t.count = add(t.size, times(size, n)), t.count+n }

func newShare(q *queue, p *partition) *share {
	sh := &share{queue: q, partition: p, cap: unbounded}
	sh.awake.cmp = func(a, b *share) int { return a.rank.compare(b.rank) }
	sh.sleepers.cmp = func(a, b *share) int { return cmp.Compare(a.queue.index, b.queue.index) }
	sh.classes.cmp = func(a, b *class) int { return compareWants(a.wants.items[0], b.wants.items[0]) }
	return sh
}

// used is what counts against the queue's limits: a reservation does.
func (sh *share) used() api.Size { return add(sh.allocated.size, sh.reserved.size) }

// rank is a queue's place among its siblings; the lowest is offered room first.
type rank struct {
	tier       int // under its guarantee, over it, without one
	priority   int32
	use        float64
	guaranteed float64
	index      int
}

func (sh *share) currentRank() rank {
	r := rank{use: sh.partition.part(sh.used()), guaranteed: sh.guaranteed, index: sh.queue.index}
	if sh.guaranteed == 0 {
		r.tier = 2
	} else if r.use /= sh.guaranteed; r.use >= 1-slack {
		r.tier = 1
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
	case a.guaranteed != b.guaranteed:
		return cmp.Compare(b.guaranteed, a.guaranteed)
	}
	return cmp.Compare(a.index, b.index)
}

// reorder brings the awake lists above a leaf in line with its state.
func (sh *share) reorder() {
	wanted := sh.classes.len() > 0 && sh.asleepOn == nil
	for at := sh; at.parent != nil; at = at.parent {
		if at.listed {
			at.parent.awake.remove(at)
		}
		if at.listed = wanted; wanted {
			at.rank = at.currentRank()
			at.parent.awake.insert(at)
		}
		wanted = at.parent.awake.len() > 0
	}
}

// forgetPasses empties the lists that steer passes. It is done to all of a partition's shares, or to none.
func (sh *share) forgetPasses() {
	sh.awake.items, sh.listed, sh.sleepers.items, sh.asleepOn = nil, false, nil, nil
}

// sleep takes a leaf out of the passes until it changes itself, or room is freed
// at or below until.
func (sh *share) sleep(until *share) {
	sh.rouse()
	sh.asleepOn = until
	until.sleepers.insert(sh)
	sh.reorder()
}

// wake must follow every change to a leaf.
func (sh *share) wake() {
	sh.rouse()
	sh.reorder()
}

func (sh *share) rouse() {
	if sh.asleepOn != nil {
		sh.asleepOn.sleepers.remove(sh)
		sh.asleepOn = nil
	}
}

func (sh *share) wakeSleepers() {
	for sh.sleepers.len() > 0 {
		sh.sleepers.items[sh.sleepers.len()-1].wake()
	}
}

// charge books n containers to a leaf, its ancestors and the user; n may be negative.
func (sh *share) charge(app *App, size api.Size, n int, master, reserved bool) {
	for at := sh; at != nil; at = at.parent {
		if reserved {
			at.reserved.add(size, n)
		} else {
			at.allocated.add(size, n)
		}
	}
	app.hold(n)
	change := times(size, n)
	sh.users.change(sh.queue, app.user, func(u *user) {
		if u.used = add(u.used, change); master {
			u.masters, sh.masters = add(u.masters, change), add(sh.masters, change)
		}
	})
	sh.wake()
	for at := sh; n < 0 && at != nil; at = at.parent {
		at.wakeSleepers()
	}
}
