package scheduler

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// QueueReport is a queue and all below it, at one moment.
type QueueReport struct {
	Conf  *queueconf.Queue
	State api.QueueState
	// Applications counts those at or below it, and Admitted the ones that
	// max-parallel-apps has admitted.
	Applications, Admitted                  int
	MaxApplications, MaxApplicationsPerUser int
	// Shares has one entry for each partition that the queue may use, the
	// unlabelled one first.
	Shares   []ShareReport
	Children []QueueReport
}

// ShareReport is a queue's limits and usage in one partition.
type ShareReport struct {
	Label string
	// Fractions of the partition, from 0 to 1.
	GuaranteedFraction, MaximumFraction, UsedFraction float64

	Guaranteed, Maximum, Headroom                              resource.Vector
	Allocated, Reserved, Pending                               resource.Vector
	AllocatedContainers, ReservedContainers, PendingContainers int

	// The rest is for leaves.

	AMUsed, AMLimit, UserAMLimit resource.Vector
	Users                        []UserReport
}

// UserReport is one user's limit and usage in a leaf and partition.
type UserReport struct {
	Name                string
	Weight              float64
	Active              bool
	Admitted, Held      int // applications, by max-parallel-apps
	Used, AMUsed, Limit resource.Vector
}

// Report describes the whole tree.
func (s *Scheduler) Report() QueueReport {
	sizes := make([]reportedSize, len(s.partitions))
	for i, p := range s.partitions {
		total := p.reportedTotal()
		sizes[i] = reportedSize{total, p.allot(total)}
	}
	return s.report(s.queues[0], sizes)
}

// reportedSize is a partition's [partition.reportedTotal], and each share's part of that.
type reportedSize struct {
	total  resource.Vector
	shares []allotment
}

// reportedTotal is what is free in a partition plus what its containers hold. That is more than its size while they hold
// some on a node that is out of service, has shrunk or has another label. No limit counts that part, because it is
// gone as soon as it is free.
func (p *partition) reportedTotal() resource.Vector {
	total := p.free.Add(p.root().allocated.size)
	for t := range resource.NumTypes {
		if !p.enforces(t) {
			total[t] = p.total[t] // containers may hold any amount of it
		}
	}
	return total
}

// report takes the size of each partition.
func (s *Scheduler) report(q *queue, sizes []reportedSize) QueueReport {
	r := QueueReport{Conf: q.conf, State: q.state(), Applications: q.appCount, Admitted: q.parallel.admitted}
	if q.conf.IsLeaf() {
		r.MaxApplications, r.MaxApplicationsPerUser = s.maxApplications(q)
	}
	for i, p := range s.partitions {
		if sh := p.shares[q.index]; sh.accessible || sh.allocated.count > 0 {
			r.Shares = append(r.Shares, s.reportShare(sh, sizes[i]))
		}
	}
	for _, child := range q.conf.Children {
		r.Children = append(r.Children, s.report(s.byPath[child.Path], sizes))
	}
	return r
}

func (q *queue) state() api.QueueState {
	switch {
	case !q.conf.Stopped:
		return api.QueueRunning
	case q.appCount > 0:
		return api.QueueDraining
	}
	return api.QueueStopped
}

func (s *Scheduler) reportShare(sh *share, size reportedSize) ShareReport {
	p, allotted := sh.partition, size.shares[sh.queue.index]
	r := ShareReport{
		Label: p.label, Maximum: sh.maximum.Max(allotted.ceiling.Round(resource.Floor)), Headroom: sh.headroom().Min(p.unreservedFree()),
	}
	if sh.hasCap || sh.underCap {
		// A cap is reported above its real size only as far as the queue holds more, so it promises nothing that is not there.
		r.Maximum = r.Maximum.Min(sh.maximum.Max(sh.allocated.size))
	}
	r.Guaranteed = allotted.guarantee.Round(resource.Floor).Min(r.Maximum)
	r.GuaranteedFraction, _ = p.dominantOf(allotted.guarantee, size.total)
	r.MaximumFraction, _ = p.dominantOf(allotted.ceiling, size.total)
	r.UsedFraction, _ = p.dominantOf(sh.used().Fractional(), size.total)
	r.addUsage(sh)
	if sh.queue.conf.IsLeaf() {
		r.AMUsed, r.AMLimit = sh.amUsed, s.amLimit(sh, sh.attainable())
		r.UserAMLimit = p.smaller(s.userAMLimit(sh, sh.users.requesting), r.AMLimit)
		r.Users = s.reportUsers(sh)
	}
	return r
}

func (r *ShareReport) addUsage(sh *share) {
	r.Allocated = r.Allocated.Add(sh.allocated.size)
	r.Reserved = r.Reserved.Add(sh.reserved.size)
	r.Pending = r.Pending.Add(sh.pending.size)
	r.AllocatedContainers += sh.allocated.count
	r.ReservedContainers += sh.reserved.count
	r.PendingContainers += sh.pending.count
}

func (s *Scheduler) reportUsers(sh *share) []UserReport {
	q := sh.queue
	held := map[string]int{}
	for _, app := range q.waiting.items {
		if !app.admitted {
			held[app.user]++
		}
	}
	var reports []UserReport
	for _, name := range slices.Sorted(maps.Keys(q.appsByUser)) {
		u := sh.users.byName[name]
		if u == nil {
			u = newUser(q, name)
		}
		limit, _ := s.userLimit(sh, u)
		reports = append(reports, UserReport{
			Name: name, Weight: u.weight, Active: u.active(), Admitted: q.appsByUser[name] - held[name], Held: held[name],
			Used: u.used, AMUsed: u.amUsed, Limit: limit,
		})
	}
	return reports
}

// Totals sums every partition. Nothing on a reserved node counts as free.
func (s *Scheduler) Totals() (total, free resource.Vector, use ShareReport) {
	for _, p := range s.partitions {
		total = total.Add(p.reportedTotal())
		free = free.Add(p.unreservedFree())
		use.addUsage(p.root())
	}
	return total, free, use
}

// LargestNode returns, of each resource, the most that any node has for an administrator, or for another user.
func (s *Scheduler) LargestNode(admin bool) resource.Vector {
	var largest resource.Vector
	for _, p := range s.partitions {
		for _, nodes := range p.nodeKinds {
			if admin || nodes.lacks&Isolation == 0 {
				largest = largest.Max(nodes.size)
			}
		}
	}
	return largest
}

// GuaranteedFraction returns the fraction of the unlabelled nodes that an application's
// queue is guaranteed.
func (s *Scheduler) GuaranteedFraction(app *App) float64 {
	return s.partitions[0].shares[app.queue.index].guaranteedFraction
}

// UsedFractions returns what an application holds, as fractions of its queue's guarantee and of the cluster.
func (s *Scheduler) UsedFractions(app *App) (ofQueue, ofCluster float64) {
	p := s.partitions[0]
	ofCluster, _ = p.dominantOf(app.allocated.Fractional(), p.reportedTotal())
	if guaranteed := s.GuaranteedFraction(app); guaranteed > 0 {
		ofQueue = ofCluster / guaranteed
	}
	return ofQueue, ofCluster
}
