package queue

import (
	"context"
	"sync"
	"sync/atomic"
)

// confCache lets a refresh or plan of any number of queues read the scheduler's
// configuration once. Terraform configures the provider anew for each plan and
// each apply, so it outlives neither. No write relies on it. The zero value is empty.
type confCache struct{ current atomic.Pointer[confReading] }

type confReading struct {
	once   sync.Once
	stored storedConf
	err    error
}

func (c *confCache) forget() { c.current.Store(nil) }

// confAtPlan returns the configuration as it was at the first call since the
// provider's last write. Callers share it, and must not change it.
func (c *Connection) confAtPlan(ctx context.Context) (storedConf, error) {
	r := c.confCache.current.Load()
	for ; r == nil; r = c.confCache.current.Load() {
		c.confCache.current.CompareAndSwap(nil, &confReading{})
	}
	r.once.Do(func() {
		conf, err := c.Conf(ctx)
		r.stored, r.err = splitConf(conf, layout{}), err
		if err != nil {
			c.confCache.current.CompareAndSwap(r, nil) // those who wait now share the failure, and later ones try again
		}
	})
	return r.stored, r.err
}
