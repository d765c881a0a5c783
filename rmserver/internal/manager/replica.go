package manager

import (
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// replica is a second cluster, which serves reads. Each event is applied to it once the
// event is durable. The cluster is deterministic, so the replica equals the loop's cluster
// as of the last commit. A slow reader can delay other readers, but never the loop.
type replica struct {
	mu      sync.RWMutex
	cluster *cluster.Cluster

	pendingMu sync.Mutex // never held for long, since the committer takes it
	pending   []*event
	behind    chan struct{} // signalled when pending grows
}

func newReplica(c *cluster.Cluster) *replica {
	return &replica{cluster: c, behind: make(chan struct{}, 1)}
}

func (r *replica) append(events []*event) {
	r.pendingMu.Lock()
	r.pending = append(r.pending, events...)
	r.pendingMu.Unlock()
	select {
	case r.behind <- struct{}{}:
	default:
	}
}

// follow keeps the replica up to date when nobody reads.
func (r *replica) follow(stop <-chan struct{}) {
	for {
		select {
		case <-r.behind:
			r.catchUp()
		case <-stop:
			return
		}
	}
}

// catchUp applies the pending events. They are dequeued under the write lock, so a reader
// that finds none pending will find them applied once it has the read lock.
func (r *replica) catchUp() {
	r.pendingMu.Lock()
	current := len(r.pending) == 0
	r.pendingMu.Unlock()
	if current {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pendingMu.Lock()
	events := r.pending
	r.pending = nil
	r.pendingMu.Unlock()
	for _, e := range events {
		e.apply(r.cluster, e.at, false)
	}
	r.cluster.Discard()
}

// Read calls read with a cluster that has every acknowledged write and nothing
// that is not durable. read must not keep the cluster.
func (m *Manager) Read(read func(c *cluster.Cluster, now int64)) {
	m.replica.catchUp()
	m.replica.mu.RLock()
	defer m.replica.mu.RUnlock()
	read(m.replica.cluster, now())
}
