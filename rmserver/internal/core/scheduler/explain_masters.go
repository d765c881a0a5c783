package scheduler

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// limitOnAMs names what the AMs of a finding fill, which is the nodes or a queue's maximum, and how to enlarge it.
func (f Finding) limitOnAMs(d *api.Diagnosis) (where, enlarge string) {
	if f.v.at == nil {
		return "on any node that it may use", "add " + f.anotherNode()
	}
	capped := f.v.at.queue.conf
	d.Setting = capped.LabelKey(f.ask.spec.Label, queueconf.KeyMaxCapacity)
	_, _, limit := formatShortfall(f.v.short)
	return fmt.Sprintf("under the maximum of queue %s, which is %s", capped.Path, limit), "raise " + d.Setting
}

func (f Finding) explainNoRoomForWorkers(d *api.Diagnosis) {
	where, enlarge := f.limitOnAMs(d)
	d.Message = fmt.Sprintf("The ApplicationMaster asks for %v, but beside it and the AMs that already run, "+
		"a worker would not fit %s.", f.ask.spec.Size, where)
	d.Remedy = fmt.Sprintf("Wait for a blocker to end, or %s.", enlarge)
}

func (f Finding) explainDeadlock(d *api.Diagnosis) {
	size := f.ask.spec.Size
	where, enlarge := f.limitOnAMs(d)
	if f.v.at == nil {
		enlarge += fmt.Sprintf(" that has at least %v", f.nodeThatEndsDeadlock())
	}
	switch {
	case f.v.blockedByOwnAM:
		d.Message = fmt.Sprintf("The application asks for %v, which can never fit beside its own ApplicationMaster of %v %s.",
			size, f.ask.app.am.Size, where)
		d.Remedy = fmt.Sprintf("Have it ask for at most %v, or %s.", f.largestBesideOwnAM(), enlarge)
		if f.largestBesideOwnAM().IsZero() {
			d.Remedy = fmt.Sprintf("Submit it again with a smaller ApplicationMaster, or %s.", enlarge)
		}
		return
	case f.ask.spec.Master:
		d.Message = fmt.Sprintf("The ApplicationMaster asks for %v, but it and a worker do not fit beside the blockers %s.", size, where)
	default:
		d.Message = fmt.Sprintf("The application asks for %v, which does not fit beside the blockers %s.", size, where)
	}
	d.Message += " They are ApplicationMasters that wait for containers which they can never get, so they will not end by themselves."
	d.Remedy = fmt.Sprintf("Kill blockers until it fits, or %s.", enlarge)
	if slices.ContainsFunc(f.blockingAMs(), func(b Blocker) bool { return b.App != f.ask.app && b.App.am.PreemptAt != 0 }) {
		d.WaitingHelps = true
		d.Remedy = fmt.Sprintf("Wait until a blocker is preempted, kill blockers until it fits, or %s.", enlarge)
	}
}

// nodeThatEndsDeadlock returns the size of a node that would take the ask. An AM needs room for a worker too.
func (f Finding) nodeThatEndsDeadlock() resource.Vector {
	if f.ask.spec.Master {
		return f.ask.spec.Size.Times(2)
	}
	return f.ask.spec.Size
}

// largestBesideOwnAM returns the largest container, up to the size of the ask, that fits beside its AM. It is zero if none does.
func (f Finding) largestBesideOwnAM() (largest resource.Vector) {
	own, p := f.s.onlyOwnAM(f.ask), f.ask.share.partition
	limit := f.ask.spec.Size
	for at := f.ask.share; at != nil; at = at.parent {
		limit = limit.Min(at.cap.Remaining(own.heldUnder(at)))
	}
	for _, n := range p.index.nodes {
		size := limit.Min(own.leftOn(n)).RoundTo(f.s.minAllocation, resource.Floor)
		for t := range resource.NumTypes {
			if !p.enforces(t) {
				size[t] = limit[t]
			}
		}
		if f.ask.mayUse(n) && f.s.minAllocation.FitsIn(size) && p.fraction(size) > p.fraction(largest) {
			largest = size
		}
	}
	return largest
}

// explainStuckBlockers corrects the diagnosis of a limit that is filled by applications which can never end.
func explainStuckBlockers(d *api.Diagnosis) {
	d.WaitingHelps = false
	d.Message += " The limit is filled by applications that wait for containers which they can never get, so they will not end."
	d.Remedy = fmt.Sprintf("Raise %s, or kill the blockers.", d.Setting)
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
			blockers = append(blockers, Blocker{am.app, am.Size})
		}
	}
	return blockers
}
