package am

import (
	"context"
	"fmt"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// minHeartbeatInterval applies if the server advises less.
const minHeartbeatInterval = 10 * time.Millisecond

// sendHeartbeats sends one whenever the outbox has something, and otherwise at the advised interval.
func (m *Master) sendHeartbeats(ctx context.Context, reply api.MasterReply) error {
	for {
		m.receive(reply.Events)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-m.outboxReady:
		case <-time.After(max(time.Duration(reply.NextHeartbeatMs)*time.Millisecond, minHeartbeatInterval)):
		}
		var sent batch
		var err error
		reply, err = persist(ctx, m, protocol.Allocate(m.attempt, func() (heartbeat protocol.EncodedAllocate) {
			heartbeat, sent = m.nextHeartbeat()
			return heartbeat
		}))
		if err != nil {
			return fmt.Errorf("the server refused a heartbeat of %s: %w", m.attempt, err)
		}
		m.acknowledge(sent)
	}
}

// nextHeartbeat is called for each attempt, so that a repeat also carries what was enqueued meanwhile.
func (m *Master) nextHeartbeat() (protocol.EncodedAllocate, batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	select {
	case <-m.outboxReady:
	default:
	}
	m.sequence++
	heartbeat := protocol.EncodedAllocate{Allocate: api.Allocate{Sequence: m.sequence, Seen: m.lastEvent, Progress: m.progress}}
	carried := m.outbox.fill(&heartbeat)
	return heartbeat, carried
}

// acknowledge drops what the server has accepted. If more is waiting, the next heartbeat follows at once.
func (m *Master) acknowledge(sent batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outbox.drop(sent)
	if !m.outbox.empty() {
		notify(m.outboxReady)
	}
}
