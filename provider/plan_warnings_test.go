package provider_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// These edits have an effect that their diff does not show.
func TestPlanWarnsOfWhatADiffHides(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.EditConf(api.ConfUpdate{Add: api.List[api.QueueUpdate]{
		{Path: "root.tight", Params: api.Entries{"maximum-application-lifetime": "600"}},
	}})
	_, err := h.Client.PutSchedule(t.Context(), api.Schedule{Name: "nightly", Cron: "@daily", Application: api.Submission{
		Size: api.Size{MemoryMB: 256, VCores: 1}, Launch: api.Launch{
			Commands: api.Commands{Command: "true"}, Secrets: api.Entries{"KEY": "x"},
		},
	}})
	h.Must(err)
	w := h.NewWorkspace("")
	w.Configure(acctest.Job("mover", acctest.LongSleep, `queue = "root.default"`))
	w.Apply()

	id := h.SubmitOutside("theirs", acctest.LongSleep)
	w.Configure(acctest.Job("mover", acctest.LongSleep, `queue = "root.tight"`) +
		acctest.Job("theirs", acctest.LongSleep, `triggers = { run = 2 }`) + `
resource "yarn_schedule" "nightly" {
  name        = "nightly"
  cron        = "@hourly"
  application = { command = "true" }
}`)
	w.Run("import yarn_schedule.nightly nightly")
	w.Run("import yarn_application.theirs " + id)
	out := w.Run("plan")
	h.ExpectText(out, "The lifetime is unlimited, and queue root.tight allows 10m")
	h.ExpectText(out, "The schedule's secrets will be removed")
	h.ExpectText(out, "The triggers are only recorded")
}
