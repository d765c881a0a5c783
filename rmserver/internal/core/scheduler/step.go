package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// reasonBelow marks a queue whose refusal is explained by its children.
const reasonBelow api.Reason = "SEE_CHILDREN"

// step is one line of a trace. Steps stand in the order of the descent, and a
// step's children follow it one level deeper. A step holds values only, so that
// remembering one keeps no application alive.
type step struct {
	depth    int
	queue    string    // or
	app      api.AppID // with its priority
	priority int32
	count    int // of identical refusals that it stands for

	reason api.Reason // empty if it was accepted
	short  api.Shortfall
	limit  string // the queue whose limit it met
}

func appStep(depth int, app *App, count int, v verdict) step {
	st := step{depth: depth, app: app.id, priority: app.priority, count: 1}
	if st.refuse(v); v.reason != "" {
		st.count = count
	}
	return st
}

func (st *step) refuse(v verdict) {
	if st.reason, st.short = v.reason, v.short; v.at != nil {
		st.limit = v.at.queue.conf.Path
	}
}

// pathTo is the trace where only one ask is tried: on its reserved node, or out of turn.
func pathTo(ask *Ask, v verdict) []step {
	var steps []step
	for q := ask.app.queue; q != nil; q = q.parent {
		steps = append(steps, step{queue: q.conf.Path})
	}
	slices.Reverse(steps)
	for i := range steps {
		steps[i].depth = i
	}
	return append(steps, appStep(len(steps), ask.app, 1, v))
}

// The size of the record of recent placements.
const (
	historyLength   = 256
	historyRefusals = 24 // steps kept of each, apart from the path that was accepted
)

// placement is a descent that allocated or reserved.
type placement struct {
	at          int64
	node, label string
	available   api.Size
	state       api.AllocationState
	container   api.ContainerID
	steps       []step
}

// history is a ring of the latest placements.
type history struct {
	ring  [historyLength]placement
	added int
}

// add remembers a descent before it is carried out. The caller fills in the outcome.
func (h *history) add(now int64, n *Node, steps []step) *placement {
	slot := &h.ring[h.added%historyLength]
	h.added++
	kept := slot.steps[:0]
	for i := range steps {
		if i < historyRefusals || steps[i].reason == "" {
			kept = append(kept, steps[i])
		}
	}
	*slot = placement{at: now, node: n.name, label: n.spec.Label, available: n.free(), steps: kept}
	return slot
}

// all returns the placements, oldest first.
func (h *history) all() []*placement {
	var all []*placement
	for i := max(h.added-historyLength, 0); i < h.added; i++ {
		all = append(all, &h.ring[i%historyLength])
	}
	return all
}
