package application_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const waitUntilFinished = `wait_for = "finished"`

func TestJobThatTakesAnOutputRunsAgainOnlyWithItsSource(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 2})
	w, runs := h.NewWorkspace(""), h.NewMarker()
	configure := func(firstOnDestroy, secondOnDestroy string) {
		w.Configure(acctest.Job("first", "echo 42; echo slow >&2", waitUntilFinished, fmt.Sprintf("on_destroy = %q", firstOnDestroy)) +
			`data "yarn_application_logs" "first" { application_id = yarn_application.first.id }` + "\n" +
			acctest.Job("second", `[ -n "$ROWS" ] && `+runs.Add(), waitUntilFinished, fmt.Sprintf("on_destroy = %q", secondOnDestroy),
				`environment = { ROWS = data.yarn_application_logs.first.containers[0].stdout, DAY = "monday" }`,
				`files = { notes = data.yarn_application_logs.first.containers[0].stderr }`))
	}
	configure("kill", "kill")
	w.Apply()

	configure("wait", "wait")
	w.Run("plan -replace=yarn_application.first", "yarn_application.second must be replaced")
	w.Run("plan -out=saved", "is no reason to run", "changes in place")
	w.Run("apply saved")
	runs.Expect("the second job ran", 1)

	h.SubmitOutside("filler", "true")
	forgetEnded(h, "first")
	configure("wait", "kill") // so that Terraform plans the second job again during the apply
	w.Run("plan -out=saved")
	w.Run("apply saved", "0 added, 1 changed")
	configure("kill", "kill")
	h.ExpectText(w.Apply(), "0 added, 1 changed")
	w.ExpectEmptyPlan()
	runs.Expect("the second job ran", 1)

	w.Write("main.tf", strings.Replace(w.Read("main.tf"), "monday", "tuesday", 1))
	w.Run("plan", "yarn_application.second must be replaced", "runs again without an input")
	w.Run("destroy -auto-approve", "2 destroyed")
}

// The plan cannot see that the text around the output is edited too. Of the two jobs that take it, one is also edited in place.
func TestInputThatTurnsOutToDifferStopsTheApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w, later := h.NewWorkspace(""), h.NewMarker()
	configure := func(onDestroy, unit string) {
		w.Configure(acctest.Job("first", "echo 42", waitUntilFinished, fmt.Sprintf("on_destroy = %q", onDestroy)) +
			`data "yarn_application_logs" "first" { application_id = yarn_application.first.id }` + "\n" +
			acctest.Job("second", "echo ${trimspace(data.yarn_application_logs.first.containers[0].stdout)} "+unit,
				"count = 2", fmt.Sprintf(`on_destroy = ["kill", %q][count.index]`, onDestroy)) +
			acctest.Job("last", later.Add()+" # "+unit, waitUntilFinished, "depends_on = [yarn_application.second]"))
	}
	configure("kill", "rows")
	w.Apply()

	configure("wait", "calls")
	w.Run("plan -out=saved")
	if out := w.Fail("apply saved", "Apply again"); strings.Count(out, "must run again") != 2 {
		t.Errorf("want an error for each of the two jobs:\n%s", out)
	}
	later.Expect("the job that depends on them ran", 1)
	h.ExpectText(w.Apply(), "3 added")
}

func TestJobThatIsRunAgainOnceForgottenWarnsOfAMissingInput(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 2})
	w := h.NewWorkspace(acctest.Job("first", "echo 42", waitUntilFinished) +
		`data "yarn_application_logs" "first" { application_id = yarn_application.first.id }` + "\n" +
		acctest.Job("second", "true", waitUntilFinished, `rerun = "if_forgotten"`,
			"environment = { ROWS = data.yarn_application_logs.first.containers[0].stdout }"))
	w.Apply()
	h.SubmitOutside("filler", "true")
	forgetEnded(h, "second")
	w.Run("plan", "yarn_application.second must be replaced", "runs again without an input")
}

func TestNullOrUnknownInputOfOtherOriginRunsAJobAgain(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	config := func(onDestroy, debug, version string) string {
		return acctest.Job("other", "echo 42", waitUntilFinished, fmt.Sprintf("on_destroy = %q", onDestroy)) +
			fmt.Sprintf("resource \"terraform_data\" \"version\" { input = %q }\n", version) +
			acctest.Job("toggled", "true", "environment = { DEBUG = "+debug+" }", "depends_on = [yarn_application.other]") +
			acctest.Job("upgraded", "true", "environment = { V = terraform_data.version.output }", "depends_on = [yarn_application.other]",
				"lifecycle { create_before_destroy = true }")
	}
	w := h.NewWorkspace(config("kill", `"yes"`, "one"))
	w.Apply()
	w.Configure(config("wait", "null", "two"))
	w.RunQuietly("apply -auto-approve", "yarn_application.toggled must be replaced", "yarn_application.upgraded must be replaced")
}

func TestExampleOfTheLogsOutlivesItsJob(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 2})
	example, err := os.ReadFile(acctest.RepoPath("examples/data-sources/yarn_application_logs/data-source.tf"))
	h.Must(err)
	counting := func(command string) string {
		return strings.Replace(string(example), "wc -l < /data/calls.csv", command, 1)
	}
	w := h.NewWorkspace(counting("echo 41"))
	h.ExpectText(w.Apply(), `rows = "41"`)
	w.Configure(counting("echo 43"))
	h.ExpectText(w.Apply(), "3 added", `rows = "43"`)

	h.SubmitOutside("filler", "true")
	forgetEnded(h, "count-rows")
	w.ExpectEmptyPlan()
	w.Run("destroy -auto-approve")
}
