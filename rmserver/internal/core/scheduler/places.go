package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// CheckLeavesPlaces keeps one user from filling a leaf's share of the cluster's maximum of applications.
// The last tenth of it goes only to users who have fewer applications there than places are left.
// A leaf that sets a maximum of its own is divided among users by its settings alone, as on Hadoop.
func (s *Scheduler) CheckLeavesPlaces(path, user string) error {
	q := s.byPath[path]
	if q.conf.MaxApplications >= 0 {
		return nil
	}
	limit, _ := s.maxApplications(q)
	left, held := limit-q.appCount, q.appsByUser[user]
	if left > limit/10 || held < left {
		return nil
	}
	return refusal.Errorf(api.CodeQueueFull, refusal.Queue,
		"user %q has %d applications in queue %s, which keeps the last %d of its %d places for other users; "+
			"wait for one to end, or set %s", user, held, path, left, limit, q.conf.Key(queueconf.KeyMaxApplications))
}
