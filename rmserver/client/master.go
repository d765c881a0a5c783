package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// The calls in this file take the attempt's own token. Package am wraps them.

func masterRoute(id api.AttemptID, action string) string {
	return transport.Route("apps", id.App.String(), "appattempts", id.String(), action)
}

// RegisterMaster makes the application RUNNING.
func (c *Client) RegisterMaster(ctx context.Context, id api.AttemptID) (api.MasterReply, error) {
	return transport.Call[api.MasterReply](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: masterRoute(id, "register")}, "")
}

// Allocate sends a master's heartbeat. If it is refused, none of it is applied.
func (c *Client) Allocate(ctx context.Context, id api.AttemptID, a api.Allocate) (api.MasterReply, error) {
	return transport.Call[api.MasterReply](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: masterRoute(id, "allocate"), Body: a}, "")
}

// MasterEvents waits for events after the given one. After 30 s it returns none.
func (c *Client) MasterEvents(ctx context.Context, id api.AttemptID, after int64) (api.MasterReply, error) {
	return transport.Get[api.MasterReply](ctx, c.conn, masterRoute(id, "events"), url.Values{"after": {strconv.FormatInt(after, 10)}}, "")
}

// UnregisterMaster gives the application's outcome.
func (c *Client) UnregisterMaster(ctx context.Context, id api.AttemptID, u api.Unregister) error {
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodPost, Path: masterRoute(id, "unregister"), Body: u})
	return err
}
