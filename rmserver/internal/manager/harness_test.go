package manager

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// timeout is the liveness timeout of nodes and AMs. It is far below the longest advice, so a caller
// that follows the advice survives only if the timeout counts from the end of the advised interval.
const timeout = 4 * time.Second

var testPolicy = api.HeartbeatPolicy{StandardMs: 1000, MaxMs: 30_000, MasterRatio: 10, NodeRatio: 40, MaxScale: 2}

// fakeStore records what is committed, and lets a test hold a commit or fail it.
type fakeStore struct {
	stored record.Batch

	mu      sync.Mutex
	gate    chan struct{} // nil unless commits are held
	failure error
	space   atomic.Pointer[api.StoreSpace] // nil for enough
	commits []*record.Batch
}

func (s *fakeStore) Load() (*record.Batch, error) { return &s.stored, nil }

func (s *fakeStore) Space() api.StoreSpace {
	return *cmp.Or(s.space.Load(), &api.StoreSpace{State: api.SpaceOK})
}

func (s *fakeStore) Commit(_ int64, b *record.Batch, publish func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if gate := s.gate; gate != nil {
		s.mu.Unlock()
		<-gate
		s.mu.Lock()
	}
	if s.failure == nil {
		s.commits = append(s.commits, b)
		publish()
	}
	return s.failure
}

// hold blocks the commits that begin from now on, and releases one that was blocked.
func (s *fakeStore) hold() { s.setGate(make(chan struct{}), nil) }

func (s *fakeStore) release() { s.setGate(nil, nil) }

func (s *fakeStore) fail(err error) { s.setGate(nil, err) }

func (s *fakeStore) setGate(gate chan struct{}, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gate != nil {
		close(s.gate)
	}
	s.gate, s.failure = gate, failure
}

// take returns the commits since it was last called.
func (s *fakeStore) take() []*record.Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	commits := s.commits
	s.commits = nil
	return commits
}

// harness is a running manager.
type harness struct {
	*Manager
	t     *testing.T
	store *fakeStore
	stop  context.CancelFunc
	ended *call[cluster.None]
}

func newHarness(t *testing.T, store *fakeStore, run func(*Manager, context.Context) error) *harness {
	store.stored.Policy = new(record.Policy(testPolicy))
	opts := cluster.Options{NodeTimeout: timeout, MasterTimeout: timeout, HadoopTimeout: timeout}
	m, err := New(store, now(), opts, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	h := &harness{Manager: m, t: t, store: store, stop: stop}
	h.ended = goCall(func() (cluster.None, error) { return cluster.None{}, run(m, ctx) })
	t.Cleanup(func() {
		store.release()
		<-h.ended.done
	})
	return h
}

// inBubble runs a test on synctest's clock.
func inBubble(t *testing.T, test func(t *testing.T, h *harness)) {
	synctest.Test(t, func(t *testing.T) { test(t, newHarness(t, &fakeStore{}, (*Manager).Run)) })
}

// call is a function call in another goroutine, which may not have returned yet.
type call[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func goCall[T any](f func() (T, error)) *call[T] {
	c := &call[T]{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.value, c.err = f()
	}()
	return c
}

// returned reports whether the call has returned, once all else in the bubble is blocked.
func (c *call[T]) returned() bool {
	synctest.Wait()
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *call[T]) result(t *testing.T) T {
	t.Helper()
	select {
	case <-c.done:
	case <-time.After(time.Minute):
		t.Fatal("the call did not return")
	}
	if c.err != nil {
		t.Fatal(c.err)
	}
	return c.value
}

func do[T any](h *harness, command cluster.Command[T]) *call[T] {
	return goCall(func() (T, error) { return Do(h.Manager, command) })
}

var small = api.Size{MemoryMB: 64, VCores: 1}

func (h *harness) spec() *record.Spec {
	return &record.Spec{
		ID: h.NewID(), User: "ann", Launch: record.Launch{Command: "true"}, Size: record.SizeFromWire(small), Instances: 1, MaxAttempts: 1,
	}
}

func (h *harness) submit(spec *record.Spec) *call[cluster.None] {
	return do(h, cluster.Submit(spec, nil))
}

// isLive tells whether a reader finds the application.
func (h *harness) isLive(id api.AppID) (live bool) {
	h.Read(func(c *cluster.Cluster, now int64) { _, live = c.App(now, id) })
	return live
}

func (h *harness) metrics() (m api.ClusterMetrics) {
	h.Read(func(c *cluster.Cluster, _ int64) { m = c.Metrics() })
	return m
}

// node makes an agent's calls.
type node struct {
	*harness
	name    string
	last    api.NodeHeartbeat
	version string
}

func (h *harness) join(name string) *node {
	h.t.Helper()
	reg := api.NodeRegistration{Identity: name, Size: api.Size{MemoryMB: 8192, VCores: 64}, Isolation: api.IsolationOn}
	reply := goCall(func() (api.NodeReply, error) { return h.RegisterNode(name, reg) }).result(h.t)
	n := &node{harness: h, name: name, last: api.NodeHeartbeat{Session: reply.Session}}
	n.poll().result(h.t)
	return n
}

func (h *harness) joinMany(count int) (nodes []*node) {
	for i := range count {
		nodes = append(nodes, h.join("node-"+strconv.Itoa(i)))
	}
	return nodes
}

func (n *node) poll() *call[NodeWork] {
	return goCall(func() (NodeWork, error) {
		d, err := n.AwaitWork(n.t.Context(), n.name, n.name, n.version)
		n.version = d.Version
		return d, err
	})
}

func (n *node) beat(reports ...api.ContainerReport) *call[api.NodeReply] {
	n.last.Sequence++
	n.last.Containers = reports
	return n.send(n.last)
}

func (n *node) send(beat api.NodeHeartbeat) *call[api.NodeReply] {
	return goCall(func() (api.NodeReply, error) { return n.NodeHeartbeat(n.name, beat) })
}

// master makes an ApplicationMaster's calls.
type master struct {
	*harness
	id       api.AttemptID
	sequence int64
}

// startMaster needs a node to have joined.
func (h *harness) startMaster() *master {
	h.t.Helper()
	spec := h.spec()
	spec.Master = true
	h.submit(spec).result(h.t)
	id := api.AttemptID{App: spec.ID, Seq: 1}
	goCall(func() (api.MasterReply, error) { return h.RegisterMaster(id) }).result(h.t)
	return &master{harness: h, id: id}
}

func (m *master) beat(asks ...api.Ask) *call[api.MasterReply] {
	m.sequence++
	a := api.Allocate{Sequence: m.sequence, Asks: asks}
	return goCall(func() (api.MasterReply, error) { return m.Allocate(m.id, a, cluster.LaunchRecords(a)) })
}

func (m *master) poll(after int64) *call[api.MasterReply] {
	return goCall(func() (api.MasterReply, error) { return m.AwaitEvents(m.t.Context(), m.id, after) })
}

// buildBacklog holds a commit, and returns once that many clients wait.
func (h *harness) buildBacklog(clients int) {
	h.store.hold()
	for i := range clients {
		do(h, cluster.SetPolicy(testPolicy))
		if i == 0 {
			synctest.Wait()
		}
	}
	synctest.Wait()
}
