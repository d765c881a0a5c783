package client

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// RegisterNode joins a node to an rmserver, and starts a new session.
func (c *Client) RegisterNode(ctx context.Context, node string, r api.NodeRegistration) (api.NodeReply, error) {
	return protocol.RegisterNode(node, r).Send(ctx, c.conn)
}

// NodeHeartbeat reports what has happened on a node.
func (c *Client) NodeHeartbeat(ctx context.Context, node string, h api.NodeHeartbeat) (api.NodeReply, error) {
	return protocol.NodeHeartbeat(node, func() api.NodeHeartbeat { return h }).Send(ctx, c.conn)
}

// NodeWork waits until the node's work differs from version, which is empty at
// first, or a log is asked for. After 30 s it returns the same work.
func (c *Client) NodeWork(ctx context.Context, node, identity, version string) (api.Work, error) {
	return protocol.NodeWork(protocol.WorkPoll{Node: node, Identity: identity, Version: version}).Send(ctx, c.conn)
}

// SendLog answers a [api.LogRequest].
func (c *Client) SendLog(ctx context.Context, node, requestID string, reply api.LogReply) error {
	_, err := protocol.SendLog(node, requestID, reply).Send(ctx, c.conn)
	return err
}
