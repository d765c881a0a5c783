package manager

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// workDesk is where nodes wait for their committed work. Requests for logs and
// signals go out the same way, so a node needs no port of its own.
type workDesk struct {
	epoch int64
	apply func(cluster.Command[cluster.None])

	mu        sync.Mutex
	nodes     map[string]*tray
	published int64
}

// tray is one node's place at the desk.
type tray struct {
	work      cluster.Work
	version   int64
	confirmed int64 // the latest version that the node has taken in
	unsent    []api.LogRequest
	logs      map[string]*api.LogReply // by request; nil until it is answered
	signals   []*api.ContainerSignal   // that no poll has taken
	changed   signal

	// See absence.go.
	polls     int             // that are under way
	collected []cluster.Order // the latest work that may have reached the node
	absence   *time.Timer
	awayIn    int64 // the session in which it was found away
}

func (d *workDesk) publish(all []cluster.Work) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.nodes == nil {
		d.nodes = map[string]*tray{}
	}
	for _, work := range all {
		t := d.nodes[work.Node]
		if t == nil {
			t = &tray{collected: work.Containers} // perhaps, before a restart
			d.nodes[work.Node] = t
		}
		d.published++
		t.work, t.version = work, d.published
		t.changed.broadcast()
		if work.Gone {
			delete(d.nodes, work.Node)
		} else if t.polls == 0 && t.absence == nil && t.owesLaunch() {
			d.expect(t, uncollected)
		}
	}
}

// Delivery is what a node's poll returns.
type Delivery struct {
	Version     string
	Containers  []cluster.Order
	LogRequests []api.LogRequest
	Signals     []api.ContainerSignal
}

// AwaitWork returns when a node's work differs from the version that it has, a
// log or a signal is asked for, or the poll has lasted long enough.
func (m *Manager) AwaitWork(ctx context.Context, node, identity, has string) (Delivery, error) {
	poll, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	d := &m.work
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.nodes[node]
	gone := func() bool { return t == nil || t.work.Gone || t.work.Identity != identity || t.away() }
	if gone() {
		return Delivery{}, cluster.NotRegistered(node)
	}
	var epoch, version int64
	if _, err := fmt.Sscanf(has, "%d-%d", &epoch, &version); err != nil || epoch != d.epoch || version > t.version {
		version = 0
	}
	if version > t.confirmed {
		t.confirmed = version
		t.changed.broadcast()
	}
	t.arrive()
	news := t.changed.await(poll, &d.mu, func() bool { return t.version != version || len(t.unsent)+len(t.signals) > 0 })
	if t.polls--; gone() {
		return Delivery{}, cluster.NotRegistered(node)
	}
	if t.collected = t.work.Containers; ctx.Err() != nil {
		d.expect(t, hungUp)
	}
	out := Delivery{Version: fmt.Sprintf("%d-%d", d.epoch, t.version), Containers: t.work.Containers}
	if news {
		out.LogRequests, t.unsent = t.unsent, nil
	}
	if ctx.Err() == nil {
		out.Signals = t.takeSignals()
	}
	return out, nil
}

// Unconfirmed waits a little for nodes to take in their present work, and returns
// those that did not.
func (m *Manager) Unconfirmed(ctx context.Context, nodes []string) []string {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d := &m.work
	d.mu.Lock()
	defer d.mu.Unlock()
	var silent []string
	for _, node := range nodes {
		if t := d.nodes[node]; t != nil {
			wanted := t.version
			if !t.changed.await(ctx, &d.mu, func() bool { return t.confirmed >= wanted }) {
				silent = append(silent, node)
			}
		}
	}
	return silent
}

// FetchLog asks a node for a part of a log.
func (m *Manager) FetchLog(ctx context.Context, node string, request api.LogRequest) (api.LogReply, error) {
	// A request can go out with a poll whose reply is lost, so it is sent more than once.
	const tries, patience = 3, 3 * time.Second
	d := &m.work
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.nodes[node]
	if t == nil {
		return api.LogReply{}, api.Errorf(api.CodeNodeUnreachable, "", "the log is on node %s, which is lost; it can be read when the node is back", node)
	}
	request.ID = rand.Text()
	if t.logs == nil {
		t.logs = map[string]*api.LogReply{}
	}
	t.logs[request.ID] = nil
	defer delete(t.logs, request.ID)
	for range tries {
		t.unsent = append(t.unsent, request)
		t.changed.broadcast()
		try, cancel := context.WithTimeout(ctx, patience)
		answered := t.changed.await(try, &d.mu, func() bool { return t.logs[request.ID] != nil })
		cancel()
		t.unsent = slices.DeleteFunc(t.unsent, func(r api.LogRequest) bool { return r.ID == request.ID })
		if answered {
			return *t.logs[request.ID], nil
		}
	}
	return api.LogReply{}, api.Errorf(api.CodeNodeUnreachable, "", "the log is on node %s, which does not answer; check that its agent runs", node)
}

// AnswerLog hands a node's reply to whoever still waits for it.
func (m *Manager) AnswerLog(node, requestID string, reply api.LogReply) {
	d := &m.work
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.nodes[node]; t != nil {
		if _, wanted := t.logs[requestID]; wanted {
			t.logs[requestID] = &reply
			t.changed.broadcast()
		}
	}
}
