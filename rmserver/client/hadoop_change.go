package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Hadoop changes an application only once its scheduler has accepted it, and answers
// a caller's mistake with a 500 or 503 that gives no cause. So each change waits for
// that state, and after a refusal looks for the cause itself.

// settleLimit bounds the wait for a step that takes Hadoop a moment, or a failover.
const settleLimit = 2 * time.Minute

// awaitApp reads an application until done says so.
func (c *Client) awaitApp(ctx context.Context, id string, done func(api.AppState) bool) (hadoopApp, error) {
	limit := time.Now().Add(settleLimit)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		app, err := c.readApp(ctx, id)
		if err != nil || done(app.State) {
			return app, err
		}
		if time.Now().After(limit) {
			return app, fmt.Errorf("%s is still %s after %v; see the ResourceManager's log", id, app.State, settleLimit)
		}
		select {
		case <-ctx.Done():
			return app, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func isPastAdmission(s api.AppState) bool {
	return s != api.AppNew && s != api.AppNewSaving && s != api.AppSubmitted
}

// isMute reports whether err is Hadoop's refusal without a status to go by.
func isMute(err error) bool {
	e, ok := errors.AsType[*api.Error](err)
	return ok && e.Status >= http.StatusInternalServerError && e.Exception != ""
}

// killWithNote returns once the application has ended. The note stays in its diagnostics.
func (c *Client) killWithNote(ctx context.Context, id, note string) (hadoopApp, error) {
	body := map[string]any{"state": api.AppKilled, "diagnostics": note}
	if _, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodPut, Path: transport.Route("apps", id, "state"), Body: body}); err != nil {
		return hadoopApp{}, err
	}
	return c.awaitApp(ctx, id, api.AppState.Ended)
}

// checkHadoopTimeout refuses all but a finite lifetime.
func checkHadoopTimeout(s api.TimeoutSetting, field string) error {
	at, total, err := s.Limit(field)
	switch kind, _ := api.ParseTimeoutType(field, string(s.Type)); {
	case err != nil:
		return err
	case kind != api.Lifetime:
		return api.Errorf(api.CodeUnsupported, field, "Hadoop has no %s, only a lifetime that counts from submission; use that", kind)
	case at.IsZero() && total == 0:
		return api.Errorf(api.CodeUnsupported, field, "Hadoop cannot remove a deadline; give a long lifetime instead")
	}
	return nil
}

func (c *Client) setHadoopTimeout(ctx context.Context, id string, s api.TimeoutSetting) (api.Timeout, error) {
	if err := checkHadoopTimeout(s, "timeout"); err != nil {
		return api.Timeout{}, err
	}
	app, err := c.awaitApp(ctx, id, isPastAdmission)
	if err != nil {
		return api.Timeout{}, err
	}
	at, total, _ := s.Limit("")
	submitted := time.UnixMilli(app.StartedTime)
	if total > 0 {
		at = submitted.Add(total)
	}
	expiry := api.FormatInstant(at)
	if !app.State.Ended() && !at.After(submitted) {
		return api.Timeout{}, api.Errorf(api.CodeInvalid, "timeout",
			"the expiry time %s is not after the submission at %s; give a later one", expiry, api.FormatInstant(submitted))
	}
	isAhead := func() bool { return !app.State.Ended() && at.UnixMilli() > app.serverNow() }
	if isAhead() {
		reply, refusal := c.putTimeout(ctx, id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: expiry})
		if !isMute(refusal) {
			return reply, refusal
		}
		// The deadline may have passed, or the application ended, on the way.
		if app, err = c.readApp(ctx, id); err != nil || isAhead() {
			return api.Timeout{}, cmp.Or(err, refusal)
		}
	}
	if !app.State.Ended() { // Hadoop refuses a deadline that has passed
		app, err = c.killWithNote(ctx, id, deadlinePassedNote+expiry)
	}
	return app.Timeouts.Of(api.Lifetime), err
}

func (c *Client) setHadoopPriority(ctx context.Context, id string, priority int32) (int32, error) {
	app, err := c.awaitApp(ctx, id, isPastAdmission)
	if err != nil || app.State.Ended() {
		return app.Priority, err
	}
	got, err := transport.Put(ctx, c.conn, transport.Route("apps", id, "priority"), "priority", priority)
	if isMute(err) {
		err = api.Errorf(api.CodeForbidden, "priority", "Hadoop refused the priority %d (%v); check acl_application_max_priority of queue %s",
			priority, err, app.Queue)
	}
	return got, err
}

func (c *Client) moveOnHadoop(ctx context.Context, id, queue string) (string, error) {
	app, err := c.awaitApp(ctx, id, isPastAdmission)
	if err != nil || app.State.Ended() {
		return app.Queue, err
	}
	leaves, err := c.readLeaves(ctx)
	if err != nil {
		return "", err
	}
	target := leaves.find(queue)
	if target != nil {
		if queue = target.path; queue == app.Queue {
			return queue, nil
		}
	}
	got, refusal := transport.Put(ctx, c.conn, transport.Route("apps", id, "queue"), "queue", queue)
	if api.CodeOf(refusal) == "" {
		if refusal == nil && target != nil && got == target.Name {
			got = target.path
		}
		return got, refusal
	}
	switch app, err = c.readApp(ctx, id); {
	case err != nil || app.State.Ended():
		return app.Queue, err
	case target == nil:
		return "", noSuchLeaf(queue)
	case !isMute(refusal):
		return "", refusal
	case target.State != api.QueueRunning:
		return "", stoppedLeaf(queue)
	}
	return "", api.Errorf(api.CodeInvalid, "queue", "Hadoop refused the move to %s (%v); check that the queue is below its "+
		"maximum-applications and may use the application's node label", queue, refusal)
}

func noSuchLeaf(queue string) error {
	return api.Errorf(api.CodeUnknownQueue, "queue", "%q is neither the path of a leaf queue nor the name of exactly one; "+
		"give the path of a queue that has no children", queue)
}

func stoppedLeaf(queue string) error {
	return api.Errorf(api.CodeQueueStopped, "queue", "queue %s is stopped and takes no applications; start it, or choose another", queue)
}
