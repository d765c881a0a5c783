package application_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestApplyAfterAKilledTerraformAdoptsAndAReplacementRunsAnew(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w, release := h.NewWorkspace(""), h.NewMarker()
	const untilFinished = `wait_for = "finished"`
	w.Configure(acctest.JobWithKey("live", acctest.LongSleep, untilFinished, acctest.Lifetime("1h")) +
		acctest.JobWithKey("done", release.Await(), untilFinished) +
		acctest.JobWithKey("edited", acctest.LongSleep, untilFinished) + acctest.JobWithKey("killed", acctest.LongSleep, untilFinished))
	apply, _ := w.Start("apply -auto-approve")
	rmtest.Eventually(t, "all are submitted", func() bool { return len(h.AppsNamed("")) == 4 })
	h.Must(apply.Process.Kill())
	_ = apply.Wait() // it reports the signal
	h.ExpectNoText("the state", w.Read("terraform.tfstate"), "application_")
	release.Set()
	h.AwaitAppState("done", api.AppFinished)
	h.KillOutside("killed")
	orphan := h.OnlyApp("edited").ID

	config := func(day string) string {
		const createFirst = `lifecycle { create_before_destroy = true }`
		return acctest.JobWithKey("live", acctest.LongSleep, acctest.Lifetime("2h")) +
			acctest.JobWithKey("done", release.Await(), untilFinished) +
			acctest.JobWithKey("edited", acctest.LongSleep, createFirst, fmt.Sprintf("triggers = { day = %q }", day)) +
			acctest.JobWithKey("killed", acctest.LongSleep, createFirst)
	}
	w.Configure(config("monday"))
	out := w.Apply()
	for _, name := range []string{"live", "done"} {
		h.ExpectText(out, h.OnlyApp(name).ID+" was submitted at", "nothing was submitted now")
		h.ExpectText(w.Read("terraform.tfstate"), h.OnlyApp(name).ID)
	}
	h.ExpectText(out, orphan+" has the key", "other launch settings")
	h.ExpectText(out, "but it was killed", "a new application is submitted")
	h.ExpectLifetime("live", 2*time.Hour)
	h.ExpectRuns("edited", 2)
	h.ExpectRuns("killed", 2)
	w.ExpectEmptyPlan()

	w.Configure(config("tuesday"))
	out = w.Apply("-replace=yarn_application.live", "-replace=yarn_application.done", "-replace=yarn_application.killed")
	h.ExpectRuns("live", 2)
	h.ExpectRuns("done", 2)
	h.ExpectRuns("edited", 3)
	// Created before it is destroyed, an unedited job adopts itself, and must then not kill itself.
	h.ExpectRuns("killed", 2)
	h.ExpectText(out, "was not run anew", "change triggers")
	if app := h.AppsNamed("killed")[0]; app.State.Ended() {
		t.Errorf("the application that replaced itself is %s", app.State)
	}
}

func TestAdoptedFailureFailsTheApplyAndThenRunsAgain(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w, repaired := h.NewWorkspace(""), h.NewMarker()
	w.Configure(acctest.JobWithKey("flaky", fmt.Sprintf("test -e '%s'", repaired.Path), `wait_for = "finished"`))
	w.Fail("apply -auto-approve")
	h.Must(os.Remove(w.Dir + "/terraform.tfstate"))
	repaired.Set()
	h.ExpectText(w.Fail("apply -auto-approve"), h.OnlyApp("flaky").ID, "ended as FAILED", "tainted")
	w.Apply()
	h.ExpectRuns("flaky", 2)
}

func TestSignalDuringTheWaitLeavesTheIDInTheState(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w := h.NewWorkspace("")
	w.Configure(acctest.Job("slow", acctest.LongSleep, `wait_for = "finished"`))
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(t, "the job is submitted", func() bool { return len(h.AppsNamed("slow")) == 1 })
	h.Must(apply.Process.Signal(os.Interrupt))
	_ = apply.Wait() // an interrupted apply exits with an error
	h.ExpectText(out.String(), "The wait was interrupted")
	h.ExpectText(w.Read("terraform.tfstate"), h.OnlyApp("slow").ID)
	h.ExpectNoText("the state", w.Read("terraform.tfstate"), "tainted")
}

func TestTwoResourcesCannotShareAnAdoptionKey(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(resource.TestStep{
		Config:      acctest.JobWithKey("twin", acctest.LongSleep, "count = 2"),
		ExpectError: acctest.Phrases("used twice", "count.index"),
	})
	h.ExpectRuns("twin", 1)
}
