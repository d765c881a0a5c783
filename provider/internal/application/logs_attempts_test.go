//go:build all

package application_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// loseSecondInstance runs three instances that each print a result. The second is lost with its node, and runs again.
func loseSecondInstance(h *acctest.Harness) (id string) {
	oneInstance := api.Size{MemoryMB: 256, VCores: 1}
	starts, release := h.NewMarker(), h.NewMarker()
	started := func(want int) {
		rmtest.Eventually(h.T, fmt.Sprint(want, " instances have started"), func() bool { return starts.Count() == want })
	}
	h.AddNode(rmtest.Node{Name: "first", Size: oneInstance})
	command := fmt.Sprintf("%s; %s; echo result $YARN_SHELL_ID", starts.Add(), release.Await())
	id = h.SubmitOutside("sweep", command, func(s *api.Submission) { s.Instances, s.MaxAttempts = 3, 2 })
	started(1)
	second := h.AddNode(rmtest.Node{Name: "second", Size: oneInstance})
	started(2)
	h.AddNode(rmtest.Node{Name: "third", Size: oneInstance})
	started(3)
	second.Stop()
	release.Set()
	h.AwaitAppState("sweep", api.AppFinished)
	return id
}

func TestLogsHaveEachInstanceFromWhicheverAttempt(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true, NodeTimeout: 10 * time.Second})
	id := loseSecondInstance(h)
	// As on a Hadoop that has dropped the first attempt.
	var dropFirst atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !dropFirst.Load() || !strings.HasSuffix(r.URL.Path, "/appattempts") {
			server.ServeHTTP(w, r)
			return
		}
		h.EditReply(w, r, server, func(reply map[string]any) {
			attempts := reply["appAttempts"].(map[string]any)
			attempts["appAttempt"] = attempts["appAttempt"].([]any)[1:]
		})
	})
	const logs = "data.yarn_application_logs."
	onlySecond := acctest.HasAttributes(logs+"second", "containers.#", "1", "containers.0.stdout", "result 2\n")
	h.Run(
		resource.TestStep{
			Config: logsBlock("all", id) + logsBlock("first", id, "attempt = 1") + logsBlock("second", id, "attempt = 2"),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes(logs+"all", "attempt", "2", "truncated", "false", "containers.#", "3",
					"containers.0.stdout", "result 1\n", "containers.1.stdout", "result 2\n", "containers.2.stdout", "result 3\n"),
				acctest.HasAttributes(logs+"first", "containers.#", "3", "containers.1.node", "second", "containers.1.stdout", ""),
				onlySecond,
			),
		},
		resource.TestStep{
			PreConfig: func() { dropFirst.Store(true) },
			Config:    logsBlock("all", id) + logsBlock("second", id, "attempt = 2"),
			Check:     resource.ComposeAggregateTestCheckFunc(acctest.HasAttributes(logs+"all", "attempt", "2"), onlySecond),
		},
	)
	printed := rmtest.MustRun(t, "logs", id, "--server", h.URL, "--token-file", h.TokenFile)
	h.ExpectText(printed, "[1] result 1", "[3] result 3", "[2, attempt 2] result 2")
}
