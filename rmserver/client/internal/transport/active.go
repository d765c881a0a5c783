package transport

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// A standby redirects its callers, but a lone Hadoop that is starting answers every route
// before it has recovered its state. For some seconds it knows no application, and only
// /info says why. This file keeps such replies from the caller, and changes from such a server.
// rmserver needs none of that: it answers once it has recovered.

const infoPath = "/info"

// summaryPaths are the routes on which a server that has not recovered leaves things out.
var summaryPaths = []string{"/apps", "/nodes", "/scheduler", "/metrics"}

var errUnconfirmed = errors.New("it does not confirm that it is active")

// status is what /info says about a server's state.
type status struct {
	// Epoch changes each time that a server becomes active.
	Epoch    int64 `json:"id"`
	HAState  string
	Features []string // only rmserver lists any
}

// statusIn reports false unless the reply is a server's description.
func statusIn(got reply) (status, bool) {
	info, err := Decode[struct{ ClusterInfo *status }](got.body)
	if err != nil || info.ClusterInfo == nil {
		return status{}, false
	}
	return *info.ClusterInfo, true
}

// tryActive is [failover.try], but gives the verdict [answered] only to the reply of an active server.
func (f *failover) tryActive(ctx context.Context, e *endpoint, req *http.Request) reply {
	if f.request.Path == infoPath {
		// A caller who asks one server once wants to hear that server, whatever its state.
		if len(f.conn.endpoints.all) == 1 && f.conn.limits.retries == 0 {
			got := f.try(ctx, e, req)
			f.conn.noteStatus(got)
			return got
		}
		return f.tryInfo(ctx, e)
	}
	if f.request.Method != http.MethodGet && f.conn.isHadoop.Load() {
		if _, failure := f.confirmActive(ctx, e); failure != nil {
			return *failure
		}
	}
	// The server may become active between a reply and the question whether it is. So a reply
	// counts only if the epoch after it is one that was seen before the request. A new one costs a second try.
	for range 2 {
		epochBefore := f.conn.hadoopEpoch.Load()
		got := f.try(ctx, e, req)
		if !f.mayPrecedeRecovery(got) {
			return got
		}
		after, failure := f.confirmActive(ctx, e)
		if failure != nil {
			return *failure
		}
		if after.HAState == "" || after.Epoch == epochBefore { // a server that names no state is always active
			return got
		}
	}
	return reply{from: e, verdict: unavailable, err: errUnconfirmed}
}

// mayPrecedeRecovery reports whether a Hadoop that has not recovered could have given this reply in place of the true one.
func (f *failover) mayPrecedeRecovery(got reply) bool {
	if got.verdict != answered || got.err != nil {
		return false
	}
	if got.StatusCode == http.StatusNotFound {
		thrown := remoteException(got.body)
		return thrown != nil && thrown.Code == ""
	}
	isSummary := f.request.Method == http.MethodGet && slices.Contains(summaryPaths, f.request.Path)
	return isSummary && got.StatusCode == http.StatusOK && f.conn.isHadoop.Load()
}

// confirmActive returns the status of an active server, or else a failure to stand for the reply to the caller's request.
func (f *failover) confirmActive(ctx context.Context, e *endpoint) (status, *reply) {
	got := f.tryInfo(ctx, e)
	s, described := statusIn(got)
	switch {
	case got.verdict != answered:
		return status{}, &got
	case described:
		return s, nil
	case got.StatusCode < http.StatusMultipleChoices || got.StatusCode == http.StatusNotFound:
		// Either would be taken for the answer to the caller's request.
		err := fmt.Errorf("%w: its reply to %s is %d, without a description", errUnconfirmed, infoPath, got.StatusCode)
		return status{}, &reply{from: e, verdict: unavailable, err: err}
	}
	return status{}, &got
}

// tryInfo does not take the /info of a server that is not active for an answer.
func (f *failover) tryInfo(ctx context.Context, e *endpoint) reply {
	got := f.conn.tryGet(ctx, e, infoPath, f.probeTimeout)
	f.conn.noteStatus(got)
	switch s, _ := statusIn(got); s.HAState {
	case "", "ACTIVE":
		return got
	case "INITIALIZING":
		got.verdict = starting
		return got
	}
	// A standby serves /info itself, and only its other routes name the active server.
	got = f.conn.tryGet(ctx, e, "/metrics", f.probeTimeout)
	if got.verdict == answered {
		got.verdict = standby
	}
	return got
}

// tryGet makes one try of a request that is the transport's own.
func (c *Conn) tryGet(ctx context.Context, e *endpoint, path string, probeTimeout time.Duration) reply {
	f := &failover{conn: c, request: Request{Method: http.MethodGet, Path: path}, probeTimeout: probeTimeout}
	req, err := c.newRequest(ctx, f.request)
	if err != nil {
		return reply{from: e, verdict: permanentFailure, err: err}
	}
	return f.try(ctx, e, req.Request)
}

// noteStatus remembers what a server has said of itself in a reply to /info.
func (c *Conn) noteStatus(info reply) {
	s, _ := statusIn(info)
	if s.HAState == "" {
		return
	}
	isHadoop := len(s.Features) == 0
	c.isHadoop.Store(isHadoop)
	if isHadoop && s.HAState == "ACTIVE" {
		c.hadoopEpoch.Store(s.Epoch)
	}
}
