package cluster

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestActivitiesReadAsATreeAndAsRows(t *testing.T) {
	const placed, first = "application_1767225600000_0001", "application_1767225600000_0002"
	entry := func(name string, state api.AllocationState, children ...api.Activity) api.Activity {
		return api.Activity{Name: name, State: state, Children: children}
	}
	crowd := api.Activity{
		Name: first, State: api.Rejected, Reason: api.ReasonUserLimit, Diagnostic: "ana holds 2048 MB of 1024", Count: 1000,
	}
	idle := api.Activity{Name: "root.idle", State: api.Skipped, Reason: api.ReasonNothingPending, Diagnostic: "needs nothing"}
	activities := api.Activities{
		NodeID: "n1", Available: &api.Size{MemoryMB: 512, VCores: 1},
		Allocations: []api.Allocation{
			{State: api.Skipped, Root: entry("root", api.Skipped, entry("root.etl", api.Skipped, crowd), idle)},
		},
		Recent: []api.Activities{{NodeID: "n2", Timestamp: 1767225601500, Allocations: []api.Allocation{{
			State: api.Allocated, Root: entry("root", api.Accepted, entry("root.etl", api.Accepted, crowd, entry(placed, api.Accepted))),
		}}}},
	}

	const want = `Recent placements (UTC):
  00:00:01.500  ALLOCATED on n2 for application_1767225600000_0001 in root.etl
Now on n1, with 512 MB and 1 vcore free:
  root  SKIPPED
  ├─ root.etl  SKIPPED
  │  └─ application_1767225600000_0002 and 999 more  REJECTED USER_LIMIT: ana holds 2048 MB of 1024
  └─ root.idle  SKIPPED NOTHING_PENDING
`
	if got := activities.Text(); got != want {
		t.Errorf("the tree is\n%s\nwant\n%s", got, want)
	}

	rows := activityRows(activities)
	if len(rows) != 8 {
		t.Fatalf("there are %d rows, want 8: %+v", len(rows), rows)
	}
	if r := rows[3]; r.Pass != "recent" || r.Descent != 1 || r.Node != "n2" || r.ApplicationID.ValueString() != placed ||
		r.Count != 1 || !r.Reason.IsNull() {
		t.Errorf("the placement's row is %+v", r)
	}
	if r := rows[6]; r.Pass != "now" || r.Descent != 2 || r.Depth != 2 || r.Queue != "root.etl" || r.Count != 1000 {
		t.Errorf("the refusals' row is %+v", r)
	}
}
