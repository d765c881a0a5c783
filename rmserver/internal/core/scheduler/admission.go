package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// The AM limit always lets in the first ApplicationMaster of a queue. With several queues, these
// could fill the nodes or a parent's maximum, and each would wait for a worker forever.
// So an AM that is not alone must leave room for workers.

// crowdsOutWorkers refuses an AM that would leave no room for workers, on the node that it would be given now.
func (s *Scheduler) crowdsOutWorkers(ask *Ask, reserved bool) (verdict, bool) {
	if !ask.spec.Master || s.ams.all.len() == 0 {
		return verdict{}, false
	}
	n := s.nearestNode(ask)
	if n == nil && !reserved {
		n = s.nodeToReserve(ask)
	}
	if n == nil {
		return verdict{}, false
	}
	if v, refused := s.leavesNoWorker(&allAMs, ask, n); refused { // fault point: leave-room-for-workers
		return v, true
	}
	// A reservation may come from preemption, which other AMs' asks must not undo.
	if reserved {
		return verdict{}, false
	}
	return s.displacesAskedWorker(ask, n)
}

// crowdsOutWorkersOn reports whether an ask is for an AM that would leave no room for workers on a reserved node.
func (s *Scheduler) crowdsOutWorkersOn(ask *Ask, n *Node) bool {
	if !ask.spec.Master {
		return false
	}
	_, refused := s.leavesNoWorker(&allAMs, ask, n)
	return refused
}

// leavesNoWorker refuses an AM if, once it has joined others on n, no worker fits beside them. A worker's
// size is unknown until its AM asks for it, so it is taken to be that of the smallest of these AMs.
func (s *Scheduler) leavesNoWorker(others *amSet, ask *Ask, n *Node) (verdict, bool) {
	size := ask.spec.Size
	after := others.with(placedAM{ask.share, n, size})
	for at := ask.share; at != nil; at = at.parent {
		left := at.cap.Sub(after.heldUnder(at))
		if ask.need().FitsIn(left) {
			continue
		}
		if worker, alone := s.smallestAM(others, ask, at); !alone && !s.need(worker).FitsIn(left) {
			return noRoomUnder(at, size.Add(worker), others), true
		}
	}
	if after.leaveNode(ask, ask.need()) {
		return verdict{}, false
	}
	if worker, alone := s.smallestAM(others, ask, nil); !alone && !after.leaveNode(ask, s.need(worker)) {
		return verdict{reason: api.ReasonNoRoomForWorkers}, true
	}
	return verdict{}, false
}

// smallestAM returns the least of each resource among the AM of an ask and the others in its scope.
func (s *Scheduler) smallestAM(others *amSet, ask *Ask, capped *share) (smallest resource.Vector, alone bool) {
	smallest, alone = ask.spec.Size, true
	for _, am := range s.ams.all.items {
		if others.contains(am) && ask.inScope(am, capped) {
			smallest, alone = smallest.Min(am.Size), false
		}
	}
	return smallest, alone
}

// displacesAskedWorker refuses an AM that, on n, would take the last room for a worker that another AM waits for.
func (s *Scheduler) displacesAskedWorker(ask *Ask, n *Node) (verdict, bool) {
	after := allAMs.with(placedAM{ask.share, n, ask.spec.Size})
	checked := map[*share]bool{}
	for _, app := range s.ams.waiting.items {
		leaf := ask.share.partition.shares[app.queue.index]
		if checked[leaf] {
			continue
		}
		checked[leaf] = true
		for _, class := range leaf.classes.items {
			if v, refused := s.displacesClass(ask, after, class); refused {
				return v, true
			}
		}
	}
	return verdict{}, false
}

// displacesClass is displacesAskedWorker for one class of requests. after is all AMs, with that of the ask.
func (s *Scheduler) displacesClass(ask *Ask, after *amSet, class *requestClass) (verdict, bool) {
	worker := class.first().ask
	if worker.spec.Master || after.leaveRoomFor(worker) || !allAMs.leaveRoomFor(worker) {
		return verdict{}, false
	}
	if _, over := s.overUserLimit(worker); over {
		return verdict{}, false
	}
	i := slices.IndexFunc(class.requests.items, func(r *request) bool { return r.ask.app.amWaits && !r.ask.app.am.deadlocked })
	if i < 0 {
		return verdict{}, false
	}
	if at := after.cappedBy(worker); at != nil {
		return noRoomUnder(at, ask.spec.Size.Add(worker.spec.Size), &allAMs), true
	}
	// No node is kept for a worker that its own queue's maximum holds back.
	if _, over := s.overMaximum(worker); over && !class.key.reserved {
		return verdict{}, false
	}
	return verdict{reason: api.ReasonNoRoomForWorkers, displaced: class.requests.items[i].ask.app.am}, true
}

func noRoomUnder(at *share, amAndWorker resource.Vector, others *amSet) verdict {
	return verdict{reason: api.ReasonNoRoomForWorkers, short: shortfall(amAndWorker, others.heldUnder(at), at.cap), at: at}
}
