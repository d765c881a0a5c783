package scheduler

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// QueueReport is a queue and all below it, at one moment.
type QueueReport struct {
	Conf  *queueconf.Queue
	State api.QueueState
	// Applications counts those at or below it, and Admitted the ones that
	// max-parallel-apps has let in.
	Applications, Admitted                  int
	MaxApplications, MaxApplicationsPerUser int
	// Shares has one entry for each partition that the queue may use, the
	// unlabelled one first.
	Shares   []ShareReport
	Children []QueueReport
}

// ShareReport is a queue's standing in one partition.
type ShareReport struct {
	Label string
	// Parts of the partition, from 0 to 1.
	GuaranteedPart, MaximumPart, UsedPart float64

	Guaranteed, Maximum, Headroom                              api.Size
	Allocated, Reserved, Pending                               api.Size
	AllocatedContainers, ReservedContainers, PendingContainers int

	// The rest is for leaves.

	Masters, AMLimit, UserAMLimit api.Size
	Users                         []UserReport
}

// UserReport is one user's standing in a leaf and partition.
type UserReport struct {
	Name                 string
	Weight               float64
	Active               bool
	Admitted, Held       int // applications, by max-parallel-apps
	Used, Masters, Limit api.Size
}

// Report describes the whole tree.
func (s *Scheduler) Report() QueueReport { return s.report(s.queues[0]) }

func (s *Scheduler) report(q *queue) QueueReport {
	r := QueueReport{Conf: q.conf, State: api.QueueRunning, Applications: q.appCount, Admitted: q.gate.admitted}
	if q.conf.Stopped {
		if r.State = api.QueueStopped; q.appCount > 0 {
			r.State = api.QueueDraining
		}
	}
	if q.conf.IsLeaf() {
		r.MaxApplications, r.MaxApplicationsPerUser = s.maxApplications(q)
	}
	for _, p := range s.partitions {
		if sh := p.shares[q.index]; sh.accessible || sh.allocated.count > 0 {
			r.Shares = append(r.Shares, s.reportShare(sh))
		}
	}
	for _, child := range q.conf.Children {
		r.Children = append(r.Children, s.report(s.byPath[child.Path]))
	}
	return r
}

func (s *Scheduler) reportShare(sh *share) ShareReport {
	p, open := sh.partition, sub(sh.partition.free, sh.partition.held)
	r := ShareReport{
		Label: p.label, GuaranteedPart: sh.guaranteed, UsedPart: p.part(sh.used()),
		Guaranteed: sh.guarantee.size(roundDown), Maximum: sh.maximum, Headroom: least(sh.headroom(), open),
		Allocated: sh.allocated.size, Reserved: sh.reserved.size, Pending: sh.pending.size,
		AllocatedContainers: sh.allocated.count, ReservedContainers: sh.reserved.count, PendingContainers: sh.pending.count,
	}
	r.MaximumPart, _ = p.dominant(sh.ceiling[memory], sh.ceiling[vcores])
	if !sh.queue.conf.IsLeaf() {
		return r
	}
	r.Masters, r.AMLimit = sh.masters, s.amLimit(sh, sh.reach())
	r.UserAMLimit = p.smaller(s.userAMLimit(sh), r.AMLimit)
	held := map[string]int{}
	for _, app := range sh.queue.waiting.items {
		if !app.admitted {
			held[app.user]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.queue.byUser)) {
		u := sh.users.byName[name]
		if u == nil {
			u = newUser(sh.queue, name)
		}
		limit, _ := s.userLimit(sh, u)
		r.Users = append(r.Users, UserReport{name, u.weight, u.active(), sh.queue.byUser[name] - held[name], held[name], u.used, u.masters, limit})
	}
	return r
}

// Totals sums every partition. Room on a reserved node is not free.
func (s *Scheduler) Totals() (total, free api.Size, use ShareReport) {
	for _, p := range s.partitions {
		root := p.root()
		total, free = add(total, p.total), add(free, sub(p.free, p.held))
		use.Allocated, use.AllocatedContainers = add(use.Allocated, root.allocated.size), use.AllocatedContainers+root.allocated.count
		use.Reserved, use.ReservedContainers = add(use.Reserved, root.reserved.size), use.ReservedContainers+root.reserved.count
		use.Pending, use.PendingContainers = add(use.Pending, root.pending.size), use.PendingContainers+root.pending.count
	}
	return total, free, use
}

// LargestNode returns the most memory and the most vcores that any node has.
func (s *Scheduler) LargestNode() (size api.Size) {
	for _, p := range s.partitions {
		for _, shape := range p.shapes {
			size = most(size, shape.size)
		}
	}
	return size
}

// Guarantee returns the part of the unlabelled nodes that an application's queue
// is guaranteed.
func (s *Scheduler) Guarantee(app *App) float64 {
	return s.partitions[0].shares[app.queue.index].guaranteed
}

// Parts returns what an application holds, as parts of its queue's guarantee and of the cluster.
func (s *Scheduler) Parts(app *App) (ofQueue, ofCluster float64) {
	ofCluster = s.partitions[0].part(app.allocated)
	if g := s.Guarantee(app); g > 0 {
		ofQueue = ofCluster / g
	}
	return ofQueue, ofCluster
}
