package httpapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// rows flattens a pass to "name state reason", in the order tried.
func rows(pass api.Activities) (all []string) {
	var visit func(a api.Activity)
	visit = func(a api.Activity) {
		all = append(all, strings.TrimSpace(fmt.Sprint(a.Name, " ", a.State, " ", a.Reason)))
		for _, child := range a.Children {
			visit(child)
		}
	}
	for _, a := range pass.Allocations {
		visit(a.Root)
	}
	return all
}

func (s *testServer) activities(query string) api.Activities {
	s.t.Helper()
	return decode[api.Activities](s.get("/scheduler/activities?"+query), "activities")
}

// startWithCappedQueue returns a cluster of two nodes, with an application that holds half of
// root.etl's maximum and one that needs more than the other half.
func startWithCappedQueue(t *testing.T) (s *testServer, holder, blocked string) {
	t.Helper()
	s = start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.etl", "capacity=25", "maximum-capacity=50"))
	s.registerNode("n1", 2048)
	holder = s.submitAs("alice", forever, inQueue("etl"), memory(1024), lifetime(3600))
	s.registerNode("n2", 2048)
	return s, holder, s.submitAs("bob", forever, inQueue("etl"), memory(1536))
}

func TestActivitiesAnswerAtOnceOnAnIdleCluster(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	contains(t, s.activities("").Diagnostic, "No node")
	s.registerNode("n1", 2048)
	pass := s.activities("")
	equal(t, "node", pass.NodeID, "n1")
	equal(t, "available", pass.Available, &api.Size{MemoryMB: 2048, VCores: 100})
	contains(t, strings.Join(rows(pass), "\n"), "root SKIPPED")
	s.get("/scheduler/activities?nodeId=n9").has("activities.diagnostic", "No node has this name", "activities.allocations", nil)
	s.get("/scheduler/bulk-activities").has("bulkActivities.activities.0.nodeId", "n1", "bulkActivities.activities.1", nil)
}

func TestActivitiesShowRefusalsAndRecentPlacementsUnderEveryFilter(t *testing.T) {
	s, holder, blocked := startWithCappedQueue(t)
	before := s.snapshot()
	refusal := blocked + " REJECTED QUEUE_MAX_CAPACITY"

	all := s.activities("")
	equal(t, "the next available node", all.NodeID, "n2")
	contains(t, strings.Join(rows(all), "\n"), refusal, "root.default SKIPPED NOTHING_PENDING")
	if len(all.Recent) != 1 {
		t.Fatalf("got the recent placements %+v, want one", all.Recent)
	}
	placed := all.Recent[0].Allocations[0]
	equal(t, "placement", []string{all.Recent[0].NodeID, string(placed.State), placed.ContainerID},
		[]string{"n1", "ALLOCATED", containerOf(holder, 1)})
	contains(t, strings.Join(rows(all.Recent[0]), "\n"), "root.etl ACCEPTED", holder+" ACCEPTED")

	for _, name := range []string{"nodeId", "node-id"} {
		first, second := s.activities(name+"=n1"), s.activities(name+"=n2")
		equal(t, name, []any{first.NodeID, first.Available.MemoryMB, len(first.Recent), second.NodeID, len(second.Recent)},
			[]any{"n1", int64(1024), 1, "n2", 0})
	}
	for query, want := range map[string][3]bool{
		"queue-name=etl":                     {true, false, true},
		"queue-name=root.default":            {false, true, false},
		"queue-name=root&groupBy=diagnostic": {true, true, true},
		"applicationId=" + blocked:           {true, false, false},
		"application-id=" + holder:           {false, false, true},
	} {
		pass := s.activities(query)
		text := strings.Join(rows(pass), "\n")
		equal(t, query+": refusal, other queue and placement shown",
			[3]bool{strings.Contains(text, refusal), strings.Contains(text, "root.default"), len(pass.Recent) > 0}, want)
	}
	s.get("/scheduler/activities?applicationId="+blocked).has("activities.allocations.0.root.children.0.children.0.shortfall",
		map[string]any{"resource": "memory_mb", "asked": 1536, "used": 1024, "limit": 2048})

	const bulk = "bulkActivities.activities."
	s.get("/scheduler/bulk-activities").
		has(bulk+"0.allocations.0.finalAllocationState", "ALLOCATED", bulk+"1.allocations.0.finalAllocationState", "SKIPPED")
	s.get("/scheduler/bulk-activities?activitiesCount=1").has(bulk+"0.nodeId", "n2", bulk+"1", nil)
	s.get("/scheduler/bulk-activities?node-id=n2&queue-name=etl").has(bulk+"0.nodeId", "n2", bulk+"1", nil)

	const first = "appActivities.allocations.0."
	s.get("/scheduler/app-activities/"+blocked+"?actions=refresh,get&maxTime=3").has("appActivities.reason", "QUEUE_MAX_CAPACITY",
		first+"allocationState", "REJECTED", first+"queueName", "etl", first+"shortfall.asked", 1536,
		first+"children.0.children.0.nodeId", "n2")
	offers := decode[[]map[string]any](s.get("/scheduler/app-activities/"+holder), "appActivities.allocations")
	equal(t, "the oldest offer", offers[len(offers)-1]["updatedContainerId"], any(containerOf(holder, 1)))
	if r := s.get("/scheduler/app-activities/" + holder + "?summarize=true"); strings.Contains(r.body, "ALLOCATED") {
		t.Errorf("the summary holds an earlier placement: %s", r.body)
	}
	equal(t, "the cluster after all that tracing", s.snapshot(), before)
}

func TestActivitiesShowAReservationAndItsFulfilment(t *testing.T) {
	s := start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024}})
	small, large := s.awaitRunning(s.submit(forever)), s.submit("true", memory(1024))
	s.get("/scheduler/activities").has("activities.allocations.0.finalAllocationState", "RESERVED")
	s.get("/nodes/local").has("node.reservedFor", large)
	s.kill(small)
	s.awaitEnd(large, api.EndSucceeded)
	const offers = "appActivities.allocations."
	s.get("/scheduler/app-activities/"+large).
		has(offers+"0.allocationState", "ALLOCATED_FROM_RESERVED", offers+"1.allocationState", "RESERVED")
	s.get("/scheduler/app-activities/"+large+"?limit=1").has(offers+"0.updatedContainerId", containerOf(large, 1), offers+"1", nil)
}

func TestIdenticalRefusalsCollapseIntoOneEntry(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 1024)
	for range 12 {
		s.submit(forever, unplaceable)
	}
	const apps = "activities.allocations.0.root.children.0.children."
	s.get("/scheduler/activities").has(apps+"0.count", 12, apps+"0.reason", "TOO_LARGE_FOR_ANY_NODE", apps+"1", nil)
}
