package cluster

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Past maxIDRanges, the oldest gap in [usedIDs] is closed, which retires ids that were handed
// out and never submitted under. A gap stays open for minGapAgeMs in any case, so that
// a user who leaves many cannot retire the id that another is about to use.
const (
	maxIDRanges = 4096
	minGapAgeMs = 10 * 60 * 1000
)

// usedIDs remembers every id that has been submitted under, so that no request,
// however late it is repeated, runs an application twice. Ids are mostly consecutive,
// so its size follows the number of gaps.
type usedIDs struct {
	ranges  []idRange   // sorted, and not adjacent
	touched []api.AppID // the first ids of the ranges that were changed since the last flush
}

type idRange struct {
	first, last api.AppID
	// gapSince is a time by which every id before first had been handed out.
	gapSince int64
}

// find returns the range that holds id, or where one would go.
func (u *usedIDs) find(id api.AppID) (int, bool) {
	i, _ := slices.BinarySearchFunc(u.ranges, id, func(r idRange, id api.AppID) int { return r.last.Compare(id) })
	return i, i < len(u.ranges) && u.ranges[i].first.Compare(id) <= 0
}

func (u *usedIDs) has(id api.AppID) bool {
	_, found := u.find(id)
	return found
}

func (u *usedIDs) add(now int64, id api.AppID) {
	i, _ := u.find(id)
	gapSince := now
	if i < len(u.ranges) {
		gapSince = u.ranges[i].gapSince
	}
	u.ranges = slices.Insert(u.ranges, i, idRange{id, id, gapSince})
	u.touched = append(u.touched, id)
	follows := func(a, b api.AppID) bool { return a.Cluster == b.Cluster && a.Seq+1 == b.Seq }
	if i+1 < len(u.ranges) && follows(id, u.ranges[i+1].first) {
		u.join(i)
	}
	if i > 0 && follows(u.ranges[i-1].last, id) {
		u.join(i - 1)
	}
	for range 2 { // more than one id can open, and few enough for any commit
		if len(u.ranges) > maxIDRanges && now-u.ranges[1].gapSince >= minGapAgeMs {
			u.join(0)
		}
	}
}

// join makes one range of the one at i and the next.
func (u *usedIDs) join(i int) {
	u.touched = append(u.touched, u.ranges[i].first, u.ranges[i+1].first)
	u.ranges[i].last = u.ranges[i+1].last
	if i == 0 { // the usual case in a long list, which need not move
		u.ranges[1] = u.ranges[0]
		u.ranges = u.ranges[1:]
		return
	}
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

// IDUsed reports whether [Submit] would fail with [ErrIDUsed].
func (c *Cluster) IDUsed(id api.AppID) bool { return c.usedIDs.has(id) }
