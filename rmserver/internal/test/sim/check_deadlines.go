package sim

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// deadlineOf works out the first deadline that applies, and 0 if none does.
func deadlineOf(a *record.App) int64 {
	var all []int64
	if a.Expiry != 0 {
		all = append(all, a.Expiry)
	}
	if a.QueueLimitMs != 0 && a.Attempts[0].Containers == 0 {
		all = append(all, a.Submitted+a.QueueLimitMs)
	}
	if a.RunLimitMs != 0 && a.Launched != 0 {
		all = append(all, a.Launched+a.RunLimitMs)
	}
	if len(all) == 0 {
		return 0
	}
	return slices.Min(all)
}

// checkDeadlines holds that none has been missed, and that the server will be awake for the next.
func (w *world) checkDeadlines(c *cluster.Cluster, now int64) {
	for _, a := range w.disk.live {
		if due := deadlineOf(&a.App); due != 0 && a.Outcome == nil && (due <= now || c.Next() > due) {
			w.fail(Deadlines, "%v is due in %d ms, and the server sleeps for %d", a.ID, due-now, c.Next()-now)
		}
	}
	for a, k := range w.disk.holding {
		// A master that has unregistered is left time to exit.
		if a.Outcome != nil && k.Stop == "" && !k.Master {
			w.fail(Deadlines, "%v has ended as %s, and %v is not told to stop", a.ID, a.Outcome.Reason, k.ID)
		}
	}
}

// checkNotEarly looks at an outcome that has just been decided. A node may enforce a
// deadline whose extension has not reached it.
func (w *world) checkNotEarly(now int64, a *record.App) {
	switch api.EndReason(a.Outcome.Reason) {
	case api.EndLifetime, api.EndQueueTime, api.EndRunTime:
		if due := deadlineOf(a); (due == 0 || due > now) && !w.timedOutOnNode[a.ID] {
			w.fail(Deadlines, "%v ended as %s, %d ms before it was due", a.ID, a.Outcome.Reason, due-now)
		}
	default:
	}
}
