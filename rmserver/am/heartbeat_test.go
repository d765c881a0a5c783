package am

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

var (
	testAttempt = api.AttemptID{App: api.AppID{Cluster: 1, Seq: 1}, Seq: 2}
	small       = Kind{Size: api.Size{MemoryMB: 64, VCores: 1}}
	anyCommand  = api.Launch{Commands: api.Commands{Command: "true"}}
)

func container(n int) string { return api.ContainerID{Attempt: testAttempt, Seq: n}.String() }

// fakeServer gives the answers that a real server gives only under load or by accident.
type fakeServer struct {
	t *testing.T

	mu         sync.Mutex
	intervalMs int64
	refusals   map[string][]api.Error // the next answers, by action
	calls      map[string][]time.Time
	heartbeats []api.Allocate // those accepted
	events     []api.Event
	outcome    api.Unregister
}

func newFakeServer(t *testing.T) *fakeServer {
	s := &fakeServer{t: t, intervalMs: time.Hour.Milliseconds(), refusals: map[string][]api.Error{}, calls: map[string][]time.Time{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	t.Setenv(api.EnvEndpoints, server.URL)
	t.Setenv(api.EnvAttemptID, testAttempt.String())
	t.Setenv(api.EnvAttemptToken, "of-the-attempt")
	t.Setenv("YARN_TOKEN", "of-the-user")
	return s
}

func (s *fakeServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if got := r.Header.Get("Authorization"); got != "Bearer of-the-attempt" {
		s.t.Errorf("the AM sent %q", got)
	}
	_ = retry.Every(time.Millisecond).Until(r.Context(), func() (bool, error) { return s.answer(w, r), nil })
}

// answer returns false for a poll that has nothing to say yet.
func (s *fakeServer) answer(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	action := path.Base(r.URL.Path)
	s.calls[action] = append(s.calls[action], time.Now())
	if next := s.refusals[action]; len(next) > 0 {
		s.refusals[action] = next[1:]
		w.WriteHeader(next[0].Status)
		_ = json.NewEncoder(w).Encode(map[string]any{"RemoteException": next[0]})
		return true
	}
	after, _ := strconv.ParseInt(r.FormValue("after"), 10, 64)
	switch action {
	case "allocate":
		var heartbeat api.Allocate
		if json.NewDecoder(r.Body).Decode(&heartbeat) != nil {
			return true // the AM has closed
		}
		if err := heartbeat.Validate(); err != nil || r.ContentLength > 2*maxLaunchBytes {
			s.t.Errorf("a heartbeat of %d bytes: %v", r.ContentLength, err)
		}
		s.heartbeats, after = append(s.heartbeats, heartbeat), heartbeat.Seen
	case "unregister":
		_ = json.NewDecoder(r.Body).Decode(&s.outcome)
	}
	events := slices.DeleteFunc(slices.Clone(s.events), func(e api.Event) bool { return e.Number <= after })
	if action == "events" && len(events) == 0 {
		return false
	}
	_ = json.NewEncoder(w).Encode(api.MasterReply{NextHeartbeatMs: s.intervalMs, Events: events})
	return true
}

func (s *fakeServer) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *fakeServer) refuse(action string, refusals ...api.Error) {
	s.locked(func() { s.refusals[action] = refusals })
}

func (s *fakeServer) await(what string, done func() bool) {
	s.t.Helper()
	rig.Eventually(s.t, what, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return done()
	})
}

// awaitTotal waits until the latest version of an ask has that total.
func (s *fakeServer) awaitTotal(a *Ask, total int) {
	s.t.Helper()
	s.await("the total is "+strconv.Itoa(total), func() bool {
		latest := -1
		for _, heartbeat := range s.heartbeats {
			for _, ask := range heartbeat.Asks {
				if ask.ID == a.ID() {
					latest = ask.Total
				}
			}
		}
		return latest == total
	})
}

func (s *fakeServer) register() *Master {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	m, err := Register(ctx)
	must(s.t, err)
	s.t.Cleanup(m.Close)
	return m
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func next(t *testing.T, m *Master) (api.Event, bool) {
	t.Helper()
	select {
	case e, ok := <-m.Events():
		return e, ok
	case <-time.After(time.Minute):
		t.Fatal("timed out waiting for an event")
		return api.Event{}, false
	}
}

func TestRegisterOutsideAContainerSaysWhatIsMissing(t *testing.T) {
	t.Setenv(api.EnvAttemptID, "")
	if _, err := Register(t.Context()); err == nil || !strings.Contains(err.Error(), "master block") {
		t.Errorf("got %v", err)
	}
}

func TestAsksAndEventsDoNotWaitForTheInterval(t *testing.T) {
	s := newFakeServer(t)
	m := s.register()
	ask, err := m.Ask(small, 3)
	must(t, err)
	s.awaitTotal(ask, 3)
	s.locked(func() { s.events = []api.Event{{Number: 4, Kind: api.EventAllocated, AskID: ask.ID()}} })
	if e, _ := next(t, m); e.Number != 4 {
		t.Fatalf("got %+v", e)
	}

	must(t, ask.Cancel())
	s.awaitTotal(ask, 1)
	s.locked(func() { s.events = append(s.events, api.Event{Number: 6, Kind: api.EventAllocated, AskID: ask.ID()}) })
	next(t, m) // it crossed the cancellation
	must(t, ask.More(2))
	s.awaitTotal(ask, 4)
}

func TestEventsComeOnceAndInOrderToASlowReader(t *testing.T) {
	s := newFakeServer(t)
	s.intervalMs = 10
	m := s.register()
	m.SetProgress(math.NaN())
	for n := range int64(50) {
		s.locked(func() { s.events = append(s.events, api.Event{Number: 2*n + 1}) })
		time.Sleep(time.Millisecond)
	}
	m.SetProgress(7)
	s.await("an idle heartbeat acknowledges them", func() bool {
		return slices.ContainsFunc(s.heartbeats, func(b api.Allocate) bool { return b.Seen == 99 && b.Progress == 1 })
	})
	for n := range int64(50) {
		if e, _ := next(t, m); e.Number != 2*n+1 {
			t.Fatalf("event %d has the number %d", n, e.Number)
		}
	}
}

func TestHeartbeatThatIsHeldBackLosesNothing(t *testing.T) {
	s := newFakeServer(t)
	m := s.register()
	const wait = 100 * time.Millisecond
	tooEarly := api.Error{Status: http.StatusTooManyRequests, Code: api.CodeTooEarly, RetryAfterMs: wait.Milliseconds()}
	s.refuse("allocate", tooEarly, tooEarly)

	const count = 2500 // more than one heartbeat takes
	big := api.Launch{Commands: anyCommand.Commands, Files: api.Entries{"data": strings.Repeat("x", 3000)}}
	for n := range count {
		_, err := m.Ask(small, 1)
		must(t, err, m.Launch(container(n), big), m.Release(container(n)))
	}
	s.await("every ask, launch and release has come, once and in order", func() bool {
		var asks, launches, releases int
		for _, b := range s.heartbeats {
			asks, launches, releases = asks+len(b.Asks), launches+len(b.Launches), releases+len(b.Releases)
			if releases > launches {
				return false
			}
		}
		return asks == count && launches == count && releases == count
	})
	s.locked(func() {
		if calls := s.calls["allocate"]; calls[1].Sub(calls[0]) < wait || calls[2].Sub(calls[1]) < wait {
			t.Errorf("the AM did not wait: %v", calls[:3])
		}
	})
}

func TestLaunchesAreCopiedAndCountedWhole(t *testing.T) {
	s := newFakeServer(t)
	m := s.register()
	s.refuse("allocate", api.Error{Status: http.StatusTooManyRequests, Code: api.CodeTooEarly, RetryAfterMs: 100})

	const count = 100
	padding := strings.Repeat("<", 10_000) // six bytes each in JSON
	reused := api.Launch{Commands: anyCommand.Commands, Secrets: api.Entries{}, LocalResources: api.LocalResources{}}
	for n := range count {
		reused.Secrets["KEY"] = container(n) + padding
		reused.LocalResources["input"] = api.LocalResource{
			URL: "file:///" + container(n), Type: api.ResourceFile, Visibility: api.VisibilityApplication,
		}
		must(t, m.Launch(container(n), reused))
	}
	var launches []api.ContainerLaunch
	s.await("every launch has come", func() bool {
		launches = nil
		for _, b := range s.heartbeats {
			launches = append(launches, b.Launches...)
		}
		return len(launches) == count
	})
	for _, l := range launches {
		if l.Launch.Secrets["KEY"] != l.ContainerID+padding || l.Launch.LocalResources["input"].URL != "file:///"+l.ContainerID {
			t.Fatalf("%s was given what belongs to another container", l.ContainerID)
		}
	}
}

func TestMasterSurvivesAServerThatIsUnavailableOrHasForgottenIt(t *testing.T) {
	s := newFakeServer(t)
	unavailable := api.Error{Status: http.StatusServiceUnavailable, Code: api.CodeUnavailable}
	s.refuse("register", unavailable, unavailable)
	m := s.register()
	s.refuse("events", unavailable)
	s.refuse("allocate", unavailable, api.Error{Status: http.StatusConflict, Code: api.CodeNotRegistered})
	s.refuse("unregister", unavailable)
	ask, err := m.Ask(small, 2)
	must(t, err)
	s.awaitTotal(ask, 2)
	must(t, m.Err(), m.Unregister(t.Context(), nil))
	s.locked(func() {
		if n := len(s.calls["register"]); n != 4 || s.outcome.FinalStatus != api.StatusSucceeded {
			t.Errorf("%d registrations, and the outcome %+v", n, s.outcome)
		}
	})
	if err := m.Release(container(2)); !errors.Is(err, ErrClosed) {
		t.Errorf("a release after the end gave %v", err)
	}
}

func TestInvalidRequestIsRefusedAtOnceAndNeverSent(t *testing.T) {
	s := newFakeServer(t)
	m := s.register()
	ask, err := m.Ask(small, 1)
	must(t, err)
	_, sizeless := m.Ask(Kind{}, 1)
	for i, err := range []error{sizeless, ask.More(-1), m.Launch(container(2), api.Launch{}), m.Release("x")} {
		if api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("mistake %d gave %v", i, err)
		}
	}
	must(t, ask.More(1))
	s.awaitTotal(ask, 2)
}

func TestMasterStopsWhenItsAttemptIsOver(t *testing.T) {
	s := newFakeServer(t)
	m := s.register()
	s.refuse("events", api.Error{Status: http.StatusGone, Code: api.CodeAttemptOver})
	if _, open := next(t, m); open || api.CodeOf(m.Err()) != api.CodeAttemptOver {
		t.Errorf("open: %v, error: %v", open, m.Err())
	}
}
