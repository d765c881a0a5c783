// Package manager runs the cluster. One goroutine, the loop, applies commands and timer
// ticks to it, and a second, the committer, writes the resulting records to the store.
//
// Nothing is revealed before it is durable: a reply, a launch or an AM's event waits for
// the commit of its batch. While one batch is being committed, the next accumulates.
//
// Requests that only read or wait never enter the loop. Reads are served by the [replica],
// the long polls of nodes by the [dispatcher], and those of ApplicationMasters (AMs) by
// the [amEventBroker]. The [pacer] keeps heartbeats from flooding the loop.
package manager

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Store is where the manager keeps the cluster.
type Store interface {
	Load() (*record.Batch, error)
	Commit(epoch int64, batch *record.Batch, publish func()) error
	Space() api.StoreSpace
}

// Manager is safe for concurrent use.
type Manager struct {
	store Store
	epoch int64
	log   *slog.Logger

	readOnly error // the refusal of every command; see [NewReadOnly]

	cluster *cluster.Cluster // used only by the loop
	space   api.StoreSpace   // as the cluster was last told
	inbox   chan *event
	stopped chan struct{}
	lastID  atomic.Int64

	admission  atomic.Pointer[AdmissionSnapshot]
	replica    *replica
	dispatcher *dispatcher
	amEvents   *amEventBroker
	backlog    backlogCounter
	pacer      *pacer
}

// event is a command on its way through the loop.
type event struct {
	// apply runs the command, first on the loop's cluster with keepReply set, and later on the replica.
	apply func(c *cluster.Cluster, now int64, keepReply bool)
	at    int64
	done  chan struct{} // closed once it is durable; nil if nobody waits
}

// batch is the events that share one commit, and their effects.
type batch struct {
	events    []*event
	output    cluster.Output
	admission AdmissionSnapshot
}

// ErrStopping refuses what can no longer be made durable. The request may have
// taken effect, and should be repeated.
var ErrStopping = api.Errorf(api.CodeUnavailable, "", "the server is stopping; repeat the request when it is back")

// ErrCommit marks the failure of a commit, after which the manager has stopped.
var ErrCommit = errors.New("cannot write to the store")

func now() int64 { return time.Now().UnixMilli() }

// New loads the cluster and catches up with the time that has passed, so that a
// deadline that expired meanwhile is enforced before anything is served.
func New(store Store, epoch int64, opts cluster.Options, log *slog.Logger) (*Manager, error) {
	m, err := load(store, epoch, opts, log)
	if err != nil {
		return nil, err
	}
	return m, m.commit(m.newBatch(m.apply(m.observeSpace(nil), m.tick())))
}

func load(store Store, epoch int64, opts cluster.Options, log *slog.Logger) (*Manager, error) {
	stored, err := store.Load()
	if err != nil {
		return nil, err
	}
	started := now()
	loopCluster, err := cluster.New(started, stored, opts)
	if err != nil {
		return nil, err
	}
	replicaCluster, err := cluster.New(started, stored, opts)
	if err != nil {
		return nil, err
	}
	m := &Manager{
		store:      store,
		epoch:      epoch,
		log:        log,
		cluster:    loopCluster,
		space:      api.StoreSpace{State: api.SpaceOK},
		inbox:      make(chan *event, inboxSize),
		stopped:    make(chan struct{}),
		replica:    newReplica(replicaCluster),
		dispatcher: &dispatcher{epoch: epoch, nodes: map[string]*nodeMailbox{}},
		amEvents:   &amEventBroker{attempts: map[api.AttemptID]*amMailbox{}},
	}
	m.dispatcher.apply = func(command cluster.Command[cluster.None]) {
		_, _ = run(m, command) // fails only when the server is stopping
	}
	m.pacer = newPacer(&m.backlog, loopCluster.Policy(), opts)
	return m, nil
}

func (m *Manager) tick() *event {
	var ids []api.AppID // generated for the loop's cluster, and reused for the replica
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

// AdmissionSnapshot is the state that is needed to authenticate a request and to admit a submission.
type AdmissionSnapshot struct {
	LargestContainer cluster.Largest
	NeedsGroups      bool // the queue mappings or ACLs ask for the user's groups
	Conf             *queueconf.Config
	Tokens           cluster.Tokens
	Credentials      cluster.Credentials
}

// AdmissionSnapshot returns that state as of the last commit. Unlike [Manager.Read] it waits for no
// other reader, so a slow one cannot hold up a submission.
func (m *Manager) AdmissionSnapshot() AdmissionSnapshot { return *m.admission.Load() }

// Do runs a client's command and returns once it is durable.
func Do[Reply any](m *Manager, command cluster.Command[Reply]) (Reply, error) {
	m.backlog.enter(heartbeat.Client)
	defer m.backlog.leave(heartbeat.Client)
	return run(m, command)
}

// run sends a command through the loop, and returns its reply once it is durable.
func run[Reply any](m *Manager, command cluster.Command[Reply]) (Reply, error) {
	var reply, none Reply
	if m.readOnly != nil {
		return none, m.readOnly
	}
	var err error
	e := &event{done: make(chan struct{}), apply: func(c *cluster.Cluster, now int64, keepReply bool) {
		result, applyErr := cluster.Apply(c, now, command)
		if keepReply {
			reply, err = result, applyErr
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

// inboxSize bounds the events that the loop applies in one iteration, so that the timer and
// the committer get their turn under any load.
const inboxSize = 1024

// Run serves until ctx ends, or returns the error of a commit. After that error
// memory is ahead of the disk, so only a new manager, which loads the store again, can go on.
func (m *Manager) Run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(m.stopped)
	workers.Go(func() { m.replica.follow(m.stopped) })

	batches, results := make(chan batch, 1), make(chan error, 1)
	defer close(batches)
	workers.Go(func() {
		for b := range batches {
			results <- m.commit(b)
		}
	})

	var pending []*event
	committing := false
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-results:
			if err != nil {
				return err
			}
			committing = false
		case e := <-m.inbox:
			pending = m.apply(m.observeSpace(pending), e)
			for range len(m.inbox) {
				pending = m.apply(pending, <-m.inbox)
			}
		case <-timer.C:
		}
		if committing {
			continue
		}
		pending = m.observeSpace(pending)
		// A batch has at most one tick, so schedules never fire faster than commits finish.
		if now() >= m.cluster.Next() {
			pending = m.apply(pending, m.tick())
		}
		if len(pending) > 0 {
			batches <- m.newBatch(pending)
			pending, committing = nil, true
		}
		// Deadlines are wall-clock times, but the timer is monotonic. Waking at least
		// once a second notices a jump of the wall clock.
		timer.Reset(time.Until(time.UnixMilli(min(m.cluster.Next(), now()+1000))))
	}
}

func (m *Manager) apply(pending []*event, e *event) []*event {
	e.at = now()
	e.apply(m.cluster, e.at, true)
	return append(pending, e)
}

func (m *Manager) newBatch(events []*event) batch {
	conf, _ := m.cluster.Conf()
	admission := AdmissionSnapshot{
		LargestContainer: m.cluster.LargestContainer(),
		NeedsGroups:      conf.NeedsGroups(),
		Conf:             conf,
		Tokens:           m.cluster.Tokens(),
		Credentials:      m.cluster.Credentials(),
	}
	return batch{events: events, output: m.cluster.Flush(), admission: admission}
}

// commit makes a batch durable, and only then reveals it to readers, nodes, AMs and clients.
func (m *Manager) commit(b batch) error {
	records := &b.output.Records
	publish := func() {
		m.admission.Store(new(b.admission))
		m.replica.append(b.events)
	}
	if records.Empty() {
		publish()
	} else if err := m.store.Commit(m.epoch, records, publish); err != nil {
		return fmt.Errorf("%w: %w", ErrCommit, err)
	}
	if records.Policy != nil {
		m.pacer.setPolicy(api.HeartbeatPolicy(*records.Policy))
	}
	m.dispatcher.publish(b.output.Work)
	m.amEvents.publish(b.output.Feeds)
	m.pacer.forgetEnded(b.output)
	for _, e := range b.events {
		if e.done != nil {
			close(e.done)
		}
	}
	m.logRecords(records)
	return nil
}

// logRecords logs the changes that an operator would want to find later.
func (m *Manager) logRecords(b *record.Batch) {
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
