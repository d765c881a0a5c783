// Package scheduler decides which application gets the next container, and on
// which node. It follows Hadoop's capacity scheduler, and can always say why it
// did not choose another (YARN-4091).
//
// The owner states what exists (nodes, applications, asks, containers), then
// calls [Scheduler.Place] until it returns nil. Only then may it read: a trace
// or a diagnosis explains a scheduler that has nothing left to do.
//
// The package reads no clock; times are milliseconds since the epoch. The same
// calls always lead to the same decisions. Reads change nothing and may run
// concurrently with each other, but not with a write.
//
// A scheduling pass costs no more when many applications are blocked, for two
// reasons. Requests that would get the same verdict form a class, of which only the
// first is tried (request.go). And a leaf queue in which nothing could be placed is
// skipped until something happens that could change that (runnable.go).
package scheduler

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Scheduler holds the queue tree, the nodes, and what each application has and asks for.
type Scheduler struct {
	conf          *queueconf.Config
	minAllocation resource.Vector // from conf

	queues       []*queue // parents before children; the root is first
	byPath       map[string]*queue
	partitions   []*partition // by label; the unlabelled one is first and always there
	nodes        map[string]*Node
	outOfService ordered[*Node] // the unschedulable ones, by name
	apps         ordered[*App]  // by id
	userParallel map[string]*parallelLimit
	variety      map[string]*variety // by user

	reserved            ordered[*Node] // the nodes that are reserved for an ask
	reservationsToRetry []*Node        // reserved nodes on which resources were freed
	localityDelays      deadlines.Heap[*Ask]
	preemption          preemption
	ams                 masters
	outOfTurn           outOfTurn
	recent              history
	health              Health

	// exhaustive makes every pass try every ask, as a trace does. Tests check that
	// this changes no decision.
	exhaustive bool
	steps      []step // reused by each walk
}

// New returns a scheduler with no nodes and no applications.
func New(conf *queueconf.Config) *Scheduler {
	s := &Scheduler{
		partitions:   []*partition{newPartition("")},
		nodes:        map[string]*Node{},
		userParallel: map[string]*parallelLimit{},
		variety:      map[string]*variety{},
	}
	s.apps.cmp = byID
	s.reserved.cmp = func(a, b *Node) int { return strings.Compare(a.name, b.name) }
	s.outOfService.cmp = s.reserved.cmp
	s.ams.all.cmp, s.ams.waiting.cmp = byContainerID, byID
	s.syncTree(conf)
	return s
}

// Place allocates the next container, or returns nil if none can be placed now.
// On the way it may reserve nodes.
func (s *Scheduler) Place(now int64) *Container {
	s.refreshPartitions()
	for ask := range s.localityDelays.Expired(now) {
		s.relaxLocality(now, ask)
	}
	if c := s.allocateReserved(now); c != nil {
		return c
	}
	for _, p := range s.partitions {
		for p.index.anyAvailable() {
			w := walk{s: s, p: p, exhaustive: s.exhaustive, steps: s.steps[:0]}
			d := w.run()
			s.steps = w.steps
			for _, b := range w.blocked {
				b.leaf.block(b.until)
			}
			if d.node == nil {
				break
			}
			if c := s.applyDecision(now, d); c != nil {
				return c
			}
		}
	}
	s.preemption.planRound(s, now)
	s.outOfTurn.planRound(s, now)
	return nil
}

// applyDecision reserves or allocates, and records the walk in s.steps that decided so.
func (s *Scheduler) applyDecision(now int64, d decision) *Container {
	ask := d.request.ask
	record := s.recent.add(now, d.node, s.steps)
	if d.reserve {
		record.state = api.Reserved
		s.reserve(ask, d.node)
		s.health.startRun(now)
		s.health.Reservation.record(api.ContainerID{}, d.node, ask.app, ask.spec.Size)
		return nil
	}
	if d.request.isReserved() {
		s.unreserve(ask.reservations[len(ask.reservations)-1])
	}
	c := s.allocate(now, ask, d.node)
	record.state, record.container = api.Allocated, c.ID
	return c
}

// Next returns when [Scheduler.Place], [Scheduler.Preempt] or [Scheduler.ServeOutOfTurn]
// next has something to do if nothing else happens, or [deadlines.Never].
func (s *Scheduler) Next() int64 {
	return min(s.localityDelays.Next(), s.preemption.next(), s.outOfTurn.next())
}

func (s *Scheduler) anyPending() bool {
	return slices.ContainsFunc(s.partitions, func(p *partition) bool { return p.root().pending.count > 0 })
}

// refreshPartitions drops unused partitions, and recomputes the limits of those whose
// nodes or queues have changed, and then the deadlocks. It is put off until a pass needs
// it, so that adding many nodes costs one recomputation.
func (s *Scheduler) refreshPartitions() {
	s.partitions = slices.DeleteFunc(s.partitions, func(p *partition) bool { return p.label != "" && p.unused() })
	for _, p := range s.partitions {
		if p.stale {
			p.computeLimits()
			s.ams.stale = true
		}
	}
	if !s.ams.stale {
		return
	}
	s.ams.stale = false
	s.findDeadlocks()
	for _, p := range s.partitions {
		s.dropForbiddenReservations(p)
		for _, sh := range p.shares {
			sh.unblockLeaves()
		}
	}
}

// partition returns the partition of a label, and creates it if there is none.
func (s *Scheduler) partition(label string) *partition {
	i, found := s.findPartition(label)
	if !found {
		p := newPartition(label)
		p.syncShares(s)
		s.partitions = slices.Insert(s.partitions, i, p)
	}
	return s.partitions[i]
}

func (s *Scheduler) findPartition(label string) (int, bool) {
	return slices.BinarySearchFunc(s.partitions, label, func(p *partition, label string) int {
		return strings.Compare(p.label, label)
	})
}

func (s *Scheduler) hasNodes(label string) bool {
	i, found := s.findPartition(label)
	return found && len(s.partitions[i].index.nodes) > 0
}

// shareOf returns the share of an application's queue in the partition of a label.
func (s *Scheduler) shareOf(app *App, label string) *share {
	return s.partition(label).shares[app.queue.index]
}
