package client

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Queues returns the root queue with all below it, as the scheduler sees them now.
// Hadoop does not tell root's state, which is then empty.
func (c *Client) Queues(ctx context.Context) (api.Queue, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.Queue{}, err
	}
	return server.Queues(ctx)
}

// ClosedQueues returns the paths of the leaves whose ACLs keep this client's user from submitting.
// Hadoop tells no user their groups, so there a queue counts as open if any group may submit to it.
func (c *Client) ClosedQueues(ctx context.Context) ([]string, error) {
	server, err := c.server(ctx)
	if err != nil {
		return nil, err
	}
	return server.ClosedQueues(ctx)
}

// Conf returns the stored configuration. A Hadoop that keeps it in a file refuses
// this, and every change, with [api.CodeUnsupported].
func (c *Client) Conf(ctx context.Context) (api.SchedulerConf, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	return server.Conf(ctx)
}

// ValidateConf returns the configuration that u would lead to, and changes nothing.
// For Hadoop the client checks the rules of that release itself, leaves values that it
// cannot read to the update, and gives only the warnings that the change brings.
func (c *Client) ValidateConf(ctx context.Context, u api.ConfUpdate) (api.SchedulerConf, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	return server.ValidateConf(ctx, u)
}

// UpdateConf applies u. With a version above 0, it refuses with
// [api.CodeStaleVersion] if the configuration has changed since. That also happens
// when the reply to an applied change was lost, so read again and see what is left to do.
//
// On Hadoop the client compares the versions just before it writes, so another
// client's write between the two goes unseen.
func (c *Client) UpdateConf(ctx context.Context, u api.ConfUpdate, version int64) error {
	server, err := c.server(ctx)
	if err != nil {
		return err
	}
	return server.UpdateConf(ctx, u, version)
}

// Activities shows how the scheduler decides. On rmserver a
// pass is traced for this call. On Hadoop the call waits for the next real one,
// which comes with a node's heartbeat.
func (c *Client) Activities(ctx context.Context, f api.ActivityFilter) (api.Activities, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.Activities{}, err
	}
	return server.Activities(ctx, f)
}

// QueueWait returns the wait in a queue, given by its path or unique name. On
// Hadoop the totals are -1, Waiters is nil, and the percentiles are of the times from
// submission to the master's launch. If its ACLs hide some of those, the error is [api.ErrHidden].
func (c *Client) QueueWait(ctx context.Context, queue string) (api.QueueWait, error) {
	server, err := c.server(ctx)
	if err != nil {
		return api.QueueWait{}, err
	}
	return server.QueueWait(ctx, queue)
}
