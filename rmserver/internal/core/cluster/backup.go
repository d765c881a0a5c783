package cluster

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// FailLiveAfterRestore returns the changes that make a backup safe to serve under a new epoch.
// What happened between taken and now is unknown, and nothing may run twice. So every
// live application ends as UNKNOWN, even one that was still waiting, no schedule makes
// up for the runs in between, and no id of an earlier epoch can be submitted under.
func FailLiveAfterRestore(now, taken, epoch int64, stored *record.Batch) (*record.Batch, error) {
	c, err := New(now, stored, Options{})
	if err != nil {
		return nil, err
	}
	taken = min(taken, now)
	why := fmt.Sprintf("The cluster was restored from a backup of %s, which does not tell how the application ended.",
		timestamp(taken))
	for _, id := range slices.SortedFunc(maps.Keys(c.apps), api.AppID.Compare) {
		a := c.apps[id]
		c.dropAsks(taken, a) // waits and usage count up to the time of the backup
		for _, ctr := range slices.Clone(a.containers) {
			c.release(taken, ctr, exit{at: taken, diagnostics: why})
		}
		if a.Outcome == nil {
			a.ExitCode = nil // that of the instances which had ended is not the application's
		}
		c.end(now, a, failure(api.EndUnknown, "%s", why))
	}
	for _, name := range slices.Sorted(maps.Keys(c.schedules)) {
		s := c.schedules[name]
		if next := s.view().Next; next != 0 && next <= now {
			s.LastProblem = fmt.Sprintf("The runs from %s to %s are unknown: the cluster was restored from a backup.",
				timestamp(next), timestamp(now))
		}
		s.Cursor = max(s.Cursor, now)
		c.saveSchedule(s)
	}

	b := c.Flush().Records
	for _, r := range stored.UsedIDs {
		b.DeletedIDs = append(b.DeletedIDs, r.First)
	}
	b.UsedIDs = []record.IDRange{{LastCluster: epoch - 1, LastSeq: math.MaxInt32}}
	return &b, nil
}
