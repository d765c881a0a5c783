package manager

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// maxHold is well within the two minutes after which Hadoop's clients give a call up.
const maxHold = 30 * time.Second

// HadoopAllocate applies the heartbeat of a Hadoop AM.
//
// Hadoop's reply has no field for the advised interval, and its AMs do not expect a refusal. So under a backlog
// a reply that has no news is held for as long as the backlog adds to the interval, or until ctx ends.
func (m *Manager) HadoopAllocate(ctx context.Context, id api.AttemptID, beat cluster.HadoopHeartbeat) (cluster.HadoopReply, error) {
	backlog := m.backlog.enter(heartbeat.Master)
	reply, err := run(m, cluster.HadoopAllocate(id, beat, m.pacer.maxAdvice(heartbeat.Master, backlog)))
	m.backlog.leave(heartbeat.Master)
	if err != nil {
		return reply, err
	}
	_, rescale := m.pacer.masterAdvice(id, backlog, reply.Urgency)
	var hold time.Duration
	if len(reply.Granted)+len(reply.Events) == 0 {
		hold = m.pacer.holdReply(masterCaller(id), backlog, rescale)
	}
	m.forgetIfOver(id)
	if hold > 0 {
		select {
		case <-time.After(hold):
		case <-ctx.Done():
		case <-m.stopped:
		}
	}
	return reply, nil
}

// holdReply returns how long to hold the reply to a caller that takes no advice, and counts it as held back.
func (p *pacer) holdReply(from caller, backlog heartbeat.Backlog, rescale float64) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	delay := p.backlogDelay(from.kind(), backlog, rescale)
	if delay > 0 {
		p.heldBack++
		p.stateOf(from).heldBack++
	}
	return min(delay, maxHold)
}
