package scheduler

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// limitOnAMs names what the AMs of a finding fill, which is the nodes or a queue's maximum.
func (f Finding) limitOnAMs() string {
	if f.v.at == nil {
		return "on any node that it may use"
	}
	_, _, limit := formatShortfall(f.v.short)
	return fmt.Sprintf("under the maximum of queue %s, which is %s", f.v.at.queue.conf.Path, limit)
}

func (f Finding) explainNoRoomForWorkers() string {
	return fmt.Sprintf("The ApplicationMaster asks for %v, but beside it and the AMs that already run, "+
		"a worker would not fit %s.", f.ask.spec.Size, f.limitOnAMs())
}

func (f Finding) explainDeadlock() string {
	const neverEnd = "They are ApplicationMasters that wait for containers which they can never get, so they will not end by themselves."
	size, where := f.ask.spec.Size, f.limitOnAMs()
	switch {
	case f.v.blockedByOwnAM:
		return fmt.Sprintf("The application asks for %v, which can never fit beside its own ApplicationMaster of %v %s.",
			size, f.ask.app.am.Size, where)
	case f.ask.spec.Master:
		return fmt.Sprintf("The ApplicationMaster asks for %v, but it and a worker do not fit beside the blockers %s. %s",
			size, where, neverEnd)
	default:
		return fmt.Sprintf("The application asks for %v, which does not fit beside the blockers %s. %s", size, where, neverEnd)
	}
}

// stuckAppsFillLimit reports whether the finding's max-parallel-apps stays full once all that can end has ended.
func (f Finding) stuckAppsFillLimit() bool {
	waitsForever := func(ask *Ask) bool {
		_, futile := f.s.futile(ask)
		return futile || f.s.deadlockedAMsFillLimit(ask)
	}
	left := f.v.short.Used
	for app := range f.admittedApps {
		if !slices.ContainsFunc(app.asks, waitsForever) {
			left--
		}
		if left < f.v.short.Limit {
			return false
		}
	}
	return true
}

// deadlockedAMsFillLimit reports whether a user's deadlocked AMs keep their next one over their AM limit, even at its highest.
func (s *Scheduler) deadlockedAMsFillLimit(ask *Ask) bool {
	held, p := s.deadlockedOfUser(ask), ask.share.partition
	if !ask.spec.Master || held.IsZero() {
		return false
	}
	highest := p.fraction(s.userAMLimit(ask.share, 1))
	return p.fraction(held.Add(ask.spec.Size)) > highest && highest < p.fraction(ask.share.maximum)
}

// blockingAMs returns the AMs in the way of an ask that is refused because of them.
func (f Finding) blockingAMs() []Blocker {
	var blockers []Blocker
	for _, am := range f.s.ams.all.items {
		if !f.ask.inScope(am, f.v.at) && am != f.v.displaced {
			continue
		}
		// On a node that is too small for the ask, a deadlocked AM is not in its way.
		inTheWay := am.deadlocked && (f.v.at != nil || f.ask.spec.Master || f.ask.need().FitsIn(am.Node.spec.Size))
		if inTheWay || f.Reason == api.ReasonNoRoomForWorkers {
			blockers = append(blockers, Blocker{App: am.app, Held: am.Size})
		}
	}
	return blockers
}
