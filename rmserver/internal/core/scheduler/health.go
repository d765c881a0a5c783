package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Health is the scheduler's latest operation of each kind.
type Health struct {
	// LastRun is the latest time at which it allocated or reserved.
	LastRun                                      int64
	Allocation, Reservation, Release, Preemption Operation
}

// Operation is the latest of one kind, with the number and total size of all since the last run began.
type Operation struct {
	Container   api.ContainerID // zero for a reservation
	Node, Queue string          // empty if there has been none
	Count       int
	Total       resource.Vector
}

// Health returns what Hadoop reports under that name.
func (s *Scheduler) Health() Health { return s.health }

// startRun resets the counts, unless a run has already begun at this time.
func (h *Health) startRun(now int64) {
	if h.LastRun == now {
		return
	}
	h.LastRun = now
	for _, o := range []*Operation{&h.Allocation, &h.Reservation, &h.Release, &h.Preemption} {
		o.Count, o.Total = 0, resource.Vector{}
	}
}

func (o *Operation) record(id api.ContainerID, n *Node, app *App, size resource.Vector) {
	o.Container, o.Node, o.Queue = id, n.name, app.queue.conf.Path
	o.Count++
	o.Total.Accumulate(size, 1)
}
