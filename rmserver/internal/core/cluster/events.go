package cluster

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// A master's events are not stored as such. Each container keeps the numbers of
// its own, from which those that were not acknowledged are made again after a restart.

// announce gives k's master an event, and stores its number in the given field of k.
func (c *Cluster) announce(k *container, kind api.EventKind, number *int64) {
	a := k.app
	attempt := a.attempt()
	if attempt.Outcome != nil {
		return
	}
	attempt.LastEvent++
	*number = attempt.LastEvent
	a.events = append(a.events, newEvent(&k.Container, kind, *number))
	c.saveApp(a)
	c.saveContainer(k)
	c.tellMaster(a)
}

func (c *Cluster) tellOfEnd(k *container) { c.announce(k, api.EventCompleted, &k.FinishedEvent) }

func newEvent(k *record.Container, kind api.EventKind, number int64) Event {
	e := Event{Event: api.Event{Number: number, Kind: kind, ContainerID: k.ID.String(), AskID: k.Ask, NodeID: k.Node, Size: api.Size(k.Size)}}
	switch kind {
	case api.EventPreempting:
		e.PreemptAt = k.PreemptAt
	case api.EventCompleted:
		e.ExitStatus, e.Diagnostics = k.ExitStatus, k.Diagnostics
	case api.EventAllocated:
	}
	return e
}

// restoreEvents adds the events of one container that its master has not acknowledged.
func (a *app) restoreEvents(k *record.Container) {
	attempt := a.attempt()
	if attempt.Outcome != nil || k.ID.Attempt != a.attemptID() {
		return
	}
	add := func(kind api.EventKind, number int64) {
		if number > attempt.SeenEvent {
			i, _ := findEvent(a.events, number)
			a.events = slices.Insert(a.events, i, newEvent(k, kind, number))
		}
	}
	add(api.EventAllocated, k.AllocatedEvent)
	if k.PreemptAt != 0 {
		add(api.EventPreempting, k.WarnedEvent)
	}
	add(api.EventCompleted, k.FinishedEvent)
}

func findEvent(events []Event, number int64) (int, bool) {
	return slices.BinarySearchFunc(events, number, func(e Event, number int64) int { return cmp.Compare(e.Number, number) })
}

// EventsAfter returns the events that follow the one with the given number.
func EventsAfter(events []Event, number int64) []Event {
	i, found := findEvent(events, number)
	if found {
		i++
	}
	return events[i:]
}
