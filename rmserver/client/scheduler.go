package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

const (
	confRoute       = "/scheduler-conf"
	activitiesRoute = "/scheduler/activities"
)

// Queues returns the root queue with all below it, as the scheduler sees them now.
// Hadoop does not tell root's state, which is then empty.
func (c *Client) Queues(ctx context.Context) (api.Queue, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.Queue{}, err
	} else if hadoop {
		return c.hadoopQueues(ctx)
	}
	reply, err := transport.Get[struct{ SchedulerInfo api.Queue }](ctx, c.conn, "/scheduler", nil, "scheduler")
	return reply.SchedulerInfo, err
}

// Conf returns the stored configuration. A Hadoop that keeps it in a file refuses
// this, and every change, with [api.CodeUnsupported].
func (c *Client) Conf(ctx context.Context) (api.SchedulerConf, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.SchedulerConf{}, err
	} else if hadoop {
		c.hadoop.conf.RLock()
		defer c.hadoop.conf.RUnlock()
		return c.hadoopConf(ctx)
	}
	return transport.Get[api.SchedulerConf](ctx, c.conn, confRoute, nil, "")
}

// ValidateConf returns the configuration that u would lead to, and changes nothing.
// For Hadoop it judges the shape of the tree and the capacities, and no other value.
func (c *Client) ValidateConf(ctx context.Context, u api.ConfUpdate) (api.SchedulerConf, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.SchedulerConf{}, err
	} else if hadoop {
		return c.validateHadoopConf(ctx, u)
	}
	return transport.Call[api.SchedulerConf](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: confRoute + "/validate", Body: u}, "")
}

// UpdateConf applies u. With a version above 0, it refuses with
// [api.CodeStaleVersion] if the configuration has changed since. That also happens
// when the reply to an applied change was lost, so read again and see what is left to do.
//
// Without [api.FeatureConfVersions] the client compares the versions just before it
// writes, so another client's write in that instant goes unseen.
func (c *Client) UpdateConf(ctx context.Context, u api.ConfUpdate, version int64) error {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return err
	} else if hadoop {
		return c.updateHadoopConf(ctx, u, version)
	}
	r := transport.Request{Method: http.MethodPut, Path: confRoute, Body: u}
	if version > 0 {
		r.Header = http.Header{"If-Match": {fmt.Sprintf(`"%d"`, version)}}
	}
	_, _, err := c.conn.Send(ctx, r)
	return err
}

// Activities shows how the scheduler decides. With [api.FeatureLiveActivities] a
// pass is traced for this call. On Hadoop the call waits for the next real one,
// which comes with a node's heartbeat.
func (c *Client) Activities(ctx context.Context, f api.ActivityFilter) (api.Activities, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.Activities{}, err
	} else if hadoop {
		return c.hadoopActivities(ctx, f)
	}
	query := url.Values{}
	for key, value := range map[string]string{"nodeId": f.Node, "queue-name": f.Queue, "applicationId": f.Application} {
		if value != "" {
			query.Set(key, value)
		}
	}
	return transport.Get[api.Activities](ctx, c.conn, activitiesRoute, query, "activities")
}

// QueueWait returns the wait in a queue, given by its path or unique name. Without
// [api.FeatureWaitTimes] the totals are -1, Waiters is nil, and the rest is of the
// times from submission to launch, which are upper bounds.
func (c *Client) QueueWait(ctx context.Context, queue string) (api.QueueWait, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.QueueWait{}, err
	} else if hadoop {
		return c.hadoopQueueWait(ctx, queue)
	}
	return transport.Get[api.QueueWait](ctx, c.conn, "/scheduler/wait-time", url.Values{"queue": {queue}}, "waitTime")
}
