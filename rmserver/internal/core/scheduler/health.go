package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Health is the latest that the scheduler has done of each kind, since it was made.
type Health struct {
	// LastRun is the latest moment at which it placed or reserved.
	LastRun                                      int64
	Allocation, Reservation, Release, Preemption Operation
}

// Operation is the latest of one kind, with the number and size of all from the last run on.
type Operation struct {
	Container   api.ContainerID // zero for a reservation
	Node, Queue string          // empty if there has been none
	Count       int
	Total       api.Size
}

// Health returns what Hadoop reports under that name.
func (s *Scheduler) Health() Health { return s.health }

func (h *Health) run(now int64) *Health {
	if h.LastRun != now {
		h.LastRun = now
		for _, o := range []*Operation{&h.Allocation, &h.Reservation, &h.Release, &h.Preemption} {
			o.Count, o.Total = 0, api.Size{}
		}
	}
	return h
}

func (o *Operation) note(id api.ContainerID, n *Node, app *App, size api.Size) {
	*o = Operation{Container: id, Node: n.name, Queue: app.queue.conf.Path, Count: o.Count + 1, Total: add(o.Total, size)}
}
