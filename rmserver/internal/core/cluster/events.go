package cluster

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// An ApplicationMaster's events are not stored as such. Each container stores the numbers
// of the events about it, from which the unacknowledged ones are rebuilt after a restart.

// announce sends the AM an event about ctr, and stores its number in the given field of ctr.
func (c *Cluster) announce(ctr *container, kind api.EventKind, number *int64) {
	a := ctr.app
	attempt := a.attempt()
	if attempt.Outcome != nil {
		return
	}
	attempt.LastEvent++
	*number = attempt.LastEvent
	event := newEvent(&ctr.Container, kind, *number)
	a.events = append(a.events, event)
	a.chargeAM(eventsCost(event), 1)
	c.saveApp(a)
	c.saveContainer(ctr)
	c.notifyAM(a)
}

func (c *Cluster) announceCompleted(ctr *container) {
	c.announce(ctr, api.EventCompleted, &ctr.FinishedEvent)
	ctr.app.rememberWorker(&ctr.Container)
	c.forgetOldWorkers(ctr.app)
}

// acknowledge drops the events that the AM has seen.
func (c *Cluster) acknowledge(a *app, seen int64) {
	unseen := EventsAfter(a.events, seen)
	a.chargeAM(eventsCost(a.events[:len(a.events)-len(unseen)]...), -1)
	a.attempt().SeenEvent, a.events = seen, unseen
	c.notifyAM(a)
}

func newEvent(ctr *record.Container, kind api.EventKind, number int64) Event {
	e := Event{Event: api.Event{
		Number: number, Kind: kind, ContainerID: ctr.ID.String(), AskID: ctr.Ask, NodeID: ctr.Node, Size: ctr.Size.Wire(),
	}}
	switch kind {
	case api.EventPreempting:
		e.PreemptAt = ctr.PreemptAt
	case api.EventCompleted:
		e.ExitStatus, e.Diagnostics = ctr.ExitStatus, ctr.Diagnostics
	case api.EventAllocated:
	}
	return e
}

// recoverEvents adds the events of one container that its AM has not acknowledged.
func (a *app) recoverEvents(ctr *record.Container) {
	attempt := a.attempt()
	if attempt.Outcome != nil || ctr.ID.Attempt != a.attemptID() {
		return
	}
	add := func(kind api.EventKind, number int64) {
		if number > attempt.SeenEvent {
			i, _ := findEvent(a.events, number)
			a.events = slices.Insert(a.events, i, newEvent(ctr, kind, number))
			a.chargeAM(eventsCost(a.events[i]), 1)
		}
	}
	add(api.EventAllocated, ctr.AllocatedEvent)
	if ctr.PreemptAt != 0 {
		add(api.EventPreempting, ctr.WarnedEvent)
	}
	add(api.EventCompleted, ctr.FinishedEvent)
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
