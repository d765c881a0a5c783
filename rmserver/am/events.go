package am

import (
	"context"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// pollEvents hears of events as they happen, however far apart the heartbeats are.
func (m *Master) pollEvents(ctx context.Context) error {
	for {
		m.mu.Lock()
		after := m.lastEvent
		m.mu.Unlock()
		reply, err := persist(ctx, m, protocol.MasterEvents(m.attempt, after))
		if err != nil {
			return fmt.Errorf("the server refused the events of %s: %w", m.attempt, err)
		}
		m.receive(reply.Events)
	}
}

// receive keeps the events that are new. Polls and heartbeats both bring them.
func (m *Master) receive(events []api.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range events {
		if e.Number <= m.lastEvent {
			continue
		}
		if e.Kind == api.EventAllocated && e.AskID >= 1 && e.AskID <= int64(len(m.asks)) {
			m.asks[e.AskID-1].granted++
		}
		m.lastEvent = e.Number
		m.inbox = append(m.inbox, e)
		notify(m.inboxReady)
	}
}

// deliverEvents moves events from the inbox to the channel, at the reader's pace.
func (m *Master) deliverEvents(ctx context.Context) {
	defer close(m.events)
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.inboxReady:
		}
		m.mu.Lock()
		events := m.inbox
		m.inbox = nil
		m.mu.Unlock()
		for _, e := range events {
			select {
			case <-ctx.Done():
				return
			case m.events <- e:
			}
		}
	}
}
