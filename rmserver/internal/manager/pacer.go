package manager

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// pacer advises nodes and masters by the backlog, and holds back those who come
// too early, before they reach the loop (YARN-3630).
type pacer struct {
	gauge *gauge
	// replayFor is how long a repeated heartbeat is given the earlier advice. The
	// cluster does not hear of such a repeat, so this must be well within its timeouts.
	replayFor time.Duration

	mu       sync.Mutex
	advisor  heartbeat.Advisor
	callers  map[caller]*pace
	heldBack int64
}

func newPacer(g *gauge, policy api.HeartbeatPolicy, opts cluster.Options) *pacer {
	return &pacer{
		gauge: g, replayFor: min(opts.NodeTimeout, opts.MasterTimeout) / 2,
		advisor: heartbeat.Advisor{Policy: policy}, callers: map[caller]*pace{},
	}
}

// caller is a node or a master.
type caller struct {
	node    string
	attempt api.AttemptID
}

func masterCaller(id api.AttemptID) caller { return caller{attempt: id} }

func (c caller) kind() heartbeat.Kind {
	if c.node != "" {
		return heartbeat.Node
	}
	return heartbeat.Master
}

// pace is what a caller was last told.
type pace struct {
	answered beat
	at       time.Time
	advice   time.Duration
	rescale  float64
	heldBack int64
}

// beat identifies a heartbeat. The zero value is a master's registration.
type beat struct{ session, sequence int64 }

func (p *pacer) setPolicy(policy api.HeartbeatPolicy) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advisor.Policy = policy
}

// check decides whether a heartbeat may enter the loop now. For the repeat of one
// that was answered it returns the earlier advice, and the loop is not troubled.
func (p *pacer) check(who caller, b beat, hasNews bool) (repeatMs int64, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.callers[who]
	if last == nil || b.session != last.answered.session {
		return 0, nil
	}
	since := time.Since(last.at)
	// A tenth is allowed for clocks that differ, and for timers that fire early.
	wait := last.advice*9/10 - since
	switch {
	case b.sequence < last.answered.sequence:
		return 0, cluster.StaleHeartbeat(b.sequence, last.answered.sequence)
	case wait <= 0:
		return 0, nil
	case b.sequence == last.answered.sequence && since < p.replayFor:
		return last.advice.Milliseconds(), nil
	case b.sequence == last.answered.sequence:
		return 0, nil
	case hasNews:
		// News waits only as long as the backlog would add to an interval, and only for
		// other heartbeats: a rush of submissions needs the room that completions make.
		backlog := p.gauge.backlog()
		delay := p.advisor.Interval(who.kind(), backlog, last.rescale) - p.advisor.Policy.StandardMs
		if backlog[heartbeat.Node]+backlog[heartbeat.Master] < company || delay <= 0 {
			return 0, nil
		}
		wait = min(wait, time.Duration(delay)*time.Millisecond)
	}
	p.heldBack++
	last.heldBack++
	return 0, &api.Error{
		Code: api.CodeTooEarly, RetryAfterMs: wait.Milliseconds() + 1,
		Message: fmt.Sprintf("the heartbeat came before the advised interval of %s and was not taken in; send it again in %s",
			api.FormatDuration(last.advice), api.FormatDuration(wait+time.Millisecond)),
	}
}

// longest returns the most that a caller which found this backlog can be advised.
// The cluster is told that much, so following advice never makes anyone late.
func (p *pacer) longest(kind heartbeat.Kind, found heartbeat.Backlog) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advisor.Observe(found)
	if kind == heartbeat.Node {
		return p.advisor.Interval(kind, found, 1)
	}
	return p.advisor.Interval(kind, found, p.advisor.Policy.MaxScale)
}

// rescaled returns a master's own advice, and the factor in it.
func (p *pacer) rescaled(id api.AttemptID, found heartbeat.Backlog, standing heartbeat.Standing) (adviceMs int64, rescale float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rescale = p.advisor.Rescale(id, standing)
	return p.advisor.Interval(heartbeat.Master, found, rescale), rescale
}

// advised notes the answer to a heartbeat.
func (p *pacer) advised(who caller, b beat, adviceMs int64, rescale float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.callers[who]
	if last == nil {
		last = &pace{}
		p.callers[who] = last
	}
	last.answered, last.at, last.advice, last.rescale = b, time.Now(), time.Duration(adviceMs)*time.Millisecond, rescale
}

// remaining returns what is left of a caller's last advice.
func (p *pacer) remaining(who caller) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.callers[who]; last != nil {
		return max((last.advice - time.Since(last.at)).Milliseconds(), 0)
	}
	return 0
}

func (p *pacer) forgetGone(out cluster.Output) {
	for _, w := range out.Work {
		if w.Gone {
			p.forget(caller{node: w.Node})
		}
	}
	for _, f := range out.Feeds {
		if f.Over {
			p.forget(masterCaller(f.Attempt))
		}
	}
}

func (p *pacer) forget(who caller) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.callers, who)
	p.advisor.Forget(who.attempt)
}

// Backlog is the number of events that wait for their turn.
func (m *Manager) Backlog() int64 { return m.gauge.backlog().Total() }

// HeartbeatStatus shows the policy at work. It looks at every node and master.
func (m *Manager) HeartbeatStatus() api.HeartbeatStatus {
	const maxOffenders = 100
	p, backlog := m.pacer, m.gauge.backlog()
	p.mu.Lock()
	s := api.HeartbeatStatus{
		Backlog: backlog.Total(), HeldBack: p.heldBack, Offenders: []api.Offender{},
		NodeRatio: p.advisor.Ratio(heartbeat.Node), NodeIntervalMs: p.advisor.Interval(heartbeat.Node, backlog, 1),
		MasterRatio: p.advisor.Ratio(heartbeat.Master), MasterIntervalMs: p.advisor.Interval(heartbeat.Master, backlog, 1),
	}
	for who, last := range p.callers {
		switch {
		case last.heldBack == 0:
		case who.kind() == heartbeat.Node:
			s.Offenders = append(s.Offenders, api.Offender{Kind: "node", ID: who.node, HeldBack: last.heldBack})
		default:
			s.Offenders = append(s.Offenders, api.Offender{Kind: "master", ID: who.attempt.String(), HeldBack: last.heldBack})
		}
	}
	p.mu.Unlock()
	slices.SortFunc(s.Offenders, func(a, b api.Offender) int {
		return cmp.Or(cmp.Compare(b.HeldBack, a.HeldBack), cmp.Compare(a.ID, b.ID))
	})
	s.Offenders = s.Offenders[:min(len(s.Offenders), maxOffenders)]
	return s
}
