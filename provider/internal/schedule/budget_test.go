package schedule_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestScheduleOverTheBudgetIsRefusedWithTheRemedy(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true, Flags: []string{"--user-schedules", "1"}})
	asAna := acctest.ProviderBlock(fmt.Sprintf("endpoints = [%q]", h.URL), fmt.Sprintf("token = %q", h.UserToken("ana")))
	yearly := func(name string) string { return acctest.ScheduleBlock(name, `cron = "@yearly"`, acctest.TrueCommand) }
	h.Run(resource.TestStep{Config: asAna + yearly("one") + yearly("two"), ExpectError: acctest.Phrases("The schedule was refused")})
	h.ExpectDiagnostic("apply error", "ana has reached the budget", "(1 of 1); delete 1", "--user-schedules")
	h.Must(hasSchedules(h)(nil))
}
