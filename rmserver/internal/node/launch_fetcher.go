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
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/cache"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// DefaultCacheBytes is the default of [Config.CacheBytes].
const DefaultCacheBytes = 10 << 30

const (
	cacheName = "cache"
	// maxManifestRequests bounds the connections that a burst of launches opens.
	maxManifestRequests = 16
	// userDownloads is how many downloads of one user run at a time. Each checks the free space only as it
	// begins, so without a bound they could fill the disk together, and take all of the network.
	userDownloads = 4
	// userLaunchBytes bounds the variables, secrets and small files of one user's launches that
	// are in memory, here and in the supervisor. A larger launch is there alone.
	userLaunchBytes = 16 << 20
	// fetchRetryTime is how long a request is repeated after its first failure.
	fetchRetryTime = 30 * time.Second
)

// launchFetcher fetches the launches that the work only refers to. Each has a goroutine
// of its own, so a slow one delays no other user's.
type launchFetcher struct {
	conn      *protocol.Conn
	node      string
	dataDir   string
	cache     *cache.Cache
	unpacker  executor.Unpacker
	maxAge    time.Duration // of an unused entry
	retryTime time.Duration
	requests  *semaphore.Weighted
	downloads *flowcontrol.Shares[string] // by user
	memory    *flowcontrol.Shares[string] // by user
	tasks     sync.WaitGroup
}

func newLaunchFetcher(cfg Config, node string, account *executor.Account) (*launchFetcher, error) {
	c, err := cache.Open(filepath.Join(cfg.DataDir, cacheName), cfg.CacheBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot open the node's cache: %w", err)
	}
	return &launchFetcher{
		conn: cfg.Conn, node: node, dataDir: cfg.DataDir, cache: c, maxAge: cfg.Retention, retryTime: fetchRetryTime,
		unpacker:  executor.Unpacker{Account: account, Budget: fetch.Budget{Bytes: cfg.MaxResourceBytes, Entries: MaxArchiveEntries}},
		requests:  semaphore.NewWeighted(maxManifestRequests),
		downloads: flowcontrol.NewShares[string](userDownloads), memory: flowcontrol.NewShares[string](userLaunchBytes),
	}, nil
}

// start fetches a container's launch in the background, and calls done with the result. The launch keeps
// its files in the cache and its share of memory until cancel is called, which also ends a fetch early.
func (f *launchFetcher) start(w api.WantedContainer, done func(fetchedLaunch, error)) (cancel func()) {
	ctx, cancel := context.WithCancel(context.Background())
	f.tasks.Go(func() {
		task := &launchFetch{launchFetcher: f, container: w.ID, user: w.User}
		defer task.release()
		launch, err := task.run(ctx)
		if ctx.Err() == nil {
			done(launch, err)
		}
		<-ctx.Done()
	})
	return cancel
}

// expireCache keeps a user's files in the cache no longer than in an ended container's directory. It returns when ctx ends.
func (f *launchFetcher) expireCache(ctx context.Context) {
	for range retry.Every(time.Minute).Attempts(ctx) {
		f.cache.DropUnusedFor(f.maxAge)
	}
}
