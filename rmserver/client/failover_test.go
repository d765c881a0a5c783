package client_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

var (
	knowsNoActive = says(307, "Can not find any active RM.")
	unknownToken  = says(403, `{"RemoteException":{"exception":"AuthenticationException","message":"InvalidToken: not in the cache"}}`)
)

func oldStandbyFor(p *peer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Refresh", "3; url="+p.URL+r.RequestURI)
		says(200, "This is standby RM. Redirecting to "+p.URL)(w, r)
	}
}

func paused(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestStandbyLeadsStraightToTheActiveEndpoint(t *testing.T) {
	active, bystander := listen(t, moved), listen(t, moved)
	for _, standby := range []http.HandlerFunc{redirectsTo(active, 307), oldStandbyFor(active)} {
		move(t, connect(t, client.Config{Retries: -1}, listen(t, standby), bystander, active))
	}
	if len(active.requests()) != 2 || len(bystander.requests()) > 0 {
		t.Errorf("the active got %v and the third server %v", active.requests(), bystander.requests())
	}
}

func TestInfoIsThatOfTheActiveServer(t *testing.T) {
	info := func(state string) http.HandlerFunc { return says(200, `{"clusterInfo":{"haState":"`+state+`"}}`) }
	active := listen(t, info("ACTIVE"))
	standby := func() *peer {
		mux := http.NewServeMux()
		mux.Handle("/ws/v1/cluster/info", info("STANDBY"))
		mux.Handle("/", redirectsTo(active, 307))
		return listen(t, mux.ServeHTTP)
	}
	for name, c := range map[string]*client.Client{
		"ACTIVE beside a standby": connect(t, client.Config{}, standby(), active),
		"ACTIVE once started":     connect(t, client.Config{}, listen(t, info("INITIALIZING"), info("ACTIVE"))),
		"STANDBY if asked once":   connect(t, client.Config{Retries: -1}, standby()),
	} {
		if got, err := c.Info(t.Context()); err != nil || !strings.HasPrefix(name, got.HAState+" ") {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	_, err := connect(t, client.Config{Retries: 1}, standby()).Info(t.Context())
	expectError(t, err, "is a standby for "+active.URL, "add that address")
}

func TestRequestIsRepeatedBeyondItsRetriesWhileAStandbyAnswers(t *testing.T) {
	t.Parallel()
	dead := listen(t, hangsUp)
	for name, waits := range map[string]http.HandlerFunc{
		"knows no active": knowsNoActive, "names the dead one": redirectsTo(dead, 307), "has not loaded its tokens": unknownToken,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const beyondTheRetries = 11
			next := listen(t, append(slices.Repeat([]http.HandlerFunc{waits}, beyondTheRetries), moved)...)
			move(t, connect(t, client.Config{DelegationToken: "abc"}, dead, next))
		})
	}
}

func TestGivenFailoverTimeoutAlsoAppliesToAnOutage(t *testing.T) {
	gateway := listen(t, says(502, ""), hangsUp, says(503, ""), moved)
	move(t, connect(t, client.Config{Retries: 1, FailoverTimeout: time.Hour}, gateway))
}

func TestWaitForAnActiveServerEndsAndSaysWhatEachSaid(t *testing.T) {
	dead, standby := listen(t, hangsUp), listen(t, knowsNoActive)
	_, err := connect(t, client.Config{FailoverTimeout: 100 * time.Millisecond}, dead, standby).App(t.Context(), "a")
	expectError(t, err, "no answer from "+dead.URL, standby.URL+" is a standby", "longer than 100ms, set failover_timeout")
	if e, ok := errors.AsType[*api.Error](err); !ok || e.Code != api.CodeUnavailable || e.Status != 503 {
		t.Errorf("got %#v, want a refusal that invites a repeat", err)
	}
}

func TestDelegationTokenThatNoServerKnowsFailsAtOnce(t *testing.T) {
	first, second := listen(t, unknownToken), listen(t, unknownToken)
	_, err := connect(t, client.Config{DelegationToken: "abc"}, first, second).App(t.Context(), "a")
	expectError(t, err, "has expired or was cancelled")
	if api.CodeOf(err) != api.CodeForbidden || len(first.requests()) != 1 || len(second.requests()) != 1 {
		t.Errorf("got %#v after %v and %v", err, first.requests(), second.requests())
	}
}

func TestPausedServerIsLeftAndProbedWithoutCredentials(t *testing.T) {
	t.Parallel()
	first := listen(t, paused)
	c := connect(t, client.Config{Token: "abc", User: "alice", Retries: -1, Transport: &http.Transport{}}, first, listen(t, moved))
	move(t, c) // this transport has no time limit that could help
	move(t, c)
	if seen := first.requests(); len(seen) != 2 || seen[1].uri != "/isActive" || seen[1].header.Get("Authorization") != "" {
		t.Errorf("got %v, want the first request and one bare probe", seen)
	}
}

func TestSlowReplyOfALiveServerIsWaitedFor(t *testing.T) {
	t.Parallel()
	probes := make(chan struct{}, 100)
	slow := listen(t, func(w http.ResponseWriter, r *http.Request) {
		<-probes
		<-probes // a second one shows that the first has satisfied the client
		moved(w, r)
	}, func(w http.ResponseWriter, r *http.Request) {
		says(401, "")(w, r)
		probes <- struct{}{}
	})
	defer close(probes)
	move(t, connect(t, client.Config{Retries: -1}, slow, listen(t, hangsUp)))
}

func TestCallerWhoseTimeRunsOutStartsElsewhereNextTime(t *testing.T) {
	first := listen(t, paused)
	c := connect(t, client.Config{Retries: -1}, first, listen(t, moved))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.App(ctx, "a"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	move(t, c)
	if slices.ContainsFunc(first.requests(), func(r received) bool { return r.method == http.MethodPut }) {
		t.Errorf("the paused server was asked again: %v", first.requests())
	}
}

func TestJobMayPrintWhatAStandbySays(t *testing.T) {
	const text = "This is standby RM"
	p := listen(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(api.LogOffsetHeader, "0")
		w.Header().Set(api.LogSizeHeader, "18")
		says(200, text)(w, r)
	})
	if chunk, err := connect(t, client.Config{Retries: -1}, p).Log(t.Context(), "c", api.Stdout, 0, 0); string(chunk.Data) != text {
		t.Errorf("got %q, %v", chunk.Data, err)
	}
}

// roundTripFunc is a network without sockets, on which a test can use the fake clock of synctest.
type roundTripFunc func(*http.Request) *http.Response

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req), nil }

func TestRetryAfterIsFollowedWithinTheTimeLimit(t *testing.T) {
	const busy, down, eager = "http://busy.test", "http://down.test", "http://eager.test"
	for name, c := range map[string]struct {
		cfg  client.Config
		want time.Duration
	}{
		"followed":             {client.Config{Endpoints: []string{busy}, Retries: 1}, 30 * time.Second},
		"cut short":            {client.Config{Endpoints: []string{busy}, FailoverTimeout: 5 * time.Second}, 5 * time.Second},
		"not sent by them all": {client.Config{Endpoints: []string{down, busy}, Retries: 1}, 50 * time.Millisecond},
		"below the backoff":    {client.Config{Endpoints: []string{eager}, Retries: 2}, 150 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.cfg.Transport = roundTripFunc(func(req *http.Request) *http.Response {
				resp := &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{}, Body: http.NoBody}
				switch req.URL.Host {
				case "busy.test":
					resp.Header.Set("Retry-After", "30")
				case "eager.test":
					resp.Header.Set("Retry-After", "0")
				}
				return resp
			})
			began := time.Now()
			_, err := connect(t, c.cfg).Nodes(t.Context())
			if took := time.Since(began); err == nil || took != c.want {
				t.Errorf("%s: got %v after %s, want a failure after %s", name, err, took, c.want)
			}
		})
	}
}
