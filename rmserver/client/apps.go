package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// NewApplication returns an id to submit under.
func (c *Client) NewApplication(ctx context.Context) (api.NewApplication, error) {
	fresh, err := transport.Call[api.NewApplication](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: "/apps/new-application"}, "")
	if err == nil {
		c.recent.largest.Store(new(api.Size(fresh.Largest)))
	}
	return fresh, err
}

// CheckSubmission refuses, with [api.CodeUnsupported], what Hadoop could not honour
// whatever its queues and nodes are. What rmserver offers is in its features.
func (c *Client) CheckSubmission(ctx context.Context, s api.Submission) error {
	if hadoop, err := c.isHadoop(ctx); err != nil || !hadoop {
		return err
	}
	return checkForHadoop(s)
}

// Submit starts an application, and returns once its queue has accepted it.
//
// On Hadoop a plain command runs through the DistributedShell master, and the
// lifetime is set in a second step, which may shorten it to the queue's maximum.
// If that step fails the application is killed.
func (c *Client) Submit(ctx context.Context, s api.Submission) error {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return err
	} else if hadoop {
		return c.submitToHadoop(ctx, s)
	}
	return c.post(ctx, s)
}

func (c *Client) post(ctx context.Context, s api.Submission) error {
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodPost, Path: "/apps", Body: s, Status: http.StatusAccepted})
	return err
}

// App returns one application. One that the server has forgotten is [api.CodeNotFound].
func (c *Client) App(ctx context.Context, id string) (api.App, error) {
	app, err := c.readApp(ctx, id)
	return app.App, err
}

// Apps returns the applications that match, the newest first.
func (c *Client) Apps(ctx context.Context, f api.AppFilter) ([]api.App, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return nil, err
	} else if hadoop {
		return c.hadoopApps(ctx, f)
	}
	reply, err := transport.Get[struct{ App api.List[api.App] }](ctx, c.conn, "/apps", f.Query(), "apps")
	return reply.App, err
}

// Submission returns what was submitted. It needs [api.FeatureSubmissions].
func (c *Client) Submission(ctx context.Context, id string) (api.Submission, error) {
	return transport.Get[api.Submission](ctx, c.conn, transport.Route("apps", id, "submission"), nil, "submission")
}

// Kill asks for an application's end and returns its state, which is
// [api.AppKilling] while its processes stop. An ended application stays as it is.
func (c *Client) Kill(ctx context.Context, id string) (api.AppState, error) {
	state, err := transport.Put(ctx, c.conn, transport.Route("apps", id, "state"), "state", api.AppKilled)
	if err == nil && !state.Ended() { // Hadoop may give the state before, or an internal one
		state = api.AppKilling
	}
	return state, err
}

// Move puts an application in another queue and returns the queue that it is in.
func (c *Client) Move(ctx context.Context, id, queue string) (string, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return "", err
	} else if hadoop {
		return c.moveOnHadoop(ctx, id, queue)
	}
	return transport.Put(ctx, c.conn, transport.Route("apps", id, "queue"), "queue", queue)
}

// SetPriority returns the priority in force, which a server may have capped.
func (c *Client) SetPriority(ctx context.Context, id string, priority int32) (int32, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return 0, err
	} else if hadoop {
		return c.setHadoopPriority(ctx, id, priority)
	}
	return transport.Put(ctx, c.conn, transport.Route("apps", id, "priority"), "priority", priority)
}

// SetGrace sets the time from SIGTERM to SIGKILL, or with nil goes back to the
// server's. It needs [api.FeatureGrace].
func (c *Client) SetGrace(ctx context.Context, id string, seconds *float64) error {
	_, err := transport.Put(ctx, c.conn, transport.Route("apps", id, "grace"), "graceSeconds", seconds)
	return err
}

// SetTimeout returns the deadline in force. An ended application keeps the one that it had.
// One that has passed ends the application as [api.EndLifetime].
func (c *Client) SetTimeout(ctx context.Context, id string, s api.TimeoutSetting) (api.Timeout, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.Timeout{}, err
	} else if hadoop {
		return c.setHadoopTimeout(ctx, id, s)
	}
	return c.putTimeout(ctx, id, s)
}

func (c *Client) putTimeout(ctx context.Context, id string, s api.TimeoutSetting) (api.Timeout, error) {
	body := map[string]api.TimeoutSetting{"timeout": s}
	return transport.Call[api.Timeout](ctx, c.conn, transport.Request{Method: http.MethodPut, Path: transport.Route("apps", id, "timeout"), Body: body}, "timeout")
}

// Attempts returns an application's attempts, oldest first.
func (c *Client) Attempts(ctx context.Context, id string) ([]api.Attempt, error) {
	reply, err := transport.Get[struct{ AppAttempt api.List[api.Attempt] }](ctx, c.conn, transport.Route("apps", id, "appattempts"), nil, "appAttempts")
	return reply.AppAttempt, err
}

// Containers returns an attempt's containers, the ended ones too. Hadoop forgets
// those that a master other than a plain command's has asked for, once they end.
func (c *Client) Containers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return nil, err
	} else if hadoop {
		return c.hadoopContainers(ctx, appID, attemptID)
	}
	return c.listContainers(ctx, appID, attemptID)
}

func (c *Client) listContainers(ctx context.Context, appID, attemptID string) ([]api.Container, error) {
	reply, err := transport.Get[struct{ Container api.List[api.Container] }](ctx, c.conn,
		transport.Route("apps", appID, "appattempts", attemptID, "containers"), nil, "")
	return reply.Container, err
}

// Log returns at most limit bytes of [api.Stdout] or [api.Stderr] from offset,
// which counts from the end if it is negative. A limit of 0 or less takes the
// server's, 4 MiB. On Hadoop the container's NodeManager is asked.
func (c *Client) Log(ctx context.Context, containerID, name string, offset, limit int64) (api.LogChunk, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.LogChunk{}, err
	} else if hadoop {
		return c.hadoopLog(ctx, containerID, name, offset, max(limit, 0))
	}
	query := url.Values{"offset": {strconv.FormatInt(offset, 10)}}
	if limit > 0 {
		query.Set("limit", strconv.FormatInt(limit, 10))
	}
	header, body, err := c.conn.Send(ctx, transport.Request{Method: http.MethodGet, Path: transport.Route("containers", containerID, "logs", name), Query: query})
	if err != nil {
		return api.LogChunk{}, err
	}
	chunk := api.LogChunk{Data: body}
	if _, err := fmt.Sscan(header.Get(api.LogOffsetHeader)+" "+header.Get(api.LogSizeHeader), &chunk.Offset, &chunk.Size); err != nil {
		return api.LogChunk{}, fmt.Errorf("the reply of %s is not a log of rmserver: it lacks %s or %s", c.conn, api.LogOffsetHeader, api.LogSizeHeader)
	}
	return chunk, nil
}

// AppWait returns how long an application has waited. On Hadoop it knows only the wait
// of the first master, as an upper bound: from the submission to the launch.
func (c *Client) AppWait(ctx context.Context, id string) (api.AppWait, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.AppWait{}, err
	} else if hadoop {
		return c.hadoopWait(ctx, id)
	}
	return transport.Get[api.AppWait](ctx, c.conn, transport.Route("apps", id, "wait-time"), nil, "waitTime")
}

// Diagnosis says why an application waits. On Hadoop that may take a few heartbeats.
func (c *Client) Diagnosis(ctx context.Context, id string) (api.Diagnosis, error) {
	if hadoop, err := c.isHadoop(ctx); err != nil {
		return api.Diagnosis{}, err
	} else if hadoop {
		return c.diagnoseOnHadoop(ctx, id)
	}
	return transport.Get[api.Diagnosis](ctx, c.conn, transport.Route("apps", id, "diagnosis"), nil, "diagnosis")
}
