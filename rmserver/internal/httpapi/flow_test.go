package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// largeBytes is more than the buffers of a connection take.
const largeBytes = 1_300_021

// stallReading asks for a path, and stops reading once the reply is under way.
func (s *testServer) stallReading(path string) stalledClient {
	s.t.Helper()
	c := s.sendPartialRequest("GET "+path, "\r\n")
	status := make([]byte, len("HTTP/1.1 200"))
	must(io.ReadFull(c, status))(s.t)
	equal(s.t, "the status of "+path, string(status), "HTTP/1.1 200")
	return c
}

func (s *testServer) submitLargeLog() string {
	s.t.Helper()
	id := s.submit(fmt.Sprintf("head -c %d /dev/zero", largeBytes))
	s.awaitEnd(id, api.EndSucceeded)
	return logPath(id, 1, "stdout")
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// This test is not parallel, so the heap is its own.
func TestSlowClientsHoldNoBodyAndNoReplyInMemory(t *testing.T) {
	s := &testServer{Server: rmtest.Start(t, rmtest.Options{}), t: t, httpClient: &http.Client{}}
	ana := s.asUser("ana")
	large := withFile(strings.Repeat("x", largeBytes))
	schedule := api.Schedule{Name: "large", Cron: "0 0 1 1 *", Application: ana.submission("true", large)}
	schedule.Application.ID = ""
	ana.put("/schedules/large", map[string]any{"schedule": schedule}).is(200)
	id := ana.submit("true", large)
	ana.awaitEnd(id, api.EndSucceeded)
	log := ana.submitLargeLog()

	const each = flowcontrol.CostlyTurns + 1
	before := liveHeap()
	for range each {
		for _, path := range []string{"/apps/" + id + "/submission", "/schedules/large", "/schedules", log} {
			ana.stallReading(path)
		}
		ana.sendPartialRequest("POST /scheduler-conf/validate", "Content-Length: 16000000\r\n\r\n"+strings.Repeat(" ", largeBytes))
	}
	ana.get("/apps") // so they hold no turn either
	if grown := liveHeap() - before; grown > each*largeBytes {
		t.Errorf("the heap has grown by %d bytes, which is more than the clients of any one route have stalled on", grown)
	}
}

// This test is not parallel either.
func TestIgnoredFieldsOfABodyAreNotDecoded(t *testing.T) {
	s := &testServer{Server: rmtest.Start(t, rmtest.Options{NoNode: true}), t: t, httpClient: &http.Client{}}
	s.get("/info") // the first request loads the description of the API
	nested := strings.Repeat(`{"":`, 57) + "0" + strings.Repeat("}", 57)
	list := "[" + strings.Repeat(nested+",", 3001) + "0]"
	body := fmt.Sprintf(`{"log-aggregation-context":%s,"reservation-id":%s}`, list, list)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.do("POST", "/apps", body).is(400)
	runtime.ReadMemStats(&after)
	if times := (after.TotalAlloc - before.TotalAlloc) / uint64(len(body)); times > 30 {
		t.Errorf("the request has allocated %d times its size", times)
	}
}

func TestWithoutRoomInTheSpoolAFewRepliesGoOutDirectly(t *testing.T) {
	s := start(t, rmtest.Options{Flags: []string{"--spool-mb", "1"}})
	ana, bob := s.asUser("ana"), s.asUser("bob")
	text := strings.Repeat("0123456", largeBytes/7)
	id := bob.submit("true", withFile(text))
	log := ana.submitLargeLog()

	first := ana.stallReading(log)
	ana.stallReading(log)
	refused := ana.do("GET", log, nil).refused(503, api.CodeUnavailable, "", "user ana", "--spool-mb")
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "1")
	ana.get("/apps/" + id)
	if got := decode[api.Submission](bob.get("/apps/"+id+"/submission"), "submission"); got.Launch.Files["data"] != text {
		t.Errorf("bob's file came back changed, with %d bytes", len(got.Launch.Files["data"]))
	}

	_ = first.Close()
	rig.Eventually(t, "ana can read again", func() bool { return len(ana.do("GET", log, nil).body) == largeBytes })
}

func TestUserAtTheLimitOfConnectionsKeepsNobodyOut(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--max-user-connections", "3"}})
	ana, bob := s.asUser("ana"), s.asUser("bob")
	var last reply
	rig.Eventually(t, "ana is refused", func() bool {
		ana.sendPartialRequest("POST /apps", "Content-Length: 2\r\n\r\n{")
		last = ana.do("GET", "/info", nil)
		return last.status != http.StatusOK
	})
	last.refused(503, api.CodeUnavailable, "", "user ana has 3 requests", "--max-user-connections")
	s.asUser("ana").do("GET", "/info", nil).is(503) // another token is the same user
	bob.kill(bob.submit("true"))
}

func TestMastersConnectionsAreItsUsers(t *testing.T) {
	// More than one, since a request still counts for a moment after its reply has arrived.
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--max-user-connections", "3"}})
	s.registerNode("n1", 4096)
	ana := s.asUser("ana")
	id := ana.submit("true", asMaster)
	master := s.withToken(strings.TrimPrefix(s.attemptToken(0), "Bearer "))
	var last reply
	rig.Eventually(t, "ana is refused", func() bool {
		master.sendPartialRequest("GET "+attemptPath(id)+"/events", "\r\n")
		last = ana.do("GET", "/info", nil)
		return last.status != http.StatusOK
	})
	last.refused(503, api.CodeUnavailable, "", fmt.Sprintf("user ana has %d requests", 3+flowcontrol.MasterConnections))
}

func TestOneUsersLogRequestsDoNotCrowdOutAnothers(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 4096)
	ana, bob := s.asUser("ana"), s.asUser("bob")
	anas, bobs := ana.submit("true"), bob.submit("true")
	for range 23 {
		_ = ana.sendPartialRequest("GET "+logPath(anas, 1, "stdout"), "\r\n").Close()
	}
	bob.sendPartialRequest("GET "+logPath(bobs, 1, "stdout"), "\r\n")
	asked := map[string]string{} // the container, by request
	count := func(app string) (n int) {
		for _, ctr := range asked {
			if ctr == containerOf(app, 1) {
				n++
			}
		}
		return n
	}
	rig.Eventually(t, "the node is asked for both logs", func() bool {
		for _, request := range s.work("n1").LogRequests {
			asked[request.ID] = request.ContainerID
		}
		return count(bobs) == 1 && count(anas) >= service.NodeCalls
	})
	equal(t, "ana's requests to the node", count(anas), service.NodeCalls)
}

func TestListLongerThanAPageHasEachApplicationOnce(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	var want []string
	for i := range 151 {
		sub := s.submission("true")
		if err := s.Client.Submit(t.Context(), sub); err != nil {
			t.Fatal(err)
		}
		if i < 32 && i%2 == 0 || i == 140 { // around the end of the first page of live ones, and within it
			s.kill(sub.ID)
		}
		want = slices.Insert(want, 0, sub.ID)
	}
	var got []string
	for _, app := range must(s.Client.Apps(t.Context(), api.AppFilter{}))(t) {
		got = append(got, app.ID)
	}
	equal(t, "the list", got, want)
}

func TestDeniedRequestsCannotFillTheLog(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	ana := s.asUser("ana")
	for range flowcontrol.LogLinesPerMinute + 11 {
		ana.do("GET", "/tokens", nil).is(403)
	}
	s.asUser("bob").do("GET", "/tokens", nil).is(403)
	equal(t, "the lines", strings.Count(s.Output(), "request denied"), flowcontrol.LogLinesPerMinute+1)
}

// flowLimitChecks holds the guide's rows on flow control to the code. The tests above, and those
// of package flowcontrol, pass these limits.
func flowLimitChecks() map[string]limitCheck {
	register := func(s *testServer, unknownField string) reply {
		return s.do("POST", "/nodes/n1/register", `{"identity":"i","resource":{"memory":64,"vCores":1},"later":`+unknownField+"}")
	}
	return map[string]limitCheck{
		"Values in a JSON body": atLimit(func(s *testServer, n int) reply {
			const others = 6 // in the registration
			const perList = 1009
			list := func(values int) string { return "[" + strings.Repeat("0,", values-2) + "0]" } // which is one of them
			return register(s, "["+strings.Repeat(list(perList)+",", (n-others)/perList)+list((n-others)%perList)+"]")
		}),
		"Items of one list in a body": func(s *testServer, l statedLimit) {
			atLimit(func(s *testServer, n int) reply { return register(s, "["+strings.Repeat("0,", n-1)+"0]") })(s, l)
			for _, xml := range []string{
				"<sched-conf>" + strings.Repeat("<add-queue/>", l.value+1) + "</sched-conf>",
				"<sched-conf" + strings.Repeat(` a=""`, l.value+1) + "/>",
			} {
				s.do("POST", "/scheduler-conf/validate", xml).isRefusedAs(l)
			}
		},
		"Keys and values that a user validates": func(s *testServer, l statedLimit) {
			ana, long := s.asUser("ana"), "root"+strings.Repeat("."+strings.Repeat("q", 251), 61)
			many := generate(l.value/len(long)+1, strconv.Itoa)
			for _, update := range []api.ConfUpdate{updating(long, many...), updating(long, "queues="+strings.Join(many, ","))} {
				ana.do("POST", "/scheduler-conf/validate", update).isRefusedAs(l)
			}
			large := updating("root.default", "acl_submit_applications="+strings.Repeat("x", l.value-1000))
			ana.do("POST", "/scheduler-conf/validate", large).is(200)
		},
		"Audit lines of a user in a second": func(s *testServer, l statedLimit) {
			equal(s.t, "the KiB", l.value, server.DefaultRunsPerSecond*service.AuditBytesPerRun>>10)
		},
		"Application types in a filter": atLimit(func(s *testServer, n int) reply {
			return s.do("GET", "/apps?applicationTypes="+strings.Repeat("a,", n), nil)
		}),
		"Connections of a user":                          constant(flowcontrol.DefaultUserConnections),
		"Connections that have shown no token":           constant(flowcontrol.AnonymousConnections),
		"Large headers, over all connections":            constant(flowcontrol.HeaderMemory),
		"Changes and small reads of a user at a time":    constant(flowcontrol.QuickTurns),
		"Lists and large reads of a user at a time":      constant(flowcontrol.CostlyTurns),
		"Requests of a master at a time":                 constant(flowcontrol.MasterTurns),
		"Log reads and signals of a user, for each node": constant(service.NodeCalls),
		"Large bodies of a user in decoding":             constant(flowcontrol.BodyMemory),
		"Spool":                                          constant(int64(flowcontrol.DefaultSpoolBytes)),
		"Log lines a minute on a user's denied requests": constant(flowcontrol.LogLinesPerMinute),
	}
}
