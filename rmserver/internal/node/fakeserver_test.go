package node

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// fakeServer is the server's half of the agent protocol, for one node.
type fakeServer struct {
	tb  testing.TB
	url string

	mu           sync.Mutex
	changed      chan struct{} // closed and replaced at every change
	epoch        int64
	session      int64 // counts the registrations
	sequence     int64
	version      int
	confirmed    int
	lastID       int
	wanted       map[string]*job
	jobs         map[string]*job
	requests     []api.LogRequest
	logs         map[string]api.LogReply
	heartbeats   int
	health       string // the latest report
	recoveries   int    // the heartbeats that came early to say that the node is healthy
	registration api.NodeRegistration
	rpc          api.HadoopRPC
	idleApps     []string // of the latest heartbeat
	endedApps    []string
	// refuse may answer a call (register, heartbeat or work) in the server's place.
	refuse func(call string) *api.Error
}

// job is a container, and what has been reported of it.
type job struct {
	api.WantedContainer
	deadline       time.Time
	started, ended bool
	end            api.ContainerReport
}

func newFakeServer(tb testing.TB) *fakeServer {
	s := &fakeServer{
		tb: tb, changed: make(chan struct{}), epoch: 5, version: 1,
		wanted: map[string]*job{}, jobs: map[string]*job{}, logs: map[string]api.LogReply{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+api.BasePath+"/nodes/{node}/register", s.register)
	mux.HandleFunc("POST "+api.BasePath+"/nodes/{node}/heartbeat", s.heartbeat)
	mux.HandleFunc("GET "+api.BasePath+"/nodes/{node}/work", s.work)
	mux.HandleFunc("POST "+api.BasePath+"/nodes/{node}/logs/{id}", s.takeLog)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// change runs f under the lock, and wakes the waiting polls.
func (s *fakeServer) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// edit changes the node's work, and raises its version.
func (s *fakeServer) edit(f func()) {
	s.change(func() {
		f()
		s.version++
	})
}

// await waits until done holds. It calls done under the lock.
func (s *fakeServer) await(what string, done func() bool) {
	s.tb.Helper()
	rig.Eventually(s.tb, what, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return done()
	})
}

// refused answers for s.refuse, or for a node that must register first.
func (s *fakeServer) refused(w http.ResponseWriter, call string) bool {
	var refusal *api.Error
	if s.refuse != nil {
		refusal = s.refuse(call)
	}
	if refusal == nil && s.session == 0 && call != "register" {
		refusal = &api.Error{Code: api.CodeNotRegistered, Message: "register first"}
	}
	if refusal != nil {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]any{"RemoteException": refusal})
	}
	return refusal != nil
}

func (s *fakeServer) reply(w http.ResponseWriter) {
	ended := slices.DeleteFunc(slices.Clone(s.idleApps), func(id string) bool { return !slices.Contains(s.endedApps, id) })
	_ = json.NewEncoder(w).Encode(api.NodeReply{Epoch: s.epoch, Session: s.session, NextHeartbeatMs: 100, HadoopRPC: s.rpc, EndedApps: ended})
}

func (s *fakeServer) register(w http.ResponseWriter, r *http.Request) {
	s.change(func() {
		if !s.refused(w, "register") {
			s.session, s.sequence = s.session+1, 0
			s.registration = api.NodeRegistration{}
			_ = json.NewDecoder(r.Body).Decode(&s.registration)
			s.reply(w)
		}
	})
}

func (s *fakeServer) heartbeat(w http.ResponseWriter, r *http.Request) {
	var beat api.NodeHeartbeat
	if json.NewDecoder(r.Body).Decode(&beat) != nil {
		return // the agent was killed
	}
	if err := beat.Validate(); err != nil {
		s.tb.Errorf("heartbeat %+v: %v", beat, err)
	}
	s.change(func() {
		if s.refused(w, "heartbeat") {
			return
		}
		if beat.Session == s.session && beat.Sequence > s.sequence {
			s.sequence = beat.Sequence
			s.heartbeats++
			s.health, s.idleApps = beat.HealthReport, beat.IdleApps
			if beat.HealthChanged && s.health == "" {
				s.recoveries++
			}
			for _, report := range beat.Containers {
				s.applyReport(report)
			}
		}
		s.reply(w)
	})
}

func (s *fakeServer) applyReport(r api.ContainerReport) {
	j := s.jobs[r.ID]
	if r.StartedAgoMs != nil && !j.started {
		j.started, j.Launch = true, nil
	}
	if r.Ended && !j.ended {
		j.ended, j.end = true, r
		delete(s.wanted, r.ID)
		s.version++
	}
}

func (s *fakeServer) work(w http.ResponseWriter, r *http.Request) {
	version, _ := strconv.Atoi(r.FormValue("version"))
	s.change(func() { s.confirmed = max(s.confirmed, version) })
	for {
		s.mu.Lock()
		done, changed := s.refused(w, "work"), s.changed
		if !done && version != s.version {
			done = true
			_ = json.NewEncoder(w).Encode(s.takeWork())
		}
		s.mu.Unlock()
		if done {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func (s *fakeServer) takeWork() api.Work {
	// A log request stays until it is answered, since this poll may be that of an agent that was just killed.
	s.requests = slices.DeleteFunc(s.requests, func(r api.LogRequest) bool {
		_, answered := s.logs[r.ID]
		return answered
	})
	work := api.Work{Epoch: s.epoch, Version: strconv.Itoa(s.version), LogRequests: s.requests}
	for _, id := range slices.Sorted(maps.Keys(s.wanted)) {
		j := s.wanted[id]
		c := j.WantedContainer
		if c.Stop {
			c.Launch = nil
		}
		if !j.deadline.IsZero() {
			c.RemainingMs = new(time.Until(j.deadline).Milliseconds() + 1)
		}
		work.Containers = append(work.Containers, c)
	}
	return work
}

func (s *fakeServer) takeLog(_ http.ResponseWriter, r *http.Request) {
	var reply api.LogReply
	if json.NewDecoder(r.Body).Decode(&reply) == nil {
		s.change(func() { s.logs[r.PathValue("id")] = reply })
	}
}

func containerID(n int) string {
	return api.ContainerID{Attempt: api.AttemptID{App: api.AppID{Cluster: 1, Seq: n}, Seq: 1}, Seq: 1}.String()
}

// launch adds a new container to the work. Its grace period is longer than any test.
func (s *fakeServer) launch(command string, options ...func(*job)) *job {
	j := &job{WantedContainer: api.WantedContainer{
		Launch: &api.Launch{Commands: api.Commands{Command: command}}, GraceMs: time.Hour.Milliseconds(),
	}}
	for _, option := range options {
		option(j)
	}
	s.edit(func() {
		s.lastID++
		j.ID = cmp.Or(j.ID, containerID(s.lastID))
		s.wanted[j.ID], s.jobs[j.ID] = j, j
	})
	return j
}

func (s *fakeServer) stop(j *job) { s.edit(func() { j.Stop = true }) }

// setOutage makes every call fail as it does while a server is down.
func (s *fakeServer) setOutage(down bool) {
	s.change(func() {
		s.refuse = nil
		if down {
			s.refuse = func(string) *api.Error { return &api.Error{Code: api.CodeUnavailable, Message: "away"} }
		}
	})
}

func (s *fakeServer) awaitConfirmed() {
	s.tb.Helper()
	s.await("the work is confirmed", func() bool { return s.confirmed == s.version })
}

func (s *fakeServer) awaitStart(j *job) {
	s.tb.Helper()
	s.await(j.ID+" has started", func() bool { return j.started })
}

// awaitEnd checks the exit code, where -1 stands for none, and the cause of the stop.
func (s *fakeServer) awaitEnd(j *job, code int, cause api.StopCause) api.ContainerReport {
	s.tb.Helper()
	s.await(j.ID+" has ended", func() bool { return j.ended })
	got := -1
	if j.end.ExitCode != nil {
		got = *j.end.ExitCode
	}
	if got != code || j.end.StoppedBy != cause {
		s.tb.Fatalf("%s ended with code %d, stopped by %q (%s); want %d and %q",
			j.ID, got, j.end.StoppedBy, j.end.Diagnostics, code, cause)
	}
	return j.end
}

func (s *fakeServer) log(j *job, name string, offset, limit int64) (reply api.LogReply) {
	s.tb.Helper()
	var id string
	s.edit(func() {
		id = strconv.Itoa(s.version)
		s.requests = append(s.requests, api.LogRequest{ID: id, ContainerID: j.ID, Name: name, Offset: offset, Limit: limit})
	})
	s.await("the log has arrived", func() (ok bool) {
		reply, ok = s.logs[id]
		return ok
	})
	return reply
}

func (s *fakeServer) stdout(j *job) string {
	s.tb.Helper()
	return string(s.log(j, api.Stdout, 0, 1<<20).Data)
}
