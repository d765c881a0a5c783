package scheduler

import (
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// AppSpec describes an application.
type AppSpec struct {
	ID          api.AppID
	User, Queue string
	Priority    int32
	Submitted   int64
	// Started says that it has had a container, so that max-parallel-apps has let it in.
	Started bool
}

// App is an application as the scheduler sees it.
type App struct {
	// LastContainer is the id given out last. The owner sets it when an attempt begins.
	LastContainer api.ContainerID

	id        api.AppID
	user      string
	priority  int32
	submitted int64
	queue     *queue

	admitted, started bool
	heldBy            *gate

	asks       []*Ask // those that want a container, in the order of service
	containers ordered[*Container]
	allocated  api.Size
	holds      int     // containers and reservations
	load       float64 // its place under fair ordering, as of when it was listed
	waiting    bool    // in queue.waiting
}

// Container is room on one node, given to one application.
type Container struct {
	ID     api.ContainerID
	Node   *Node
	Size   api.Size
	Label  string
	Master bool  // it runs the application's master
	Ask    int64 // the id of the ask that it answers
	// Priority is that ask's. Preemption takes the highest number first.
	Priority int32
	// PreemptAt is when the container will be taken back, and 0 unless it was warned.
	PreemptAt int64
	// Stopping is set by the owner once the container's room is on its way back.
	Stopping bool

	app *App
}

func byContainerID(a, b *Container) int { return a.ID.Compare(b.ID) }

// ID returns the application's id.
func (a *App) ID() api.AppID { return a.id }

// Usage returns what the application has, what is reserved for it, and what it
// still asks for.
func (a *App) Usage() (allocated, reserved, pending api.Size) {
	for _, ask := range a.asks {
		reserved = add(reserved, times(ask.spec.Size, len(ask.reservations)))
		pending = add(pending, times(ask.spec.Size, ask.count))
	}
	return a.allocated, reserved, pending
}

// AddApp puts an application in a leaf. It checks nothing: see [Scheduler.CheckRoom].
func (s *Scheduler) AddApp(spec AppSpec) *App {
	app := &App{
		id: spec.ID, user: spec.User, priority: spec.Priority, submitted: spec.Submitted,
		admitted: spec.Started, started: spec.Started,
	}
	app.containers.cmp = byContainerID
	s.apps.insert(app)
	s.attach(app, s.byPath[spec.Queue])
	return app
}

// RemoveApp forgets an application that has no asks and no containers.
func (s *Scheduler) RemoveApp(app *App) {
	s.apps.remove(app)
	s.letIn(s.detach(app))
}

// Move puts an application, with all that it has and wants, in another leaf.
// Capacity is not checked, but one that has not started must pass its new gates.
func (s *Scheduler) Move(app *App, path string) {
	gates := s.detach(app)
	app.admitted = app.started
	s.attach(app, s.byPath[path])
	s.letIn(gates)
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
	s.enter(app)
	for _, ask := range app.asks {
		ask.share = s.partition(ask.spec.Label).shares[q.index]
	}
	s.book(app, 1)
	app.list()
}

func (s *Scheduler) detach(app *App) []*gate {
	app.unlist()
	s.book(app, -1)
	app.queue.apps.remove(app)
	return s.leave(app)
}

// book enters all that app has and wants in its queue's books, or strikes it out.
func (s *Scheduler) book(app *App, sign int) {
	q := app.queue
	for at := q; at != nil; at = at.parent {
		at.appCount += sign
	}
	if q.byUser[app.user] += sign; q.byUser[app.user] == 0 {
		delete(q.byUser, app.user)
	}
	for _, c := range app.containers.items {
		s.partition(c.Label).shares[q.index].charge(app, c.Size, sign, c.Master, false)
	}
	for _, ask := range app.asks {
		ask.bookPending(sign * ask.count)
		ask.share.charge(app, ask.spec.Size, sign*len(ask.reservations), ask.spec.Master, true)
	}
}

// hold counts n more containers or reservations; n may be negative.
func (a *App) hold(n int) {
	before := a.holds
	if a.holds += n; before == 0 && a.holds > 0 {
		a.queue.holding.insert(a)
	} else if before > 0 && a.holds == 0 {
		a.queue.holding.remove(a)
	}
}

// list puts the application and its asks where they belong now.
func (a *App) list() {
	if a.queue.conf.Fair && !a.waiting {
		allocated, reserved, pending := a.Usage()
		if a.load = float64(allocated.MemoryMB + reserved.MemoryMB); a.queue.conf.SizeBased && a.load > 0 {
			a.load /= math.Log2(1 + float64(allocated.MemoryMB+pending.MemoryMB))
		}
	}
	if waiting := len(a.asks) > 0; waiting != a.waiting {
		if a.waiting = waiting; waiting {
			a.queue.waiting.insert(a)
		} else {
			a.queue.waiting.remove(a)
		}
	}
	for _, ask := range a.asks {
		ask.list()
	}
}

func (a *App) unlist() {
	if a.waiting {
		a.queue.waiting.remove(a)
		a.waiting = false
	}
	for _, ask := range a.asks {
		ask.unlist()
	}
}

// edit wraps a change to what the application has or wants, which under fair
// ordering also changes its place.
func (a *App) edit(change func()) {
	if a.queue.conf.Fair {
		a.unlist()
	}
	change()
	a.list()
}

// allocate answers one of an ask's containers on n.
func (s *Scheduler) allocate(now int64, ask *Ask, n *Node) *Container {
	app := ask.app
	app.LastContainer.Seq++
	c := &Container{
		ID: app.LastContainer, Node: n, Size: ask.spec.Size, Label: ask.spec.Label,
		Master: ask.spec.Master, Ask: ask.spec.ID, Priority: ask.spec.Priority,
	}
	app.edit(func() {
		s.occupy(app, c)
		s.recount(ask, ask.count-1)
		s.placedOn(now, ask, n)
	})
	s.health.run(now).Allocation.note(c.ID, n, app, c.Size)
	return c
}

// Adopt books a container that was allocated before a restart.
func (s *Scheduler) Adopt(app *App, c *Container) {
	app.edit(func() { s.occupy(app, c) })
	if c.PreemptAt != 0 {
		s.preempt.warned = append(s.preempt.warned, c)
	}
}

func (s *Scheduler) occupy(app *App, c *Container) {
	c.app, app.started, app.allocated = app, true, add(app.allocated, c.Size)
	if app.containers.insert(c); c.Master {
		s.rescue.masters.insert(c)
	}
	c.Node.occupy(c.Size)
	s.partition(c.Label).shares[app.queue.index].charge(app, c.Size, 1, c.Master, false)
}

// Release frees a container's room.
func (s *Scheduler) Release(c *Container) {
	app := c.app
	if c.Stopping = true; c.Master {
		s.rescue.masters.remove(c)
	}
	s.health.Release.note(c.ID, c.Node, app, c.Size)
	app.edit(func() {
		app.allocated = sub(app.allocated, c.Size)
		app.containers.remove(c)
		c.Node.occupy(times(c.Size, -1))
		s.partition(c.Label).shares[app.queue.index].charge(app, c.Size, -1, c.Master, false)
	})
	if p := c.Node.partition; p != nil && p.label != c.Label {
		p.root().wakeSleepers() // the node has changed its label since
	}
	if c.Node.reservation != nil {
		s.ripe = append(s.ripe, c.Node)
	}
}
