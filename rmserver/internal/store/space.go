package store

import (
	"cmp"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// A store keeps a reserve for the commits that end work: kills, deletions, deadlines and the reports of
// nodes. Its [api.SpaceState] tells the cluster to stop growing before the reserve is touched.
// If a commit fails for space all the same, the store is read-only until there is space again.

// ErrNoSpace means that a commit failed for lack of space. The caller must load the store again.
var ErrNoSpace = etcdlog.ErrNoSpace

// room is one measurement of a store's space.
type room struct {
	capacity int64 // of the disk, or etcd's quota; 0 if unknown
	// spare is what can be written before the reserve is touched, and margin the least with which new work is taken.
	spare, margin int64
	// setAside is kept from new work besides. Accepted work may use it, since running that work is what frees space.
	setAside int64
	// forContent is the size of the largest content that fits beside the reserve.
	forContent int64
	// exhausted means that the reserve is gone too.
	exhausted bool
	advice    string // the cause and the remedy, for when spare is too little
}

// stateAfter leaves a state only with half as much again as it takes to enter it, so that the state does not flap.
func (r room) stateAfter(previous api.SpaceState) api.SpaceState {
	low, critical := r.margin, r.margin/2
	if previous != api.SpaceOK {
		low += low / 2
	}
	if previous == api.SpaceCritical {
		critical += critical / 2
	}
	switch {
	case r.spare+r.setAside < critical:
		return api.SpaceCritical
	case r.spare < low:
		return api.SpaceLow
	}
	return api.SpaceOK
}

func etcdRoom(s etcdlog.Space) room {
	reserve, margin := s.Quota/8, s.Quota/8
	spare := s.Unused - s.NextSnapshot - reserve
	return room{
		capacity: s.Quota, spare: spare, margin: margin, setAside: s.NextSnapshot, advice: s.Advice,
		forContent: (spare - margin/2) / 2, // it is in the log, and in the next snapshot again
	}
}

// spaceMonitor holds the latest measurement.
type spaceMonitor struct {
	measuring sync.Mutex
	latest    atomic.Pointer[spaceMeasurement]
}

type spaceMeasurement struct {
	room
	state api.SpaceState
	at    time.Time
}

// measureSpace also refills the reserve of a local store.
func (s *Store) measureSpace() {
	s.space.measuring.Lock()
	defer s.space.measuring.Unlock()
	m := &spaceMeasurement{state: api.SpaceOK, at: time.Now()}
	switch {
	case s.term != nil:
		m.room = etcdRoom(s.term.Space())
	case s.reserve != nil:
		m.room = s.reserve.refill()
	}
	if previous := s.space.latest.Load(); previous != nil {
		m.state = previous.state
	}
	m.state = m.stateAfter(m.state)
	s.space.latest.Store(m)
}

// recentSpace returns a measurement that is recent enough to show what others have written to the disk.
func (s *Store) recentSpace() *spaceMeasurement {
	const maxAge = 100 * time.Millisecond
	if m := s.space.latest.Load(); m == nil || time.Since(m.at) > maxAge {
		s.measureSpace()
	}
	return s.space.latest.Load()
}

// Space says how much of the cluster's work the store has room for. It is cheap, and waits for no commit.
func (s *Store) Space() api.StoreSpace {
	switch m := s.recentSpace(); {
	case s.ReadOnly():
		return api.StoreSpace{State: api.SpaceFull, Report: m.advice}
	case m.state != api.SpaceOK:
		return api.StoreSpace{State: m.state, Report: m.advice}
	}
	return api.StoreSpace{State: api.SpaceOK}
}

// PutIfRoom is [Upload.Put] for new work. It refuses with [api.CodeNoSpace] if the
// store is short of space, or if the content would make it so.
func (u *Upload) PutIfRoom(r io.Reader) (record.Content, error) {
	s, fileBytes := u.store, 0
	if sized, ok := r.(interface{ Len() int }); ok && s.term == nil {
		fileBytes = sized.Len()
	}
	if err := s.checkRoom(int64(fileBytes)); err != nil {
		return record.Content{}, err
	}
	content, err := u.Put(r)
	if fileutil.IsFull(err) {
		return content, errContentDiskFull
	} else if err != nil {
		return content, err
	}
	// Other uploads that wait for their commit have yet to show in the store's size.
	return content, s.checkRoom(s.content.stagedForTable())
}

func (s *Store) checkRoom(bytes int64) error {
	m := s.recentSpace()
	if s.ReadOnly() || m.state != api.SpaceOK || m.capacity > 0 && bytes > max(m.forContent, 0) {
		return noRoomError(m.advice)
	}
	return nil
}

var errContentDiskFull = noRoomError("the disk of the server's directory for content is full; free some space on it")

func noRoomError(advice string) error {
	return api.Errorf(api.CodeNoSpace, "", "the server has no space for the application's files: %s", advice)
}

// stagedForTable returns the size of the staged content that is not in files.
func (c *contentStore) stagedForTable() (bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, copies := range c.staged {
		bytes += int64(len(copies[0].data))
	}
	return bytes
}

// historyLimit gives the history at most an eighth of the disk or quota. So what
// it gathers never makes a store short of space, which nothing would then free.
func (s *Store) historyLimit() HistoryLimit {
	limit := s.keep
	if capacity := s.recentSpace().capacity; capacity > 0 {
		limit.Bytes = min(cmp.Or(limit.Bytes, math.MaxInt64), capacity/8)
	}
	return limit
}
