package am

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Kind describes the containers of one [Ask].
type Kind struct {
	Size api.Size
	// Priority orders the application's asks. Lower goes first.
	Priority int32
	// NodeLabel defaults to the application's.
	NodeLabel string
	// Locality is a preference, which the scheduler gives up after a delay.
	Locality api.Locality
}

// Ask is a standing request for containers of one kind.
type Ask struct {
	master *Master
	id     int64

	// These are guarded by master.mu.
	request api.Ask
	granted int
}

// Ask asks for count containers. Each arrives as an [api.EventAllocated], and is
// the AM's to launch or release. One that is preempted or lost is not
// replaced; call [Ask.More] for that.
func (m *Master) Ask(kind Kind, count int) (*Ask, error) {
	a := &Ask{master: m, request: api.Ask{
		Total: count, Size: kind.Size, Priority: kind.Priority, NodeLabel: kind.NodeLabel,
		Locality: api.Locality{Nodes: slices.Clone(kind.Locality.Nodes), Racks: slices.Clone(kind.Locality.Racks)},
	}}
	if err := validate(api.Allocate{Asks: []api.Ask{a.request}}); err != nil {
		return nil, err
	}
	err := m.enqueue(func(o *outbox) {
		m.asks = append(m.asks, a)
		a.id = int64(len(m.asks))
		a.request.ID = a.id
		o.asks = append(o.asks, a.request)
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// ID is the [api.Event.AskID] of the events of this ask's containers.
func (a *Ask) ID() int64 { return a.id }

// More asks for count more containers.
func (a *Ask) More(count int) error {
	if err := validate(api.Allocate{Asks: []api.Ask{{Total: count, Size: a.request.Size}}}); err != nil {
		return err
	}
	return a.master.enqueue(func(o *outbox) {
		a.request.Total = max(a.request.Total, a.granted) + count
		o.asks = append(o.asks, a.request)
	})
}

// Cancel withdraws the request for containers that have not been allocated. Those
// that are on their way still arrive.
func (a *Ask) Cancel() error {
	return a.master.enqueue(func(o *outbox) {
		a.request.Total = a.granted
		o.asks = append(o.asks, a.request)
	})
}
