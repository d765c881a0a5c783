package rest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// NewApplication asks for an id to submit under.
func (b Backend) NewApplication(ctx context.Context) (api.NewApplication, error) {
	r := transport.Request{Method: http.MethodPost, Path: "/apps/new-application"}
	return transport.Call[api.NewApplication](ctx, b.conn, r, "")
}

// CheckSubmission refuses nothing, because rmserver itself refuses what it would not honour.
func (Backend) CheckSubmission(context.Context, api.Submission) error { return nil }

// MaxAttempts is 0, because rmserver never lowers the attempts of a submission.
func (Backend) MaxAttempts(context.Context) (int, error) { return 0, nil }

// Submit posts a submission.
func (b Backend) Submit(ctx context.Context, s api.Submission) error {
	s.Launch.Verbatim = s.Launch.HasMarkers()
	_, _, err := b.conn.Send(ctx, transport.Request{Method: http.MethodPost, Path: "/apps", Body: s, Status: http.StatusAccepted})
	return err
}

// CompleteSubmission refuses, because rmserver takes a submission only whole.
func (Backend) CompleteSubmission(context.Context, api.Submission) error {
	return api.Errorf(api.CodeUnsupported, "", "rmserver takes timeouts and a claim with the submission itself; give them there")
}

// App reads one application.
func (b Backend) App(ctx context.Context, id string) (api.App, error) {
	return transport.Get[api.App](ctx, b.conn, transport.Route("apps", id), nil, "app")
}

// Apps lists the applications that match.
func (b Backend) Apps(ctx context.Context, f api.AppFilter) ([]api.App, error) {
	reply, err := transport.Get[struct{ App api.List[api.App] }](ctx, b.conn, "/apps", f.Query(), "apps")
	return reply.App, err
}

// Move changes an application's queue.
func (b Backend) Move(ctx context.Context, id, queue string) (string, error) {
	return transport.Put(ctx, b.conn, transport.Route("apps", id, "queue"), "queue", queue)
}

// SetPriority changes an application's priority.
func (b Backend) SetPriority(ctx context.Context, id string, priority int32) (int32, error) {
	return transport.Put(ctx, b.conn, transport.Route("apps", id, "priority"), "priority", priority)
}

// SetTimeout changes one of an application's timeouts.
func (b Backend) SetTimeout(ctx context.Context, id string, s api.TimeoutSetting) (api.Timeout, error) {
	body := map[string]api.TimeoutSetting{"timeout": s}
	r := transport.Request{Method: http.MethodPut, Path: transport.Route("apps", id, "timeout"), Body: body}
	return transport.Call[api.Timeout](ctx, b.conn, r, "timeout")
}

// Attempts lists an application's attempts.
func (b Backend) Attempts(ctx context.Context, id string) ([]api.Attempt, error) {
	path := transport.Route("apps", id, "appattempts")
	reply, err := transport.Get[struct{ AppAttempt api.List[api.Attempt] }](ctx, b.conn, path, nil, "appAttempts")
	return reply.AppAttempt, err
}

// Containers lists an attempt's containers.
func (b Backend) Containers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	path := transport.Route("apps", appID, "appattempts", attemptID, "containers")
	reply, err := transport.Get[struct{ Container api.List[api.Container] }](ctx, b.conn, path, nil, "")
	return reply.Container, err
}

// Log reads a part of a container's log.
func (b Backend) Log(ctx context.Context, containerID, name string, offset, limit int64) (api.LogChunk, error) {
	query := url.Values{"offset": {strconv.FormatInt(offset, 10)}}
	if limit > 0 {
		query.Set("limit", strconv.FormatInt(limit, 10))
	}
	path := transport.Route("containers", containerID, "logs", name)
	header, body, err := b.conn.Send(ctx, transport.Request{Method: http.MethodGet, Path: path, Query: query})
	if err != nil {
		return api.LogChunk{}, err
	}
	start, startErr := strconv.ParseInt(header.Get(api.LogOffsetHeader), 10, 64)
	size, sizeErr := strconv.ParseInt(header.Get(api.LogSizeHeader), 10, 64)
	if startErr != nil || sizeErr != nil {
		return api.LogChunk{}, fmt.Errorf("the reply of %s is not a log of rmserver: it lacks %s or %s",
			b.conn, api.LogOffsetHeader, api.LogSizeHeader)
	}
	return api.LogChunk{Data: body, Offset: start, Size: size}, nil
}

// AppWait reads an application's wait times.
func (b Backend) AppWait(ctx context.Context, id string) (api.AppWait, error) {
	return transport.Get[api.AppWait](ctx, b.conn, transport.Route("apps", id, "wait-time"), nil, "waitTime")
}

// Diagnosis reads why an application waits.
func (b Backend) Diagnosis(ctx context.Context, id string) (api.Diagnosis, error) {
	return transport.Get[api.Diagnosis](ctx, b.conn, transport.Route("apps", id, "diagnosis"), nil, "diagnosis")
}
