package scheduler

import (
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Configure replaces the configuration. Every queue that holds an application
// must still be a leaf. What is allocated stays, even above a new maximum.
//
// A queue that stays keeps its totals, so the cost does not grow with the number of
// applications, unless the change alters their order or their locality delays.
func (s *Scheduler) Configure(conf *queueconf.Config) {
	before, reordered := s.conf, s.reorderedBy(conf)
	for _, app := range reordered {
		app.dequeue()
		s.account(app, -1)
	}
	s.syncTree(conf)
	for _, app := range reordered {
		s.account(app, 1)
		app.enqueue()
	}
	if conf.Locality != before.Locality {
		for _, app := range s.apps.items {
			s.recomputeDelays(app)
		}
	}
	s.refreshParallelLimits()
	s.reservationsToRetry = append(s.reservationsToRetry, s.reserved.items...)
}

// reorderedBy returns the applications whose leaves order or weigh them differently under conf.
func (s *Scheduler) reorderedBy(conf *queueconf.Config) []*App {
	var apps []*App
	for _, q := range s.queues {
		if q.apps.len() == 0 {
			continue
		}
		old, next := q.conf, conf.Queue(q.conf.Path)
		if old.Fair != next.Fair || old.SizeBased != next.SizeBased || !maps.Equal(old.UserWeights, next.UserWeights) {
			apps = append(apps, q.apps.items...)
		}
	}
	return apps
}

// syncTree makes the tree of queues, and each partition's tree of shares, match conf.
func (s *Scheduler) syncTree(conf *queueconf.Config) {
	existing := s.byPath
	s.conf, s.minAllocation = conf, resource.FromSize(conf.MinAllocation)
	s.queues, s.byPath = nil, map[string]*queue{}
	s.addSubtree(conf.Root, nil, existing)
	for _, p := range s.partitions {
		p.syncShares(s)
	}
}

// addSubtree appends a queue and its descendants to s.queues. It reuses those that exist.
func (s *Scheduler) addSubtree(conf *queueconf.Queue, parent *queue, existing map[string]*queue) {
	q := existing[conf.Path]
	if q == nil {
		q = newQueue(parent)
	}
	q.conf, q.index, q.parallel.max = conf, len(s.queues), conf.MaxParallelApps
	s.queues = append(s.queues, q)
	s.byPath[conf.Path] = q
	for _, child := range conf.Children {
		s.addSubtree(child, q, existing)
	}
	q.end = len(s.queues)
}

// syncShares gives the partition one share for each queue, and reuses those that
// exist. No pass visits them until [partition.computeLimits] has run.
func (p *partition) syncShares(s *Scheduler) {
	existing := make(map[*queue]*share, len(p.shares))
	for _, sh := range p.shares {
		existing[sh.queue] = sh
	}
	p.shares = make([]*share, len(s.queues))
	for i, q := range s.queues {
		sh := existing[q]
		if sh == nil {
			sh = newShare(q, p)
		}
		sh.conf, sh.accessible, sh.children = q.conf.Share(p.label), q.conf.CanUse(p.label), nil
		sh.resetRunnable()
		if q.parent != nil {
			sh.parent = p.shares[q.parent.index]
			sh.parent.children = append(sh.parent.children, sh)
		}
		p.shares[i] = sh
	}
	p.memoryOnly, p.stale = s.conf.MemoryOnly, true
	if minimum := s.need(s.minAllocation); p.index.tree == nil || p.index.minimum != minimum {
		p.index.rebuild(minimum)
	}
}
