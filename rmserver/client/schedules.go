package client

import (
	"context"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// The calls in this file need [api.FeatureSchedules]. No reply holds a secret.

// Schedules returns every schedule, by name.
func (c *Client) Schedules(ctx context.Context) ([]api.Schedule, error) {
	reply, err := transport.Get[struct{ Schedule []api.Schedule }](ctx, c.conn, "/schedules", nil, "schedules")
	return reply.Schedule, err
}

// Schedule returns one schedule.
func (c *Client) Schedule(ctx context.Context, name string) (api.Schedule, error) {
	return transport.Get[api.Schedule](ctx, c.conn, transport.Route("schedules", name), nil, "schedule")
}

// PutSchedule makes a schedule or replaces all its settings, secrets included. Its
// runs and its status stay.
func (c *Client) PutSchedule(ctx context.Context, s api.Schedule) (api.Schedule, error) {
	s.Application.Launch.Verbatim = s.Application.Launch.HasMarkers()
	return transport.Put(ctx, c.conn, transport.Route("schedules", s.Name), "schedule", s)
}

// DeleteSchedule succeeds if there is no such schedule too. Its runs go on.
func (c *Client) DeleteSchedule(ctx context.Context, name string) error {
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodDelete, Path: transport.Route("schedules", name)})
	return err
}
