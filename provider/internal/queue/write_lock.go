package queue

import (
	"context"
	"sync"
	"time"
)

// writeLockTimeout keeps writers from each waiting out an outage in turn.
const writeLockTimeout = 5 * time.Second

// writeLock lets the writers of one provider go one at a time, from their read to
// their write. Without it, all but one would be refused as stale and start
// again. It only saves work: the version that a write carries is what makes it
// safe. The zero value is ready for use.
type writeLock struct {
	once sync.Once
	held chan struct{}
}

// acquire waits for the lock, and goes on without it after [writeLockTimeout]. unlock may be called more than once.
func (l *writeLock) acquire(ctx context.Context) (unlock func()) {
	l.once.Do(func() { l.held = make(chan struct{}, 1) })
	select {
	case l.held <- struct{}{}:
		return sync.OnceFunc(func() { <-l.held })
	case <-time.After(writeLockTimeout):
	case <-ctx.Done():
	}
	return func() {}
}
