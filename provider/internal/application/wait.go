package application

import (
	"context"
	"errors"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// goal is a value of wait_for.
type goal string

const (
	goalAccepted goal = "accepted"
	goalRunning  goal = "running"
	goalFinished goal = "finished"
)

// settledBy reports whether the wait is over, because the goal is met or can no longer be met.
func (g goal) settledBy(app api.App) bool { return app.State.Ended() || g.metBy(app) }

func (g goal) metBy(app api.App) bool {
	switch {
	case app.State.Ended() && g == goalAccepted:
		return app.EndReason != api.EndRejected
	case app.State.Ended():
		return app.FinalStatus == api.StatusSucceeded
	case app.State == api.AppRunning:
		return g != goalFinished
	}
	return app.State == api.AppAccepted && g == goalAccepted
}

// polling starts fast, for short jobs, and slows down.
var polling = retry.Backoff{Min: 20 * time.Millisecond, Max: time.Second}

// await reads an application until done says so, the server refuses or ctx
// ends, and returns the last report that it had. It waits through an outage: giving
// up would taint a job that is doing well, and so run it twice.
func (c *Connection) await(ctx context.Context, id string, done func(api.App) bool) (api.App, error) {
	var last api.App
	for range polling.Attempts(ctx) {
		app, err := c.App(ctx, id)
		switch {
		case tfutil.IsRefusal(err):
			return last, err
		case err != nil:
			continue
		case done(app):
			return app, nil
		}
		last = app
	}
	return last, ctx.Err()
}

// noNodeTimeout gives a larger node, which may be restarting or made by the same apply, time to join.
const noNodeTimeout = 15 * time.Second

var errFitsNoNode = errors.New("the application is too large for any node")

// awaitGoal is [Connection.await] for wait_for. It gives up on an application that no wait would help.
func (c *Connection) awaitGoal(ctx context.Context, id string, g goal) (api.App, error) {
	lastFitted := time.Now()
	app, err := c.await(ctx, id, func(app api.App) bool {
		if app.WaitReason != api.ReasonTooLarge {
			lastFitted = time.Now()
		}
		return g.settledBy(app) || time.Since(lastFitted) > noNodeTimeout
	})
	if err == nil && !g.settledBy(app) {
		err = errFitsNoNode
	}
	return app, err
}

// awaitEnd returns once an application has ended or been forgotten.
func (c *Connection) awaitEnd(ctx context.Context, id string) error {
	_, err := c.await(ctx, id, func(app api.App) bool { return app.State.Ended() })
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	}
	return err
}

// killAndAwait ends an application. One that has ended or is forgotten is no error.
func (c *Connection) killAndAwait(ctx context.Context, id string) error {
	state, err := c.Kill(ctx, id)
	switch {
	case state.Ended() || api.CodeOf(err) == api.CodeNotFound:
		return nil
	case err != nil:
		return err
	}
	return c.awaitEnd(ctx, id)
}
