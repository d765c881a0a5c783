package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// reasonSeeChildren marks a queue whose refusal is explained by its children.
const reasonSeeChildren api.Reason = "SEE_CHILDREN"

// step is one line of a trace, about a queue or an application. Steps stand in the order
// of the walk, and a step's children follow it one level deeper. A step holds no
// pointers, so that remembering one keeps no application in memory.
type step struct {
	depth    int
	queue    string // empty for an application's step
	app      api.AppID
	priority int32 // of the application
	count    int   // of identical refusals that it stands for

	reason        api.Reason // empty if it was accepted
	short         api.Shortfall
	limitingQueue string
}

func appStep(depth int, app *App, count int, v verdict) step {
	st := step{depth: depth, app: app.id, priority: app.priority, count: 1}
	if v.reason != "" {
		st.refuse(v)
		st.count = count
	}
	return st
}

func (st *step) refuse(v verdict) {
	st.reason, st.short = v.reason, v.short
	if v.at != nil {
		st.limitingQueue = v.at.queue.conf.Path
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

// placement is a walk that allocated or reserved.
type placement struct {
	at          int64
	node, label string
	available   resource.Vector
	state       api.AllocationState
	container   api.ContainerID
	steps       []step
}

// history is a ring of the latest placements.
type history struct {
	ring  [historyLength]placement
	added int
}

// add remembers a walk before its decision is applied. The caller fills in the outcome.
func (h *history) add(now int64, n *Node, steps []step) *placement {
	slot := &h.ring[h.added%historyLength]
	h.added++
	kept := slot.steps[:0]
	for i := range steps {
		if i < historyRefusals || steps[i].reason == "" {
			kept = append(kept, steps[i])
		}
	}
	*slot = placement{at: now, node: n.name, label: n.spec.Label, available: n.free, steps: kept}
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
