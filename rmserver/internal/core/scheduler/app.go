package scheduler

import (
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// AppSpec describes an application.
type AppSpec struct {
	ID          api.AppID
	User, Queue string
	Priority    int32
	Submitted   int64
	Parent      api.AppID // that submitted it, or the zero id
	Admin       bool      // an administrator submitted it
	// Needs is what its nodes must have. Unless Admin is set, they must have Isolation too.
	Needs Features
	// Started says that it has had a container, so max-parallel-apps has admitted it.
	Started bool
}

// App is an application as the scheduler sees it.
type App struct {
	// LastContainer is the id given out last. The owner sets it when an attempt begins.
	LastContainer api.ContainerID

	id        api.AppID
	parent    api.AppID
	user      string
	admin     bool
	needs     Features
	blacklist Places
	priority  int32
	submitted int64
	queue     *queue

	started  bool           // it has had a container
	admitted bool           // by max-parallel-apps
	heldBy   *parallelLimit // nil if it is admitted

	asks       []*Ask // those that need a container, in scheduling order
	containers ordered[*Container]
	am         *Container // that of its ApplicationMaster, or nil
	amWaits    bool       // it is in masters.waiting
	allocated  resource.Vector
	holdings   int     // the number of its containers and reservations
	fairLoad   float64 // its sort key under fair ordering, as of when it was enqueued
	waiting    bool    // it is in queue.waiting
	editing    bool
}

// ID returns the application's id.
func (a *App) ID() api.AppID { return a.id }

// Usage returns what the application has, what is reserved for it, and what it
// still asks for.
func (a *App) Usage() (allocated, reserved, pending resource.Vector) {
	for _, ask := range a.asks {
		reserved.Accumulate(ask.spec.Size, len(ask.reservations))
		pending.Accumulate(ask.spec.Size, ask.count)
	}
	return a.allocated, reserved, pending
}

// Reservations returns the number of nodes that are reserved for the application.
func (a *App) Reservations() (n int) {
	for _, ask := range a.asks {
		n += len(ask.reservations)
	}
	return n
}

// AddApp puts an application in a leaf. It checks nothing: see [Scheduler.CheckAccepts].
func (s *Scheduler) AddApp(spec AppSpec) *App {
	app := &App{
		id: spec.ID, user: spec.User, admin: spec.Admin, needs: spec.Needs, priority: spec.Priority, submitted: spec.Submitted,
		admitted: spec.Started, started: spec.Started, parent: spec.Parent,
	}
	if !spec.Admin {
		app.needs |= Isolation
	}
	app.containers.cmp = byContainerID
	s.apps.insert(app)
	s.attach(app, s.byPath[spec.Queue])
	return app
}

// RemoveApp forgets an application that has no asks and no containers.
func (s *Scheduler) RemoveApp(app *App) {
	s.apps.remove(app)
	s.admitHeld(s.detach(app))
}

// Move puts an application, with its containers and asks, in another leaf. Capacity is
// not checked, but one that has not started must pass max-parallel-apps again.
func (s *Scheduler) Move(app *App, path string) {
	limits := s.detach(app)
	app.admitted = app.started
	s.attach(app, s.byPath[path])
	s.admitHeld(limits)
	s.ams.stale = s.ams.stale || app.amWaits
	for _, p := range s.partitions {
		s.dropForbiddenReservations(p)
	}
}

// SetPriority changes an application's place in its leaf.
func (s *Scheduler) SetPriority(app *App, priority int32) {
	s.detach(app)
	app.priority = priority
	s.attach(app, app.queue)
}

func (s *Scheduler) attach(app *App, q *queue) {
	app.queue, app.waiting = q, false
	q.apps.insert(app)
	s.admitOrHold(app)
	for _, ask := range app.asks {
		ask.share = s.shareOf(app, ask.spec.Label)
	}
	s.account(app, 1)
	app.enqueue()
}

// detach undoes attach, and returns the limits that may now admit another application.
func (s *Scheduler) detach(app *App) []*parallelLimit {
	app.dequeue()
	s.account(app, -1)
	app.queue.apps.remove(app)
	return s.leaveLimits(app)
}

// account adds an application's containers and asks to its queue's totals or, with a sign of -1, subtracts them.
func (s *Scheduler) account(app *App, sign int) {
	q := app.queue
	for at := q; at != nil; at = at.parent {
		at.appCount += sign
	}
	addCount(q.appsByUser, app.user, sign)
	for _, c := range app.containers.items {
		s.chargeContainer(c, sign)
	}
	for _, ask := range app.asks {
		ask.addPending(sign * ask.count)
		ask.chargeReservations(sign * len(ask.reservations))
	}
}

// addHoldings counts n more containers or reservations. n may be negative.
func (a *App) addHoldings(n int) {
	before := a.holdings
	a.holdings += n
	if before == 0 && a.holdings > 0 {
		a.queue.holding.insert(a)
	} else if before > 0 && a.holdings == 0 {
		a.queue.holding.remove(a)
	}
}

// enqueue brings the application's place in its leaf, and those of its asks, up to date.
func (a *App) enqueue() {
	if a.queue.conf.Fair && !a.waiting {
		a.fairLoad = a.currentFairLoad()
	}
	waiting := len(a.asks) > 0
	if waiting && !a.waiting {
		a.queue.waiting.insert(a)
	} else if !waiting && a.waiting {
		a.queue.waiting.remove(a)
	}
	a.waiting = waiting
	for _, ask := range a.asks {
		ask.enqueue()
	}
}

func (a *App) dequeue() {
	if a.waiting {
		a.queue.waiting.remove(a)
		a.waiting = false
	}
	for _, ask := range a.asks {
		ask.dequeue()
	}
}

// currentFairLoad counts only memory, as Hadoop's fair ordering does.
func (a *App) currentFairLoad() float64 {
	allocated, reserved, pending := a.Usage()
	load := float64(allocated[resource.Memory] + reserved[resource.Memory])
	if a.queue.conf.SizeBased && load > 0 {
		load /= math.Log2(1 + float64(allocated[resource.Memory]+pending[resource.Memory]))
	}
	return load
}

// edit wraps a change to what the application has or asks for, which under fair
// ordering also changes its place. Of nested edits, only the outermost goes through the asks.
func (a *App) edit(change func()) {
	if a.editing {
		change()
		return
	}
	if a.queue.conf.Fair {
		a.dequeue()
	}
	a.editing = true
	change()
	a.editing = false
	a.enqueue()
}
