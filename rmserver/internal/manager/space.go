package manager

import (
	"log/slog"
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// observeSpace tells the cluster when the store's space has changed.
func (m *Manager) observeSpace(pending []*event) []*event {
	space := m.store.Space()
	if space == m.space {
		return pending
	}
	m.space = space
	if space.State == api.SpaceOK {
		m.log.Info("the store has space again; new work is taken")
	} else {
		m.log.Warn("the store is short of space; new work is refused", "state", space.State, "cause", space.Report)
	}
	command := cluster.SetSpace(space)
	return m.apply(pending, &event{apply: func(c *cluster.Cluster, now int64, _ bool) { _, _ = cluster.Apply(c, now, command) }})
}

// NewReadOnly returns a manager for a store that is too full to take a commit. It serves what the
// store holds, to readers and to the polls of nodes and AMs, and refuses every command. It is never
// run, so no time passes for its cluster: nobody is declared lost, and nodes enforce deadlines by themselves.
func NewReadOnly(store Store, epoch int64, opts cluster.Options, log *slog.Logger) (*Manager, error) {
	m, err := load(store, epoch, opts, log)
	if err != nil {
		return nil, err
	}
	space := store.Space()
	m.space = space
	log.Error("the store is full; only reads are served", "state", space.State, "cause", space.Report)
	m.readOnly = api.Errorf(api.CodeNoSpace, "", "the server can store nothing until it has space again: %s", space.Report)
	// The epoch is that of an earlier manager, which may have issued any id, and numbered other work for the nodes.
	m.lastID.Store(math.MaxInt32)
	m.dispatcher.lastVersion = math.MaxInt64 / 2
	// Apply would enforce deadlines first, and so show what is not stored.
	_, _ = cluster.SetSpace(space)(m.replica.cluster, now())
	stored := m.newBatch(nil)
	m.admission.Store(&stored.admission)
	m.dispatcher.publish(stored.output.Work)
	m.amEvents.publish(stored.output.Feeds)
	return m, nil
}

// StoreSpace returns the state that the next command will find. It stays
// FULL for a read-only manager, even when the store has space for its successor.
func (m *Manager) StoreSpace() api.StoreSpace {
	if m.readOnly != nil {
		return m.space
	}
	return m.store.Space()
}

// CheckWritable returns the refusal of a manager from [NewReadOnly], whose [Manager.NewID] must not be used.
func (m *Manager) CheckWritable() error { return m.readOnly }

// AwaitCommands returns when every command that has entered the loop is durable.
func (m *Manager) AwaitCommands() error {
	if m.readOnly != nil {
		return nil //nolint:nilerr // no command has entered its loop
	}
	_, err := Do(m, func(*cluster.Cluster, int64) (cluster.None, error) { return cluster.None{}, nil })
	return err
}
