package client

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// The calls in this file take the attempt's own token. Most ApplicationMasters use package am instead.

// RegisterMaster makes the application RUNNING.
func (c *Client) RegisterMaster(ctx context.Context, id api.AttemptID) (api.MasterReply, error) {
	return protocol.RegisterMaster(id).Send(ctx, c.conn)
}

// Allocate sends an ApplicationMaster's heartbeat. If it is refused, none of it is applied.
func (c *Client) Allocate(ctx context.Context, id api.AttemptID, a api.Allocate) (api.MasterReply, error) {
	return protocol.Allocate(id, func() api.Allocate { return a }).Send(ctx, c.conn)
}

// MasterEvents waits for events after the given one. After 30 s it returns none.
func (c *Client) MasterEvents(ctx context.Context, id api.AttemptID, after int64) (api.MasterReply, error) {
	return protocol.MasterEvents(id, after).Send(ctx, c.conn)
}

// UnregisterMaster gives the application's outcome.
func (c *Client) UnregisterMaster(ctx context.Context, id api.AttemptID, u api.Unregister) error {
	_, err := protocol.UnregisterMaster(id, u).Send(ctx, c.conn)
	return err
}
