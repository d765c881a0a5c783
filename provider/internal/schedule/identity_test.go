//go:build all

package schedule_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestScheduleIsImportedByIdentity(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(
		resource.TestStep{
			Config: acctest.ScheduleBlock("job", `cron = "@yearly"`, acctest.TrueCommand, acctest.Lifetime("120s")),
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectIdentity("yarn_schedule.job", map[string]knownvalue.Check{"name": knownvalue.StringExact("job")}),
			},
		},
		resource.TestStep{
			ResourceName:    "yarn_schedule.job",
			ImportState:     true,
			ImportStateKind: resource.ImportBlockWithResourceIdentity,
		},
	)
}
