package manager

import (
	"context"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// feedDesk is where masters wait for their committed events.
type feedDesk struct {
	mu       sync.Mutex
	attempts map[api.AttemptID]*feed
}

type feed struct {
	cluster.Feed
	changed signal
}

func (d *feedDesk) publish(all []cluster.Feed) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.attempts == nil {
		d.attempts = map[api.AttemptID]*feed{}
	}
	for _, news := range all {
		f := d.attempts[news.Attempt]
		if f == nil {
			f = &feed{}
			d.attempts[news.Attempt] = f
		}
		f.Feed = news
		f.changed.broadcast()
		if news.Over {
			delete(d.attempts, news.Attempt)
		}
	}
}

// AwaitEvents returns when an attempt has events after the given one, or the poll
// has lasted long enough.
func (m *Manager) AwaitEvents(ctx context.Context, id api.AttemptID, after int64) (api.MasterReply, error) {
	ctx, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	d := &m.feeds
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.attempts[id]
	if f != nil {
		f.changed.await(ctx, &d.mu, func() bool { return f.Over || len(cluster.EventsAfter(f.Events, after)) > 0 })
	}
	if f == nil || f.Over {
		return api.MasterReply{}, cluster.AttemptOver(id)
	}
	return masterReply(m.pacer.remaining(masterCaller(id)), cluster.EventsAfter(f.Events, after)), nil
}

func masterReply(adviceMs int64, events []cluster.Event) api.MasterReply {
	reply := api.MasterReply{NextHeartbeatMs: adviceMs, Events: make([]api.Event, len(events))}
	for i, e := range events {
		if reply.Events[i] = e.Event; e.PreemptAt != 0 {
			reply.Events[i].PreemptInMs = max(e.PreemptAt-now(), 0)
		}
	}
	return reply
}

// events returns what an attempt has not acknowledged, and false if it is over.
func (d *feedDesk) events(id api.AttemptID) ([]cluster.Event, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.attempts[id]; f != nil {
		return f.Events, true
	}
	return nil, false
}
