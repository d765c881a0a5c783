package scheduler

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// maxPlaced bounds the time and memory of a trial, since one ask may be for millions of containers.
const maxPlaced = 2 * api.MaxInstances

// trial is a copy of the scheduler on which a change is made, to see what becomes of one ask.
// Its methods stand in for the scheduler's owner.
type trial struct {
	s       *Scheduler
	now     int64
	app     *App
	askID   int64
	started bool // the ask has had a container, which ends the trial
	placed  int  // containers of any application
	// nextAsks has what applications ask for when they get their next container.
	nextAsks map[api.AppID]nextAsk
}

type nextAsk struct {
	spec  AskSpec
	count int
}

// outcome is what a trial has shown. The zero value says that the change cannot be made.
type outcome struct {
	started bool
	// inconclusive says that the result depends on applications which the copy leaves out, or lies beyond maxPlaced.
	inconclusive bool
	// next is why it still waits.
	next Finding
}

// try makes a change on a fresh copy, and schedules. The change reports whether it could be made.
func (a *Advisor) try(change func(*trial) bool) outcome {
	s := a.s.copyWith(a.now, a.s.apps.items)
	t := &trial{s: s, now: a.now, app: s.appByID(a.ask.app.id), askID: a.ask.spec.ID, nextAsks: maps.Clone(a.nextAsks)}
	if !change(t) {
		return outcome{}
	}
	t.place()
	advanced := func(id api.AppID) bool {
		last := s.appByID(id)
		return last == nil || last.containers.len() > 0 || last.admitted != a.s.appByID(id).admitted
	}
	// Admitting all of a kind does not decide the matter for one that has gone ahead of them.
	served := func(id api.AppID) bool { return s.appByID(id) == nil || s.appByID(id).containers.len() > 0 }
	switch {
	case t.started && !slices.ContainsFunc(a.lastOfKind, served):
		return outcome{started: true}
	case t.placed >= maxPlaced, slices.ContainsFunc(a.lastOfKind, advanced):
		return outcome{inconclusive: true}
	}
	return outcome{next: s.Diagnose(t.app)}
}

func (t *trial) isOver() bool { return t.started || t.placed >= maxPlaced }

func (t *trial) place() {
	for !t.isOver() {
		c := t.s.Place(t.now)
		if c == nil {
			return
		}
		t.allocated(c)
	}
}

func (t *trial) allocated(c *Container) {
	t.placed++
	if c.app == t.app && c.Ask == t.askID {
		t.started = true
	}
	if next, ok := t.nextAsks[c.app.id]; ok {
		delete(t.nextAsks, c.app.id)
		t.s.SetAsk(t.now, c.app, next.spec, next.count)
	}
}

// configure goes the way of an operator's request, so a value that would be refused is never advised.
func (t *trial) configure(settings []api.Setting) bool {
	conf, err := t.s.conf.Apply(api.Remedy{Settings: settings}.ConfUpdate())
	if err != nil {
		return false
	}
	t.s.Configure(conf)
	return true
}

// reporting says which ends of containers reach the scheduler together. That can decide who gets their place.
type reporting int

const (
	allAtOnce reporting = iota
	nodeByNode
	oldestFirst // one by one
	newestFirst
	// unlaunchedFirst ends the workers of AMs without a report, as if they had not been launched, and the rest node by node.
	unlaunchedFirst
)

var reportings = []reporting{allAtOnce, nodeByNode, oldestFirst, newestFirst, unlaunchedFirst}

// joins reports whether the ends of two containers come in one report.
func (how reporting) joins(a, b *Container) bool {
	switch how {
	case allAtOnce:
		return true
	case nodeByNode, unlaunchedFirst:
		return a.Node == b.Node
	default:
		return false
	}
}

// endUnlaunched releases the containers that end without a report, and returns the others.
func endUnlaunched(containers []*Container, how reporting, release func(*Container)) (others []*Container) {
	for _, c := range slices.Clone(containers) {
		if how == unlaunchedFirst && c.app.am != nil && !c.Master {
			release(c)
		} else {
			others = append(others, c)
		}
	}
	return others
}

// end calls release for each container, with a pass before each report and one at the end.
func (t *trial) end(containers []*Container, how reporting, release func(*Container)) {
	switch how {
	case allAtOnce, oldestFirst:
	case newestFirst:
		slices.Reverse(containers)
	case nodeByNode, unlaunchedFirst:
		slices.SortStableFunc(containers, func(a, b *Container) int { return strings.Compare(a.Node.name, b.Node.name) })
	}
	for i, c := range containers {
		if i == 0 || !how.joins(containers[i-1], c) {
			t.place()
		}
		release(c)
	}
	t.place()
}

func (t *trial) kill(ids []api.AppID, how reporting) {
	var stopping []*Container
	removeIfEnded := func(app *App) {
		if app.containers.len() == 0 {
			t.s.RemoveApp(app)
		}
	}
	for _, id := range ids {
		app := t.s.appByID(id)
		t.s.DropAsks(app)
		for _, c := range app.containers.items {
			c.Stopping = true
		}
		stopping = append(stopping, endUnlaunched(app.containers.items, how, t.s.Release)...)
		removeIfEnded(app)
		t.place()
	}
	t.end(stopping, how, func(c *Container) {
		t.s.Release(c)
		removeIfEnded(c.app)
	})
}

// resubmit replaces the application by a new one that asks for another size or label.
func (t *trial) resubmit(size resource.Vector, label string) {
	original := t.app
	ask := original.askByID(t.askID)
	spec, count := ask.spec, ask.count
	spec.Size, spec.Label = size, label
	t.app = t.s.AddApp(AppSpec{
		ID: api.AppID{Cluster: math.MaxInt64}, Submitted: t.now,
		User: original.user, Queue: original.queue.conf.Path, Priority: original.priority, Admin: original.admin, Needs: original.needs,
	})
	t.app.LastContainer.Attempt.App = t.app.id
	t.s.SetAsk(t.now, t.app, spec, count)
	t.place()
	t.kill([]api.AppID{original.id}, allAtOnce)
}

// askFor withdraws the ask, and makes a new one of another size.
func (t *trial) askFor(size resource.Vector) {
	ask := t.app.askByID(t.askID)
	spec, count := ask.spec, ask.count
	t.s.SetAsk(t.now, t.app, spec, 0)
	spec.ID, spec.Size = math.MaxInt64, size
	t.askID = spec.ID
	t.s.SetAsk(t.now, t.app, spec, count)
}

// runPreemption lets time pass while preemption has victims, and reports whether it stopped any.
// amsAskAgain has an AM ask for a worker in the place of one that it loses.
func (t *trial) runPreemption(how reporting, amsAskAgain bool) (preempted bool) {
	const maxSteps = 1000
	t.place()
	for range maxSteps {
		if t.isOver() || t.s.preemption.due == 0 {
			break
		}
		t.now = max(t.now, t.s.Next())
		t.place()
		t.s.ServeOutOfTurn(t.now, t.allocated)
		t.place()
		if t.isOver() || t.now < t.s.preemption.due {
			continue
		}
		_, toStop := t.s.Preempt(t.now)
		if len(toStop)+len(t.s.preemption.warned) == 0 {
			break
		}
		replace := func(c *Container) { t.replace(c, amsAskAgain) }
		t.end(endUnlaunched(toStop, how, replace), how, replace)
		preempted = preempted || len(toStop) > 0
	}
	return preempted
}

// replace ends a preempted container, and has its application ask for another. An AM takes all the others with it.
func (t *trial) replace(c *Container, amsAskAgain bool) {
	app := c.app
	if !slices.Contains(app.containers.items, c) {
		return
	}
	lost := []*Container{c}
	if c.Master {
		lost = slices.Clone(app.containers.items)
		t.s.DropAsks(app)
	}
	for _, c := range lost {
		t.s.Release(c)
	}
	if app.am != nil && !amsAskAgain {
		return
	}
	spec, count := AskSpec{ID: c.Ask, Size: c.Size, Priority: c.Priority, Label: c.Label, Master: c.Master}, 0
	if ask := app.askByID(c.Ask); ask != nil {
		spec, count = ask.spec, ask.count
	}
	t.s.SetAsk(t.now, app, spec, count+1)
}
