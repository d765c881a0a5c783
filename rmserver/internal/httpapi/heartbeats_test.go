package httpapi_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// startWithLongInterval returns a server whose advised interval outlasts any test, so that every heartbeat is early.
func startWithLongInterval(t *testing.T) *testServer {
	t.Helper()
	s := start(t, rmtest.Options{NoNode: true})
	s.put("/heartbeat/policy", `{"policy":{"standardIntervalMs":600000,"maxIntervalMs":600000}}`).is(200)
	return s
}

func (s *testServer) work(node string) api.Work {
	s.t.Helper()
	return must(s.Client.NodeWork(s.t.Context(), node, node, ""))(s.t)
}

// attemptToken returns the Authorization of the ApplicationMaster that is i-th in the work of n1.
func (s *testServer) attemptToken(i int) string {
	s.t.Helper()
	return "Bearer " + s.work("n1").Containers[i].Launch.Environment[api.EnvAttemptToken]
}

// submitMaster submits an ApplicationMaster to the node n1, and returns its application and a way to call as it.
func (s *testServer) submitMaster() (string, func(action string, body any) reply) {
	s.t.Helper()
	id := s.submit(forever, asMaster)
	token := s.attemptToken(len(s.work("n1").Containers) - 1)
	return id, func(action string, body any) reply {
		s.t.Helper()
		return s.do("POST", attemptPath(id)+"/"+action, body, "Authorization", token)
	}
}

func started(container string) []api.ContainerReport {
	return []api.ContainerReport{{ID: container, StartedAgoMs: new(int64(0))}}
}

func exited(container string, code int) []api.ContainerReport {
	return []api.ContainerReport{{ID: container, StartedAgoMs: new(int64(0)), Ended: true, ExitCode: &code}}
}

func asking(total int) []api.Ask {
	return []api.Ask{{ID: 7, Total: total, Size: api.Size{MemoryMB: 128, VCores: 1}}}
}

func (r reply) tooEarly() {
	r.t.Helper()
	r.refused(429, api.CodeTooEarly, "")
	seconds, ms := must(strconv.ParseInt(r.header.Get("Retry-After"), 10, 64))(r.t), decode[int64](r, "RemoteException.retryAfterMs")
	if ms < 1 || ms > 600_000 || seconds != (ms+999)/1000 {
		r.t.Errorf("told to retry after %d s and after %d ms", seconds, ms)
	}
}

func TestStaleRepeatedOrMalformedNodeHeartbeatChangesNothing(t *testing.T) {
	s := startWithLongInterval(t)
	old := s.registerNode("n1", 1024).Session
	session, other := s.registerNode("n1", 1024).Session, s.submit(forever, unplaceable)
	id := s.submit(forever)
	ctr := containerOf(id, 1)
	beat := func(body any) reply { return s.do("POST", "/nodes/n1/heartbeat", body) }
	first := beat(api.NodeHeartbeat{Session: session, Sequence: 5, Containers: started(ctr)}).is(200)
	s.get("/apps/"+id+"/state").has("state", "RUNNING")
	before := s.snapshot()

	repeat := beat(api.NodeHeartbeat{Session: session, Sequence: 5, Containers: exited(ctr, 1)}).is(200)
	equal(t, "the reply to a repeat", repeat.body, first.body)
	beat(api.NodeHeartbeat{Session: session, Sequence: 4, Containers: exited(ctr, 1)}).refused(409, api.CodeStaleHeartbeat, "sequence")
	beat(api.NodeHeartbeat{Session: old, Sequence: 9, Containers: exited(ctr, 1)}).refused(409, api.CodeStaleHeartbeat, "session")
	s.do("POST", "/nodes/n2/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: exited(ctr, 1)}).
		refused(409, api.CodeNotRegistered, "")
	s.do("GET", "/nodes/n1/work?identity=another", nil).refused(409, api.CodeNotRegistered, "")
	beat(api.NodeHeartbeat{Session: session, Containers: exited(ctr, 1)}).refused(400, api.CodeInvalid, "sequence")
	beat(`{"session":2,"sequence":"6"}`).refused(400, api.CodeInvalid, "sequence")
	for field, bad := range map[string]api.ContainerReport{
		"containers[1].containerId": {ID: "nope", Ended: true},
		"containers[1]":             {ID: ctr, Ended: true, EndedAgoMs: -1},
	} {
		beat(api.NodeHeartbeat{Session: session, Sequence: 6, Containers: append(exited(ctr, 1), bad)}).
			refused(400, api.CodeInvalid, field)
	}
	beat(api.NodeHeartbeat{Session: session, Sequence: 6, Containers: exited(containerOf(other, 1), 1)}).is(200) // not this node's
	equal(t, "the cluster", s.snapshot(), before)

	beat(api.NodeHeartbeat{Session: session, Sequence: 7, Containers: exited(ctr, 0)}).is(200)
	s.awaitEnd(id, api.EndSucceeded)
}

func TestStaleRepeatedOrMalformedMasterHeartbeatChangesNothing(t *testing.T) {
	s := startWithLongInterval(t)
	s.registerNode("n1", 4096)
	id, call := s.submitMaster()
	call("allocate", api.Allocate{Sequence: 1, Asks: asking(1)}).refused(409, api.CodeNotRegistered, "")
	call("register", nil).is(200).has("nextHeartbeatInterval", 600_000)
	first := call("allocate", api.Allocate{Sequence: 5, Asks: asking(1)}).is(200).
		has("events.0.kind", "ALLOCATED", "events.0.containerId", containerOf(id, 2), "events.0.allocationRequestId", 7, "events.1", nil)
	before := s.snapshot()

	equal(t, "the reply to a repeat", call("allocate", api.Allocate{Sequence: 5, Asks: asking(3)}).is(200).body, first.body)
	call("allocate", api.Allocate{Sequence: 4, Asks: asking(3)}).refused(409, api.CodeStaleHeartbeat, "sequence")
	resized := asking(3)
	resized[0].Size.MemoryMB = 256
	call("allocate", api.Allocate{Sequence: 6, Asks: resized}).refused(409, api.CodeConflict, "asks[0]")
	for field, bad := range map[string]any{
		"body":                        "{",
		"sequence":                    api.Allocate{Asks: asking(3)},
		"progress":                    api.Allocate{Sequence: 6, Asks: asking(3), Progress: 2},
		"seenEvent":                   api.Allocate{Sequence: 6, Asks: asking(3), Seen: 99},
		"asks[0].total":               api.Allocate{Sequence: 6, Asks: asking(-1)},
		"asks[1].allocationRequestId": api.Allocate{Sequence: 6, Asks: append(asking(3), asking(4)...)},
		"releases[0]":                 api.Allocate{Sequence: 6, Asks: asking(3), Releases: []string{containerOf(id, 9)}},
		"launches[0].launch.commands.command": api.Allocate{
			Sequence: 6, Asks: asking(3), Launches: []api.ContainerLaunch{{ContainerID: containerOf(id, 2)}},
		},
	} {
		call("allocate", bad).refused(400, api.CodeInvalid, field)
	}
	call("unregister", `{"finalStatus":"DONE"}`).refused(400, api.CodeInvalid, "finalStatus")
	equal(t, "the cluster", s.snapshot(), before)

	for range 2 {
		call("unregister", api.Unregister{FinalStatus: api.StatusSucceeded}).is(200)
	}
	call("allocate", api.Allocate{Sequence: 6, Asks: asking(3)}).refused(410, api.CodeAttemptOver, "")
}

func TestAttemptTokenOpensOnlyItsOwnRoutes(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 4096)
	id, call := s.submitMaster()
	other, _ := s.submitMaster()
	own := s.attemptToken(0)
	s.do("POST", attemptPath(other)+"/register", nil, "Authorization", own).refused(401, api.CodeUnauthenticated, "Authorization")
	s.do("GET", "/apps/"+id, nil, "Authorization", own).refused(401, api.CodeUnauthenticated, "Authorization")
	s.do("POST", attemptPath(id)+"/register", nil).refused(401, api.CodeUnauthenticated, "Authorization")
	s.Restart()
	call("register", nil).is(200)
}

func TestEarlyHeartbeatIsHeldBackCountedAndLosesNothing(t *testing.T) {
	s := startWithLongInterval(t)
	session := s.registerNode("n1", 4096).Session
	id, call := s.submitMaster()
	call("register", nil).is(200)
	worker := containerOf(id, 2)
	call("allocate", api.Allocate{Sequence: 1, Asks: asking(1)}).is(200)
	launch := api.ContainerLaunch{ContainerID: worker, Launch: api.Launch{Commands: api.Commands{Command: "true"}}}
	call("allocate", api.Allocate{Sequence: 2, Seen: 1, Launches: []api.ContainerLaunch{launch}}).is(200)

	// A heartbeat with changes may come early, and may take the number of a heartbeat that was held back.
	for range 2 {
		s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: session, Sequence: 1}).tooEarly()
	}
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: session, Sequence: 1, Containers: exited(worker, 3)}).is(200)
	call("allocate", api.Allocate{Sequence: 3, Seen: 2}).tooEarly()
	s.do("GET", attemptPath(id)+"/events?after=1", nil, "Authorization", s.attemptToken(0)).is(200).
		has("events.0.kind", "COMPLETED") // never held back
	call("allocate", api.Allocate{Sequence: 3, Seen: 1, Asks: asking(2)}).is(200).
		has("events.0.kind", "COMPLETED", "events.0.exitStatus", 3, "events.1.kind", "ALLOCATED")

	status := must(s.Client.HeartbeatStatus(t.Context()))(t)
	equal(t, "held back", status.HeldBack, 3)
	equal(t, "offenders", status.Offenders,
		[]api.Offender{{Kind: "node", ID: "n1", HeldBack: 2}, {Kind: "master", ID: attemptOf(id, 1), HeldBack: 1}})
	contains(t, s.get("//metrics").body, "rmserver_heartbeats_held_back_total 3\n")
}

func TestPolicyChangesTheIntervalAtOnceAndSurvivesARestart(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	equal(t, "advice on an idle server", s.registerNode("n1", 1024).NextHeartbeatMs, api.DefaultHeartbeatPolicy().StandardMs)
	policy := api.HeartbeatPolicy{StandardMs: 250, MaxMs: 5000, MasterRatio: 1.5, NodeRatio: 6, MaxScale: 4, Automatic: true}
	s.put("/heartbeat/policy", map[string]any{"policy": policy}).is(200)
	for range 2 {
		equal(t, "policy", must(s.Client.HeartbeatPolicy(t.Context()))(t), policy)
		equal(t, "advice", s.registerNode("n1", 1024).NextHeartbeatMs, 250)
		s.get("/heartbeat").has("heartbeat.backlog", 0, "heartbeat.nodeIntervalMs", 250, "heartbeat.nodeRatio", 6)
		s.Restart()
	}
}

func TestDrainedNodeIsListedByItsStateAndGivenNothing(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.get("/nodes").has("nodes", map[string]any{})
	s.registerNode("n1", 1024)
	s.put("/nodes/n1/state", `{"state":"DECOMMISSIONING"}`).is(200).has("state", "DECOMMISSIONED")
	s.checkWaitReason(s.submit(forever), api.ReasonNoNodes)
	s.get("/nodes?states=running").has("nodes.node", nil)
	s.get("/nodes?states=decommissioned").has("nodes.node.0.id", "n1")
	s.put("/nodes/n1/state", `{"state":"RUNNING"}`).is(200)
	s.get("/nodes/n1").has("node.state", "RUNNING", "node.usedMemoryMB", 64, "node.availMemoryMB", 960, "node.numContainers", 1)
}

func TestIdleNodeKeepsNoConnectionForItsHeartbeats(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.put("/heartbeat/policy", `{"policy":{"standardIntervalMs":10,"maxIntervalMs":10}}`).is(200)
	heartbeat := api.NodeHeartbeat{Session: s.registerNode("n1", 64).Session}
	// s.do would ask for every connection to be closed.
	closesAfter := func(reports []api.ContainerReport) bool {
		time.Sleep(10 * time.Millisecond) // as advised
		heartbeat.Sequence++
		heartbeat.Containers = reports
		body := bytes.NewReader(must(json.Marshal(heartbeat))(t))
		req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+api.BasePath+"/nodes/n1/heartbeat", body))(t)
		req.Header.Set("Authorization", "Bearer "+s.Token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			t.Fatal(resp.Status)
		}
		return resp.Close
	}

	if closesAfter(nil) {
		t.Error("the connection is closed before a short interval")
	}
	s.put("/heartbeat/policy", `{"policy":{}}`).is(200)
	if !closesAfter(nil) {
		t.Error("the connection is kept through a long interval")
	}
	if closesAfter(started("container_1767225600000_0001_01_000001")) {
		t.Error("the connection of a node with reports is closed")
	}
}
