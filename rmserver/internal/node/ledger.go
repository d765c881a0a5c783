package node

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// ledger records one part of each retained directory, such as its logs, by user.
// Directories whose user is not known count as those of one more user.
type ledger struct {
	part   func(*executor.RetainedDir) disk.Usage
	byUser map[string]*holding
	total  disk.Usage
	count  int
}

// holding is what one user has in a [ledger].
type holding struct {
	dirs  []*executor.RetainedDir // oldest first; never empty
	total disk.Usage
}

func newLedger(part func(*executor.RetainedDir) disk.Usage) *ledger {
	return &ledger{part: part, byUser: map[string]*holding{}}
}

func oldestFirst(a, b *executor.RetainedDir) int {
	return cmp.Or(a.Ended.Compare(b.Ended), strings.Compare(a.ID, b.ID))
}

func (l *ledger) add(dir *executor.RetainedDir) {
	h := l.byUser[dir.User]
	if h == nil {
		h = &holding{}
		l.byUser[dir.User] = h
	}
	i, found := slices.BinarySearchFunc(h.dirs, dir, oldestFirst)
	if found {
		return
	}
	h.dirs = slices.Insert(h.dirs, i, dir)
	h.total, l.total = h.total.Plus(l.part(dir)), l.total.Plus(l.part(dir))
	l.count++
}

// remove does nothing if the ledger lacks dir.
func (l *ledger) remove(dir *executor.RetainedDir) {
	h := l.byUser[dir.User]
	if h == nil {
		return
	}
	i, found := slices.BinarySearchFunc(h.dirs, dir, oldestFirst)
	if !found {
		return
	}
	h.dirs = slices.Delete(h.dirs, i, i+1)
	h.total, l.total = h.total.Minus(l.part(dir)), l.total.Minus(l.part(dir))
	l.count--
	if len(h.dirs) == 0 {
		delete(l.byUser, dir.User)
	}
}

// oldest returns the oldest directory of any user, or nil.
func (l *ledger) oldest() *executor.RetainedDir {
	return l.oldestOfLargest(func(*holding) int64 { return 0 })
}

// oldestOfLargest returns the oldest directory of the users who hold most by the given measure, or nil.
func (l *ledger) oldestOfLargest(measure func(*holding) int64) *executor.RetainedDir {
	var largest *holding
	for _, h := range l.byUser {
		if largest == nil || cmp.Or(cmp.Compare(measure(largest), measure(h)), oldestFirst(h.dirs[0], largest.dirs[0])) < 0 {
			largest = h
		}
	}
	if largest == nil {
		return nil
	}
	return largest.dirs[0]
}
