package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Other containers end by themselves, but an ApplicationMaster (AM) stays until it has had
// the containers that it asks for, its workers. So whatever waits for an AM to end may be
// waiting for itself. This file keeps count of the AMs, and three others use that:
//
//   - admission.go holds back an AM that would leave no room for workers.
//   - deadlock.go finds the AMs that will never end, so that nothing waits for them.
//   - outofturn.go serves the AMs that a large request waits for.

// masters is the AMs that hold a container.
type masters struct {
	all     ordered[*Container]
	waiting ordered[*App] // those whose AM asks for a container, by id

	deadlocked int  // how many are
	stale      bool // which ones are deadlocked must be worked out again
}

// trackAM must follow every change to an application's AM or to the set of its asks.
func (s *Scheduler) trackAM(app *App) {
	waits := app.am != nil && !app.am.Stopping && len(app.asks) > 0
	if waits == app.amWaits {
		return
	}
	app.amWaits = waits
	if waits {
		s.ams.waiting.insert(app)
		s.suspectDeadlock(app.asks...)
		return
	}
	s.ams.waiting.remove(app)
	if app.am.deadlocked {
		s.setDeadlocked(app.am, false)
		s.ams.stale = true
	}
}

// amUsage is what AMs hold on a node, or at and below a queue.
type amUsage struct{ all, deadlocked resource.Vector }

func (u *amUsage) add(am *Container, sign int) {
	u.all.Accumulate(am.Size, sign)
	if am.deadlocked {
		u.deadlocked.Accumulate(am.Size, sign)
	}
}

// chargeAM counts an AM on its node and in its queues or, with a sign of -1, takes it off.
func (s *Scheduler) chargeAM(am *Container, sign int) {
	am.Node.ams.add(am, sign)
	for sh := s.shareOf(am.app, am.Label); sh != nil; sh = sh.parent {
		sh.ams.add(am, sign)
	}
}

// amSet is the AMs that a check takes to stay, while every other container is taken to have ended.
type amSet struct {
	all, deadlocked bool
	// extra is one more, which may be yet to be placed. It is zero if there is none.
	extra placedAM
}

type placedAM struct {
	leaf *share
	node *Node
	size resource.Vector
}

var (
	allAMs        = amSet{all: true}
	deadlockedAMs = amSet{deadlocked: true}
)

func (set *amSet) with(extra placedAM) *amSet { return &amSet{set.all, set.deadlocked, extra} }

func (set *amSet) contains(am *Container) bool { return set.all || set.deadlocked && am.deadlocked }

func (set *amSet) partOf(u *amUsage) resource.Vector {
	switch {
	case set.all:
		return u.all
	case set.deadlocked:
		return u.deadlocked
	}
	return resource.Vector{}
}

// leftOn returns what the AMs leave of a node.
func (set *amSet) leftOn(n *Node) resource.Vector {
	left := n.spec.Size.Sub(set.partOf(&n.ams))
	if n == set.extra.node {
		return left.Sub(set.extra.size)
	}
	return left
}

// heldUnder returns what the AMs hold at and below a share.
func (set *amSet) heldUnder(sh *share) resource.Vector {
	held := set.partOf(&sh.ams)
	if leaf := set.extra.leaf; leaf != nil && leaf.partition == sh.partition && sh.queue.contains(leaf.queue) {
		return held.Add(set.extra.size)
	}
	return held
}

// cappedBy returns the lowest share under whose cap the AMs leave too little for an ask, or nil.
func (set *amSet) cappedBy(ask *Ask) *share {
	for at := ask.share; at != nil; at = at.parent {
		if at.hasCap && !ask.need().FitsIn(at.cap.Sub(set.heldUnder(at))) {
			return at
		}
	}
	return nil
}

// leaveNode reports whether need fits beside the AMs on some node that an ask may use.
func (set *amSet) leaveNode(ask *Ask, need resource.Vector) bool {
	return slices.ContainsFunc(ask.share.partition.index.nodes, func(n *Node) bool {
		return ask.mayUse(n) && need.FitsIn(set.leftOn(n))
	})
}

// leaveRoomFor reports whether an ask fits beside the AMs, on a node and under every cap.
func (set *amSet) leaveRoomFor(ask *Ask) bool {
	return set.cappedBy(ask) == nil && set.leaveNode(ask, ask.need())
}

// inScope reports whether an AM counts against the cap of a share or, if that is nil, is on a node that an ask may use.
func (a *Ask) inScope(am *Container, capped *share) bool {
	if capped == nil {
		return a.mayUse(am.Node)
	}
	return am.Label == capped.partition.label && capped.queue.contains(am.app.queue)
}
