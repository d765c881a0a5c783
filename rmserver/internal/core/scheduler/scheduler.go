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
// side by side, but not beside a write.
//
// A pass costs no more when many applications are blocked, for two reasons.
// Asks that would meet the same verdict form a class, of which only the first is
// tried (class.go). And a leaf in which nothing could be placed sleeps until
// something happens that could change that (share.go).
package scheduler

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Scheduler holds the queue tree, the nodes, and who wants and has what.
type Scheduler struct {
	conf       *queueconf.Config
	queues     []*queue // parents before children; the root is first
	byPath     map[string]*queue
	partitions []*partition // by label; the unlabelled one is first and always there
	nodes      map[string]*Node
	apps       ordered[*App] // by id
	userGates  map[string]*gate

	reserved ordered[*Node] // the nodes that are held for an ask
	ripe     []*Node        // reserved nodes on which room was freed
	delays   deadlines.Heap[*Ask]
	preempt  preemption
	rescue   rescue
	recent   history
	health   Health

	// exhaustive makes every pass try every ask, as a trace does. It must not
	// change any decision, and tests hold it to that.
	exhaustive bool
	steps      []step // reused by each descent
}

// New returns a scheduler with no nodes and no applications.
func New(conf *queueconf.Config) *Scheduler {
	s := &Scheduler{
		partitions: []*partition{newPartition("")},
		nodes:      map[string]*Node{},
		userGates:  map[string]*gate{},
	}
	s.apps.cmp = byID
	s.reserved.cmp = func(a, b *Node) int { return strings.Compare(a.name, b.name) }
	s.rescue.masters.cmp = byContainerID
	s.syncTree(conf)
	return s
}

// Place allocates the next container, or returns nil if none can be placed now.
// On the way it may reserve nodes.
func (s *Scheduler) Place(now int64) *Container {
	s.settle()
	for ask := range s.delays.Expired(now) {
		s.relax(now, ask)
	}
	if c := s.fulfil(now); c != nil {
		return c
	}
	for _, p := range s.partitions {
		for p.index.anyOpen() {
			w := walk{s: s, p: p, exhaustive: s.exhaustive, steps: s.steps[:0]}
			d := w.descend()
			s.steps = w.steps
			for _, nap := range w.naps {
				nap.leaf.sleep(nap.until)
			}
			if d.node == nil {
				break
			}
			if c := s.carryOut(now, d); c != nil {
				return c
			}
		}
	}
	s.preempt.arm(s, now)
	s.rescue.arm(s, now)
	return nil
}

// carryOut acts on the decision of the descent in s.steps, and records it.
func (s *Scheduler) carryOut(now int64, d decision) *Container {
	ask := d.want.ask
	record := s.recent.add(now, d.node, s.steps)
	if d.reserve {
		record.state = api.Reserved
		s.reserve(ask, d.node)
		s.health.run(now).Reservation.note(api.ContainerID{}, d.node, ask.app, ask.spec.Size)
		return nil
	}
	if d.want.reserved() {
		s.unreserve(ask.reservations[len(ask.reservations)-1])
	}
	c := s.allocate(now, ask, d.node)
	record.state, record.container = api.Allocated, c.ID
	return c
}

// Next returns when [Scheduler.Place], [Scheduler.Preempt] or [Scheduler.Rescue] next
// has something to do if nothing else happens, or [deadlines.Never].
func (s *Scheduler) Next() int64 { return min(s.delays.Next(), s.preempt.next(), s.rescue.next()) }

// settle catches up with changes to the size of partitions and queues. It is put
// off until here so that loading many nodes costs one recomputation.
func (s *Scheduler) settle() {
	s.partitions = slices.DeleteFunc(s.partitions, func(p *partition) bool { return p.label != "" && p.unused() })
	for _, p := range s.partitions {
		if p.stale {
			p.resize(s)
			s.dropForbiddenReservations(p)
		}
	}
}

// partition returns the partition of a label, and makes it if there is none.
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
