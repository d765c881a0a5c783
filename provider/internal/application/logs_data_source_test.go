package application_test

import (
	"fmt"
	"strings"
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
