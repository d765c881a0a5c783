package client

import (
	"cmp"
	"context"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Info describes the server, its features included.
func (c *Client) Info(ctx context.Context) (api.ClusterInfo, error) {
	return c.rest.Info(ctx)
}

// Metrics returns the cluster's counts. The backlog is -1 on Hadoop before 3.4, which does not report it.
func (c *Client) Metrics(ctx context.Context) (api.ClusterMetrics, error) {
	reply, err := transport.Get[struct {
		api.ClusterMetrics
		Backlog              *int64 `json:"schedulerEventQueueSize"`
		CompletedWithFailure *int64 `json:"appsCompletedWithFailure"`
	}](ctx, c.conn, "/metrics", nil, "clusterMetrics")
	unknown := new(int64(-1))
	reply.ClusterMetrics.Backlog = *cmp.Or(reply.Backlog, unknown)
	reply.AppsCompletedWithFailure = *cmp.Or(reply.CompletedWithFailure, unknown)
	return reply.ClusterMetrics, err
}

// Nodes returns every node that the server knows. Behind Knox they have no id and no host name.
func (c *Client) Nodes(ctx context.Context) ([]api.Node, error) {
	server, err := c.server(ctx)
	if err != nil {
		return nil, err
	}
	return server.Nodes(ctx)
}

// SetNodeState drains a node ([api.NodeDraining]) or returns it to service
// ([api.NodeRunning]), and returns the state that it is in. It needs [api.FeatureNodeDrain].
func (c *Client) SetNodeState(ctx context.Context, node string, state api.NodeState) (api.NodeState, error) {
	return transport.Put(ctx, c.conn, transport.Route("nodes", node, "state"), "state", state)
}

// HeartbeatPolicy returns the policy in force. It needs [api.FeatureHeartbeatControl].
func (c *Client) HeartbeatPolicy(ctx context.Context) (api.HeartbeatPolicy, error) {
	return transport.Get[api.HeartbeatPolicy](ctx, c.conn, "/heartbeat/policy", nil, "policy")
}

// SetHeartbeatPolicy replaces the policy. It needs [api.FeatureHeartbeatControl].
func (c *Client) SetHeartbeatPolicy(ctx context.Context, p api.HeartbeatPolicy) error {
	body := map[string]api.HeartbeatPolicy{"policy": p}
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodPut, Path: "/heartbeat/policy", Body: body})
	return err
}

// HeartbeatStatus shows the policy at work. It needs [api.FeatureHeartbeatControl].
func (c *Client) HeartbeatStatus(ctx context.Context) (api.HeartbeatStatus, error) {
	return transport.Get[api.HeartbeatStatus](ctx, c.conn, "/heartbeat", nil, "heartbeat")
}
