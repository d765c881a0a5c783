//go:build all

package application_test

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// starveTheContainers fills a queue so that DistributedShell's master fits into it, and its instance does not.
func starveTheContainers(h *acctest.Harness) {
	const queueWait, wait = "data.yarn_queue_wait_time.tight", "data.yarn_application_wait_time.starved"
	const queueWaitBlock = `data "yarn_queue_wait_time" "tight" { queue = "root.tight" }` + "\n"
	awaitStarvation := func(name string) (app api.App) {
		rmtest.Eventually(h.T, name+" asks for its instance", func() bool {
			app = h.OnlyApp(name)
			return app.RunningContainers == 1 && app.Waiting
		})
		return app
	}
	atLeast := func(least int64, address, attribute string) resource.TestCheckFunc {
		return resource.TestCheckResourceAttrWith(address, attribute, func(value string) error {
			if got, _ := strconv.ParseInt(value, 10, 64); got < least {
				return fmt.Errorf("got %s, want at least %d", value, least)
			}
			return nil
		})
	}
	h.SubmitOutside("holder", acctest.LongSleep, acctest.MasterIn("tight"))
	id := h.SubmitOutside("starved", acctest.LongSleep, acctest.InQueue("tight"), acctest.WithMemory(500))
	waited := awaitStarvation("starved").ElapsedMs
	h.ExpectText(runCLI(h, "why").Stdout, id)

	user := fmt.Sprintf("user = %q", h.HadoopUser)
	job := func(lines ...string) string {
		return acctest.ImportBlock("yarn_application.starved", id) + dataBlock("yarn_application_wait_time", "starved", id) +
			acctest.Job("starved", acctest.LongSleep, append(lines, `queue = "root.tight"`, `memory_mb = 500`)...)
	}
	h.Run(
		resource.TestStep{
			Config: job() + queueWaitBlock + acctest.ApplicationsBlock("running", `states = ["RUNNING"]`, user) +
				acctest.ApplicationsBlock("accepted", `states = ["ACCEPTED"]`, `name = "starved"`),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("yarn_application.starved", "state", "ACCEPTED"),
				acctest.HasAttributes("data.yarn_applications.running", "ids.#", "0"),
				acctest.HasAttributes("data.yarn_applications.accepted", "ids.#", "1"),
				acctest.HasAttributes(queueWait, "oldest_waiter.application_id", id, "window_count", "2"),
				atLeast(waited, queueWait, "oldest_waiter.wait_ms"), atLeast(waited, queueWait, "p95_ms"), atLeast(waited, wait, "am_wait_ms")),
		},
		resource.TestStep{
			Config:      job(`wait_for = "running"`, `timeouts { update = "2s" }`),
			ExpectError: acctest.Phrases("Timed out waiting", "was not running"),
		},
		resource.TestStep{
			PreConfig: func() { h.KillOutside("holder") },
			Config:    job(`wait_for = "running"`),
			Check: func(s *terraform.State) error {
				if app := h.OnlyApp("starved"); app.RunningContainers != 2 {
					return fmt.Errorf("the apply has ended while the job has %d containers, want its master and its instance", app.RunningContainers)
				}
				return resource.ComposeTestCheckFunc(
					acctest.HasAttributes("yarn_application.starved", "state", "RUNNING"), atLeast(waited, wait, "am_wait_ms"))(s)
			},
		},
	)

	// Without its tag, the same master counts as a user's own. That runs once it has registered, and waits all the same.
	editSubmissions(h, func(_ string, body map[string]any) { delete(body, "application-tags") })
	own := acctest.Job("own", "true", `queue = "tight"`, `memory_mb = 700`, `wait_for = "running"`)
	h.Run(
		resource.TestStep{Config: own},
		resource.TestStep{
			PreConfig: func() { id = awaitStarvation("own").ID },
			Config:    own + queueWaitBlock,
			Check: func(s *terraform.State) error {
				h.ExpectText(runCLI(h, "why").Stdout, id)
				return acctest.HasAttributes(queueWait, "oldest_waiter.application_id", id, "oldest_waiter.wait_ms", "")(s)
			},
		},
	)
}
