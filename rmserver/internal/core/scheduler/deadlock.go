package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// ApplicationMasters are deadlocked if each asks for a container that does not fit beside
// them all. Most often that is one AM, whose ask does not fit beside itself. None of them
// will end, so an ask that does not fit beside them is passed over: no node is reserved for
// it, and nothing is withheld for it under a maximum.

// suspectDeadlock must follow new asks of an AM. One that fits beside every AM cannot be part of a deadlock.
func (s *Scheduler) suspectDeadlock(asks ...*Ask) {
	s.ams.stale = s.ams.stale || !s.allFitBeside(&allAMs, asks)
}

func (s *Scheduler) allFitBeside(set *amSet, asks []*Ask) bool {
	return !slices.ContainsFunc(asks, func(ask *Ask) bool {
		_, impossible := s.impossible(ask)
		return impossible || !set.leaveRoomFor(ask)
	})
}

// findDeadlocks starts with every AM that waits, and takes away each one that could be
// served beside those that are left, and so could end. The rest are deadlocked.
func (s *Scheduler) findDeadlocks() {
	for _, app := range s.ams.waiting.items {
		s.setDeadlocked(app.am, true)
	}
	for before := -1; before != s.ams.deadlocked; {
		before = s.ams.deadlocked
		for _, app := range s.ams.waiting.items {
			if app.am.deadlocked && s.allFitBeside(&deadlockedAMs, app.asks) {
				s.setDeadlocked(app.am, false)
			}
		}
	}
	// Which nodes an ask may reserve depends on the result. That includes the asks of an AM that is being preempted.
	for _, am := range s.ams.all.items {
		am.app.enqueue()
	}
}

func (s *Scheduler) setDeadlocked(am *Container, deadlocked bool) {
	if am.deadlocked == deadlocked {
		return
	}
	s.chargeAM(am, -1)
	am.deadlocked = deadlocked
	s.chargeAM(am, 1)
	if deadlocked {
		s.ams.deadlocked++
	} else {
		s.ams.deadlocked--
	}
}

// deadlockedOfUser returns what the deadlocked AMs of an ask's user hold in its leaf.
func (s *Scheduler) deadlockedOfUser(ask *Ask) (held resource.Vector) {
	if ask.share.ams.deadlocked.IsZero() {
		return held
	}
	for _, app := range s.ams.waiting.items {
		if app.am.deadlocked && app.user == ask.app.user && ask.inScope(app.am, ask.share) {
			held = held.Add(app.am.Size)
		}
	}
	return held
}

// futile refuses an ask that waiting cannot help, because it is impossible or deadlocked AMs are in its way.
func (s *Scheduler) futile(ask *Ask) (verdict, bool) {
	if v, impossible := s.impossible(ask); impossible {
		return v, true
	}
	return s.blockedByDeadlock(ask)
}

func (s *Scheduler) blockedByDeadlock(ask *Ask) (verdict, bool) {
	if s.ams.deadlocked == 0 {
		return verdict{}, false
	}
	v := verdict{reason: api.ReasonAMDeadlock, at: deadlockedAMs.cappedBy(ask), permanent: true}
	if v.at != nil {
		v.short = shortfall(ask.spec.Size, v.at.ams.deadlocked, v.at.cap)
		return v, true
	}
	for _, n := range ask.share.partition.index.nodes {
		if !ask.mayUse(n) || !ask.need().FitsIn(deadlockedAMs.leftOn(n)) {
			continue
		}
		if !ask.spec.Master {
			return verdict{}, false
		}
		crowded, refused := s.leavesNoWorker(&deadlockedAMs, ask, n)
		if !refused {
			return verdict{}, false
		}
		v.at, v.short = crowded.at, crowded.short
	}
	return v, true
}

// blockedByOwnAM reports whether an ask could never be placed beside its own AM, even with every other one gone.
func (s *Scheduler) blockedByOwnAM(ask *Ask) bool {
	am := ask.app.am
	return am != nil && am.deadlocked && !s.onlyOwnAM(ask).leaveRoomFor(ask)
}

// onlyOwnAM returns the set of just the AM that has made an ask.
func (s *Scheduler) onlyOwnAM(ask *Ask) *amSet {
	am := ask.app.am
	return &amSet{extra: placedAM{s.shareOf(ask.app, am.Label), am.Node, am.Size}}
}

// nodeBlockedByOwnAM returns the node of the ask's AM, if the ask would fit there but for that AM. Otherwise it returns nil.
func (a *Ask) nodeBlockedByOwnAM() *Node {
	am := a.app.am
	if am == nil || am.deadlocked {
		return nil
	}
	if left := deadlockedAMs.leftOn(am.Node); a.need().FitsIn(left) && !a.need().FitsIn(left.Sub(am.Size)) {
		return am.Node
	}
	return nil
}
