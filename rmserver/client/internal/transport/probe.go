package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

const (
	// probeAfter is how long a request waits before its server is probed for signs of life.
	probeAfter = 2 * time.Second
	// The timeout of a probe doubles with each attempt in which one has timed out.
	minProbeTimeout, maxProbeTimeout = 2 * time.Second, 16 * time.Second
)

var errNotResponding = errors.New("it has stopped responding")

// abortIfNotResponding aborts the try that ctx belongs to if e stops responding altogether, as a
// paused or unplugged server does. No time limit on the request could tell that from a
// long poll or a slow reply, but a second, trivial request can.
func (c *Conn) abortIfNotResponding(ctx context.Context, e *endpoint, probeTimeout time.Duration, abort context.CancelCauseFunc) {
	for {
		before := e.activity.Load()
		if retry.Sleep(ctx, probeAfter) != nil {
			return
		}
		// Replies to other requests, before or during the probe, are signs of life too.
		if e.activity.Load() == before && c.probeTimesOut(ctx, e, probeTimeout) && e.activity.Load() == before {
			abort(errNotResponding)
			return
		}
	}
}

// probeTimesOut takes any status for a sign of life, so it needs no credentials. A refused
// connection is no timeout either: a server that is stopping may yet answer the request.
func (c *Conn) probeTimesOut(ctx context.Context, e *endpoint, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.root.String()+"/isActive", nil)
	if err != nil {
		return false
	}
	resp, err := c.anonymous.RoundTrip(req)
	if err == nil {
		defer resp.Body.Close()
		_, err = io.Copy(io.Discard, resp.Body)
	}
	if err != nil {
		return ctx.Err() != nil
	}
	e.activity.Add(1)
	return false
}
