package scheduler

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Limits interact, and what is freed may go to another application. So no remedy is worked out
// by arithmetic alone: each is tried on a copy of the scheduler, and kept only if it helps there.

// maxCandidates bounds the queues, labels and nodes that are tried for one kind of remedy.
const maxCandidates = 3

// Choices is what the scheduler's owner knows to be possible for an application.
type Choices struct {
	Queues   []string // the leaves that it may be moved to
	Resubmit bool     // its queue would accept a copy of it
	// Nodes has a remedy for each node that it could use if that were in service.
	Nodes []api.Remedy
	// Wait says what waiting is for, if that is not the scheduler's concern.
	Wait string
	// AsksNext returns how many more containers of the same kind any application asks for once it has the one that it waits for.
	AsksNext func(api.AppID) int
}

// Advisor finds the remedies for one wait. It has its own copy of the scheduler, so it may work while that changes.
type Advisor struct {
	Finding
	now        int64
	choices    Choices
	lastOfKind []api.AppID
	nextAsks   map[api.AppID]nextAsk
}

// Advisor returns the advisor of an application that waits.
func (s *Scheduler) Advisor(now int64, app *App, choices Choices) *Advisor {
	apps, lastOfKind := s.appsToCopy(app)
	c := s.copyWith(now, apps)
	a := &Advisor{
		Finding: c.Diagnose(c.appByID(app.id)), now: now, choices: choices, lastOfKind: lastOfKind, nextAsks: map[api.AppID]nextAsk{},
	}
	for _, other := range apps {
		if count := choices.AsksNext(other.id); count > 0 && len(other.asks) > 0 {
			a.nextAsks[other.id] = nextAsk{other.asks[0].spec, count}
		}
	}
	return a
}

// Remedies returns the changes that help: first those after which the application starts, and within each
// group the least drastic first. Waiting comes last.
func (a *Advisor) Remedies() []api.Remedy {
	var starting, others []api.Remedy
	for _, r := range slices.Concat(
		a.restoreNodes(), a.askForLess(), a.raiseLimits(), a.useAnotherLabel(), a.move(), a.raisePriority(),
		a.enablePreemption(), a.addNode(), a.killBlockers(), a.wait(),
	) {
		if r.Starts {
			starting = append(starting, r)
		} else {
			others = append(others, r)
		}
	}
	return append(starting, others...)
}

// ifItHelps returns a remedy with its effect if the application starts, or waits for another reason. Otherwise it returns none.
func (a *Advisor) ifItHelps(r api.Remedy, o outcome) []api.Remedy {
	switch {
	case o.started:
		r.Starts = true
	case o.next.Reason != "" && o.next.Reason != a.Reason:
		r.NextReason = o.next.Reason
	default:
		return nil
	}
	return []api.Remedy{r}
}

// ifItEndsTheWait is [Advisor.ifItHelps] for a change that could trade one obstacle for another. The
// application must start or, if it would have waited forever, come to wait for something that ends.
func (a *Advisor) ifItEndsTheWait(r api.Remedy, o outcome) []api.Remedy {
	nextWaitEnds := o.next.Reason != "" && o.next.waitingHelps()
	if o.started || (nextWaitEnds && !a.waitingHelps()) {
		return a.ifItHelps(r, o)
	}
	return nil
}

// lacksNode reports whether the obstacle is the nodes, and not a limit.
func (f Finding) lacksNode() bool { return f.setting() == "" || f.Reason == api.ReasonLocalityDelay }

// restoreNodes advises returning a node to service, or giving it the features that it lacks.
func (a *Advisor) restoreNodes() (remedies []api.Remedy) {
	candidates := slices.Clip(a.choices.Nodes[:min(len(a.choices.Nodes), maxCandidates)])
	if n := a.v.lacking; n != nil && a.ask.need().FitsIn(n.spec.Size) && n != a.ask.pendingNode() {
		candidates = append(candidates, api.Remedy{Kind: api.RemedyRepairNode, Node: n.name, Text: featureAdvice(n, a.ask.app)})
	}
	for _, r := range candidates {
		o := a.try(func(t *trial) bool {
			spec := t.s.nodes[r.Node].spec
			spec.Unschedulable = false
			spec.Lacks &^= a.ask.app.needs
			t.s.SetNode(r.Node, spec)
			return true
		})
		if o.started || a.lacksNode() {
			remedies = append(remedies, a.ifItHelps(r, o)...)
		}
	}
	return remedies
}

// askForLess advises the largest container that could ever be placed, if the one asked for cannot.
func (a *Advisor) askForLess() []api.Remedy {
	app, staying := a.ask.app, &amSet{}
	if app.am != nil {
		staying = a.s.onlyOwnAM(a.ask)
	}
	size := a.largestBeside(staying)
	if size.IsZero() || staying.leaveRoomFor(a.ask) || a.Reason == api.ReasonNoNodes {
		return nil
	}
	if app.am == nil {
		return a.resubmit(size, a.ask.spec.Label)
	}
	return a.ifItHelps(api.Remedy{Kind: api.RemedyAskForLess, Size: new(size.Size())}, a.try(func(t *trial) bool {
		t.askFor(size)
		return true
	}))
}

// largestBeside returns the largest container, up to the size of the ask, that fits beside some AMs. It is zero if none does.
// A request is rounded up to a multiple of the minimum allocation, so the result is one.
func (f Finding) largestBeside(ams *amSet) (largest resource.Vector) {
	p := f.ask.share.partition
	limit := f.s.RoundUp(f.ask.spec.Size).Min(resource.FromSize(f.ask.app.queue.conf.MaxAllocation))
	for at := f.ask.share; at != nil; at = at.parent {
		limit = limit.Min(at.cap.Remaining(ams.heldUnder(at)))
	}
	for _, n := range p.index.nodes {
		size := limit.Min(ams.leftOn(n))
		for t := range resource.NumTypes {
			if !p.enforces(t) {
				size[t] = limit[t]
			}
		}
		size = size.RoundTo(f.s.minAllocation, resource.Floor)
		if f.ask.mayUse(n) && f.s.minAllocation.FitsIn(size) && closerTo(limit, size, largest) {
			largest = size
		}
	}
	return largest
}

// closerTo reports whether a falls less short of goal than b does, in the resource of which it has least.
func closerTo(goal, a, b resource.Vector) bool {
	least := func(v resource.Vector) float64 {
		fraction := 1.0
		for t := range resource.NumTypes {
			fraction = min(fraction, float64(v[t])/float64(goal[t]))
		}
		return fraction
	}
	return least(a) > least(b)
}

// useAnotherLabel advises nodes that exist, if none with the application's label is open to it.
func (a *Advisor) useAnotherLabel() []api.Remedy {
	if a.Reason != api.ReasonNoMatchingLabel {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(a.s.partitions), func(p *partition) bool {
		return len(p.index.nodes) == 0 || !a.ask.app.queue.conf.CanUse(p.label)
	})
	for _, p := range others[:min(len(others), maxCandidates)] {
		if found := a.resubmit(a.s.RoundUp(a.ask.spec.Size), p.label); found != nil {
			return found
		}
	}
	return nil
}

// resubmit never advises a copy of an application that has run, or one that its queue would refuse or give another label.
func (a *Advisor) resubmit(size resource.Vector, label string) []api.Remedy {
	leaf := a.ask.app.queue.conf
	accepted := a.choices.Resubmit && size.FitsIn(resource.FromSize(leaf.MaxAllocation)) && leaf.CanUse(label)
	relabelled := label == "" && leaf.DefaultLabel != ""
	if a.ask.app.started || !accepted || relabelled {
		return nil
	}
	r := api.Remedy{Kind: api.RemedyResubmit, Size: new(size.Size()), NodeLabel: label}
	return a.ifItEndsTheWait(r, a.try(func(t *trial) bool {
		t.resubmit(size, label)
		return true
	}))
}

// move advises another queue, if the obstacle is a limit. It tries those that use least of their guarantee.
func (a *Advisor) move() []api.Remedy {
	if a.lacksNode() {
		return nil
	}
	var targets []*share
	for _, path := range a.choices.Queues {
		sh := a.ask.share.partition.shares[a.s.byPath[path].index]
		if !sh.queue.parallel.full() && sh.alwaysCappedBy(a.ask.need()) == nil {
			targets = append(targets, sh)
		}
	}
	slices.SortFunc(targets, func(x, y *share) int { return x.currentRank().compare(y.currentRank()) })
	for _, sh := range targets[:min(len(targets), maxCandidates)] {
		r := api.Remedy{Kind: api.RemedyMove, Queue: sh.queue.conf.Path}
		found := a.ifItEndsTheWait(r, a.try(func(t *trial) bool {
			t.s.Move(t.app, r.Queue)
			return true
		}))
		if found != nil {
			return found
		}
	}
	return nil
}

// raisePriority advises the lowest priority that passes all who wait in the queue, if one of them would be served first.
func (a *Advisor) raisePriority() []api.Remedy {
	app := a.ask.app
	ahead := app.queue.waiting.items[:app.queue.waiting.rank(app)]
	competes := func(other *App) bool {
		_, futile := a.s.futile(other.asks[0])
		return !futile && other.asks[0].share == a.ask.share
	}
	if app.queue.conf.Fair || !a.waitingHelps() || !slices.ContainsFunc(ahead, competes) {
		return nil
	}
	first := ahead[0]
	priority := int64(first.priority)
	if byID(first, app) < 0 { // among equals, the older goes first
		priority++
	}
	if priority > int64(a.s.conf.MaxPriority) {
		return nil
	}
	r := api.Remedy{Kind: api.RemedyPriority, Priority: new(int32(priority))}
	o := a.try(func(t *trial) bool {
		t.s.SetPriority(t.app, *r.Priority)
		return true
	})
	r.Starts = o.started
	// A reserved node stays reserved, whatever the order.
	reserves := func(other *App) bool { return len(other.asks[0].reservations) > 0 }
	if !o.started && slices.ContainsFunc(ahead, reserves) {
		return nil
	}
	return []api.Remedy{r}
}

// addNode advises a node on which the application starts. That may have to be larger than the container: others
// come first, a maximum is a percentage of the nodes, and an AM needs room for a worker.
func (a *Advisor) addNode() (best []api.Remedy) {
	if !a.lacksNode() || a.Reason == api.ReasonLocalityDelay {
		return nil
	}
	const name, maxMultiple = "(new)", 16 // no agent can have that name
	spec := NodeSpec{Label: a.ask.spec.Label, Rack: api.DefaultRack}
	access := a.labelAccess() // a node is no use to a queue that may not use its label
	one := a.s.RoundUp(a.ask.spec.Size)
	var sizes []resource.Vector
	for multiple := int64(1); multiple <= maxMultiple; multiple *= 2 {
		sizes = append(sizes, one.Times(multiple))
	}
	for _, spec.Size = range append(sizes, one.Times(2).Add(a.ask.share.partition.root().pending.size)) {
		o := a.try(func(t *trial) bool {
			t.s.SetNode(name, spec)
			return access == nil || t.configure(access)
		})
		r := api.Remedy{Kind: api.RemedyAddNode, Size: new(spec.Size.Size()), NodeLabel: spec.Label, Settings: access}
		r.Java = a.ask.app.needs&Java != 0
		if len(a.s.nodes) == 0 && spec.Label == "" {
			r.Text = fmt.Sprintf("Start a node of %v with rmserver node, or run the server without --no-node.", spec.Size)
			if r.Java {
				r.Text += " The node must have Java."
			}
		}
		found := a.ifItHelps(r, o)
		if o.started {
			return found
		}
		// If waiting ends the wait anyway, a node on which it would not start is no help.
		if best == nil && !a.waitingHelps() {
			best = found
		}
	}
	return best
}

// killBlockers advises the fewest of the largest blockers that have to end.
func (a *Advisor) killBlockers() []api.Remedy {
	const maxKilled = 10
	r := api.Remedy{Kind: api.RemedyKill}
	var ids []api.AppID
	for _, b := range a.Blockers(maxKilled) {
		if b.App == a.ask.app || a.s.endsWith(a.ask.app, b.App) {
			continue
		}
		ids, r.Applications = append(ids, b.App.id), append(r.Applications, b.App.id.String())
		kill := func(how reporting) outcome {
			return a.try(func(t *trial) bool {
				t.kill(ids, how)
				return true
			})
		}
		o := kill(allAtOnce)
		differs := func(how reporting) bool {
			other := kill(how)
			return other.started != o.started || other.next.Reason != o.next.Reason
		}
		if found := a.ifItEndsTheWait(r, o); found != nil && !slices.ContainsFunc(reportings[1:], differs) {
			return found
		}
	}
	return nil
}

func (a *Advisor) wait() []api.Remedy {
	r := api.Remedy{Kind: api.RemedyWait, Text: a.choices.Wait}
	switch {
	case r.Text != "":
	case !a.waitingHelps():
		return nil
	case a.Reason == api.ReasonLocalityDelay:
		r.Text = fmt.Sprintf("Wait at most %s, after which it takes any node.", api.FormatDuration(a.s.conf.Locality.Round))
	case a.Reason == api.ReasonAMDeadlock:
		r.Text = "Wait until a blocker is preempted."
	case a.Reason == api.ReasonNoIsolation && a.ask.pendingNode() != nil:
		r.Text = fmt.Sprintf("Wait for the containers on node %s to end. If administrators keep it busy, drain it until they have.",
			a.ask.pendingNode().name)
	case a.Reason == api.ReasonMaxParallelApps:
		r.Text = "Wait for other applications to end."
	}
	return []api.Remedy{r}
}
