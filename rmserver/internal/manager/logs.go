package manager

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// FetchLog asks a node for a part of a log, and waits for the reply.
func (m *Manager) FetchLog(ctx context.Context, node string, request api.LogRequest) (api.LogReply, error) {
	// The reply to the poll that carries a request can be lost, so the request is sent more than once.
	const attempts, attemptTimeout = 3, 3 * time.Second
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := d.nodes[node]
	if box == nil {
		return api.LogReply{}, api.Errorf(api.CodeNodeUnreachable, "",
			"the log is on node %s, which is lost; it can be read when the node is back", node)
	}
	request.ID = rand.Text()
	if box.logReplies == nil {
		box.logReplies = map[string]*api.LogReply{}
	}
	box.logReplies[request.ID] = nil
	defer delete(box.logReplies, request.ID)
	for range attempts {
		box.logRequests = append(box.logRequests, request)
		box.changed.broadcast()
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		answered := box.changed.await(attemptCtx, &d.mu, func() bool { return box.logReplies[request.ID] != nil })
		cancel()
		box.logRequests = slices.DeleteFunc(box.logRequests, func(r api.LogRequest) bool { return r.ID == request.ID })
		if answered {
			return *box.logReplies[request.ID], nil
		}
	}
	return api.LogReply{}, api.Errorf(api.CodeNodeUnreachable, "",
		"the log is on node %s, which is not responding; check that its agent runs", node)
}

// DeliverLogReply passes a node's reply to the [Manager.FetchLog] that waits for it, if one still does.
func (m *Manager) DeliverLogReply(node, requestID string, reply api.LogReply) {
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := d.nodes[node]
	if box == nil {
		return
	}
	if _, awaited := box.logReplies[requestID]; awaited {
		box.logReplies[requestID] = &reply
		box.changed.broadcast()
	}
}
