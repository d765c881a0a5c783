package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// failover is the RoundTripper beneath go-retryablehttp. It serves a single request, and
// keeps the replies of the latest attempt for the retry policy and for the caller.
type failover struct {
	conn    *Conn
	request Request
	// download, if set, takes the body of a success in place of [reply.body].
	download io.Writer
	// roundTimeout, if set, ends an attempt.
	roundTimeout time.Duration
	probeTimeout time.Duration

	replies round
	// interrupted is the error of the attempt's context, if that had ended when the attempt did.
	interrupted error
}

func (c *Conn) newFailover(r Request) *failover {
	return &failover{conn: c, request: r, probeTimeout: minProbeTimeout}
}

// send has client make attempts until its policy is satisfied or its retries are used up. It fails
// only if the request cannot be built, ctx ends, or the policy gives an error. See [failover.result].
func (f *failover) send(ctx context.Context, client *retryablehttp.Client) error {
	req, err := f.conn.newRequest(ctx, f.request)
	if err != nil {
		return err
	}
	if err := f.request.encodeBody(req); err != nil {
		return err
	}
	if _, changes := f.request.Body.(BodyFunc); changes {
		client.PrepareRetry = func(*http.Request) error { return f.request.encodeBody(req) }
	}
	client.HTTPClient = &http.Client{Transport: f, CheckRedirect: followNoRedirect}
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler

	_, err = client.Do(req)                          //nolint:bodyclose // each try reads and closes its own
	if _, ofAttempt := err.(*url.Error); ofAttempt { //nolint:errorlint // only what http.Client itself returned
		return nil // the replies explain it better
	}
	return err
}

func followNoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// RoundTrip tries each endpoint once, stops at the first that answers, and returns the last reply.
// A standby's redirect only chooses which is next: following it could take the credentials to a
// host that nobody configured.
func (f *failover) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if f.roundTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.roundTimeout)
		defer cancel()
	}
	f.replies = nil
	untried := f.conn.endpoints.inOrder()
	for next := 0; len(untried) > 0; {
		e := untried[next]
		untried = slices.Delete(untried, next, next+1)
		got := f.tryActive(ctx, e, req)
		f.replies = append(f.replies, got)
		if got.verdict == answered {
			f.conn.endpoints.prefer(e)
			break
		}
		// A caller's cancellation says nothing about the server, but a timeout does.
		if !errors.Is(ctx.Err(), context.Canceled) {
			f.conn.endpoints.demote(e)
		}
		if ctx.Err() != nil {
			break
		}
		next = max(0, slices.IndexFunc(untried, func(e *endpoint) bool { return e.serves(got.active) }))
	}
	f.interrupted = ctx.Err()

	last := f.replies.last()
	if last.err != nil {
		return nil, last.err
	}
	return last.Response, nil
}

// result returns the reply to the latest attempt if that is a success, and otherwise explains the failure.
func (f *failover) result(waitedForFailover bool) (reply, error) {
	const remedy = "check that this is a resource manager's address"
	got, r := f.replies.last(), f.request
	switch {
	case f.interrupted != nil && (got.verdict != answered || got.err != nil):
		return reply{}, f.interrupted
	case got.verdict != answered:
		return reply{}, f.conn.explainRound(f.replies, waitedForFailover)
	case got.err != nil:
		return reply{}, got.err
	case got.StatusCode >= http.StatusMultipleChoices:
		return reply{}, f.conn.refusal(got.Response, got.body)
	case r.Status != 0 && got.StatusCode != r.Status:
		return reply{}, fmt.Errorf("the reply of %s to %s %s is %d, not %d; %s",
			got.from, r.Method, r.Path, got.StatusCode, r.Status, remedy)
	case r.Method != http.MethodGet && isHTML(got.body): // a login page, which has changed nothing
		return reply{}, fmt.Errorf("the reply of %s to %s %s is a web page; %s", got.from, r.Method, r.Path, remedy)
	}
	return got, nil
}

func isHTML(body []byte) bool { return strings.HasPrefix(http.DetectContentType(body), "text/html") }
