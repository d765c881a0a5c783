package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Container is resources on one node, allocated to one application.
type Container struct {
	ID     api.ContainerID
	Node   *Node
	Size   resource.Vector
	Label  string
	Master bool  // it runs the ApplicationMaster
	Ask    int64 // the id of the ask that it answers
	// Priority is that ask's. Preemption takes the highest number first.
	Priority int32
	// PreemptAt is when the container will be preempted, and 0 unless it was warned.
	PreemptAt int64
	// Stopping is set by the owner once it has ordered the container to stop.
	Stopping bool

	app        *App
	deadlocked bool // it is an AM that will never end
}

func byContainerID(a, b *Container) int { return a.ID.Compare(b.ID) }

// allocate gives an ask one container on n.
func (s *Scheduler) allocate(now int64, ask *Ask, n *Node) *Container {
	app := ask.app
	app.LastContainer.Seq++
	c := &Container{
		ID: app.LastContainer, Node: n, Size: ask.spec.Size, Label: ask.spec.Label,
		Master: ask.spec.Master, Ask: ask.spec.ID, Priority: ask.spec.Priority,
	}
	app.edit(func() {
		s.addContainer(app, c)
		s.setCount(ask, ask.count-1)
		s.restartDelayIfLocal(now, ask, n)
	})
	s.health.startRun(now)
	s.health.Allocation.record(c.ID, n, app, c.Size)
	return c
}

// Recover adds a container that was allocated before a restart.
func (s *Scheduler) Recover(app *App, c *Container) {
	app.edit(func() { s.addContainer(app, c) })
	s.trackAM(app)
	if c.PreemptAt != 0 {
		s.preemption.warned = append(s.preemption.warned, c)
	}
}

func (s *Scheduler) addContainer(app *App, c *Container) {
	c.app = app
	app.started = true
	app.allocated.Accumulate(c.Size, 1)
	app.containers.insert(c)
	if c.Master {
		s.ams.all.insert(c)
		app.am = cmp.Or(app.am, c)
	}
	c.Node.addUsed(c.Size, 1)
	s.chargeContainer(c, 1)
}

// Release frees a container's resources.
func (s *Scheduler) Release(c *Container) {
	app := c.app
	c.Stopping = true
	if c.Master {
		s.ams.all.remove(c)
	}
	if c == app.am {
		s.trackAM(app)
		app.am = nil
	}
	s.health.Release.record(c.ID, c.Node, app, c.Size)
	app.edit(func() {
		app.allocated.Accumulate(c.Size, -1)
		app.containers.remove(c)
		c.Node.addUsed(c.Size, -1)
		s.chargeContainer(c, -1)
	})
	// If the node's label has changed since the allocation, the resources return to another partition.
	if p := c.Node.partition; p != nil && p.label != c.Label {
		p.root().unblockLeaves()
	}
	if c.Node.reservation != nil {
		s.reservationsToRetry = append(s.reservationsToRetry, c.Node)
	}
}

// chargeContainer counts a container against its queues and its user or, with a sign of -1, refunds it.
func (s *Scheduler) chargeContainer(c *Container, sign int) {
	leaf := s.shareOf(c.app, c.Label)
	for sh := leaf; sh != nil; sh = sh.parent {
		sh.allocated.add(c.Size, sign)
	}
	leaf.charge(c.app, c.Size, sign, c.Master)
	if c.Master {
		s.chargeAM(c, sign)
	}
}
