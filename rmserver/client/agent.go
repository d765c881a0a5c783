package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// RegisterNode joins a node to an rmserver, and starts a new session.
func (c *Client) RegisterNode(ctx context.Context, node string, r api.NodeRegistration) (api.NodeReply, error) {
	return transport.Call[api.NodeReply](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: transport.Route("nodes", node, "register"), Body: r}, "")
}

// NodeHeartbeat reports what has happened on a node.
func (c *Client) NodeHeartbeat(ctx context.Context, node string, h api.NodeHeartbeat) (api.NodeReply, error) {
	return transport.Call[api.NodeReply](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: transport.Route("nodes", node, "heartbeat"), Body: h}, "")
}

// NodeWork waits until the node's work differs from version, which is empty at
// first, or a log is asked for. After 30 s it returns the same work.
func (c *Client) NodeWork(ctx context.Context, node, identity, version string) (api.Work, error) {
	return transport.Get[api.Work](ctx, c.conn, transport.Route("nodes", node, "work"), url.Values{"identity": {identity}, "version": {version}}, "")
}

// SendLog answers a [api.LogRequest].
func (c *Client) SendLog(ctx context.Context, node, requestID string, reply api.LogReply) error {
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodPost, Path: transport.Route("nodes", node, "logs", requestID), Body: reply})
	return err
}
