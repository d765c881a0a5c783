package rest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// ConfRoute is the path of the scheduler's configuration.
const ConfRoute = "/scheduler-conf"

// Queues reads the scheduler's report on its queues.
func (b Backend) Queues(ctx context.Context) (api.Queue, error) {
	reply, err := transport.Get[struct{ SchedulerInfo api.Queue }](ctx, b.conn, "/scheduler", nil, "scheduler")
	return reply.SchedulerInfo, err
}

// Conf reads the stored configuration.
func (b Backend) Conf(ctx context.Context) (api.SchedulerConf, error) {
	return transport.Get[api.SchedulerConf](ctx, b.conn, ConfRoute, nil, "")
}

// ValidateConf asks for a dry run of u.
func (b Backend) ValidateConf(ctx context.Context, u api.ConfUpdate) (api.SchedulerConf, error) {
	r := transport.Request{Method: http.MethodPost, Path: ConfRoute + "/validate", Body: u}
	return transport.Call[api.SchedulerConf](ctx, b.conn, r, "")
}

// UpdateConf sends u. A version above 0 makes the request conditional.
func (b Backend) UpdateConf(ctx context.Context, u api.ConfUpdate, version int64) error {
	r := transport.Request{Method: http.MethodPut, Path: ConfRoute, Body: u}
	if version > 0 {
		r.Header = http.Header{"If-Match": {fmt.Sprintf(`"%d"`, version)}}
	}
	_, _, err := b.conn.Send(ctx, r)
	return err
}

// Activities reads a pass of the scheduler.
func (b Backend) Activities(ctx context.Context, f api.ActivityFilter) (api.Activities, error) {
	query := url.Values{}
	for key, value := range map[string]string{"nodeId": f.Node, "queue-name": f.Queue, "applicationId": f.Application} {
		if value != "" {
			query.Set(key, value)
		}
	}
	return transport.Get[api.Activities](ctx, b.conn, "/scheduler/activities", query, "activities")
}

// QueueWait reads a queue's wait times.
func (b Backend) QueueWait(ctx context.Context, queue string) (api.QueueWait, error) {
	return transport.Get[api.QueueWait](ctx, b.conn, "/scheduler/wait-time", url.Values{"queue": {queue}}, "waitTime")
}
