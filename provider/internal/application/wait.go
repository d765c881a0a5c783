package application

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// polling starts fast, for short jobs, and slows down.
var polling = retry.Backoff{Min: 20 * time.Millisecond, Max: time.Second}

const (
	// noNodeTimeout gives a larger node, which may be restarting or made by the same apply, time to join.
	noNodeTimeout = 15 * time.Second
	// finalReadTimeout outlasts the client's default retries, so that the read can name the cause of its failure.
	finalReadTimeout = 15 * time.Second
	// maxKills is how often a kill is sent to a server that answers reads and refuses the kill.
	maxKills = 3
)

// The ways in which a wait fails, besides [api.CodeNotFound], [api.CodeUnsupported] and the end of its context.
var (
	errTimedOut    = errors.New("the wait has timed out")
	errContactLost = errors.New("contact with the resource manager is lost")
	errFitsNoNode  = errors.New("the application is too large for any node")
)

// wait follows one application until its limit, which counts from [Connection.startWait].
//
// It sits out every failed read: an outage, a gateway's refusal and an expired login say nothing
// about the job, and giving up would taint one that is doing well. Only the server's word
// that it does not know the application, or that it is of a kind we do not support, ends a wait early.
type wait struct {
	conn  *Connection
	id    string
	limit waitLimit
	began time.Time

	// app is the latest report, and the zero value until one has come.
	app         api.App
	lastContact time.Time
	// failure is why the latest read failed, and nil if it did not.
	failure error
}

func (c *Connection) startWait(id string, limit waitLimit) *wait {
	now := time.Now()
	return &wait{conn: c, id: id, limit: limit, began: now, lastContact: now}
}

// bound returns a context that also ends at the limit.
func (w *wait) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.limit.length == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, w.began.Add(w.limit.length))
}

// read asks for one report, and records it or the failure.
func (w *wait) read(ctx context.Context) error {
	app, err := w.conn.App(ctx, w.id)
	switch {
	case err == nil:
		w.app, w.lastContact, w.failure = app, time.Now(), nil
	case ctx.Err() == nil && !isForgotten(err):
		w.failure = err
		tflog.Warn(ctx, "Cannot read the application; the wait goes on", map[string]any{"id": w.id, "error": err.Error()})
	}
	return err
}

func isForgotten(err error) bool { return api.CodeOf(err) == api.CodeNotFound }

func isUnsupported(err error) bool { return api.CodeOf(err) == api.CodeUnsupported }

// until reads the application until done says so.
func (w *wait) until(ctx context.Context, done func(api.App) bool) error {
	bounded, cancel := w.bound(ctx)
	defer cancel()
	for range polling.Attempts(bounded) {
		err := w.read(bounded)
		if isForgotten(err) || isUnsupported(err) || err == nil && done(w.app) {
			return err
		}
		if err != nil && w.limit.isOverdue(w.app, w.lastContact) {
			return errContactLost // without a final read, whose success would be taken for a timeout
		}
	}
	return w.finalRead(ctx, done)
}

// finalRead tells a job that is late from a server that is out of contact, once a wait has reached its limit.
func (w *wait) finalRead(ctx context.Context, done func(api.App) bool) error {
	bounded, cancel := context.WithTimeout(ctx, finalReadTimeout)
	defer cancel()
	switch err := w.read(bounded); {
	case isForgotten(err) || err == nil && done(w.app):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		w.failure = cmp.Or(w.failure, errors.New("it has not answered in time, or keeps asking to be called later"))
		return errContactLost
	}
	return errTimedOut
}

// untilReported waits for one report. An interrupt does not cancel the first read.
func (w *wait) untilReported(ctx context.Context) error {
	if err := w.read(context.WithoutCancel(ctx)); err == nil || isForgotten(err) {
		return err
	}
	return w.until(ctx, func(api.App) bool { return true })
}

// untilSettled waits for wait_for. It gives up on an application that no wait would help.
func (w *wait) untilSettled(ctx context.Context, g goal) error {
	// Only reports in a row count: a server that is back from an outage has yet to hear from its nodes.
	var tooLargeSince, previous time.Time
	err := w.until(ctx, func(app api.App) bool {
		now := time.Now()
		if app.WaitReason != api.ReasonTooLarge || now.Sub(previous) > noNodeTimeout/3 {
			tooLargeSince = now
		}
		previous = now
		return g.settledBy(app) || now.Sub(tooLargeSince) > noNodeTimeout
	})
	if err == nil && !g.settledBy(w.app) {
		return errFitsNoNode
	}
	return err
}

// untilEnded returns once the application has ended or been forgotten.
func (w *wait) untilEnded(ctx context.Context) error {
	if err := w.until(ctx, func(app api.App) bool { return app.State.Ended() }); !isForgotten(err) {
		return err
	}
	return nil
}

// kill ends the application and waits for that. One that has ended or is forgotten is no error.
func (w *wait) kill(ctx context.Context) error {
	bounded, cancel := w.bound(ctx)
	defer cancel()
	for kills := 1; ; kills++ {
		state, err := w.conn.Kill(bounded, w.id)
		switch {
		case state.Ended() || isForgotten(err):
			return nil
		case err == nil:
			return w.untilEnded(ctx)
		case kills == maxKills && bounded.Err() == nil:
			return err
		}
		// The refusal may be a gateway's, so it counts only while the server can be read.
		switch err := w.until(ctx, func(api.App) bool { return true }); {
		case isForgotten(err) || err == nil && w.app.State.Ended():
			return nil
		case err != nil:
			return err
		case bounded.Err() != nil:
			return errTimedOut
		}
	}
}
