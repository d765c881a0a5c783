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

func logsBlock(name, id string, lines ...string) string {
	return fmt.Sprintf("data \"yarn_application_logs\" %q {\napplication_id = %q\n%s\n}\n", name, id, strings.Join(lines, "\n"))
}

func firstContainerOf(id string) string {
	return strings.Replace(id, "application", "container", 1) + "_01_000001"
}

func TestLogsAreBoundedAndAlwaysText(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	id := h.SubmitOutside("talker", `printf 'part %s €uro' $YARN_SHELL_ID; printf 'a\377\376b\000' >&2; exit $((YARN_SHELL_ID - 1))`,
		func(s *api.Submission) { s.Instances = 2 })
	flood := h.SubmitOutside("flood", `head -c 100000 /dev/zero | tr '\0' x; printf end`)
	stuck := h.SubmitOutside("stuck", "true", acctest.WithMemory(1<<20))
	h.AwaitAppState("talker", api.AppFinished)
	h.AwaitAppState("flood", api.AppFinished)

	const logs = "data.yarn_application_logs."
	h.Run(
		resource.TestStep{
			Config:      logsBlock("a", id, "attempt = 2") + logsBlock("b", id, fmt.Sprintf("container_id = %q", firstContainerOf(flood))),
			ExpectError: acctest.Phrases("Cannot read the logs"),
		},
		resource.TestStep{
			Config: logsBlock("whole", id) + logsBlock("tail", id, "tail_bytes = 5") + logsBlock("few", id, "limit = 1") +
				logsBlock("one", id, fmt.Sprintf("container_id = %q", firstContainerOf(id))) + logsBlock("flood", flood) +
				logsBlock("stuck", stuck),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes(logs+"whole", "attempt", "1", "truncated", "false", "containers.#", "2",
					"containers.0.stdout", "part 1 €uro", "containers.1.stdout", "part 2 €uro", "containers.1.stderr", "a\uFFFDb\x00",
					"containers.1.stderr_bytes", "5", "containers.1.instance", "2", "containers.1.exit_code", "1",
					"containers.1.node", "local", "containers.1.problem", ""),
				// The cut falls inside the euro sign.
				acctest.HasAttributes(logs+"tail", "truncated", "true", "containers.0.stdout", "uro", "containers.0.stdout_bytes", "13",
					"containers.0.stdout_truncated", "true", "containers.0.stderr_truncated", "false"),
				acctest.HasAttributes(logs+"few", "truncated", "true", "containers.#", "1"),
				acctest.HasAttributes(logs+"one", "truncated", "false", "containers.#", "1", "containers.0.id", firstContainerOf(id)),
				acctest.HasAttributes(logs+"flood", "truncated", "true", "containers.0.stdout", strings.Repeat("x", 16<<10-3)+"end"),
				acctest.HasAttributes(logs+"stuck", "truncated", "false", "containers.#", "0"),
			),
		},
	)
	h.ExpectDiagnostic("read error", "has no attempt 2; its latest is 1")
	h.ExpectDiagnostic("read error", "has no container "+firstContainerOf(flood))
}

func TestLogsOnALostNodeWarnAndFailNoPlan(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true, NodeTimeout: 3 * time.Second})
	node := h.AddNode(rmtest.Node{Name: "far"})
	id := h.SubmitOutside("job", "echo hello")
	rmtest.Eventually(t, "the job has ended", func() bool { return h.OnlyApp("job").State.Ended() })
	node.Stop()
	rmtest.Eventually(t, "the node is lost", func() bool {
		nodes, err := h.Client.Nodes(t.Context())
		h.Must(err)
		return nodes[0].State == api.NodeLost
	})
	h.Run(resource.TestStep{Config: logsBlock("job", id), Check: resource.ComposeAggregateTestCheckFunc(
		acctest.HasAttributes("data.yarn_application_logs.job", "containers.0.stdout", "", "containers.0.stderr_bytes", ""),
		resource.TestMatchResourceAttr("data.yarn_application_logs.job", "containers.0.problem",
			acctest.Phrases("node far, which is lost")),
	)})
	h.ExpectDiagnostic("read warning", "Some logs cannot be read", "node far")
}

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
	h := acctest.New(t, rmtest.Options{NoNode: true, NodeTimeout: 3 * time.Second})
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
	printed := rmtest.MustRun(t, "logs", id, "--endpoint", h.URL, "--token-file", h.TokenFile)
	h.ExpectText(printed, "[1] result 1", "[3] result 3", "[2, attempt 2] result 2")
}
