package manager

import (
	"context"
	"sync"
)

// cond is a condition variable. Unlike a [sync.Cond], a wait on it ends with a context.
// The zero value is ready to use. Its methods need the mutex held that guards the condition.
type cond struct{ ch chan struct{} }

func (c *cond) broadcast() {
	if c.ch != nil {
		close(c.ch)
		c.ch = nil
	}
}

// await releases mu until done holds or ctx ends, and reports whether done holds.
func (c *cond) await(ctx context.Context, mu *sync.Mutex, done func() bool) bool {
	for !done() {
		if ctx.Err() != nil {
			return false
		}
		if c.ch == nil {
			c.ch = make(chan struct{})
		}
		changed := c.ch
		mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		mu.Lock()
	}
	return true
}
