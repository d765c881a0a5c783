package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestSignalsReachAContainersProcesses(t *testing.T) {
	s := start(t, rmtest.Options{})
	app := s.awaitRunning(s.submit(`trap 'echo >$DIR/quit' QUIT; trap 'echo >$DIR/term' TERM
		echo >$DIR/ready; while :; do sleep 0.05; done`))
	s.awaitFile("ready")
	path := "/containers/" + containerOf(app, 1) + "/signal/"
	s.do("POST", path+"WAVE", nil).refused(400, api.CodeInvalid, "command", "GRACEFUL_SHUTDOWN")
	s.do("POST", path+"OUTPUT_THREAD_DUMP", nil).is(200)
	s.awaitFile("quit")
	s.do("POST", path+"graceful_shutdown", nil).is(200)
	s.awaitFile("term")
	s.do("POST", path+"FORCEFUL_SHUTDOWN", nil).is(200)
	equal(t, "exit code", s.awaitEnd(app, api.EndFailed).ExitCode, new(137))
	s.do("POST", path+"FORCEFUL_SHUTDOWN", nil).refused(409, api.CodeConflict, "containerid", "has ended")
}

func TestSignalIsDeliveredOnce(t *testing.T) {
	s, holder, _ := startWithCappedQueue(t)
	container := containerOf(holder, 1)
	path := "/containers/" + container + "/signal/GRACEFUL_SHUTDOWN"
	s.do("POST", path, nil).refused(409, api.CodeConflict, "containerid", "no process yet")
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: started(container)}).is(200)

	version, taken := s.work("n1").Version, make(chan api.Work, 1)
	go func() {
		work, _ := s.Client.NodeWork(t.Context(), "n1", "n1", version)
		taken <- work
	}()
	s.do("POST", path, nil).is(200)
	equal(t, "signals", (<-taken).Signals, []api.ContainerSignal{{ContainerID: container, Name: "SIGTERM"}})
	equal(t, "signals in the next poll", len(s.work("n1").Signals), 0)
}
