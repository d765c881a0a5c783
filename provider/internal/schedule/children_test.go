package schedule_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestStepOfAScheduledRunIsListedAsItsChild(t *testing.T) {
	h := acctest.New(t, rmtest.Options{Binary: rmtest.Build(t)})
	config := acctest.ScheduleBlock("report", `interval = "1s"`,
		`command = "rmserver run --name step -- sleep 600"`, "submits_applications = true")
	h.Run(resource.TestStep{Config: config}, resource.TestStep{
		PreConfig: func() {
			rmtest.Eventually(t, "the run has submitted its step", func() bool {
				steps, err := h.Client.Apps(t.Context(), api.AppFilter{Name: "step"})
				h.Must(err)
				return len(steps) > 0 && strings.HasPrefix(steps[0].Tags, "child-of:")
			})
		},
		Config: config + `
			data "yarn_applications" "runs" { schedule = "report" }
			data "yarn_applications" "steps" { parent = one(data.yarn_applications.runs.ids) }`,
		Check: resource.ComposeTestCheckFunc(
			resource.TestCheckResourceAttr("data.yarn_applications.steps", "applications.#", "1"),
			resource.TestCheckResourceAttr("data.yarn_applications.steps", "applications.0.name", "step")),
	})
}
