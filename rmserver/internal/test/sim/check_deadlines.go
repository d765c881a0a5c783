package sim

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// checkDeadlines checks that none has been missed, and that the server will be awake for the next.
func (w *world) checkDeadlines(c *cluster.Cluster, now int64) {
	for _, a := range w.disk.live {
		if due := deadlineOf(&a.App); due != 0 && a.Outcome == nil && (due <= now || c.Next() > due) {
			w.fail(Deadlines, "%v is due in %d ms, and the server sleeps for %d", a.ID, due-now, c.Next()-now)
		}
	}
	for a, ctr := range w.disk.liveContainers {
		// An AM that has unregistered is left time to exit.
		if a.Outcome != nil && ctr.Stop == "" && !ctr.Master {
			w.fail(Deadlines, "%v has ended as %s, and %v is not told to stop", a.ID, a.Outcome.Reason, ctr.ID)
		}
	}
}

// checkNotEarly looks at an outcome that has just been decided. A node may enforce a
// deadline whose extension has not reached it.
func (w *world) checkNotEarly(now int64, a *record.App) {
	if !isTimeout(a.Outcome.Reason) || w.timedOutOnNode[a.ID] {
		return
	}
	if due := deadlineOf(a); due == 0 || due > now {
		w.fail(Deadlines, "%v ended as %s, %d ms before it was due", a.ID, a.Outcome.Reason, due-now)
	}
}
