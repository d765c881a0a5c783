package cluster

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxIDRanges bounds [usedIDs]. Past it the oldest gap is closed, which retires
// ids that were handed out long ago and never submitted under.
const maxIDRanges = 4096

// usedIDs remembers every id that has been submitted under, so that no request,
// however late it is repeated, runs an application twice. Ids are mostly consecutive,
// so its size follows the number of gaps.
type usedIDs struct {
	ranges  []idRange   // sorted, and not adjacent
	touched []api.AppID // the first ids of the ranges that were changed since the last flush
}

type idRange struct{ first, last api.AppID }

// find returns the range that holds id, or where one would go.
func (u *usedIDs) find(id api.AppID) (int, bool) {
	i, _ := slices.BinarySearchFunc(u.ranges, id, func(r idRange, id api.AppID) int { return r.last.Compare(id) })
	return i, i < len(u.ranges) && u.ranges[i].first.Compare(id) <= 0
}

func (u *usedIDs) has(id api.AppID) bool {
	_, found := u.find(id)
	return found
}

func (u *usedIDs) add(id api.AppID) {
	i, _ := u.find(id)
	u.ranges = slices.Insert(u.ranges, i, idRange{id, id})
	u.touched = append(u.touched, id)
	follows := func(a, b api.AppID) bool { return a.Cluster == b.Cluster && a.Seq+1 == b.Seq }
	if i+1 < len(u.ranges) && follows(id, u.ranges[i+1].first) {
		u.join(i)
	}
	if i > 0 && follows(u.ranges[i-1].last, id) {
		u.join(i - 1)
	}
	if len(u.ranges) > maxIDRanges {
		u.join(0)
	}
}

// join makes one range of the one at i and the next.
func (u *usedIDs) join(i int) {
	u.touched = append(u.touched, u.ranges[i].first, u.ranges[i+1].first)
	u.ranges[i].last = u.ranges[i+1].last
	u.ranges = slices.Delete(u.ranges, i+1, i+2)
}

// flush returns the ranges that have changed, and the first ids of those that are deleted.
func (u *usedIDs) flush() (changed []record.IDRange, deleted []api.AppID) {
	slices.SortFunc(u.touched, api.AppID.Compare)
	for _, id := range slices.Compact(u.touched) {
		if i, _ := u.find(id); u.ranges[i].first == id {
			last := u.ranges[i].last
			changed = append(changed, record.IDRange{First: id, LastCluster: last.Cluster, LastSeq: last.Seq})
		} else {
			deleted = append(deleted, id)
		}
	}
	u.touched = nil
	return changed, deleted
}
