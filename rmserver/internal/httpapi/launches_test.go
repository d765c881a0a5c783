package httpapi_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// largeFile is large enough to be content of its own.
var largeFile = strings.Repeat(private, 10_007)

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func withFile(text string) func(*api.Submission) {
	return func(sub *api.Submission) { sub.Launch.Files = api.Entries{"data": text} }
}

// placeALargeFile puts a container that waits on n1, and has largeFile, in the paths.
func (s *accessFixture) placeALargeFile() any {
	s.container = containerOf(s.callers[owner].submit("true", inQueue(ownersQueue), withFile(largeFile)), 1)
	return nil
}

func TestNodeReadsOnlyTheContentOfAContainerThatWaitsThere(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 8192)
	ctr := containerOf(s.submit("true", withFile(largeFile)), 1)
	other := largeFile + "of another application"
	s.submit("true", withFile(other))
	s.registerNode("n2", 8192)
	content := func(node, text string) reply {
		return s.as(api.Token{Node: node}).do("GET", "/nodes/"+node+"/launches/"+ctr+"/content/"+digestOf(text), nil)
	}

	equal(t, "the content", digestOf(content("n1", largeFile).body), digestOf(largeFile))
	content("n1", other).is(404)
	content("n2", largeFile).is(404)
	s.do("GET", "/nodes/n2/launches/"+ctr, nil).is(404)
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: started(ctr)}).is(200)
	content("n1", largeFile).is(404)
}

func TestWorkStaysSmallWhateverIsSubmitted(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.do("POST", "/nodes/n1/register", api.NodeRegistration{
		Identity: "n1", Size: api.Size{MemoryMB: 1 << 20, VCores: 1000}, Isolation: api.IsolationOn,
	}).is(200)
	const instances = 199
	for _, launch := range []api.Launch{
		{Files: api.Entries{"data": largeFile}},
		{Environment: api.Entries{"A": largeFile}},
		{Secrets: api.Entries{"A": largeFile}},
		{Environment: api.Entries{"A": largeFile[:4001]}, Secrets: api.Entries{"B": largeFile[:4001]}}, // is not stored as content
	} {
		s.submit("true", func(sub *api.Submission) {
			launch.Commands = sub.Launch.Commands
			sub.Launch, sub.Instances = launch, instances
		})
	}
	poll := s.get("/nodes/n1/work?identity=n1&fetches=true")
	containers := decode[[]api.WantedContainer](poll, "containers")
	equal(t, "the containers", len(containers), 4*instances)
	if len(poll.body) > 500_000 {
		t.Errorf("the work has %d bytes", len(poll.body))
	}
	for _, ctr := range containers {
		if ctr.FetchLaunch == (ctr.Launch != nil) {
			t.Fatalf("%s has fetchLaunch %v, and the launch %.100v", ctr.ID, ctr.FetchLaunch, ctr.Launch)
		}
	}
}

func TestAgentThatDoesNotFetchGetsEachLaunchWhole(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 8192)
	equal(t, "the containers of an idle node", len(s.work("n1").Containers), 0)
	text := strings.Repeat("<", 70_001)
	id := s.submit("true", withFile(text), func(sub *api.Submission) {
		sub.Instances, sub.Launch.Environment = 3, api.Entries{"A": text}
	})
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: started(containerOf(id, 1))}).is(200)

	poll := s.get("/nodes/n1/work?identity=n1")
	if len(poll.body) > 5*len(text) {
		t.Errorf("four copies of %d bytes take %d", len(text), len(poll.body))
	}
	var whole []bool
	for _, ctr := range decode[[]api.WantedContainer](poll, "containers") {
		whole = append(whole, ctr.Launch != nil && ctr.Launch.Files["data"] == text && ctr.Launch.Environment["A"] == text)
	}
	equal(t, "the containers that have their launch", whole, []bool{false, true, true})
}

func TestNodesExplanationOfAnExitCodeReachesTheApplication(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 8192)
	id := s.submit("true")
	reports := started(containerOf(id, 1))
	reports[0].Ended, reports[0].ExitCode, reports[0].Diagnostics = true, new(2), "It was refused a process."
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: reports}).is(200)
	contains(t, s.awaitEnd(id, api.EndFailed).Diagnostics, "exited with code 2 on node n1: It was refused a process.")
}
