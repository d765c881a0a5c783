package transport

import (
	"context"
	"errors"
	"net/http"
	"time"
)

const (
	// probeAfter is how long a request waits before the client asks whether its server lives.
	probeAfter = 2 * time.Second
	// That question may take firstSilence, and twice as long in each further round.
	firstSilence, longestSilence = 2 * time.Second, 16 * time.Second
)

var errSilent = errors.New("it has fallen silent")

// watch abandons the request that ctx belongs to if e stops answering altogether, as a
// paused or unplugged server does. No time limit on the request could tell that from a
// long poll or a slow reply, but a second, trivial request can.
func (c *Conn) watch(ctx context.Context, e *endpoint, silence time.Duration, abandon context.CancelCauseFunc) {
	for {
		before := e.answers.Load()
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeAfter):
		}
		if e.answers.Load() == before && c.isSilent(ctx, e, silence) && e.answers.Load() == before {
			abandon(errSilent)
			return
		}
	}
}

// isSilent takes any status for a sign of life, so it needs no credentials. A refused
// connection is not silence either: a server that is stopping may yet answer the request.
func (c *Conn) isSilent(ctx context.Context, e *endpoint, silence time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.root.String()+"/isActive", nil)
	return err == nil && roundTrip(c.anonymous, e, req).err != nil && ctx.Err() != nil
}
