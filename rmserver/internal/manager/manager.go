// Package manager runs the cluster: one loop that takes commands and the timer's
// ticks, and one committer beside it.
//
// Nothing is revealed before it is durable. While one batch is being committed the
// next gathers, and a reply, a launch or an event waits for the commit of its own.
// Nothing that only waits or reads enters the loop: reads go to a replica
// (replica.go), and nodes and masters wait at their desks (work.go, feeds.go).
package manager

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/trend"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Store is where the manager keeps the cluster.
type Store interface {
	Load() (*record.Batch, error)
	Commit(epoch int64, batch *record.Batch, publish func()) error
}

// Manager is safe for concurrent use.
type Manager struct {
	store Store
	epoch int64
	log   *slog.Logger

	cluster *cluster.Cluster // the loop's own
	inbox   chan *event
	stopped chan struct{}
	lastID  atomic.Int64

	terms   atomic.Pointer[Terms]
	replica *replica
	work    workDesk
	feeds   feedDesk
	gauge   *gauge
	pacer   *pacer
	trend   trend.Series
}

// event is a command on its way through the loop.
type event struct {
	// apply runs the command. Only the loop's cluster gives the reply.
	apply func(c *cluster.Cluster, now int64, reply bool)
	at    int64
	done  chan struct{} // closed once it is durable; nil if nobody waits
}

type batch struct {
	events []*event
	output cluster.Output
	terms  Terms
}

// ErrStopping refuses what can no longer be made durable. The request may have
// taken effect, and should be repeated.
var ErrStopping = api.Errorf(api.CodeUnavailable, "", "the server is stopping; repeat the request when it is back")

// ErrCommit marks the failure of a commit, after which the manager is of no more use.
var ErrCommit = errors.New("cannot write to the store")

func now() int64 { return time.Now().UnixMilli() }

// New loads the cluster and catches up with the time that has passed, so that a
// deadline that fell meanwhile is enforced before anything is served.
func New(store Store, epoch int64, opts cluster.Options, log *slog.Logger) (*Manager, error) {
	stored, err := store.Load()
	if err != nil {
		return nil, err
	}
	m := &Manager{store: store, epoch: epoch, log: log, inbox: make(chan *event, maxBatch), stopped: make(chan struct{})}
	started := now()
	if m.cluster, err = cluster.New(started, stored, opts); err != nil {
		return nil, err
	}
	follower, err := cluster.New(started, stored, opts)
	if err != nil {
		return nil, err
	}
	m.replica = newReplica(follower)
	m.work.epoch, m.gauge = epoch, newGauge()
	m.work.apply = func(command cluster.Command[cluster.None]) { _, _ = run(m, command) } // fails only as the server stops
	m.pacer = newPacer(m.gauge, m.cluster.Policy(), opts)
	return m, m.commit(m.seal(m.apply(nil, m.tick())))
}

func (m *Manager) tick() *event {
	var ids []api.AppID // drawn by the loop's cluster, and read again by the replica
	command := cluster.Tick(func(call int) api.AppID {
		if call == len(ids) {
			ids = append(ids, m.NewID())
		}
		return ids[call]
	})
	return &event{apply: func(c *cluster.Cluster, now int64, _ bool) { _, _ = cluster.Apply(c, now, command) }}
}

// Epoch identifies this start of the server.
func (m *Manager) Epoch() int64 { return m.epoch }

// NewID returns an application id that no start of the server has given out or will.
func (m *Manager) NewID() api.AppID { return api.AppID{Cluster: m.epoch, Seq: int(m.lastID.Add(1))} }

// MayHaveIssued is false for an id that [Manager.NewID] could still return.
func (m *Manager) MayHaveIssued(id api.AppID) bool {
	return id.Compare(api.AppID{Cluster: m.epoch, Seq: int(m.lastID.Load())}) <= 0
}

// Terms is what has to be known before a request is admitted or a submission made.
type Terms struct {
	Largest     api.Size // container
	NeedsGroups bool     // the queue mappings or ACLs ask for the user's groups
	Conf        *queueconf.Config
	Tokens      cluster.Tokens
}

// Terms returns them as of the last commit. Unlike [Manager.Read] it waits for no
// other reader, so a slow one cannot hold up a submission.
func (m *Manager) Terms() Terms { return *m.terms.Load() }

// Do runs a client's command and returns once it is durable.
func Do[Reply any](m *Manager, command cluster.Command[Reply]) (Reply, error) {
	m.gauge.enter(heartbeat.Client)
	defer m.gauge.leave(heartbeat.Client)
	return run(m, command)
}

func run[Reply any](m *Manager, command cluster.Command[Reply]) (Reply, error) {
	var reply, none Reply
	var err error
	e := &event{done: make(chan struct{}), apply: func(c *cluster.Cluster, now int64, keep bool) {
		if r, e := cluster.Apply(c, now, command); keep {
			reply, err = r, e
		}
	}}
	select {
	case m.inbox <- e:
	case <-m.stopped:
		return none, ErrStopping
	}
	select {
	case <-e.done:
		return reply, err
	case <-m.stopped:
		return none, ErrStopping
	}
}

// maxBatch bounds the events that are taken in at a stretch, so that the timer and
// the committer get their turn under any load.
const maxBatch = 1024

// Run serves until ctx ends, or returns the error of a commit. After that error
// memory is ahead of the disk, and the only safe thing is to stop.
func (m *Manager) Run(ctx context.Context) error {
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return m.loop(ctx) })
	parts.Go(func() error { return m.gauge.run(ctx) })
	parts.Go(func() error { return m.watchTrend(ctx) })
	return parts.Wait()
}

func (m *Manager) loop(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer close(m.stopped)
	helpers.Go(func() { m.replica.follow(m.stopped) })

	batches, results := make(chan batch, 1), make(chan error, 1)
	defer close(batches)
	helpers.Go(func() {
		for b := range batches {
			results <- m.commit(b)
		}
	})

	var gathered []*event
	committing := false
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-results:
			if committing = false; err != nil {
				return err
			}
		case e := <-m.inbox:
			gathered = m.apply(gathered, e)
			for range len(m.inbox) {
				gathered = m.apply(gathered, <-m.inbox)
			}
		case <-timer.C:
			if now() >= m.cluster.Next() {
				gathered = m.apply(gathered, m.tick())
			}
		}
		if !committing && len(gathered) > 0 {
			batches <- m.seal(gathered)
			gathered, committing = nil, true
		}
		// Deadlines are on the wall clock, which can jump while the timer's does not.
		timer.Reset(time.Until(time.UnixMilli(min(m.cluster.Next(), now()+1000))))
	}
}

func (m *Manager) apply(gathered []*event, e *event) []*event {
	e.at = now()
	e.apply(m.cluster, e.at, true)
	return append(gathered, e)
}

func (m *Manager) seal(events []*event) batch {
	conf, _ := m.cluster.Conf()
	terms := Terms{Largest: m.cluster.LargestContainer(), NeedsGroups: conf.NeedsGroups(), Conf: conf, Tokens: m.cluster.Tokens()}
	return batch{events, m.cluster.Flush(), terms}
}

func (m *Manager) commit(b batch) error {
	records := &b.output.Records
	publish := func() {
		m.terms.Store(new(b.terms))
		m.replica.append(b.events)
	}
	if records.Empty() {
		publish()
	} else if err := m.store.Commit(m.epoch, records, publish); err != nil {
		return fmt.Errorf("%w: %w; nothing unwritten was acknowledged, so mend that and start again", ErrCommit, err)
	}
	if records.Policy != nil {
		m.pacer.setPolicy(api.HeartbeatPolicy(*records.Policy))
	}
	m.work.publish(b.output.Work)
	m.feeds.publish(b.output.Feeds)
	m.pacer.forgetGone(b.output)
	for _, e := range b.events {
		if e.done != nil {
			close(e.done)
		}
	}
	m.report(records)
	return nil
}

// report logs what an operator would want to find later.
func (m *Manager) report(b *record.Batch) {
	for _, spec := range b.Specs {
		m.log.Info("application submitted", "id", spec.ID.String(), "user", spec.User, "name", spec.Name)
	}
	for i := range b.Apps {
		if a := &b.Apps[i]; a.Finished != 0 {
			m.log.Info("application ended", "id", a.ID.String(), "queue", a.Queue, "reason", a.Outcome.Reason)
		}
	}
	for _, n := range b.Nodes {
		if n.Lost != 0 {
			m.log.Warn("node lost", "node", n.Name)
		} else {
			m.log.Info("node ready", "node", n.Name, "memory_mb", n.Size.MemoryMB, "vcores", n.Size.VCores, "draining", n.Draining)
		}
	}
}
