package transport

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	defaultRetries         = 9
	defaultFailoverTimeout = 2 * time.Minute
	// retryWindow ends the default retries early when each of them is slow to fail.
	retryWindow = 45 * time.Second

	minRetryWait, maxRetryWait = 50 * time.Millisecond, 2 * time.Second
	// maxFailoverWait replaces maxRetryWait while a standby is expected to take over.
	maxFailoverWait = 500 * time.Millisecond
)

// retryLimits say for how long a request is repeated.
type retryLimits struct {
	retries int
	// failoverTimeout replaces retries once the replies show a failover. 0 means that it never does.
	failoverTimeout time.Duration
	// outageIsFailover applies failoverTimeout even if no standby answers, as behind a load balancer.
	outageIsFailover bool
}

func retryLimitsOf(cfg Config) retryLimits {
	switch {
	case cfg.Retries < 0:
		return retryLimits{}
	case cfg.FailoverTimeout > 0:
		return retryLimits{retries: cmp.Or(cfg.Retries, defaultRetries), failoverTimeout: cfg.FailoverTimeout, outageIsFailover: true}
	case cfg.Retries > 0:
		return retryLimits{retries: cfg.Retries}
	}
	return retryLimits{retries: defaultRetries, failoverTimeout: defaultFailoverTimeout}
}

// retryPolicy repeats one request, within the connection's limits, while no active server answers it
// or the server asks the caller to slow down.
type retryPolicy struct {
	retryLimits
	client   retryablehttp.Client
	failover *failover

	began       time.Time
	failingOver bool
}

// sendWithRetries returns the active server's reply if that is a success.
func (f *failover) sendWithRetries(ctx context.Context) (reply, error) {
	p := &retryPolicy{retryLimits: f.conn.limits, failover: f, began: time.Now()}
	p.client = retryablehttp.Client{
		RetryMax: p.retries, RetryWaitMin: minRetryWait, RetryWaitMax: maxRetryWait,
		CheckRetry: p.checkRetry, Backoff: p.backoff,
	}
	if err := f.send(ctx, &p.client); err != nil {
		return reply{}, err
	}
	return f.result(p.failingOver)
}

// checkRetry judges by the whole round, since no single response can show a failover.
func (p *retryPolicy) checkRetry(ctx context.Context, _ *http.Response, _ error) (bool, error) {
	replies := p.failover.replies
	if replies.have(answered) {
		last := replies.last()
		return last.isRateLimited() && p.timeLeft() > 0, nil
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if p.failoverTimeout > 0 && (replies.showFailover() || p.outageIsFailover && replies.have(unavailable)) {
		p.failingOver = true
		p.client.RetryMax, p.client.RetryWaitMax = math.MaxInt, maxFailoverWait
	}
	// A server that is only overloaded must get enough time to answer in the end.
	if slices.ContainsFunc(replies, func(r reply) bool { return errors.Is(r.err, errNotResponding) }) {
		p.failover.probeTimeout = min(2*p.failover.probeTimeout, maxProbeTimeout)
	}
	timedOut := p.failoverTimeout > 0 && p.timeLeft() <= 0
	return !timedOut && replies.have(unavailable, standby, starting, redirected), nil
}

// backoff follows Retry-After only if every endpoint sent it, so that one cannot delay
// the next try at another, and only as far as the request's time limit. The header never
// shortens a pause: a 0 or a past date would have the request repeated in a tight loop.
func (p *retryPolicy) backoff(minWait, maxWait time.Duration, attempt int, resp *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(minWait, maxWait, attempt, nil)
	if !p.failover.replies.allAskToWait() {
		return wait
	}
	asked := retryablehttp.DefaultBackoff(minWait, maxWait, attempt, resp)
	return max(wait, min(asked, p.timeLeft()))
}

func (p *retryPolicy) timeLeft() time.Duration {
	if p.failingOver {
		return p.failoverTimeout - time.Since(p.began)
	}
	return retryWindow - time.Since(p.began)
}
