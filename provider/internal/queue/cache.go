package queue

import (
	"context"
	"sync"
	"sync/atomic"
)

// confCache lets a refresh or plan of any number of queues read the scheduler's
// configuration once. Terraform configures the provider anew for each plan and
// each apply, so it outlives neither. No write relies on it. The zero value is empty.
type confCache struct{ current atomic.Pointer[cachedConf] }

type cachedConf struct {
	once   sync.Once
	stored storedConf
	err    error
}

// entry returns the current entry, which it creates if there is none.
func (c *confCache) entry() *cachedConf {
	for {
		if current := c.current.Load(); current != nil {
			return current
		}
		c.current.CompareAndSwap(nil, &cachedConf{})
	}
}

func (c *confCache) forget() { c.current.Store(nil) }

// confAtPlan returns the configuration as it was at the first call since the
// provider's last write. Callers share it, and must not change it.
func (c *Connection) confAtPlan(ctx context.Context) (storedConf, error) {
	entry := c.confCache.entry()
	entry.once.Do(func() {
		conf, err := c.Conf(ctx)
		entry.stored = splitConf(conf, desiredConf{})
		entry.err = err
		if err != nil {
			c.confCache.current.CompareAndSwap(entry, nil) // the callers that are waiting share the failure, and later ones try again
		}
	})
	return entry.stored, entry.err
}
