package node

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// maxRetained bounds the number of ended containers that are kept, however small.
const maxRetained = 10_000

// retentionCleaner keeps the directories of ended containers within limits of age, size and
// count, by deleting the oldest first. It is given only containers whose end the server has acknowledged.
type retentionCleaner struct {
	dir      executor.Dir
	log      *slog.Logger
	maxAge   time.Duration
	maxBytes int64
	maxCount int

	queued chan struct{}
	mu     sync.Mutex
	queue  []string // ids to retire

	retained []executor.RetainedDir // oldest first
	bytes    int64
}

func newRetentionCleaner(dir executor.Dir, cfg Config, log *slog.Logger) *retentionCleaner {
	return &retentionCleaner{
		dir: dir, log: log, maxAge: cfg.Retention, maxBytes: cfg.RetentionBytes, maxCount: maxRetained,
		queued: make(chan struct{}, 1),
	}
}

// retire queues a container for retirement, without waiting for the disk. If the agent
// stops first, the next one reports the container again and retires it then.
func (c *retentionCleaner) retire(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, id)
	notify(c.queued)
}

// run retires and prunes until ctx ends. It calls retired with each batch of retired containers.
func (c *retentionCleaner) run(ctx context.Context, retired func(ids []string)) {
	ids, err := c.dir.Retired()
	c.logError(err)
	for {
		for _, id := range ids {
			if ctx.Err() != nil {
				return
			}
			c.retain(id)
		}
		c.prune(ctx)

		var due <-chan time.Time
		if len(c.retained) > 0 {
			due = time.After(time.Until(c.retained[0].Ended.Add(c.maxAge)))
		}
		select {
		case <-ctx.Done():
			return
		case <-c.queued:
		case <-due:
		}
		ids = c.retireQueued(retired)
	}
}

// retireQueued retires the queued containers, and returns those that had a directory.
func (c *retentionCleaner) retireQueued(retired func(ids []string)) []string {
	c.mu.Lock()
	ids := c.queue
	c.queue = nil
	c.mu.Unlock()
	var moved []string
	for _, id := range ids {
		err := c.dir.Retire(id)
		c.logError(err)
		if err == nil {
			moved = append(moved, id)
		}
	}
	retired(ids)
	return moved
}

// retain starts to count a retired container against the limits.
func (c *retentionCleaner) retain(id string) {
	r := c.dir.Measure(id)
	if r.Bytes > c.maxBytes {
		// Keep only its logs. Otherwise pruning would delete all other containers, and then this one too.
		c.logError(c.dir.RemoveWorkDir(id))
		r = c.dir.Measure(id)
	}
	at, _ := slices.BinarySearchFunc(c.retained, r.Ended, func(dir executor.RetainedDir, t time.Time) int {
		return dir.Ended.Compare(t)
	})
	c.retained = slices.Insert(c.retained, at, r)
	c.bytes += r.Bytes
}

func (c *retentionCleaner) prune(ctx context.Context) {
	for len(c.retained) > 0 && ctx.Err() == nil {
		oldest := c.retained[0]
		if len(c.retained) <= c.maxCount && c.bytes <= c.maxBytes && time.Since(oldest.Ended) < c.maxAge {
			return
		}
		c.logError(c.dir.Remove(oldest.ID))
		c.retained = c.retained[1:]
		c.bytes -= oldest.Bytes
	}
}

func (c *retentionCleaner) logError(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.log.Warn("cannot clean up after an ended container", "error", err)
	}
}
