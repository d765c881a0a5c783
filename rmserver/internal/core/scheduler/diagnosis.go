package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Finding is why an application waits, before it is put into words.
type Finding struct {
	// Reason is empty if the application does not wait.
	Reason api.Reason

	s   *Scheduler
	ask *Ask
	v   verdict
}

// Diagnose finds the first reason that applies to the application's first ask.
// It asks the same questions as a pass, through the same functions.
func (s *Scheduler) Diagnose(app *App) Finding {
	if len(app.asks) == 0 {
		return Finding{}
	}
	f := Finding{s: s, ask: app.asks[0]}
	if f.v = s.firstObstacle(f.ask); !f.v.forGood && s.blockedByOwnMaster(f.ask) {
		f.v.forGood, f.v.ownMaster = true, true
	}
	switch f.Reason = f.v.reason; f.v.reason {
	case api.ReasonCannotAccessNode:
		f.Reason = api.ReasonNoMatchingLabel
	case api.ReasonBehindEarlier, api.ReasonRoomWithheld:
		f.Reason = api.ReasonQueueMaxCapacity
	default:
	}
	return f
}

func (s *Scheduler) firstObstacle(ask *Ask) verdict {
	p, need := ask.share.partition, s.need(ask.spec.Size)
	if len(p.index.nodes) == 0 {
		v := verdict{reason: api.ReasonNoNodes, short: api.Shortfall{Resource: api.ResourceNodes, Asked: 1}, forGood: true}
		if slices.ContainsFunc(s.partitions, func(p *partition) bool { return len(p.index.nodes) > 0 }) {
			v.reason = api.ReasonNoMatchingLabel
		}
		return v
	}
	never, isImpossible := s.impossible(ask)
	if isImpossible && never.reason != api.ReasonQueueMaxCapacity {
		return never
	}
	if ask.app.heldBy != nil {
		v := s.heldVerdict(ask.app)
		v.forGood = v.forGood || isImpossible
		return v
	}
	if len(ask.reservations) == 0 { // or it has passed the limits already
		if v, over := s.overAMLimit(ask); over {
			v.forGood = isImpossible
			return v
		}
		if isImpossible {
			return never
		}
		if v, over := s.overMaximum(ask); over {
			return v
		}
		if v, over := s.overUserLimit(ask); over {
			return v
		}
	}
	if p.index.find(need, need) == nil {
		return verdict{reason: api.ReasonClusterFull, short: s.fullest(ask)}
	}
	if s.nearestNode(ask, need) == nil {
		return verdict{reason: api.ReasonLocalityDelay}
	}
	return s.yieldsTo(ask)
}

// blockedByOwnMaster reports whether an ask could not be placed beside its own
// master, which will not end while it waits for the ask.
func (s *Scheduler) blockedByOwnMaster(ask *Ask) bool {
	own := ask.app.containers.items
	if ask.spec.Master || len(own) == 0 || !own[0].Master || own[0].Label != ask.spec.Label {
		return false
	}
	master, p := own[0], ask.share.partition
	need, both := s.need(ask.spec.Size), s.need(add(ask.spec.Size, master.Size))
	if ask.share.cappedBy(both, true) != nil {
		return true
	}
	largeEnough := 0
	for _, shape := range p.shapes {
		if fits(need, shape.size) {
			largeEnough += shape.nodes
		}
	}
	home := master.Node
	return largeEnough == 1 && home.partition == p && fits(need, home.spec.Size) && !fits(both, home.spec.Size)
}

// yieldsTo explains an ask that nothing of its own holds back: room is being kept
// for one that comes earlier.
func (s *Scheduler) yieldsTo(ask *Ask) verdict {
	w := walk{s: s, p: ask.share.partition}
	w.descend()
	for _, st := range w.steps {
		if st.reason == api.ReasonRoomWithheld && ask.leads(st.app) {
			return verdict{reason: st.reason, short: st.short, at: w.p.shares[s.byPath[st.limit].index]}
		}
	}
	for _, c := range ask.share.classes.items {
		if first := c.wants.items[0]; !first.reserved() {
			if _, never := s.impossible(first.ask); !never {
				if v, over := s.overLimit(first.ask); over && v.reason == api.ReasonQueueMaxCapacity {
					return verdict{reason: api.ReasonBehindEarlier, short: v.short, at: v.at}
				}
			}
		}
	}
	return verdict{reason: api.ReasonClusterFull, short: s.fullest(ask)}
}

// leads reports whether that application is the first in one of the ask's classes.
func (a *Ask) leads(id api.AppID) bool {
	return slices.ContainsFunc([]*class{a.open.class, a.held.class}, func(c *class) bool {
		return c != nil && c.wants.items[0].ask.app.id == id
	})
}

// fullest gives the numbers of a cluster that has no node for the ask.
func (s *Scheduler) fullest(ask *Ask) api.Shortfall {
	p, size := ask.share.partition, ask.spec.Size
	used := most(sub(p.total, p.free), p.root().allocated.size) // which a node that shrank or left can take past the total
	memoryShort := p.memoryOnly || p.free.MemoryMB < size.MemoryMB
	switch {
	case memoryShort || p.free.VCores < size.VCores:
	case len(ask.reservations) > 0:
		memoryShort = ask.reservations[0].free().MemoryMB < size.MemoryMB
	case p.index.anyOpen():
		memoryShort = p.index.tree[1].free.MemoryMB < size.MemoryMB
	default:
		_, memoryShort = p.fraction(add(p.root().used(), size))
	}
	return numbers(memoryShort, size, used, p.total)
}

// Holder is an application that holds what another needs.
type Holder struct {
	App  *App
	Held api.Size
}

// Blockers returns up to limit applications that hold what the finding is short
// of, the largest first.
func (f Finding) Blockers(limit int) []Holder {
	if f.v.ownMaster {
		return []Holder{{f.ask.app, f.ask.app.containers.items[0].Size}}
	} else if f.v.forGood {
		return nil
	}
	me, scope, p := f.ask.app, f.s.queues[0], f.ask.share.partition
	sameUser := f.Reason == api.ReasonUserLimit || f.v.perUser
	switch {
	case f.Reason == api.ReasonMaxParallelApps:
		scope, sameUser = cmp.Or(f.v.gate.queue, scope), f.v.gate.queue == nil
	case f.v.at != nil:
		scope = f.v.at.queue
	}
	candidates := f.s.holdersUnder(scope)
	if f.Reason == api.ReasonMaxParallelApps { // which one that holds nothing can fill too
		candidates = f.s.appsUnder(scope)
	}
	var holders []Holder
	for app := range candidates {
		if sameUser && app.user != me.user {
			continue
		}
		if f.Reason == api.ReasonMaxParallelApps {
			if app.admitted {
				holders = append(holders, Holder{app, app.allocated})
			}
		} else if held := f.heldBy(app); held != (api.Size{}) {
			holders = append(holders, Holder{app, held})
		}
	}
	slices.SortFunc(holders, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(p.part(b.Held), p.part(a.Held)), a.App.id.Compare(b.App.id))
	})
	return holders[:min(limit, len(holders))]
}

// heldBy sums what app has of the kind that the finding is about.
func (f Finding) heldBy(app *App) (held api.Size) {
	counts := func(label string, master bool) bool {
		return label == f.ask.spec.Label && (master || f.Reason != api.ReasonAMLimit)
	}
	for _, c := range app.containers.items {
		if counts(c.Label, c.Master) && (f.Reason != api.ReasonLocalityDelay || f.s.nearness(f.ask, c.Node) >= f.ask.level) {
			held = add(held, c.Size)
		}
	}
	for _, ask := range app.asks {
		if counts(ask.spec.Label, ask.spec.Master) && ask != f.ask {
			held = add(held, times(ask.spec.Size, len(ask.reservations)))
		}
	}
	return held
}
