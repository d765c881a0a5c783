package queue

import (
	"context"
	"sync"
	"time"
)

// writeLockTimeout keeps writers from sitting out an outage one after another.
const writeLockTimeout = 5 * time.Second

// writeLock lets the writers of one provider go one at a time, from their read to
// their write. Side by side, all but one would be refused as stale and start
// again. It only saves work: the version that a write carries is what makes it
// safe. The zero value is ready for use.
type writeLock struct {
	once  sync.Once
	taken chan struct{}
}

// acquire waits for a turn, though not for long, and returns what ends it. That may be called more than once.
func (t *writeLock) acquire(ctx context.Context) (end func()) {
	t.once.Do(func() { t.taken = make(chan struct{}, 1) })
	select {
	case t.taken <- struct{}{}:
		return sync.OnceFunc(func() { <-t.taken })
	case <-time.After(writeLockTimeout):
	case <-ctx.Done():
	}
	return func() {}
}
