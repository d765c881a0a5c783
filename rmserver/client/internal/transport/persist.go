package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The pauses of [Conn.Persist] are short, since a node or an ApplicationMaster
// that stays away from a restarted server for long is declared lost.
const minPersistWait, maxPersistWait = 10 * time.Millisecond, 500 * time.Millisecond

// Persistence says how [Conn.Persist] judges its attempts.
type Persistence struct {
	// AttemptTimeout, if set, ends an attempt, whose connection is then taken to be dead.
	AttemptTimeout time.Duration
	// Download, if set, takes the body of a success as it arrives, and Accept gets only its first bytes.
	// An attempt that fails may have written to it.
	Download io.Writer
	// Accept is given the body of a reply that is a success. Its error fails the attempt.
	Accept func(body []byte) error
	// OnFailure is told why an attempt failed. It returns nil to go on, or the error to stop with.
	OnFailure func(context.Context, error) error
}

// Persist repeats r until a reply is accepted, p.OnFailure stops it or ctx ends, whatever the
// connection's limits on retries. [api.CodeTooEarly] is no failure: the next attempt
// follows when the server says.
func (c *Conn) Persist(ctx context.Context, r Request, p Persistence) error {
	f := c.newFailover(r)
	f.roundTimeout, f.download = p.AttemptTimeout, p.Download
	policy := &persistPolicy{Persistence: p, failover: f}
	err := f.send(ctx, &retryablehttp.Client{
		RetryMax: math.MaxInt, RetryWaitMin: minPersistWait, RetryWaitMax: maxPersistWait,
		CheckRetry: policy.checkRetry, Backoff: policy.backoff,
	})
	if err != nil && errors.Is(err, ctx.Err()) && policy.lastErr != nil {
		return fmt.Errorf("%w; the last try: %w", ctx.Err(), policy.lastErr)
	}
	return err
}

// persistPolicy is the state of one call of [Conn.Persist].
type persistPolicy struct {
	Persistence
	failover *failover
	lastErr  error
}

func (p *persistPolicy) checkRetry(ctx context.Context, _ *http.Response, _ error) (bool, error) {
	got, err := p.failover.result(false)
	if err == nil {
		err = p.Accept(got.body)
	}
	if err == nil {
		return false, nil
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	p.lastErr = err
	if api.CodeOf(err) == api.CodeTooEarly {
		return true, nil
	}
	final := p.OnFailure(ctx, err)
	return final == nil, final
}

// backoff takes the server's wait from the refusal, since Retry-After rounds it up to whole seconds.
// Other pauses have jitter, so that nodes which lost the server together do not return together.
func (p *persistPolicy) backoff(minWait, maxWait time.Duration, attempt int, _ *http.Response) time.Duration {
	if refusal, ok := errors.AsType[*api.Error](p.lastErr); ok && refusal.Code == api.CodeTooEarly {
		return max(refusal.RetryAfter(), time.Millisecond)
	}
	wait := retryablehttp.DefaultBackoff(minWait, maxWait, attempt, nil)
	return wait - rand.N(wait/2) //nolint:gosec // jitter is no secret
}
