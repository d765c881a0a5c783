package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	defaultRetries         = 9
	defaultFailoverTimeout = 2 * time.Minute
	// retryWindow ends the default retries early when each of them is slow to fail.
	retryWindow = 45 * time.Second

	firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second
	// failoverPause is the longest while a server is expected to take over.
	failoverPause = 500 * time.Millisecond
)

// patience says for how long a request is repeated.
type patience struct {
	retries  int
	failover time.Duration
	// outages has the failover's time apply even if no standby answers, as behind a load balancer.
	outages bool
}

func patienceOf(cfg Config) patience {
	switch {
	case cfg.Retries < 0:
		return patience{}
	case cfg.FailoverTimeout > 0:
		return patience{retries: cmp.Or(cfg.Retries, defaultRetries), failover: cfg.FailoverTimeout, outages: true}
	case cfg.Retries > 0:
		return patience{retries: cfg.Retries}
	}
	return patience{retries: defaultRetries, failover: defaultFailoverTimeout}
}

// exchange returns the active server's reply to r. It goes round the endpoints until
// it has one or its patience ends.
func (c *Conn) exchange(ctx context.Context, r Request, body []byte) (reply, error) {
	began, pause, failingOver := time.Now(), firstPause, false
	silence := firstSilence
	for repeated := 0; ; repeated++ {
		replies := c.askEach(ctx, r, body, silence)
		if last := replies[len(replies)-1]; last.verdict == answered {
			return last, nil
		}
		if ctx.Err() != nil {
			return reply{}, ctx.Err()
		}
		failingOver = c.patience.failover > 0 && (failingOver || replies.showFailover() || c.patience.outages && replies.have(absent))

		again := repeated < c.patience.retries && (c.patience.failover == 0 || time.Since(began) < retryWindow)
		if failingOver {
			again, pause = time.Since(began) < c.patience.failover, min(pause, failoverPause)
		}
		if !again || !replies.have(absent, standby, pointing) {
			return reply{}, c.failure(replies, failingOver)
		}
		select {
		case <-ctx.Done():
			return reply{}, ctx.Err()
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
		// A server that is only overloaded must get to answer in the end.
		if slices.ContainsFunc(replies, func(r reply) bool { return errors.Is(r.err, errSilent) }) {
			silence = min(2*silence, longestSilence)
		}
	}
}

// round is the replies of the endpoints to one request, in the order of asking.
type round []reply

// askEach asks every endpoint once, and stops at the first that answers. A standby's
// redirect only chooses among them: following it could take the credentials to a host
// that nobody configured.
func (c *Conn) askEach(ctx context.Context, r Request, body []byte, silence time.Duration) (replies round) {
	all, first := c.endpoints.all, int(c.endpoints.first.Load())
	left := slices.Concat(all[first:], all[:first])
	for next := 0; len(left) > 0; {
		e := left[next]
		left = slices.Delete(left, next, next+1)
		got := c.ask(ctx, e, r, body, silence)
		replies = append(replies, got)

		i := int32(slices.Index(all, e))
		if got.verdict == answered {
			c.endpoints.first.Store(i)
			break
		}
		// A caller who loses interest says nothing about the server, but one whose time runs out does.
		if !errors.Is(ctx.Err(), context.Canceled) {
			c.endpoints.first.CompareAndSwap(i, (i+1)%int32(len(all)))
		}
		if ctx.Err() != nil {
			break
		}
		next = max(0, slices.IndexFunc(left, func(e *endpoint) bool { return e.is(got.active) }))
	}
	return replies
}

func (r round) have(verdicts ...verdict) bool {
	return slices.ContainsFunc(r, func(got reply) bool { return slices.Contains(verdicts, got.verdict) })
}

// showFailover reports whether a server stands by, and the active one is missing.
func (r round) showFailover() bool {
	return r.have(standby) || r.have(absent) && r.have(pointing, doubting)
}

// failure explains the last round.
func (c *Conn) failure(replies round, waited bool) error {
	var causes []string
	var busy error
	remedy := "check that the cluster has an active server, and that it is among the endpoints"
	if waited {
		remedy += fmt.Sprintf("; to wait longer than %s, set failover_timeout or YARN_FAILOVER_TIMEOUT", c.patience.failover)
	}
	for _, got := range replies {
		switch {
		case got.verdict == hopeless:
			return got.err
		case got.verdict == doubting:
			e := c.refusal(got.Response, got.body)
			e.Message = fmt.Sprintf("%s refused the delegation token: %s; it is incomplete, has expired or was cancelled, or that server is a standby",
				got.from, e.Message)
			return e
		case got.verdict == pointing && !c.endpoints.have(got.active):
			causes = append(causes, fmt.Sprintf("%s is a standby for %s", got.from, Origin(got.active)))
			if !replies.have(absent) {
				remedy = "add that address to the endpoints, since no request goes to a host that is not listed"
			}
		case got.verdict != absent:
			causes = append(causes, got.from.String()+" is a standby")
		case got.err != nil:
			causes = append(causes, fmt.Sprintf("no answer from %s: %v", got.from, got.err))
		default:
			busy = c.refusal(got.Response, got.body)
			causes = append(causes, busy.Error())
		}
	}
	switch {
	case replies.have(standby, pointing):
		return &api.Error{
			Code: api.CodeUnavailable, Status: http.StatusServiceUnavailable,
			Message: fmt.Sprintf("no endpoint is active: %s; %s", strings.Join(causes, "; "), remedy),
		}
	case busy != nil:
		return busy
	}
	last := replies[len(replies)-1]
	causes[len(causes)-1] = "no answer from " + last.from.String()
	return fmt.Errorf("%s: %w; check the address and that the server runs", strings.Join(causes, "; "), last.err)
}
