package cluster

import (
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// countEnd counts a finished application in the cluster's totals, and in its queue and each above that.
func (c *Cluster) countEnd(a *app) {
	switch api.AppState(a.Outcome.State) {
	case api.AppFinished:
		c.totals.Completed++
		if a.Outcome.Reason != string(api.EndSucceeded) {
			c.totals.CompletedWithFailure++
		}
	case api.AppKilled:
		c.totals.Killed++
	default:
		c.totals.Failed++
	}
	c.saveTotals()
	for w := c.waits[a.Queue]; w != nil; w = w.parent {
		ended := map[string]int64{}
		maps.Copy(ended, w.ended)
		ended[a.Outcome.Reason]++
		w.ended = ended
		c.changes.waits.add(w, &w.dirty)
	}
}

// endReasons are those that an admitted application can end with.
var endReasons = func() []api.EndReason {
	reasons := []api.EndReason{
		api.EndSucceeded, api.EndFailed, api.EndKilled, api.EndNodeLost, api.EndMemoryLimit, api.EndDiskLimit, api.EndUnknown,
	}
	for _, typ := range api.TimeoutTypes() {
		reasons = append(reasons, api.EndReason(typ))
	}
	return reasons
}()

// EndCounts counts the applications that have ended at or below a queue, which must exist.
// Every reason has an entry, so that monitoring sees its count rise from 0.
func (c *Cluster) EndCounts(path string) map[api.EndReason]int64 {
	counts := make(map[api.EndReason]int64, len(endReasons))
	for _, reason := range endReasons {
		counts[reason] = c.waits[path].ended[string(reason)]
	}
	return counts
}
