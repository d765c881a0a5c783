package application_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The web UI and the CLI warn from this record that the next apply will undo a change.
func TestTheServerIsToldWhatTerraformManages(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueues(nil)
	const abandon = `on_destroy = "abandon"`
	const timeout = `resource "yarn_application_timeout" "cap" {
  application_id = yarn_application.report.id
  lifetime       = "2h"
}
`
	step := func(config string, want map[string][]string) resource.TestStep {
		return resource.TestStep{Config: config, Check: acctest.AfterApply(func(*terraform.State) {
			if diff := cmp.Diff(want, h.OnlyApp("report").ManagedBy, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("after applying\n%s\nthe record differs (-want +got):\n%s", config, diff)
			}
		})}
	}
	h.Run(
		step(acctest.Job("report", acctest.LongSleep, abandon, acctest.Lifetime("1h")), map[string][]string{
			"yarn_application": {"LIFETIME"},
		}),
		step(acctest.Job("report", acctest.LongSleep, abandon, `priority = 1`)+timeout,
			map[string][]string{"yarn_application": {"priority"}, "yarn_application_timeout": {"LIFETIME"}}),
		step(acctest.Job("report", acctest.LongSleep, abandon, `priority = 1`), map[string][]string{"yarn_application": {"priority"}}),
		step(acctest.Job("other", acctest.LongSleep), nil),
	)
}
