package manager

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// longPollTimeout is how long the poll of a node or an AM waits when there is nothing new.
const longPollTimeout = 30 * time.Second

// dispatcher delivers committed work to nodes, which long-poll for it. Log requests and
// signals are delivered the same way, so a node needs no port of its own.
type dispatcher struct {
	epoch int64
	// apply runs a command in the loop, and waits for its commit.
	apply func(cluster.Command[cluster.None])

	mu          sync.Mutex // also guards every mailbox
	nodes       map[string]*nodeMailbox
	lastVersion int64
}

// nodeMailbox holds what one node's next poll will return.
type nodeMailbox struct {
	work      cluster.Work
	version   int64 // of work
	confirmed int64 // the latest version that the node has shown it has
	changed   cond

	logRequests []api.LogRequest         // not yet delivered
	logReplies  map[string]*api.LogReply // by request id; nil until the node answers
	signals     []*api.ContainerSignal   // not yet delivered

	// These detect a node that has stopped polling; see [dispatcher.expectPoll].
	polls       int             // in progress
	delivered   []cluster.Order // the latest work that may have reached the node
	deliveredAs int64           // its version, or 0 if that was an earlier server's
	awayTimer   *time.Timer
	awaySession int64 // the session in which the node was marked away
}

// publish puts committed work into the nodes' mailboxes.
func (d *dispatcher) publish(all []cluster.Work) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, work := range all {
		box := d.nodes[work.Node]
		if box == nil {
			// The node may have received this work before the server restarted.
			box = &nodeMailbox{delivered: work.Containers}
			d.nodes[work.Node] = box
		}
		d.lastVersion++
		box.work, box.version = work, d.lastVersion
		box.changed.broadcast()
		if work.Lost {
			delete(d.nodes, work.Node)
		} else if box.polls == 0 && box.awayTimer == nil && box.hasUndeliveredLaunch() {
			d.expectPoll(box, launchDeliveryTimeout)
		}
	}
}

// NodeWork is what a node's poll returns.
type NodeWork struct {
	Version    string
	Containers []cluster.Order
	// Confirmed is the work that the poll showed the node to have, if that is still known.
	Confirmed   []cluster.Order
	LogRequests []api.LogRequest
	Signals     []api.ContainerSignal
}

// AwaitWork is a node's long poll. It returns when the node's work differs from
// knownVersion, when a log request or a signal waits for the node, or when the poll times out.
func (m *Manager) AwaitWork(ctx context.Context, node, identity, knownVersion string) (NodeWork, error) {
	pollCtx, cancel := context.WithTimeout(ctx, longPollTimeout)
	defer cancel()
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := d.nodes[node]
	if box == nil || !box.isRegistered(identity) {
		return NodeWork{}, cluster.NotRegistered(node)
	}
	known := d.parseVersion(knownVersion, box)
	if known > box.confirmed {
		box.confirmed = known
		box.changed.broadcast()
	}

	box.beginPoll()
	hasUpdate := box.changed.await(pollCtx, &d.mu, func() bool {
		return box.version != known || len(box.logRequests) > 0 || len(box.signals) > 0
	})
	box.polls--
	if !box.isRegistered(identity) {
		return NodeWork{}, cluster.NotRegistered(node)
	}

	out := NodeWork{Version: fmt.Sprintf("%d-%d", d.epoch, box.version), Containers: box.work.Containers}
	if known != 0 && known == box.deliveredAs {
		out.Confirmed = box.delivered
	}
	box.delivered, box.deliveredAs = box.work.Containers, box.version
	if hasUpdate {
		out.LogRequests = box.logRequests
		box.logRequests = nil
	}
	if ctx.Err() != nil { // the node has disconnected, and may not get this reply
		d.expectPoll(box, reconnectTimeout)
	} else {
		out.Signals = box.takeSignals()
	}
	return out, nil
}

// PendingLaunch returns the order of a container that a node is to start and has not yet started.
func (m *Manager) PendingLaunch(node string, id api.ContainerID) (cluster.Order, error) {
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := d.nodes[node]
	if box == nil {
		return cluster.Order{}, cluster.NotRegistered(node)
	}
	for _, order := range box.work.Containers {
		if order.ID == id && order.Launch != nil {
			return order, nil
		}
	}
	return cluster.Order{}, api.Errorf(api.CodeNotFound, "", "%v is not waiting to start on node %s", id, node)
}

// parseVersion reads a [NodeWork.Version]. It returns 0 for one that this start of the
// server cannot have given to the node.
func (d *dispatcher) parseVersion(text string, box *nodeMailbox) int64 {
	var epoch, version int64
	_, err := fmt.Sscanf(text, "%d-%d", &epoch, &version)
	if err != nil || epoch != d.epoch || version > box.version {
		return 0
	}
	return version
}

// isRegistered is false when the agent with this identity must register before it polls.
func (box *nodeMailbox) isRegistered(identity string) bool {
	return !box.work.Lost && box.work.Identity == identity && !box.away()
}

// UnconfirmedNodes waits briefly for nodes to confirm their present work by polling again,
// and returns those that did not.
func (m *Manager) UnconfirmedNodes(ctx context.Context, nodes []string) []string {
	const confirmTimeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	var unconfirmed []string
	for _, node := range nodes {
		box := d.nodes[node]
		if box == nil {
			continue
		}
		wanted := box.version
		confirmed := box.changed.await(ctx, &d.mu, func() bool { return box.confirmed >= wanted })
		if !confirmed {
			unconfirmed = append(unconfirmed, node)
		}
	}
	return unconfirmed
}
