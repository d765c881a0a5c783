// Package heartbeat advises nodes and ApplicationMasters (AMs) how long to wait
// before their next heartbeat (YARN-3630):
//
//	interval = standard + waiting events × ratio × rescale, up to a cap
//
// The package reads no clock and delays no caller; its owner does both. An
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

// Urgency is what an AM's rescale factor depends on.
type Urgency struct {
	Priority int32
	// Weight is the fraction of the cluster that its queue is guaranteed.
	Weight float64
	// Starvation is the fraction of its demand that is still pending.
	Starvation float64
}

// score puts an urgency on one scale, in millionths so that sums stay exact. An AM that
// is one unit above the mean has the smallest rescale factor. One unit is ten points of
// priority, sixteen times the weight, or the difference between all pending and none.
func (u Urgency) score() int64 {
	// Bounded, so that one extreme value cannot drag the mean beyond all the others.
	priority := min(max(float64(u.Priority), -100), 100)
	weight := max(u.Weight, 1.0/1024)
	return int64(1e6 * (priority/10 + math.Log2(weight)/4 + u.Starvation))
}

// Advisor applies a policy.
type Advisor struct {
	Policy api.HeartbeatPolicy

	scores   map[api.AttemptID]int64
	scoreSum int64
	// averageBacklog is a moving average, by kind.
	averageBacklog [3]float64
}

// Observe feeds the automatic mode with the backlog that one event found.
func (a *Advisor) Observe(b Backlog) {
	const window = 256 // events
	for kind, n := range b {
		a.averageBacklog[kind] += (float64(n) - a.averageBacklog[kind]) / window
	}
}

// Ratio returns the milliseconds that each waiting event adds for a node or an
// AM. In automatic mode it runs from a tenth of the policy's, for a kind that
// has no part in the backlog, to twice the policy's for one that is all of it.
func (a *Advisor) Ratio(kind Kind) float64 {
	ratio := a.Policy.MasterRatio
	if kind == Node {
		ratio = a.Policy.NodeRatio
	}
	// Less than one waiting event is no backlog, so neither kind is its cause.
	if both := a.averageBacklog[Node] + a.averageBacklog[Master]; a.Policy.Automatic && both >= 1 {
		ratio *= max(2*a.averageBacklog[kind]/both, 0.1)
	}
	return ratio
}

// Interval returns the advice, in milliseconds.
func (a *Advisor) Interval(kind Kind, b Backlog, rescale float64) int64 {
	delay := float64(b.Total()) * a.Ratio(kind) * rescale
	return int64(min(float64(a.Policy.StandardMs)+math.Round(delay), float64(a.Policy.MaxMs)))
}

// Rescale records an AM's urgency and returns its factor: 1 at the mean of all
// AMs, down to 1/MaxScale for the more urgent and up to MaxScale for the less.
func (a *Advisor) Rescale(id api.AttemptID, u Urgency) float64 {
	if a.scores == nil {
		a.scores = map[api.AttemptID]int64{}
	}
	score := u.score()
	a.scoreSum += score - a.scores[id]
	a.scores[id] = score
	above := (float64(score) - float64(a.scoreSum)/float64(len(a.scores))) / 1e6
	return math.Pow(a.Policy.MaxScale, -min(max(above, -1), 1))
}

// Forget takes an AM that has ended out of the mean.
func (a *Advisor) Forget(id api.AttemptID) {
	a.scoreSum -= a.scores[id]
	delete(a.scores, id)
}
