package scheduler

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Configure replaces the configuration. Every queue that holds an application
// must still be a leaf. What is allocated stays, even above a new maximum.
//
// A queue that stays keeps its books, so a change costs no more for the
// applications that wait, unless it alters their order or their delays.
func (s *Scheduler) Configure(conf *queueconf.Config) {
	before, resorted := s.conf, s.resortedBy(conf)
	for _, app := range resorted {
		app.unlist()
		s.book(app, -1)
	}
	s.plant(conf)
	for _, app := range resorted {
		s.book(app, 1)
		app.list()
	}
	if conf.Locality != before.Locality {
		for _, app := range s.apps.items {
			s.retime(app)
		}
	}
	s.resizeGates()
	s.ripe = append(s.ripe, s.reserved.items...)
}

// resortedBy returns the applications whose leaves order or weigh them differently under conf.
func (s *Scheduler) resortedBy(conf *queueconf.Config) (apps []*App) {
	for _, was := range s.conf.Unshared(conf) {
		q, is := s.byPath[was.Path], conf.Queue(was.Path)
		if q.apps.len() == 0 {
			continue
		}
		if was.Fair != is.Fair || was.SizeBased != is.SizeBased || !maps.Equal(was.UserWeights, is.UserWeights) {
			apps = append(apps, q.apps.items...)
		}
	}
	return apps
}

// plant makes the tree of queues, and each partition's tree of shares, match conf.
func (s *Scheduler) plant(conf *queueconf.Config) {
	known := len(s.queues)
	for _, was := range s.conf.Unshared(conf) {
		if conf.Queue(was.Path) == nil {
			delete(s.byPath, was.Path)
		}
	}
	var changed []*queue
	moved := false
	for _, is := range conf.Unshared(s.conf) {
		q := s.byPath[is.Path]
		if q == nil { // it stands last until all are numbered
			parent, _ := api.SplitQueuePath(is.Path)
			q = newQueue(s.byPath[parent])
			q.index, s.queues, s.byPath[is.Path] = len(s.queues), append(s.queues, q), q
		} else if !slices.EqualFunc(q.conf.Children, is.Children, func(a, b *queueconf.Queue) bool { return a.Path == b.Path }) {
			moved = true
		}
		q.conf, q.gate.limit, changed = is, is.MaxParallelApps, append(changed, q)
	}
	s.conf = conf
	for _, p := range s.partitions {
		p.plant(s, changed)
	}
	if moved || len(s.queues) > known {
		s.renumber()
	}
}

// plant brings the shares of some queues up to date, and adds those of the last
// queues if it lacks them. None is awake until the partition is resized.
func (p *partition) plant(s *Scheduler, changed []*queue) {
	for _, q := range s.queues[len(p.shares):] {
		p.shares = append(p.shares, newShare(q, p))
	}
	for _, q := range changed {
		sh := p.shares[q.index]
		sh.conf, sh.accessible, sh.children = q.conf.Share(p.label), q.conf.CanUse(p.label), sh.children[:0]
		for _, below := range q.conf.Children {
			child := p.shares[s.byPath[below.Path].index]
			child.parent, sh.children = sh, append(sh.children, child)
		}
	}
	for _, sh := range p.shares {
		sh.forgetPasses()
	}
	p.memoryOnly, p.stale = s.conf.MemoryOnly, true
	if smallest := s.need(s.conf.MinAllocation); p.index.tree == nil || p.index.smallest != smallest {
		p.index.rebuild(smallest)
	}
}

// renumber lines the queues and shares up in the order of the tree, without those that have left it.
func (s *Scheduler) renumber() {
	for _, p := range s.partitions {
		p.shares = p.root().appendBranch(make([]*share, 0, len(s.byPath)))
	}
	shares := s.partitions[0].shares
	s.queues = make([]*queue, len(shares))
	for i, sh := range slices.Backward(shares) {
		q := sh.queue
		if s.queues[i], q.index, q.end = q, i, i+1; len(sh.children) > 0 {
			q.end = sh.children[len(sh.children)-1].queue.end
		}
	}
}

func (sh *share) appendBranch(to []*share) []*share {
	to = append(to, sh)
	for _, child := range sh.children {
		to = child.appendBranch(to)
	}
	return to
}

// resizeGates gives the users' gates their limits, and lets in whoever now has room.
func (s *Scheduler) resizeGates() {
	var holding []*gate
	for user, g := range s.userGates {
		if g.limit = s.userParallel(user); g.held.len() > 0 {
			holding = append(holding, g) // in any order, since letIn goes by arrival
		}
	}
	for _, q := range s.queues {
		if q.gate.held.len() > 0 {
			holding = append(holding, &q.gate)
		}
	}
	s.letIn(holding)
}
