package application_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func isSubmission(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Path == api.BasePath+"/apps"
}

func TestJobRunsOnceUntilItIsTriggered(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 1})
	var submissions atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isSubmission(r) {
			submissions.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	runs := h.NewMarker()
	config := func(lines ...string) string {
		return acctest.Job("once", runs.Add(), append(lines, `wait_for = "finished"`)...)
	}
	succeeded := func(times int) resource.TestCheckFunc {
		return resource.ComposeTestCheckFunc(
			acctest.HasAttributes("yarn_application.once", "state", "FINISHED", "final_status", "SUCCEEDED", "end_reason", "SUCCEEDED",
				"exit_code", "0", "effective_queue", "root.default", "expiry_time", ""),
			acctest.AfterApply(func(*terraform.State) {
				runs.Expect("the job ran", times)
				if got := int(submissions.Load()); got != times {
					t.Errorf("the server received %d submissions, want %d", got, times)
				}
			}))
	}
	h.Run(
		resource.TestStep{Config: config(), Check: succeeded(1)},
		resource.TestStep{
			PreConfig:        func() { forgetEnded(h, "once") },
			Config:           config(),
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectEmptyPlan()),
			Check:            succeeded(1),
		},
		resource.TestStep{
			Config:           config(`triggers = { day = "tuesday" }`),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("once", plancheck.ResourceActionReplace)),
			Check:            succeeded(2),
		},
	)
	h.ExpectNoDiagnostics()
}

func TestJobForgottenBeforeItsEndWasSeenHasAnUnknownOutcome(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 1})
	h.Run(
		resource.TestStep{
			Config: acctest.Job("lost", acctest.LongSleep, `wait_for = "running"`),
			Check: acctest.HasAttributes("yarn_application.lost", "state", "RUNNING", "final_status", "", "end_reason", "",
				"exit_code", ""),
		},
		resource.TestStep{
			PreConfig: func() {
				h.KillOutside("lost")
				forgetEnded(h, "lost")
			},
			Config:           acctest.Job("lost", acctest.LongSleep, `wait_for = "running"`),
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectEmptyPlan()),
			Check: acctest.HasAttributes("yarn_application.lost", "state", "", "final_status", "", "end_reason", "UNKNOWN",
				"exit_code", ""),
		},
	)
	h.ExpectDiagnostic("refresh warning", "outcome is unknown", "triggers")
}

func TestDestroySucceedsWhateverBecameOfTheJob(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 4})
	trapped := h.NewMarker()
	config := acctest.Job("forgotten", acctest.LongSleep) + acctest.Job("finished", "true", `wait_for = "finished"`) +
		acctest.Job("killed", acctest.LongSleep) + acctest.Job("late", acctest.LongSleep) +
		acctest.Job("stubborn", "trap '' TERM; "+trapped.Add()+"; "+acctest.LongSleep)
	h.Run(
		resource.TestStep{Config: config},
		resource.TestStep{
			PreConfig: func() {
				h.KillOutside("forgotten")
				for range 3 {
					h.SubmitOutside("filler", "true")
				}
				h.KillOutside("killed")
				rmtest.Eventually(t, "the history has moved on", func() bool { return len(h.AppsNamed("forgotten")) == 0 })
				rmtest.Eventually(t, "the job ignores SIGTERM", func() bool { return trapped.Count() == 1 })
			},
			Config:           "# nothing",
			ConfigPlanChecks: acctest.Planned(acctest.BeforeApply(func(plancheck.CheckPlanRequest) { h.KillOutside("late") })),
			Check:            acctest.AfterApply(func(*terraform.State) { h.ExpectEnd("stubborn", api.EndKilled) }),
		},
	)
}

func TestDestroyWaitsForTheEndUntilItsTimeout(t *testing.T) {
	h := acctest.New(t, rmtest.Options{Grace: 10 * time.Minute})
	trapped, release := h.NewMarker(), h.NewMarker()
	h.Run(
		resource.TestStep{
			Config: acctest.Job("saving", "trap '' TERM; "+trapped.Add()+"; "+release.Await(), `timeouts { delete = "1s" }`),
		},
		resource.TestStep{
			PreConfig:   func() { rmtest.Eventually(t, "the job ignores SIGTERM", func() bool { return trapped.Count() == 1 }) },
			Config:      "# nothing",
			ExpectError: acctest.Phrases("had not ended within 1s", "timeouts.delete"),
		},
		resource.TestStep{
			PreConfig: func() {
				release.Set()
				h.AwaitAppState("saving", api.AppKilled)
			},
			Config:           "# nothing",
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("saving", plancheck.ResourceActionDestroy)),
		},
	)
}

func TestDependentStartsOnlyAfterSuccess(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	repaired, migrated := h.NewMarker(), h.NewMarker()
	script := fmt.Sprintf(`if [ "$YARN_SHELL_ID" = 2 ] && [ ! -e '%s' ]; then seq 100 >&2; printf 'no such table \377\033\n' >&2; exit 3; fi; sleep 0.3; %s`,
		repaired.Path, migrated.Add())
	config := acctest.Job("migrate", script, `instances = 2`, `wait_for = "finished"`) +
		acctest.Job("serve", acctest.LongSleep, `wait_for = "running"`, `depends_on = [yarn_application.migrate]`)
	h.Run(
		resource.TestStep{Config: config, ExpectError: acctest.Phrases("did not succeed")},
		resource.TestStep{
			PreConfig: func() {
				failed := h.OnlyApp("migrate")
				h.ExpectDiagnostic("apply error", failed.ID, "ended as FAILED, with exit code 3", failed.Diagnostics,
					"The end of stderr", "99 100 no such table \uFFFD Terraform", "tainted", "terraform untaint")
				if len(h.AppsNamed("serve")) > 0 {
					t.Error("the dependent was submitted after a failure")
				}
				repaired.Set()
			},
			Config:           config,
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("migrate", plancheck.ResourceActionReplace)),
			Check: acctest.AfterApply(func(*terraform.State) {
				first, second := h.AppsNamed("migrate")[0], h.OnlyApp("serve")
				if first.FinalStatus != api.StatusSucceeded || second.StartedTime < first.FinishedTime || second.State != api.AppRunning {
					t.Errorf("the dependent %+v did not follow the success of %+v", second, first)
				}
			}),
		},
	)
}

func TestOnlyWaitForDecidesWhetherAFailedJobFailsTheApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	release := h.NewMarker()
	config := func(waitFor string) string {
		return acctest.Job("flaky", release.Await()+"; exit 7", fmt.Sprintf("wait_for = %q", waitFor)) + acctest.Job("quick", "exit 1")
	}
	h.Run(
		resource.TestStep{Config: config("accepted")},
		resource.TestStep{
			Config: config("finished"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("flaky", plancheck.ResourceActionUpdate),
				acctest.BeforeApply(func(plancheck.CheckPlanRequest) { release.Set() })),
			ExpectError: acctest.Phrases("ended as FAILED, with exit code 7", "-replace"),
		},
		resource.TestStep{Config: config("finished"), ExpectError: acctest.Phrases("ended as FAILED, with exit code 7")},
		resource.TestStep{
			Config: config("accepted"),
			Check:  acctest.HasAttributes("yarn_application.flaky", "state", "FINISHED", "final_status", "FAILED", "exit_code", "7"),
		},
	)
	h.ExpectEnd("flaky", api.EndFailed)
	h.ExpectEnd("quick", api.EndFailed)
}

func TestInterruptedWaitIsResumedByTheNextApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var interrupted atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isSubmission(r) && !interrupted.Swap(true) {
			h.Interrupt() // at the worst moment
		}
		server.ServeHTTP(w, r)
	})
	release := h.NewMarker()
	config := acctest.Job("slow", release.Await(), `wait_for = "finished"`, `lifetime = "1h"`)
	h.Run(
		resource.TestStep{
			Config:             config,
			ExpectNonEmptyPlan: true,
			Check: func(s *terraform.State) error {
				h.ExpectDiagnostic("apply warning", "interrupted", "resumes the wait")
				return acctest.HasAttributes("yarn_application.slow", "id", h.OnlyApp("slow").ID)(s)
			},
		},
		resource.TestStep{
			Config: config,
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("slow", plancheck.ResourceActionUpdate),
				acctest.BeforeApply(func(plancheck.CheckPlanRequest) { release.Set() })),
			Check: acctest.HasAttributes("yarn_application.slow", "end_reason", "SUCCEEDED"),
		},
	)
	h.ExpectEnd("slow", api.EndSucceeded)
}

func TestUnconfirmedSubmissionLeavesItsIDInTheState(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var repaired atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if repaired.Load() || !isSubmission(r) && !isPoll(r) {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		http.Error(w, "the gateway lost the reply", http.StatusInternalServerError)
	})
	w := h.NewWorkspace(acctest.Job("limbo", acctest.LongSleep, `timeouts { create = "70ms" }`))
	w.Fail("apply -auto-approve", "lost the reply", "may or may not have been submitted", "untaint")
	repaired.Store(true)
	w.Run("untaint yarn_application.limbo")
	w.Run("apply -auto-approve", "0 added, 1 changed, 0 destroyed")
	h.ExpectText(w.Read("terraform.tfstate"), h.OnlyApp("limbo").ID)
}

func TestWaitOutlastsAnOutage(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var polls atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/apps/") && polls.Add(1) <= 3 {
			http.Error(w, "out of order", http.StatusInternalServerError)
			return
		}
		server.ServeHTTP(w, r)
	})
	h.Run(resource.TestStep{
		Config: acctest.Job("steady", "true", `wait_for = "finished"`),
		Check:  acctest.HasAttributes("yarn_application.steady", "end_reason", "SUCCEEDED"),
	})
	h.ExpectNoDiagnostics()
}

func TestCommandReceivesItsTextUnchanged(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(resource.TestStep{Config: `
locals { text = "a \"b\" 'c' $HOME {{d}} <é> &\n\\" }
resource "yarn_application" "echo" {
  name        = local.text
  command     = "printf %s \"$TEXT\" | cmp - conf/text && [ -z \"$${ABSENT+set}\" ]"
  environment = { TEXT = local.text, ABSENT = null }
  files       = { "conf/text" = local.text }
  wait_for    = "finished"
}`})
	h.ExpectEnd("a \"b\" 'c' $HOME {{d}} <é> &\n\\", api.EndSucceeded)
}

func TestRefusedSubmissionLeavesNothingBehind(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(
		resource.TestStep{
			Config:      acctest.Job("astray", "true", `queue = "root.nowhere"`),
			ExpectError: acctest.Phrases("The application was refused", `queue = "root.nowhere"`, "root.nowhere"),
		},
		resource.TestStep{
			Config:           acctest.Job("astray", "true"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("astray", plancheck.ResourceActionCreate)),
		},
	)
}

func TestWaitGivesUpOnAJobThatFitsNoNode(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 4}})
	h.Run(resource.TestStep{
		Config:      acctest.Job("huge", "true", `memory_mb = 2048`, `wait_for = "finished"`),
		ExpectError: acctest.Phrases("fits no node", "TOO_LARGE_FOR_ANY_NODE", "2048", "1024", "has killed the application"),
	})
}
