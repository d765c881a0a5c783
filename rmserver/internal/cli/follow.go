package cli

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	// maxStepFailures is how often in a row a step may fail while the application itself can be read.
	maxStepFailures = 3
	// overdueAfter is how long a server may stay out of contact once the job must have ended.
	overdueAfter = time.Hour
)

// follow gives step one report after another on an application, until step
// reports true without an error. It returns the last report.
//
// It sits out a failed read for as long as the job may run: an outage, a gateway's refusal
// and an expired login say nothing about the job, and a caller that gave up might run it again.
func (s *session) follow(ctx context.Context, id string, step func(api.App) (bool, error)) (api.App, error) {
	var (
		last         api.App
		lostSince    time.Time
		stepFailures int
	)
	err := pollBackoff.Until(ctx, func() (bool, error) {
		app, err := s.App(ctx, id)
		if api.CodeOf(err) == api.CodeNotFound || ctx.Err() != nil {
			return false, err
		}
		if err != nil {
			if lostSince.IsZero() {
				lostSince, stepFailures = time.Now(), 0
				s.log.warn("cannot read " + id + ", and will keep trying: " + err.Error())
			}
			if end, limited := last.Timeouts.End(); limited && min(time.Since(end), time.Since(lostSince)) > overdueAfter {
				return false, err
			}
			return false, nil
		}
		last, lostSince = app, time.Time{}
		done, err := step(app)
		if err == nil {
			stepFailures = 0
			return done, nil
		}
		stepFailures++
		if stepFailures < maxStepFailures {
			return false, nil
		}
		return false, err
	})
	return last, err
}

// awaitReport returns one report on an application, once it can be read.
func (s *session) awaitReport(ctx context.Context, id string) (api.App, error) {
	return s.follow(ctx, id, func(api.App) (bool, error) { return true, nil })
}
