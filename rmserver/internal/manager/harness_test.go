package manager

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// timeout is far below the longest advice, so only counting from the advice saves those who follow it.
const timeout = 4 * time.Second

var testPolicy = api.HeartbeatPolicy{StandardMs: 1000, MaxMs: 30_000, MasterRatio: 10, NodeRatio: 40, MaxScale: 2}

// heldStore notes what is committed, and lets a test hold a commit or fail it.
type heldStore struct {
	stored record.Batch

	mu      sync.Mutex
	gate    chan struct{} // nil unless commits are held
	failure error
	commits []*record.Batch
}

func (s *heldStore) Load() (*record.Batch, error) { return &s.stored, nil }

func (s *heldStore) Commit(_ int64, b *record.Batch, publish func()) error {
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

// hold stops the commits that begin from now on, and lets one that was held go on.
func (s *heldStore) hold() { s.setGate(make(chan struct{}), nil) }

func (s *heldStore) release() { s.setGate(nil, nil) }

func (s *heldStore) fail(err error) { s.setGate(nil, err) }

func (s *heldStore) setGate(gate chan struct{}, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gate != nil {
		close(s.gate)
	}
	s.gate, s.failure = gate, failure
}

// take returns the commits since it was last called.
func (s *heldStore) take() []*record.Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	commits := s.commits
	s.commits = nil
	return commits
}

// rig is a running manager.
type rig struct {
	*Manager
	t     *testing.T
	disk  *heldStore
	stop  context.CancelFunc
	ended *call[cluster.None]
}

func newRig(t *testing.T, disk *heldStore, run func(*Manager, context.Context) error) *rig {
	disk.stored.Policy = new(record.Policy(testPolicy))
	m, err := New(disk, now(), cluster.Options{NodeTimeout: timeout, MasterTimeout: timeout}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	r := &rig{Manager: m, t: t, disk: disk, stop: stop}
	r.ended = begin(func() (cluster.None, error) { return cluster.None{}, run(m, ctx) })
	t.Cleanup(func() {
		disk.release()
		<-r.ended.done
	})
	return r
}

// inBubble runs a test on synctest's clock. The gauge takes no soundings there,
// since a goroutine that waits on a pipe would stop that clock.
func inBubble(t *testing.T, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, &heldStore{}, (*Manager).loop)) })
}

// call is one that may not have returned yet.
type call[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func begin[T any](f func() (T, error)) *call[T] {
	c := &call[T]{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.value, c.err = f()
	}()
	return c
}

// returned tells, within a bubble, whether the call gets that far with no more time or help.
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

func do[T any](r *rig, command cluster.Command[T]) *call[T] {
	return begin(func() (T, error) { return Do(r.Manager, command) })
}

var small = api.Size{MemoryMB: 64, VCores: 1}

func (r *rig) spec() *record.Spec {
	return &record.Spec{ID: r.NewID(), User: "ann", Launch: record.Launch{Command: "true"}, Size: record.Size(small), Instances: 1, MaxAttempts: 1}
}

func (r *rig) submit(spec *record.Spec) *call[cluster.None] { return do(r, cluster.Submit(spec, nil)) }

// isLive tells whether a reader finds the application.
func (r *rig) isLive(id api.AppID) (live bool) {
	r.Read(func(c *cluster.Cluster, now int64) { _, live = c.App(now, id) })
	return live
}

func (r *rig) metrics() (m api.ClusterMetrics) {
	r.Read(func(c *cluster.Cluster, _ int64) { m = c.Metrics() })
	return m
}

// node makes an agent's calls.
type node struct {
	*rig
	name    string
	last    api.NodeHeartbeat
	version string
}

func (r *rig) join(name string) *node {
	r.t.Helper()
	reg := api.NodeRegistration{Identity: name, Size: api.Size{MemoryMB: 8192, VCores: 64}}
	reply := begin(func() (api.NodeReply, error) { return r.RegisterNode(name, reg) }).result(r.t)
	n := &node{rig: r, name: name, last: api.NodeHeartbeat{Session: reply.Session}}
	n.poll().result(r.t)
	return n
}

func (r *rig) joinMany(count int) (nodes []*node) {
	for i := range count {
		nodes = append(nodes, r.join("crowd-"+strconv.Itoa(i)))
	}
	return nodes
}

func (n *node) poll() *call[Delivery] {
	return begin(func() (Delivery, error) {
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

func (n *node) send(h api.NodeHeartbeat) *call[api.NodeReply] {
	return begin(func() (api.NodeReply, error) { return n.NodeHeartbeat(n.name, h) })
}

// master makes an application master's calls.
type master struct {
	*rig
	id       api.AttemptID
	sequence int64
}

// startMaster needs a node to have joined.
func (r *rig) startMaster() *master {
	r.t.Helper()
	spec := r.spec()
	spec.Master = true
	r.submit(spec).result(r.t)
	id := api.AttemptID{App: spec.ID, Seq: 1}
	begin(func() (api.MasterReply, error) { return r.RegisterMaster(id) }).result(r.t)
	return &master{rig: r, id: id}
}

func (m *master) beat(asks ...api.Ask) *call[api.MasterReply] {
	m.sequence++
	a := api.Allocate{Sequence: m.sequence, Asks: asks}
	return begin(func() (api.MasterReply, error) { return m.Allocate(m.id, a) })
}

func (m *master) poll(after int64) *call[api.MasterReply] {
	return begin(func() (api.MasterReply, error) { return m.AwaitEvents(m.t.Context(), m.id, after) })
}

// congest holds a commit, and returns once that many clients wait.
func (r *rig) congest(clients int) {
	r.disk.hold()
	for i := range clients {
		if do(r, cluster.SetPolicy(testPolicy)); i == 0 {
			synctest.Wait()
		}
	}
	synctest.Wait()
}
