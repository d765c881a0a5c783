package node

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/cache"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// DefaultCacheBytes is the default of [Config.CacheBytes].
const DefaultCacheBytes = 10 << 30

const (
	cacheName = "cache"
	// maxManifestRequests bounds the connections that a burst of launches opens.
	maxManifestRequests = 16
	// userLaunchBytes bounds the variables, secrets and small files of one user's launches that
	// are in memory, here and in the supervisor. A larger launch is there alone.
	userLaunchBytes = 16 << 20
	// fetchRetryTime is how long a fetch goes on while the server or the network fails.
	fetchRetryTime = 30 * time.Second
)

// launchFetcher fetches the launches that the work only refers to. Each has a goroutine
// of its own, so a slow one delays nothing else.
type launchFetcher struct {
	conn      *protocol.Conn
	node      string
	dataDir   string
	cache     *cache.Cache
	maxAge    time.Duration // of an unused entry
	retryTime time.Duration
	requests  *semaphore.Weighted
	tasks     sync.WaitGroup

	mu     sync.Mutex
	memory map[string]*userMemory // of the users who have a fetch
}

// userMemory hands out one user's [userLaunchBytes].
type userMemory struct {
	*semaphore.Weighted
	fetches int
}

func newLaunchFetcher(cfg Config, node string) (*launchFetcher, error) {
	c, err := cache.Open(filepath.Join(cfg.DataDir, cacheName), cfg.CacheBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot open the node's cache: %w", err)
	}
	return &launchFetcher{
		conn: cfg.Conn, node: node, dataDir: cfg.DataDir, cache: c, maxAge: cfg.Retention, retryTime: fetchRetryTime,
		requests: semaphore.NewWeighted(maxManifestRequests), memory: map[string]*userMemory{},
	}, nil
}

// start fetches a container's launch in the background, and calls done with the result. The launch keeps
// its files in the cache and its share of memory until cancel is called, which also ends a fetch early.
func (f *launchFetcher) start(w api.WantedContainer, done func(fetchedLaunch, error)) (cancel func()) {
	ctx, cancel := context.WithCancel(context.Background())
	f.tasks.Go(func() {
		fetch := &launchFetch{launchFetcher: f, container: w.ID, user: w.User, began: time.Now()}
		defer fetch.release()
		launch, err := fetch.run(ctx)
		if ctx.Err() == nil {
			done(launch, err)
		}
		<-ctx.Done()
	})
	return cancel
}

// reserveMemory waits until a user may have so many more bytes of launches in memory.
func (f *launchFetcher) reserveMemory(ctx context.Context, user string, bytes int64) (release func(), err error) {
	f.mu.Lock()
	memory := f.memory[user]
	if memory == nil {
		memory = &userMemory{Weighted: semaphore.NewWeighted(userLaunchBytes)}
		f.memory[user] = memory
	}
	memory.fetches++
	f.mu.Unlock()
	leave := func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		memory.fetches--
		if memory.fetches == 0 {
			delete(f.memory, user)
		}
	}

	bytes = min(bytes, userLaunchBytes)
	if err := memory.Acquire(ctx, bytes); err != nil {
		leave()
		return nil, err
	}
	return func() {
		memory.Release(bytes)
		leave()
	}, nil
}

// expireCache keeps a user's files in the cache no longer than in an ended container's directory. It returns when ctx ends.
func (f *launchFetcher) expireCache(ctx context.Context) {
	for range retry.Every(time.Minute).Attempts(ctx) {
		f.cache.DropUnusedFor(f.maxAge)
	}
}
