package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// HistoryLimit bounds the finished applications of all users together. 0 is no bound.
//
// Past either bound, the user who holds most of it loses their oldest application. So
// nobody's outcomes are erased by a user who holds more than they do.
type HistoryLimit struct {
	Apps int64
	// Bytes counts their records, those of their containers, and their content, once for each user.
	Bytes int64
}

// Beyond what it adds, one transaction prunes at most this much. So none is slow, even after a limit was lowered.
const (
	maxExtraPrunedApps       = 1000
	maxExtraPrunedContainers = 20_000
)

// historyTotals has every [userHistory] in memory, so that a commit need not read them.
type historyTotals struct {
	users       []*userHistory
	byUser      map[string]*userHistory
	apps, bytes int64
	latest      *userHistory // of the user whose application finished last
}

func (t table) loadHistoryTotals() (*historyTotals, error) {
	h := &historyTotals{byUser: map[string]*userHistory{}}
	return h, scan(t, prefixHistoryUser, func(user string, u *userHistory) error {
		if u == nil || u.apps() <= 0 {
			return fmt.Errorf("the record %s is damaged", prefixHistoryUser+user)
		}
		u.user = user
		h.users, h.byUser[user] = append(h.users, u), u
		h.count(u, 1)
		if h.latest == nil || u.Latest > h.latest.Latest {
			h.latest = u
		}
		return nil
	})
}

func (h *historyTotals) count(u *userHistory, sign int64) {
	h.apps += sign * u.apps()
	h.bytes += sign * u.Bytes
}

func (h *historyTotals) add(t table, app *record.App) error {
	entry, err := t.measureEntry(appKey(app.ID))
	if err != nil {
		return err
	}
	u := h.byUser[app.User]
	if u == nil {
		u = &userHistory{user: app.User}
		h.users, h.byUser[app.User] = append(h.users, u), u
	}
	h.latest = u
	h.count(u, -1)
	defer h.count(u, 1)
	return t.addToHistory(u, entry, app.Finished)
}

// nextToPrune returns the user who must lose an application, or nil.
func (h *historyTotals) nextToPrune(limit HistoryLimit) *userHistory {
	var held func(*userHistory) int64
	switch {
	case limit.Apps > 0 && h.apps > limit.Apps:
		held = (*userHistory).apps
	case limit.Bytes > 0 && h.bytes > limit.Bytes:
		held = func(u *userHistory) int64 { return u.Bytes }
	default:
		return nil
	}
	u := slices.MaxFunc(h.users, func(a, b *userHistory) int {
		return cmp.Or(cmp.Compare(held(a), held(b)), cmp.Compare(h.age(a), h.age(b)))
	})
	if u == h.latest && u.apps() == 1 {
		return nil // the last outcome can be read, however large its application is
	}
	return u
}

// age orders users by how long ago their newest application finished.
func (h *historyTotals) age(u *userHistory) int64 {
	if u == h.latest {
		return math.MinInt64
	}
	return -u.Latest
}

// prune shrinks the history toward the limit, by at most the given numbers of applications and containers.
func (h *historyTotals) prune(t table, limit HistoryLimit, apps, containers int) error {
	for ; apps > 0 && containers > 0; apps-- {
		u := h.nextToPrune(limit)
		if u == nil {
			break
		}
		h.count(u, -1)
		deleted, err := t.pruneOldest(u, containers)
		if err != nil {
			return err
		}
		h.count(u, 1)
		containers -= deleted
		if u.apps() == 0 {
			h.users = slices.DeleteFunc(h.users, func(other *userHistory) bool { return other == u })
			delete(h.byUser, u.user)
		}
	}
	return nil
}

// updateWithHistory is [Store.update] for a write that may change the history.
func (s *Store) updateWithHistory(write func(table, *historyTotals) error, publish func()) error {
	var totals *historyTotals
	return s.update(func(t table) (err error) {
		// The store gets the totals back only if the transaction succeeds. Otherwise they are read again.
		totals, s.historyTotals = s.historyTotals, nil
		if totals == nil {
			totals, err = t.loadHistoryTotals()
			if err != nil {
				return err
			}
		}
		return write(t, totals)
	}, func() {
		s.historyTotals = totals
		if publish != nil {
			publish()
		}
	})
}

// PruneHistory prunes toward the limit in one small transaction, as a commit does.
// It writes nothing if the history is within the limit.
func (s *Store) PruneHistory() error {
	limit := s.historyLimit()
	s.writing.RLock()
	within := s.historyTotals != nil && s.historyTotals.nextToPrune(limit) == nil
	s.writing.RUnlock()
	if within {
		return nil
	}
	return s.updateWithHistory(func(t table, history *historyTotals) error {
		return history.prune(t, limit, maxExtraPrunedApps, maxExtraPrunedContainers)
	}, nil)
}
