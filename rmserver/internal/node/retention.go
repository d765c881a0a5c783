package node

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

const (
	// maxRetained bounds the number of ended containers that are kept, however small.
	maxRetained = 10_000
	// logsGrace is how long logs outlast a shortage that a running container may be the cause of.
	// The supervisor stops that container meanwhile, so filling the disk erases nobody's logs.
	logsGrace = time.Minute
)

// retentionCleaner keeps the directories of ended containers within limits of age, size and count, and frees
// them when the disk runs short. It is given only containers whose end the server has acknowledged.
//
// Working directories go before any logs do. Of either, the user who holds most loses their oldest.
type retentionCleaner struct {
	dir         executor.Dir
	fileSystems []string
	dropCache   func()
	log         *slog.Logger
	maxAge      time.Duration
	maxBytes    int64
	maxCount    int
	maxWork     disk.Usage // of one container

	wake  chan struct{}
	mu    sync.Mutex
	queue []string // ids to retire

	logs       *ledger                 // has every retained directory
	work       map[disk.Device]*ledger // has those that still have their working directory
	shortSince time.Time               // when the disk that holds the logs became short; zero once it is no longer low
}

func newRetentionCleaner(dir executor.Dir, fileSystems []string, dropCache func(), cfg Config, log *slog.Logger) *retentionCleaner {
	return &retentionCleaner{
		dir: dir, fileSystems: fileSystems, dropCache: dropCache, log: log,
		maxAge: cfg.Retention, maxBytes: cfg.RetentionBytes, maxCount: maxRetained,
		maxWork: disk.Usage{Bytes: min(cfg.RetentionBytes, cfg.MaxDisk.Bytes), Files: cfg.MaxDisk.Files},
		wake:    make(chan struct{}, 1),
		logs:    newLedger(func(r *executor.RetainedDir) disk.Usage { return r.Logs }),
		work:    map[disk.Device]*ledger{},
	}
}

// retire queues a container for retirement, without waiting for the disk. If the agent
// stops first, the next one reports the container again and retires it then.
func (c *retentionCleaner) retire(id string) {
	c.enqueue(id)
	notify(c.wake)
}

func (c *retentionCleaner) enqueue(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, id)
}

// checkSpace makes the cleaner look at the free space soon.
func (c *retentionCleaner) checkSpace() { notify(c.wake) }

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
		for _, path := range c.fileSystems {
			c.freeWorkDirs(ctx, path)
		}
		c.freeLogs(ctx)

		var due <-chan time.Time
		if oldest := c.logs.oldest(); oldest != nil {
			due = time.After(time.Until(oldest.Ended.Add(c.maxAge)))
		}
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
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
	var done, moved []string
	for _, id := range ids {
		err := c.dir.Retire(id)
		if fileutil.IsFull(err) { // the directory of retired containers needs another block
			c.enqueue(id)
			continue
		}
		c.logError(err)
		done = append(done, id)
		if err == nil {
			moved = append(moved, id)
		}
	}
	retired(done)
	return moved
}

// retain starts to count a retired container against the limits.
func (c *retentionCleaner) retain(id string) {
	r := new(c.dir.Measure(id, c.maxWork))
	c.logs.add(r)
	switch {
	case r.Work.Hidden || r.Work.Exceeds(c.maxWork): // pruning would delete others first, and then this one too
		c.logError(c.dir.RemoveWorkDir(id))
	case r.Work.Files > 0:
		if c.work[r.Work.Device] == nil {
			c.work[r.Work.Device] = newLedger(func(r *executor.RetainedDir) disk.Usage { return r.Work.Usage })
		}
		c.work[r.Work.Device].add(r)
	}
}

// prune removes what is past the limits of age, count and size.
func (c *retentionCleaner) prune(ctx context.Context) {
	bytes := func(h *holding) int64 { return h.total.Bytes }
	for c.logs.count > 0 && ctx.Err() == nil {
		oldest := c.logs.oldest()
		workBytes, mostWork := c.workBytes()
		switch {
		case time.Since(oldest.Ended) >= c.maxAge:
			c.remove(oldest)
		case c.logs.count > c.maxCount:
			c.remove(c.logs.oldestOfLargest(func(h *holding) int64 { return int64(len(h.dirs)) }))
		case c.logs.total.Bytes+workBytes <= c.maxBytes:
			return
		case workBytes > 0:
			c.removeWorkDir(mostWork.oldestOfLargest(bytes))
		default:
			c.remove(c.logs.oldestOfLargest(bytes))
		}
	}
}

// workBytes returns the size of all working directories, and the ledger that has most of it.
func (c *retentionCleaner) workBytes() (total int64, most *ledger) {
	for _, l := range c.work {
		total += l.total.Bytes
		if most == nil || l.total.Bytes > most.total.Bytes {
			most = l
		}
	}
	return total, most
}

// freeWorkDirs drops the cache and then working directories, until a file system has ample space.
func (c *retentionCleaner) freeWorkDirs(ctx context.Context, path string) {
	f, _ := disk.Check(path)
	if f.Level == disk.Ample {
		return
	}
	if path == string(c.dir) { // the cache is beside it
		c.dropCache()
	}
	for work := c.work[f.Device()]; work != nil && work.count > 0 && ctx.Err() == nil; {
		f, _ := disk.Check(path)
		if f.Level == disk.Ample {
			return
		}
		c.removeWorkDir(work.oldestOfLargest(func(h *holding) int64 { return f.Scarce(h.total) }))
	}
}

// freeLogs is the last resort of a node that is unhealthy for lack of space. It leaves a margin's worth
// of logs: freeing those would help little, and whatever filled the disk would have erased them all.
func (c *retentionCleaner) freeLogs(ctx context.Context) {
	for ctx.Err() == nil {
		f, _ := disk.Check(string(c.dir))
		switch {
		case f.Level > disk.Low:
			c.shortSince = time.Time{}
		case f.Level <= disk.Short && c.shortSince.IsZero():
			c.shortSince = time.Now()
		}
		if c.shortSince.IsZero() || f.Scarce(c.logs.total) <= f.Scarce(f.Margin) {
			return
		}
		if time.Since(c.shortSince) < logsGrace && c.dir.InUse() {
			return
		}
		c.remove(c.logs.oldestOfLargest(func(h *holding) int64 { return f.Scarce(h.total) }))
	}
}

func (c *retentionCleaner) removeWorkDir(r *executor.RetainedDir) {
	c.logError(c.dir.RemoveWorkDir(r.ID))
	c.work[r.Work.Device].remove(r)
}

func (c *retentionCleaner) remove(r *executor.RetainedDir) {
	c.logError(c.dir.Remove(r.ID))
	c.logs.remove(r)
	if work := c.work[r.Work.Device]; work != nil {
		work.remove(r)
	}
}

func (c *retentionCleaner) logError(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.log.Warn("cannot clean up after an ended container", "error", err)
	}
}
