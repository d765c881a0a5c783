package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// Hadoop changes an application only once its scheduler has accepted it, and answers
// a caller's mistake with a 500 or 503 that gives no cause. So each change waits for
// that state, and after a refusal looks for the cause itself.

// stateChangeTimeout bounds the wait for an application's next state. It allows for a failover.
const stateChangeTimeout = 2 * time.Minute

// awaitApp reads an application until done says so.
func (b *Backend) awaitApp(ctx context.Context, id string, done func(api.AppState) bool) (appReport, error) {
	began := time.Now()
	var app appReport
	err := retry.Backoff{Min: 10 * time.Millisecond, Max: 500 * time.Millisecond}.Until(ctx, func() (bool, error) {
		var err error
		app, err = b.readApp(ctx, id)
		if err != nil || done(app.State) {
			return true, err
		}
		if time.Since(began) > stateChangeTimeout {
			return false, fmt.Errorf("%s is still %s after %v; see the ResourceManager's log", id, app.State, stateChangeTimeout)
		}
		return false, nil
	})
	return app, err
}

// isAdmissionDecided reports whether the scheduler has accepted or rejected an application in this state.
func isAdmissionDecided(s api.AppState) bool {
	return s != api.AppNew && s != api.AppNewSaving && s != api.AppSubmitted
}

// isOpaque5xx reports whether err is a Java exception behind a 5xx status, which does not say whose fault it is.
func isOpaque5xx(err error) bool {
	e, ok := errors.AsType[*api.Error](err)
	return ok && e.Status >= http.StatusInternalServerError && e.Exception != ""
}

// killWithDiagnostics returns once the application has ended. Hadoop adds the text to its diagnostics.
func (b *Backend) killWithDiagnostics(ctx context.Context, id, text string) (appReport, error) {
	body := map[string]any{"state": api.AppKilled, "diagnostics": text}
	r := transport.Request{Method: http.MethodPut, Path: transport.Route("apps", id, "state"), Body: body}
	if _, _, err := b.conn.Send(ctx, r); err != nil {
		return appReport{}, err
	}
	return b.awaitApp(ctx, id, api.AppState.Ended)
}

// checkTimeout refuses all but a finite lifetime.
func checkTimeout(s api.TimeoutSetting, field string) error {
	at, total, err := s.Limit(field)
	switch kind, _ := api.ParseTimeoutType(field, string(s.Type)); {
	case err != nil:
		return err
	case kind != api.Lifetime:
		return unsupported(api.FeatureQueueRunTimeouts, field)
	case at.IsZero() && total == 0:
		return unsupported(api.FeatureRemoveTimeout, field)
	}
	return nil
}

// SetTimeout turns a total into a timestamp, and kills an application whose new deadline has passed.
func (b *Backend) SetTimeout(ctx context.Context, id string, s api.TimeoutSetting) (api.Timeout, error) {
	if err := checkTimeout(s, "timeout"); err != nil {
		return api.Timeout{}, err
	}
	app, err := b.awaitApp(ctx, id, isAdmissionDecided)
	if err != nil {
		return api.Timeout{}, err
	}
	at, total, _ := s.Limit("")
	if app.Hidden && !app.State.Ended() {
		return b.setHiddenTimeout(ctx, id, at)
	}
	submitted := time.UnixMilli(app.StartedTime)
	if total > 0 {
		at = submitted.Add(total)
	}
	expiry := api.FormatInstant(at)
	if !app.State.Ended() && !at.After(submitted) {
		return api.Timeout{}, api.Errorf(api.CodeInvalid, "timeout",
			"the expiry time %s is not after the submission at %s; give a later one", expiry, api.FormatInstant(submitted))
	}
	isInFuture := func() bool { return !app.State.Ended() && at.UnixMilli() > app.serverNow() }
	if isInFuture() {
		reply, refusal := b.rest.SetTimeout(ctx, id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: expiry})
		if !isOpaque5xx(refusal) {
			return reply, refusal
		}
		// The deadline may have passed, or the application ended, on the way.
		app, err = b.readApp(ctx, id)
		if err != nil || isInFuture() {
			return api.Timeout{}, cmp.Or(err, refusal)
		}
	}
	if !app.State.Ended() { // Hadoop refuses a deadline that has passed
		app, err = b.killWithDiagnostics(ctx, id, deadlinePassedPrefix+expiry)
	}
	return app.Timeouts.Of(api.Lifetime), err
}

// setHiddenTimeout knows neither the submission nor the server's clock. So it takes only
// a timestamp, and kills nothing. The zero time stands for a total.
func (b *Backend) setHiddenTimeout(ctx context.Context, id string, at time.Time) (api.Timeout, error) {
	if at.IsZero() {
		return api.Timeout{}, errHidden(id, "the times")
	}
	expiry := api.FormatInstant(at)
	reply, err := b.rest.SetTimeout(ctx, id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: expiry})
	if isOpaque5xx(err) && at.Before(time.Now()) {
		err = api.Errorf(api.CodeInvalid, "timeout", "the expiry time %s has passed; give a later one, or kill the application", expiry)
	}
	return reply, err
}

// SetPriority names the ACL that is the usual cause of a refusal.
func (b *Backend) SetPriority(ctx context.Context, id string, priority int32) (int32, error) {
	app, err := b.awaitApp(ctx, id, isAdmissionDecided)
	if err != nil || app.State.Ended() {
		return app.Priority, err
	}
	if err := b.requireOfScheduler(ctx, api.FeaturePriorities, "priority"); err != nil {
		return 0, err
	}
	got, err := b.rest.SetPriority(ctx, id, priority)
	if isOpaque5xx(err) {
		err = api.Errorf(api.CodeForbidden, "priority",
			"Hadoop refused the priority %d (%v); check acl_application_max_priority of queue %s", priority, err, app.Queue)
	}
	return got, err
}

// Move returns the queue's full path, and looks for the cause of a refusal.
func (b *Backend) Move(ctx context.Context, id, queue string) (string, error) {
	app, err := b.awaitApp(ctx, id, isAdmissionDecided)
	if err != nil || app.State.Ended() {
		return app.Queue, err
	}
	leaves, err := b.readLeaves(ctx)
	if err != nil {
		return "", err
	}
	target := leaves.Lookup(queue)
	if target != nil {
		queue = target.path
		if queue == app.Queue {
			return queue, nil
		}
		if err := b.checkMove(ctx, app, target); err != nil {
			return "", err
		}
	}
	got, refusal := b.rest.Move(ctx, id, queue)
	if api.CodeOf(refusal) == "" {
		if refusal == nil && target != nil && got == target.Name {
			got = target.path
		}
		return got, refusal
	}
	app, err = b.readApp(ctx, id)
	switch {
	case err != nil || app.State.Ended():
		return app.Queue, err
	case isOpaque5xx(refusal) && leaves.scheduler != capacityScheduler:
		return "", api.Errorf(api.CodeInvalid, "queue", "Hadoop's %s refused the move to %s, and only the ResourceManager's log says why; "+
			"check that the queue exists, has no children, and has room for the application", leaves.scheduler.name(), queue)
	case target == nil:
		return "", noSuchLeaf(queue)
	case !isOpaque5xx(refusal):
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
