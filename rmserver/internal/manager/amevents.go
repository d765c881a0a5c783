package manager

import (
	"context"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// amEventBroker delivers committed events to ApplicationMasters, which long-poll for them.
type amEventBroker struct {
	mu       sync.Mutex
	attempts map[api.AttemptID]*amMailbox
	byUser   map[string]int // how many of them each user has
}

// amMailbox holds the events that one attempt has not acknowledged.
type amMailbox struct {
	cluster.Feed
	changed cond
}

func (b *amEventBroker) publish(all []cluster.Feed) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, feed := range all {
		box := b.attempts[feed.Attempt]
		if box == nil {
			box = &amMailbox{}
			b.attempts[feed.Attempt] = box
		}
		b.count(box.User, -1)
		b.count(feed.User, +1)
		box.Feed = feed
		box.changed.broadcast()
		if feed.Over {
			delete(b.attempts, feed.Attempt)
		}
	}
}

// count ignores the empty name, which a new mailbox and an attempt that is over have.
func (b *amEventBroker) count(user string, change int) {
	if user == "" {
		return
	}
	if b.byUser == nil {
		b.byUser = map[string]int{}
	}
	b.byUser[user] += change
	if b.byUser[user] == 0 {
		delete(b.byUser, user)
	}
}

// MasterUser returns whose AM an attempt has, and false if it is over. Unlike [Manager.Read] it waits for no reader.
func (m *Manager) MasterUser(id api.AttemptID) (string, bool) {
	b := m.amEvents
	b.mu.Lock()
	defer b.mu.Unlock()
	if box := b.attempts[id]; box != nil {
		return box.User, true
	}
	return "", false
}

// LiveMasters counts a user's attempts that have an AM, or wait for one.
func (m *Manager) LiveMasters(user string) int {
	b := m.amEvents
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byUser[user]
}

// AwaitEvents is an AM's long poll. It returns when the attempt has events after the
// given one, or when the poll times out.
func (m *Manager) AwaitEvents(ctx context.Context, id api.AttemptID, after int64) (api.MasterReply, error) {
	ctx, cancel := context.WithTimeout(ctx, longPollTimeout)
	defer cancel()
	b := m.amEvents
	b.mu.Lock()
	defer b.mu.Unlock()
	box := b.attempts[id]
	if box != nil {
		box.changed.await(ctx, &b.mu, func() bool { return box.Over || len(cluster.EventsAfter(box.Events, after)) > 0 })
	}
	if box == nil || box.Over {
		return api.MasterReply{}, cluster.AttemptOver(id)
	}
	return masterReply(m.pacer.remaining(masterCaller(id)), cluster.EventsAfter(box.Events, after)), nil
}

func masterReply(adviceMs int64, events []cluster.Event) api.MasterReply {
	reply := api.MasterReply{NextHeartbeatMs: adviceMs, Events: make([]api.Event, len(events))}
	for i, e := range events {
		reply.Events[i] = e.Event
		if e.PreemptAt != 0 {
			reply.Events[i].PreemptInMs = max(e.PreemptAt-now(), 0)
		}
	}
	return reply
}

// events returns what an attempt has not acknowledged, and false if it is over.
func (b *amEventBroker) events(id api.AttemptID) ([]cluster.Event, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if box := b.attempts[id]; box != nil {
		return box.Events, true
	}
	return nil, false
}
