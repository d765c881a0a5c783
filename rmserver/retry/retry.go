// Package retry paces loops that poll for a state or try an operation again.
// HTTP requests that failed are repeated by go-retryablehttp instead.
//
// The package is importable so that the provider can use it. It is not for
// users, and may change in any release.
package retry

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"time"
)

// Backoff is a series of pauses that begins at Min and grows by half each time, up to Max.
type Backoff struct {
	Min, Max time.Duration
	// Jitter shortens each pause by up to half, at random, so that callers that
	// failed together do not return together.
	Jitter bool
}

// Every returns the Backoff whose pauses are all d.
func Every(d time.Duration) Backoff { return Backoff{Min: d, Max: d} }

// Pause returns the pause after an attempt. Attempts are numbered from 0.
func (b Backoff) Pause(attempt int) time.Duration {
	pause := min(float64(b.Min)*math.Pow(1.5, float64(attempt)), float64(b.Max))
	if b.Jitter {
		pause -= pause * rand.Float64() / 2 //nolint:gosec // jitter is no secret
	}
	return time.Duration(pause)
}

// Attempts yields 0, 1, 2 and so on, with a pause between them, until ctx ends.
// It always yields the first, and does so at once.
func (b Backoff) Attempts(ctx context.Context) iter.Seq[int] {
	return func(yield func(int) bool) {
		for attempt := 0; yield(attempt); attempt++ {
			if Sleep(ctx, b.Pause(attempt)) != nil {
				return
			}
		}
	}
}

// Until calls done until it reports true or fails. If ctx ends first, it returns the error of ctx.
func (b Backoff) Until(ctx context.Context, done func() (bool, error)) error {
	for range b.Attempts(ctx) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Sleep waits for d. If ctx ends first, it returns the error of ctx.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
