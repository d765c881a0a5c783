package scheduler

import (
	"cmp"
	"iter"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// queue is what a queue has across partitions.
type queue struct {
	conf   *queueconf.Queue
	parent *queue
	// A queue and those below it are Scheduler.queues[index:end].
	index, end int
	gate       gate
	appCount   int // at or below it

	// The rest is for leaves.

	apps    ordered[*App] // by id
	holding ordered[*App] // those with a container or a reservation, by id
	waiting ordered[*App] // those with a container pending, in the order of service
	byUser  map[string]int
}

func newQueue(parent *queue) *queue {
	q := &queue{parent: parent, byUser: map[string]int{}}
	q.gate = newGate(0, q)
	q.apps.cmp, q.holding.cmp, q.waiting.cmp = byID, byID, compareApps
	return q
}

// compareApps is the order of service within a leaf.
func compareApps(a, b *App) int {
	if !a.queue.conf.Fair {
		return byArrival(a, b)
	}
	return cmp.Or(cmp.Compare(a.load, b.load), cmp.Compare(a.submitted, b.submitted), a.id.Compare(b.id))
}

func byID(a, b *App) int { return a.id.Compare(b.id) }

// byArrival is FIFO: the higher priority, then the older id.
func byArrival(a, b *App) int {
	if a.priority != b.priority {
		return cmp.Compare(b.priority, a.priority)
	}
	return a.id.Compare(b.id)
}

// under yields what some set of each leaf at or below q has in it.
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

// Newest yields every application, the newest first.
func (s *Scheduler) Newest() iter.Seq2[int, *App] { return slices.Backward(s.apps.items) }

// CheckRoom says whether a leaf takes one more application of a user. For one
// that is moving, the cluster's own count does not change.
func (s *Scheduler) CheckRoom(path, user string, moving bool) error {
	q := s.byPath[path]
	if q.conf.Stopped {
		return api.Errorf(api.CodeQueueStopped, "queue",
			"queue %s is stopped and takes no new applications; choose another, or set its state to RUNNING", path)
	}
	limit, perUser := s.maxApplications(q)
	key := q.conf.Key(queueconf.KeyMaxApplications)
	switch {
	case q.appCount >= limit:
		return api.Errorf(api.CodeQueueFull, "queue",
			"queue %s is at its maximum of applications (%d of %d); wait for one to end, or raise %s", path, q.appCount, limit, key)
	case q.byUser[user] >= perUser:
		return api.Errorf(api.CodeQueueFull, "queue",
			"user %q is at the maximum of applications for one user in queue %s (%d of %d); wait for one to end, or raise %s",
			user, path, q.byUser[user], perUser, key)
	case !moving && s.queues[0].appCount >= s.conf.MaxApplications:
		return api.Errorf(api.CodeQueueFull, "queue", "the cluster is at its maximum of applications (%d of %d); wait for one to end, or raise %s",
			s.queues[0].appCount, s.conf.MaxApplications, api.ConfPrefix+queueconf.KeyMaxApplications)
	}
	return nil
}

// maxApplications returns how many applications a leaf takes, in all and of one user.
func (s *Scheduler) maxApplications(q *queue) (limit, perUser int) {
	if limit = q.conf.MaxApplications; limit < 0 {
		part := 0.0
		for _, p := range s.partitions {
			part = max(part, p.shares[q.index].guaranteed)
		}
		// Hadoop would give a queue without a guarantee no applications at all.
		if limit = s.conf.MaxApplications; part > 0 {
			limit = min(limit, max(int(roundDown(float64(limit)*part)), 1))
		}
	}
	if q.conf.UserLimitFactor < 0 {
		return limit, limit
	}
	scaled := roundDown(float64(limit) * q.conf.MinUserLimitPercent / 100 * q.conf.UserLimitFactor)
	return limit, min(limit, max(int(scaled), 1))
}
