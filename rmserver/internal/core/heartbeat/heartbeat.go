// Package heartbeat advises nodes and masters how long to wait before their next
// heartbeat (YARN-3630):
//
//	interval = standard + waiting events × ratio × rescale, up to a cap
//
// The package reads no clock and holds nobody back; its owner does both. An
// [Advisor] is not safe for concurrent use.
package heartbeat

import (
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Kind is who sent an event.
type Kind int

// The senders of events.
const (
	Client Kind = iota
	Node
	Master
)

// Backlog counts the events that wait for the scheduler, by [Kind].
type Backlog [3]int64

// Total counts them all.
func (b Backlog) Total() int64 { return b[Client] + b[Node] + b[Master] }

// Standing is what a master's rescale follows.
type Standing struct {
	Priority int32
	// Weight is the part of the cluster that its queue is guaranteed.
	Weight float64
	// Starvation is the part of what it wants that it does not have.
	Starvation float64
}

// urgency puts a standing on one scale, in millionths so that sums stay exact. A
// master that is one unit above the mean has the smallest rescale. That is ten
// points of priority, sixteen times the weight, or being starved among the fed.
func (s Standing) urgency() int64 {
	// Bounded, so that one extreme value cannot drag the mean beyond all the others.
	priority := min(max(float64(s.Priority), -100), 100)
	weight := max(s.Weight, 1.0/1024)
	return int64(1e6 * (priority/10 + math.Log2(weight)/4 + s.Starvation))
}

// Advisor applies a policy.
type Advisor struct {
	Policy api.HeartbeatPolicy

	urgencies map[api.AttemptID]int64
	sum       int64
	// blame is a moving average of the backlog by kind.
	blame [3]float64
}

// Observe feeds the automatic mode with the backlog that one event found.
func (a *Advisor) Observe(b Backlog) {
	const memory = 256 // events
	for kind, n := range b {
		a.blame[kind] += (float64(n) - a.blame[kind]) / memory
	}
}

// Ratio returns the milliseconds that each waiting event adds for a node or a
// master. In automatic mode it runs from a tenth of the policy's, for a kind that
// has no part in the backlog, to twice the policy's for one that is all of it.
func (a *Advisor) Ratio(kind Kind) float64 {
	ratio := a.Policy.MasterRatio
	if kind == Node {
		ratio = a.Policy.NodeRatio
	}
	// Less than one waiting event is no backlog, and has no cause to follow.
	if both := a.blame[Node] + a.blame[Master]; a.Policy.Automatic && both >= 1 {
		ratio *= max(2*a.blame[kind]/both, 0.1)
	}
	return ratio
}

// Interval returns the advice, in milliseconds.
func (a *Advisor) Interval(kind Kind, b Backlog, rescale float64) int64 {
	delay := float64(b.Total()) * a.Ratio(kind) * rescale
	return int64(min(float64(a.Policy.StandardMs)+math.Round(delay), float64(a.Policy.MaxMs)))
}

// Rescale notes a master's standing and returns its factor: 1 at the mean of all
// masters, down to 1/MaxScale for the more urgent and up to MaxScale for the less.
func (a *Advisor) Rescale(id api.AttemptID, s Standing) float64 {
	if a.urgencies == nil {
		a.urgencies = map[api.AttemptID]int64{}
	}
	urgency := s.urgency()
	a.sum += urgency - a.urgencies[id]
	a.urgencies[id] = urgency
	above := (float64(urgency) - float64(a.sum)/float64(len(a.urgencies))) / 1e6
	return math.Pow(a.Policy.MaxScale, -min(max(above, -1), 1))
}

// Forget takes a master that is gone out of the mean.
func (a *Advisor) Forget(id api.AttemptID) {
	a.sum -= a.urgencies[id]
	delete(a.urgencies, id)
}
