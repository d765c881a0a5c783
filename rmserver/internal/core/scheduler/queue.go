package scheduler

import (
	"cmp"
	"iter"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// queue is what a queue has across partitions.
type queue struct {
	conf   *queueconf.Queue
	parent *queue
	// A queue and those below it are Scheduler.queues[index:end].
	index, end int
	parallel   parallelLimit
	appCount   int // at or below it

	// The rest is for leaves.

	apps       ordered[*App] // by id
	holding    ordered[*App] // those with a container or a reservation, by id
	waiting    ordered[*App] // those with a container pending, in scheduling order
	appsByUser map[string]int
}

func newQueue(parent *queue) *queue {
	q := &queue{parent: parent, appsByUser: map[string]int{}}
	q.parallel = newParallelLimit(0, q)
	q.apps.cmp, q.holding.cmp, q.waiting.cmp = byID, byID, compareApps
	return q
}

// contains reports whether other is q or lies below it.
func (q *queue) contains(other *queue) bool { return q.index <= other.index && other.index < q.end }

// compareApps is the scheduling order within a leaf.
func compareApps(a, b *App) int {
	if !a.queue.conf.Fair {
		return byFIFO(a, b)
	}
	return cmp.Or(cmp.Compare(a.fairLoad, b.fairLoad), cmp.Compare(a.submitted, b.submitted), a.id.Compare(b.id))
}

// inSchedulingOrder returns all of a leaf's applications, whether or not they wait.
func (q *queue) inSchedulingOrder() []*App {
	return slices.SortedFunc(slices.Values(q.apps.items), compareApps)
}

func byID(a, b *App) int { return a.id.Compare(b.id) }

// byFIFO orders by the higher priority, then the older id.
func byFIFO(a, b *App) int {
	if a.priority != b.priority {
		return cmp.Compare(b.priority, a.priority)
	}
	return a.id.Compare(b.id)
}

// under yields the applications that set returns for each leaf at or below q.
func (s *Scheduler) under(q *queue, set func(*queue) []*App) iter.Seq[*App] {
	return func(yield func(*App) bool) {
		for _, below := range s.queues[q.index:q.end] {
			for _, app := range set(below) {
				if !yield(app) {
					return
				}
			}
		}
	}
}

func (s *Scheduler) appsUnder(q *queue) iter.Seq[*App] {
	return s.under(q, func(leaf *queue) []*App { return leaf.apps.items })
}

func (s *Scheduler) holdersUnder(q *queue) iter.Seq[*App] {
	return s.under(q, func(leaf *queue) []*App { return leaf.holding.items })
}

// Apps yields the applications at or below a queue, leaf by leaf and oldest first.
func (s *Scheduler) Apps(path string) iter.Seq[*App] { return s.appsUnder(s.byPath[path]) }

// NewestFirst yields the applications with an id below before, or all for the zero id, the newest first.
func (s *Scheduler) NewestFirst(before api.AppID) iter.Seq2[int, *App] {
	end := len(s.apps.items)
	if before != (api.AppID{}) {
		end, _ = slices.BinarySearchFunc(s.apps.items, before, func(a *App, id api.AppID) int { return a.id.Compare(id) })
	}
	return slices.Backward(s.apps.items[:end])
}

// CheckAccepts checks that a leaf accepts one more application of a user. One that
// is moving from another queue already counts toward the cluster's maximum.
func (s *Scheduler) CheckAccepts(path, user string, moving bool) error {
	q := s.byPath[path]
	if q.conf.Stopped {
		return refusal.Errorf(api.CodeQueueStopped, refusal.Queue,
			"queue %s is stopped and takes no new applications; choose another, or set its state to RUNNING", path)
	}
	limit, perUser := s.maxApplications(q)
	key := q.conf.Key(queueconf.KeyMaxApplications)
	switch {
	case q.appCount >= limit:
		return refusal.Errorf(api.CodeQueueFull, refusal.Queue,
			"queue %s is at its maximum of applications (%d of %d); wait for one to end, or raise %s",
			path, q.appCount, limit, key)
	case q.appsByUser[user] >= perUser:
		return refusal.Errorf(api.CodeQueueFull, refusal.Queue,
			"user %q is at the maximum of applications for one user in queue %s (%d of %d); wait for one to end, or raise %s",
			user, path, q.appsByUser[user], perUser, key)
	case !moving && s.queues[0].appCount >= s.conf.MaxApplications:
		return refusal.Errorf(api.CodeQueueFull, refusal.Queue,
			"the cluster is at its maximum of applications (%d of %d); wait for one to end, or raise %s",
			s.queues[0].appCount, s.conf.MaxApplications, api.ConfPrefix+queueconf.KeyMaxApplications)
	}
	return nil
}

// maxApplications returns how many applications a leaf takes, in all and of one user.
func (s *Scheduler) maxApplications(q *queue) (limit, perUser int) {
	limit = q.conf.MaxApplications
	if limit < 0 {
		fraction := 0.0
		for _, p := range s.partitions {
			fraction = max(fraction, p.shares[q.index].guaranteedFraction)
		}
		// A queue without a guarantee gets the cluster's maximum, where Hadoop would allow it none.
		limit = s.conf.MaxApplications
		if fraction > 0 {
			limit = min(limit, max(int(resource.Floor(float64(limit)*fraction)), 1))
		}
	}
	if q.conf.UserLimitFactor < 0 {
		return limit, limit
	}
	scaled := resource.Floor(float64(limit) * q.conf.MinUserLimitPercent / 100 * q.conf.UserLimitFactor)
	return limit, min(limit, max(int(scaled), 1))
}
