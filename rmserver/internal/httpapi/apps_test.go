package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestKillIsAcceptedWhileUnderWayAndCanBeRepeated(t *testing.T) {
	s := start(t, rmtest.Options{})
	waiting := s.submit(forever, unplaceable)
	s.put("/apps/"+waiting+"/state", `{"state":"KILLED"}`).is(200).has("state", "KILLED")

	id := s.awaitRunning(s.submit(forever))
	s.put("/apps/"+id+"/state?user.name=bob", `{"state":"KILLED","diagnostics":"Wrong input."}`).is(202).has("state", "KILLING")
	app := s.awaitEnd(id, api.EndKilled)
	contains(t, app.Diagnostics, "user bob", "Wrong input.")
	s.put("/apps/"+id+"/state", `{"state":"killed"}`).is(200).has("state", "KILLED")
	equal(t, "the application after a second kill", s.app(id), app)
}

func TestChangesLeaveAnEndedApplicationAsItIs(t *testing.T) {
	s := start(t, rmtest.Options{})
	s.configure(adding("root.etl", "capacity=1w"))
	app := s.awaitEnd(s.submit("true"), api.EndSucceeded)
	s.put("/apps/"+app.ID+"/state", `{"state":"KILLED"}`).is(200).has("state", "FINISHED")
	s.put("/apps/"+app.ID+"/queue", `{"queue":"etl"}`).is(200).has("queue", "root.default")
	s.put("/apps/"+app.ID+"/priority", `{"priority":5}`).is(200).has("priority", 0)
	equal(t, "the application", s.app(app.ID), app)
}

func TestMoveTakesContainersPriorityAndDeadlineAlongDurably(t *testing.T) {
	s := start(t, rmtest.Options{})
	s.configure(adding("root.etl", "capacity=1w"))
	id := s.awaitRunning(s.submit(forever, memory(512), lifetime(3600)))
	deadline := s.app(id).Timeouts.Of(api.Lifetime).ExpiryTime
	s.put("/apps/"+id+"/priority", `{"priority":4}`).is(200)
	for range 2 {
		s.put("/apps/"+id+"/queue", `{"queue":"etl"}`).is(200).has("queue", "root.etl")
	}
	for range 2 {
		s.get("/apps/"+id+"/queue").has("queue", "root.etl")
		s.get("/apps/"+id+"/priority").has("priority", 4)
		s.get("/apps/"+id+"/state").has("state", "RUNNING")
		s.checkExpiry(id, deadline)
		equal(t, "use of the two queues", []int64{s.queue("root.default").Used.MemoryMB, s.queue("root.etl").Used.MemoryMB},
			[]int64{0, 512})
		s.Restart()
	}
}

func TestFreedResourcesGoToTheHighestPriority(t *testing.T) {
	s := start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024}})
	s.configure(updating("root.default", "max-parallel-apps=1"), globally("yarn.cluster.max-application-priority=10"))
	holder := s.awaitRunning(s.submit(forever, memory(1024)))
	older, newer := s.submit(forever, memory(1024)), s.submit(forever, memory(1024))
	s.put("/apps/"+newer+"/priority", `{"priority":99}`).is(200).has("priority", 10)
	s.put("/apps/"+newer+"/priority", `{"applicationpriority":{"priority":7}}`).is(200).has("priority", 7)
	s.kill(holder)
	s.awaitRunning(newer)
	s.get("/apps/"+older+"/state").has("state", "ACCEPTED")
}

func TestAttemptsAndContainersShowTheRerunOfALostCommand(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	session := s.registerNode("n1", 1024).Session
	id := s.submit(forever, func(sub *api.Submission) { sub.MaxAttempts = 3 })
	rebooted := api.ContainerReport{ID: containerOf(id, 1), StartedAgoMs: new(int64(0)), Ended: true}
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: session, Sequence: 1, Containers: []api.ContainerReport{rebooted}}).is(200)
	second := must(s.Client.Attempts(t.Context(), id))(t)[1].ContainerID
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: session, Sequence: 2, Containers: exited(second, 0)}).is(200)
	s.awaitEnd(id, api.EndSucceeded)
	attempts := must(s.Client.Attempts(t.Context(), id))(t)
	if len(attempts) != 2 {
		t.Fatalf("got the attempts %+v, want two", attempts)
	}
	contains(t, attempts[0].Diagnostics, "without an exit code")
	for i, want := range []struct {
		state string
		code  int
	}{{"FAILED", api.ExitAborted}, {"FINISHED", 0}} {
		a := attempts[i]
		equal(t, "attempt", []string{a.ID, a.State, a.NodeID}, []string{attemptOf(id, i+1), want.state, "n1"})
		path := "/apps/" + id + "/appattempts/" + a.ID + "/containers"
		s.get(path).has("container.0.containerId", a.ContainerID, "container.1", nil)
		s.get(path+"/"+a.ContainerID).
			has("container.containerState", "COMPLETE", "container.containerExitStatus", want.code, "container.logUrl", a.LogsLink)
	}
}

func TestWaitingApplicationShowsWhatItAsksFor(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id := s.submit(forever, memory(1000), instances(4))
	s.get("/apps/"+id+"/appattempts").has("appAttempts.appAttempt.0.appAttemptState", "SCHEDULED")
	s.get(attemptPath(id)+"/containers").has("container", []any{})
	s.registerNode("n1", 1024)
	s.get("/apps/"+id+"/appattempts").has("appAttempts.appAttempt.0.appAttemptState", "ALLOCATED")
	s.get("/apps/"+id).has("app.state", "ACCEPTED", "app.allocatedMB", 1024, "app.runningContainers", 1,
		"app.resourceRequests.0.numContainers", 3, "app.resourceRequests.0.capability.memory", 1024)
}
