package httpapi_test

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestLogsAreListedOnAnAgentThatKnowsOnlyTheStreams(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 4096)
	id := s.submit("true")
	listed := make(chan string, 1)
	go func() { listed <- fmt.Sprint(s.Client.LogFiles(t.Context(), containerOf(id, 1))) }()
	replies := map[string]api.LogReply{
		"":         {Missing: `"" is not a log`},
		api.Stdout: {LogChunk: api.LogChunk{Size: 7}},
		api.Stderr: {LogChunk: api.LogChunk{Size: 3}},
	}
	rmtest.Eventually(t, "the logs are listed", func() bool {
		for _, request := range s.work("n1").LogRequests {
			s.do("POST", "/nodes/n1/logs/"+request.ID, replies[request.Name])
		}
		return len(listed) > 0
	})
	equal(t, "the list", <-listed, "[{stderr 3} {stdout 7}] <nil>")
}
