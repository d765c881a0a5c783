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

// backlogThreshold is the number of waiting heartbeats from which an early heartbeat is
// held back even if it carries updates. Fewer share one commit, and delay nobody.
const backlogThreshold = 32

// pacer implements the adaptive heartbeat (YARN-3630). It advises nodes and AMs of their
// next interval according to the backlog, and refuses early heartbeats before they reach the loop.
type pacer struct {
	backlog *backlogCounter
	// repeatWindow is how long a repeated heartbeat is answered with the earlier advice. The
	// cluster never sees such a repeat, so this must be well within its liveness timeouts.
	repeatWindow time.Duration

	mu       sync.Mutex
	advisor  heartbeat.Advisor
	callers  map[caller]*callerState
	heldBack int64
}

func newPacer(backlog *backlogCounter, policy api.HeartbeatPolicy, opts cluster.Options) *pacer {
	return &pacer{
		backlog:      backlog,
		repeatWindow: min(opts.NodeTimeout, opts.MasterTimeout) / 2,
		advisor:      heartbeat.Advisor{Policy: policy},
		callers:      map[caller]*callerState{},
	}
}

// caller is a node or an AM.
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

// callerState is a caller's last answered heartbeat, and the advice in the answer.
type callerState struct {
	answered heartbeatID
	at       time.Time
	advice   time.Duration
	rescale  float64
	heldBack int64
}

// heartbeatID identifies a heartbeat. The zero value is an AM's registration.
type heartbeatID struct{ session, sequence int64 }

func (p *pacer) setPolicy(policy api.HeartbeatPolicy) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advisor.Policy = policy
}

// check decides whether a heartbeat may enter the loop now. It returns an error for one that
// is early or stale. For a repeat of the last one it returns the earlier advice, and the
// heartbeat need not enter the loop. Otherwise it returns 0 and nil.
func (p *pacer) check(from caller, b heartbeatID, hasUpdates bool) (repeatMs int64, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.callers[from]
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
	case b.sequence == last.answered.sequence && since < p.repeatWindow:
		return last.advice.Milliseconds(), nil
	case b.sequence == last.answered.sequence:
		return 0, nil
	case hasUpdates:
		delay := p.backlogDelay(from.kind(), p.backlog.current(), last.rescale)
		if delay <= 0 {
			return 0, nil
		}
		wait = min(wait, delay)
	}
	p.heldBack++
	last.heldBack++
	return 0, &api.Error{
		Code: api.CodeTooEarly, RetryAfterMs: wait.Milliseconds() + 1,
		Message: fmt.Sprintf("the heartbeat came before the advised interval of %s and was not applied; send it again in %s",
			api.FormatDuration(last.advice), api.FormatDuration(wait+time.Millisecond)),
	}
}

// backlogDelay returns what a backlog adds to an interval. It is 0 unless there are many heartbeats
// in it: a burst of submissions needs the resources that completed containers free.
func (p *pacer) backlogDelay(kind heartbeat.Kind, backlog heartbeat.Backlog, rescale float64) time.Duration {
	if backlog[heartbeat.Node]+backlog[heartbeat.Master] < backlogThreshold {
		return 0
	}
	return time.Duration(p.advisor.Interval(kind, backlog, rescale)-p.advisor.Policy.StandardMs) * time.Millisecond
}

// maxAdvice returns the longest interval that a caller behind this backlog can be advised.
// The cluster's liveness timeout counts from its end, so following the advice is always safe.
func (p *pacer) maxAdvice(kind heartbeat.Kind, backlog heartbeat.Backlog) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advisor.Observe(backlog)
	if kind == heartbeat.Node {
		return p.advisor.Interval(kind, backlog, 1)
	}
	return p.advisor.Interval(kind, backlog, p.advisor.Policy.MaxScale)
}

// masterAdvice returns the interval for one AM, and the rescale factor that went into it.
func (p *pacer) masterAdvice(id api.AttemptID, backlog heartbeat.Backlog, urgency heartbeat.Urgency) (int64, float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rescale := p.advisor.Rescale(id, urgency)
	return p.advisor.Interval(heartbeat.Master, backlog, rescale), rescale
}

// recordAdvice remembers the answer to a heartbeat.
func (p *pacer) recordAdvice(from caller, b heartbeatID, adviceMs int64, rescale float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.stateOf(from)
	last.answered = b
	last.at = time.Now()
	last.advice = time.Duration(adviceMs) * time.Millisecond
	last.rescale = rescale
}

func (p *pacer) stateOf(from caller) *callerState {
	if p.callers[from] == nil {
		p.callers[from] = &callerState{}
	}
	return p.callers[from]
}

// remaining returns what is left of a caller's last advice.
func (p *pacer) remaining(from caller) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.callers[from]; last != nil {
		return max((last.advice - time.Since(last.at)).Milliseconds(), 0)
	}
	return 0
}

func (p *pacer) forgetEnded(out cluster.Output) {
	for _, w := range out.Work {
		if w.Lost {
			p.forget(caller{node: w.Node})
		}
	}
	for _, f := range out.Feeds {
		if f.Over {
			p.forget(masterCaller(f.Attempt))
		}
	}
}

func (p *pacer) forget(from caller) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.callers, from)
	p.advisor.Forget(from.attempt)
}

// HeartbeatStatus returns the backlog, the present advice, and the callers that came too
// early. Its cost grows with the number of nodes and AMs.
func (m *Manager) HeartbeatStatus() api.HeartbeatStatus {
	const maxOffenders = 100
	p, backlog := m.pacer, m.backlog.current()
	p.mu.Lock()
	s := api.HeartbeatStatus{
		Backlog: backlog.Total(), HeldBack: p.heldBack, Offenders: []api.Offender{},
		NodeRatio: p.advisor.Ratio(heartbeat.Node), NodeIntervalMs: p.advisor.Interval(heartbeat.Node, backlog, 1),
		MasterRatio: p.advisor.Ratio(heartbeat.Master), MasterIntervalMs: p.advisor.Interval(heartbeat.Master, backlog, 1),
	}
	for from, last := range p.callers {
		switch {
		case last.heldBack == 0:
		case from.kind() == heartbeat.Node:
			s.Offenders = append(s.Offenders, api.Offender{Kind: "node", ID: from.node, HeldBack: last.heldBack})
		default:
			s.Offenders = append(s.Offenders, api.Offender{Kind: "master", ID: from.attempt.String(), HeldBack: last.heldBack})
		}
	}
	p.mu.Unlock()
	slices.SortFunc(s.Offenders, func(a, b api.Offender) int {
		return cmp.Or(cmp.Compare(b.HeldBack, a.HeldBack), cmp.Compare(a.ID, b.ID))
	})
	s.Offenders = s.Offenders[:min(len(s.Offenders), maxOffenders)]
	return s
}
