package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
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
// It makes the same checks as a pass, through the same functions.
func (s *Scheduler) Diagnose(app *App) Finding {
	if len(app.asks) == 0 {
		return Finding{}
	}
	ask := app.asks[0]
	f := Finding{s: s, ask: ask, v: s.firstObstacle(ask)}
	switch f.v.reason {
	case api.ReasonCannotAccessNode:
		f.Reason = api.ReasonNoMatchingLabel
	case api.ReasonBehindEarlier, api.ReasonRoomWithheld:
		f.Reason = api.ReasonQueueMaxCapacity
	default:
		f.Reason = f.v.reason
	}
	return f
}

var noNodes = verdict{reason: api.ReasonNoNodes, short: api.Shortfall{Resource: api.ResourceNodes, Asked: 1}, permanent: true}

func (s *Scheduler) firstObstacle(ask *Ask) verdict {
	p := ask.share.partition
	if len(p.index.nodes) == 0 {
		v := noNodes
		othersHaveNodes := slices.ContainsFunc(s.partitions, func(p *partition) bool { return len(p.index.nodes) > 0 })
		if othersHaveNodes && !slices.ContainsFunc(s.outOfService.items, ask.hasLabelOf) {
			v.reason = api.ReasonNoMatchingLabel
		}
		return v
	}
	never, impossible := s.impossible(ask)
	if impossible && never.at == nil && slices.ContainsFunc(s.outOfService.items, ask.couldUse) {
		return noNodes
	}
	if impossible && never.reason != api.ReasonQueueMaxCapacity {
		return never
	}
	if ask.app.heldBy != nil {
		v := s.heldVerdict(ask.app)
		v.permanent = v.permanent || impossible
		return v
	}
	if v, blocked := s.deadlockVerdict(ask); blocked && !impossible { // fault point: diagnose-deadlock
		return v
	}
	// An ask with a reservation has passed the limits already.
	if len(ask.reservations) == 0 {
		if v, over := s.overAMLimit(ask); over {
			v.permanent = impossible
			return v
		}
		if impossible {
			return never
		}
		if v, over := s.overMaximum(ask); over {
			return v
		}
		if v, over := s.overUserLimit(ask); over { // fault point: diagnose-user-limit
			return v
		}
	}
	if v, refused := s.crowdsOutWorkers(ask, len(ask.reservations) > 0); refused {
		return v
	}
	if ask.freeNode() == nil {
		if n := ask.lackingNode(false); n != nil {
			return lackingNodeVerdict(ask, cmp.Or(ask.pendingNode(), n))
		}
		if ask.excludesFreeNode() {
			return nodesExcluded
		}
		return clusterFull(ask)
	}
	if s.nearestNode(ask) == nil {
		return verdict{reason: api.ReasonLocalityDelay}
	}
	return s.behindEarlierAsk(ask)
}

// deadlockVerdict refuses an ask that deadlocked AMs are in the way of. If its own is enough for that, it blames only that one.
func (s *Scheduler) deadlockVerdict(ask *Ask) (verdict, bool) {
	if !s.blockedByOwnAM(ask) {
		return s.blockedByDeadlock(ask)
	}
	v := verdict{reason: api.ReasonAMDeadlock, at: s.onlyOwnAM(ask).cappedBy(ask), permanent: true, blockedByOwnAM: true}
	if v.at != nil {
		v.short = shortfall(ask.spec.Size, ask.app.am.Size, v.at.cap)
	}
	return v, true
}

// behindEarlierAsk explains an ask that passes every check of its own: the resources
// are being kept for one that comes earlier.
func (s *Scheduler) behindEarlierAsk(ask *Ask) verdict {
	w := walk{s: s, p: ask.share.partition}
	w.run()
	for _, st := range w.steps {
		if st.reason == api.ReasonRoomWithheld && ask.inClassOf(st.app) {
			return verdict{reason: st.reason, short: st.short, at: w.p.shares[s.byPath[st.limitingQueue].index]}
		}
	}
	for _, class := range ask.share.classes.items {
		if first := class.first(); !first.isReserved() && s.holdsUpOthers(first.ask) {
			v, _ := s.overMaximum(first.ask)
			return verdict{reason: api.ReasonBehindEarlier, short: v.short, at: v.at}
		}
	}
	return clusterFull(ask)
}

// inClassOf reports whether that application is the first in one of the ask's classes,
// so that its step in a walk stands for the ask too.
func (a *Ask) inClassOf(id api.AppID) bool {
	return slices.ContainsFunc([]*requestClass{a.unreserved.class, a.reserved.class}, func(c *requestClass) bool {
		return c != nil && c.first().ask.app.id == id
	})
}

// clusterFull is the verdict for an ask that fits on no node now.
func clusterFull(ask *Ask) verdict {
	p, size := ask.share.partition, ask.spec.Size
	var t resource.Type
	switch {
	case p.memoryOnly:
		t = resource.Memory
	case !size.FitsIn(p.free):
		t = lacking(size, p.free)
	case len(ask.reservations) > 0:
		t = lacking(size, ask.reservations[0].free)
	case p.index.anyAvailable():
		t = lacking(size, p.index.mostFree())
	default:
		_, t = p.dominant(p.root().used().Add(size).Fractional())
	}
	// Containers on a node that is out of service take nothing from the others.
	return verdict{reason: api.ReasonClusterFull, short: shortfallOf(t, size, p.total.Sub(p.free), p.total)}
}

func (a *Ask) hasLabelOf(n *Node) bool { return n.spec.Label == a.spec.Label }

// couldUse reports whether the ask would fit on a node, if that were in service and empty.
func (a *Ask) couldUse(n *Node) bool {
	return a.hasLabelOf(n) && n.spec.accepts(a.app) && a.allows(n) && a.need().FitsIn(n.spec.Size)
}

// NodesOutOfService yields, by name, the unschedulable nodes on which the waiting container would fit.
func (f Finding) NodesOutOfService(yield func(*Node) bool) {
	for _, n := range f.s.outOfService.items {
		if f.ask.couldUse(n) && !yield(n) {
			return
		}
	}
}

// Blocker is an application that holds what another needs.
type Blocker struct {
	App *App
	// Reserved is the part of Held that is no container yet.
	Held, Reserved resource.Vector
}

// Blockers returns up to limit applications that hold what the finding is short
// of, the largest first.
func (f Finding) Blockers(limit int) []Blocker {
	p, blockers := f.ask.share.partition, f.unsortedBlockers()
	slices.SortFunc(blockers, func(a, b Blocker) int {
		return cmp.Or(cmp.Compare(p.fraction(b.Held), p.fraction(a.Held)), a.App.id.Compare(b.App.id))
	})
	return blockers[:min(limit, len(blockers))]
}

func (f Finding) unsortedBlockers() []Blocker {
	switch {
	case f.v.blockedByOwnAM:
		return []Blocker{{App: f.ask.app, Held: f.ask.app.am.Size}}
	case f.Reason == api.ReasonAMDeadlock, f.Reason == api.ReasonNoRoomForWorkers:
		return f.blockingAMs()
	case f.v.permanent:
		return nil
	case f.Reason == api.ReasonMaxParallelApps:
		var blockers []Blocker
		for app := range f.admittedApps {
			blockers = append(blockers, Blocker{App: app, Held: app.allocated})
		}
		return blockers
	}
	return f.holders()
}

// admittedApps yields those that fill the finding's max-parallel-apps, even if they hold nothing.
func (f Finding) admittedApps(yield func(*App) bool) {
	q := f.v.parallelLimit.queue
	for app := range f.s.appsUnder(cmp.Or(q, f.s.queues[0])) {
		if app.admitted && (q != nil || app.user == f.ask.app.user) && !yield(app) {
			return
		}
	}
}

// holders returns the applications whose resources count against the finding's limit.
func (f Finding) holders() []Blocker {
	scope := f.s.queues[0]
	if f.v.at != nil {
		scope = f.v.at.queue
	}
	perUser := f.Reason == api.ReasonUserLimit || f.v.perUser
	var blockers []Blocker
	for app := range f.s.holdersUnder(scope) {
		if perUser && app.user != f.ask.app.user {
			continue
		}
		if b := f.heldBy(app); !b.Held.IsZero() {
			blockers = append(blockers, b)
		}
	}
	return blockers
}

// heldBy sums the containers and reservations of app that the finding is about.
func (f Finding) heldBy(app *App) Blocker {
	counts := func(label string, am bool) bool {
		return label == f.ask.spec.Label && (am || f.Reason != api.ReasonAMLimit)
	}
	var allocated, reserved resource.Vector
	for _, c := range app.containers.items {
		if counts(c.Label, c.Master) && f.isAbout(c) {
			allocated.Accumulate(c.Size, 1)
		}
	}
	for _, ask := range app.asks {
		if counts(ask.spec.Label, ask.spec.Master) && ask != f.ask {
			reserved.Accumulate(ask.spec.Size, len(ask.reservations))
		}
	}
	return Blocker{App: app, Held: allocated.Add(reserved), Reserved: reserved}
}

// isAbout is false for a container whose end would not lift the finding.
func (f Finding) isAbout(c *Container) bool {
	switch f.Reason {
	case api.ReasonLocalityDelay:
		return f.s.localityOf(f.ask, c.Node) >= f.ask.level
	case api.ReasonClusterFull, api.ReasonNoIsolation, api.ReasonNoNodeAddress, api.ReasonNoJava, api.ReasonNodesExcluded:
		return !c.Node.spec.Unschedulable && c.Node.spec.accepts(f.ask.app) && f.ask.allows(c.Node)
	case api.ReasonAMLimit:
		return f.v.perUser || !c.deadlocked
	default:
		return true
	}
}
