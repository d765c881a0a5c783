package cluster

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestUsedIDsAndTheirRecordsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var u usedIDs
		used, stored := map[api.AppID]bool{}, map[api.AppID]api.AppID{}
		anyID := rapid.Custom(func(t *rapid.T) api.AppID {
			return api.AppID{Cluster: rapid.Int64Range(1, 2).Draw(t, ""), Seq: rapid.IntRange(1, 12).Draw(t, "")}
		})
		for _, batch := range rapid.SliceOf(rapid.SliceOf(anyID)).Draw(t, "batches") {
			for _, id := range batch {
				if u.has(id) != used[id] {
					t.Fatalf("has(%v) = %v", id, !used[id])
				}
				if !used[id] {
					u.add(0, id)
				}
				used[id] = true
			}
			changed, deleted := u.flush()
			for _, id := range deleted {
				delete(stored, id)
			}
			for _, r := range changed {
				stored[r.First] = api.AppID{Cluster: r.LastCluster, Seq: r.LastSeq}
			}
			for _, r := range u.ranges {
				if stored[r.first] != r.last || len(stored) != len(u.ranges) {
					t.Fatalf("the records %v are not the ranges %v", stored, u.ranges)
				}
			}
		}
	})
}

func TestUsedIDsRetireTheOldestGapRatherThanGrow(t *testing.T) {
	var u usedIDs
	id := func(seq int) api.AppID { return api.AppID{Cluster: 1, Seq: seq} }
	for i := range maxIDRanges {
		u.add(int64(i), id(2*i+1))
	}
	u.add(minGapAgeMs+1, id(2*maxIDRanges+1))
	if len(u.ranges) != maxIDRanges || !u.has(id(2)) || u.has(id(4)) {
		t.Errorf("%d ranges; id 2 retired: %v, id 4 retired: %v", len(u.ranges), u.has(id(2)), u.has(id(4)))
	}
}

func TestFloodOfGapsRetiresNoRecentID(t *testing.T) {
	var u usedIDs
	id := func(seq int) api.AppID { return api.AppID{Cluster: 1, Seq: seq} }
	const flood = maxIDRanges + 777
	for i := range flood {
		u.add(int64(i), id(2*i+1))
	}
	if u.has(id(2)) {
		t.Error("an id was retired within seconds")
	}
	for i := range 777 {
		u.add(minGapAgeMs+flood, id(2*flood+i))
	}
	if len(u.ranges) != maxIDRanges {
		t.Errorf("%d ranges are left after the flood", len(u.ranges))
	}
}
