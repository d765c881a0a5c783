//go:build all

package application_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// These are rmserver's tests, unchanged.
func TestHadoopPassesTheTestsOfApplications(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){
		"text":            TestCommandReceivesItsTextUnchanged,
		"lifetime":        TestEditingLifetimeMovesTheDeadlineOfTheSameApplication,
		"spelling":        TestSpellingOfALifetimeIsNoChange,
		"drift":           TestDriftIsRepairedInPlace,
		"ended_meanwhile": TestJobThatEndsBetweenPlanAndApplyIsNoError,
		"wait_for":        TestOnlyWaitForDecidesWhetherAFailedJobFailsTheApply,
		"interrupt":       TestInterruptedWaitIsResumedByTheNextApply,
		"outage":          TestWaitOutlastsAnOutage,
		"lost_reply":      TestSubmissionWhoseReplyIsLostRunsOnce,
		"refusal":         TestRefusedSubmissionLeavesNothingBehind,
		"on_destroy":      TestOnDestroyKillsWaitsOrAbandons,
		"adoption":        TestAdoptedFailureFailsTheApplyAndThenRunsAgain,
		"only_shorten":    TestOnlyShortenNeverExtendsATighterLimit,
	} {
		t.Run(name, func(t *testing.T) {
			acctest.Substitute(t, onJobsHadoop(t))
			test(t)
		})
	}
}

func TestHadoopReleasesManageAnApplicationAlike(t *testing.T) {
	t.Parallel()
	t.Run("3.4.2", func(t *testing.T) {
		t.Parallel()
		manageAnApplication(onJobsHadoop(t))
	})
	for _, version := range []string{"3.3.6", "3.5.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			h := acctest.OnHadoop(t, acctest.StartHadoop(t, jobsHadoopOptions(version)))
			manageAnApplication(h)
			explainEachWait(h)
			runPlainCommands(h)
		})
	}
}

func manageAnApplication(h *acctest.Harness) {
	const address = "yarn_application.job"
	config := func(queue string, priority int, lifetime string) string {
		return acctest.IdleMaster("job", fmt.Sprintf("queue = %q\npriority = %d", queue, priority), acctest.Lifetime(lifetime),
			`tags = ["Nightly"]`)
	}
	is := func(queue string, priority int32, lifetime time.Duration) resource.TestCheckFunc {
		return func(s *terraform.State) error {
			if app := h.OnlyApp("job"); app.Queue != queue || app.Priority != priority {
				h.T.Errorf("the job is in %s with priority %d, want %s and %d", app.Queue, app.Priority, queue, priority)
			}
			h.ExpectLifetime("job", lifetime)
			return acctest.HasAttributes(address, "effective_queue", queue, "expiry_time", h.ExpiryAfter("job", lifetime))(s)
		}
	}
	h.Run(
		resource.TestStep{
			Config:      acctest.IdleMaster("astray", `queue = "nowhere"`) + acctest.IdleMaster("barred", `queue = "stopped"`),
			ExpectError: acctest.Phrases("The application was refused"),
		},
		resource.TestStep{Config: config("a", 1, "1h"), Check: is("root.a", 1, time.Hour)},
		resource.TestStep{Config: config("b", 5, "2h"), Check: is("root.b", 5, 2*time.Hour)},
		resource.TestStep{
			Config:      config("root.nowhere", 5, "2h"),
			ExpectError: acctest.Phrases("Cannot change", `"root.nowhere" is neither`),
		},
		resource.TestStep{Config: config("stopped", 5, "2h"), ExpectError: acctest.Phrases("Cannot change", "root.stopped is stopped")},
		resource.TestStep{
			PreConfig: func() { h.SetLifetimeOutside("job", 9*time.Hour) },
			Config:    config("b", 5, "2h") + acctest.ApplicationsBlock("b", `queue = "root.b"`, fmt.Sprintf("user = %q", h.HadoopUser)),
			Check: resource.ComposeTestCheckFunc(
				is("root.b", 5, 2*time.Hour),
				acctest.HasAttributes("data.yarn_applications.b", "ids.#", "1")),
		},
		resource.TestStep{Config: config("b", 5, "1ms")},
		resource.TestStep{
			RefreshState: true,
			Check: resource.ComposeTestCheckFunc(
				is("root.b", 5, time.Millisecond),
				acctest.HasAttributes(address, "state", "KILLED", "end_reason", "LIFETIME")),
		},
	)
	h.ExpectDiagnostic("apply error", "was refused", `"nowhere" is neither`)
	h.ExpectDiagnostic("apply error", "was refused", "stopped is stopped")
	h.ExpectDiagnostic("apply warning", "The new deadline ended the application")
}

func TestHadoopEndsAJobAfterTerraformHasExited(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	h.Run(
		resource.TestStep{
			Config: acctest.Job("running", acctest.LongSleep, acctest.Lifetime("5s")) +
				acctest.IdleMaster("queued", acctest.Lifetime("5s"), `queue = "cramped"`, `memory_mb = 4096`),
		},
		resource.TestStep{
			PreConfig: func() {
				h.AwaitAppState("running", api.AppKilled)
				h.AwaitAppState("queued", api.AppKilled)
			},
			RefreshState: true,
			Check: resource.ComposeTestCheckFunc(
				acctest.HasAttributes("yarn_application.running", "final_status", "KILLED", "end_reason", "LIFETIME"),
				acctest.HasAttributes("yarn_application.queued", "end_reason", "LIFETIME", "exit_code", "")),
		},
	)
	h.ExpectLifetime("running", 5*time.Second)
}

func TestHadoopNeverRunsAnApplicationWithoutItsLifetime(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	refusePuts(h, "/timeout")
	w := h.NewWorkspace("")
	w.Configure(acctest.IdleMaster("bounded", acctest.Lifetime("1h")))
	h.ExpectText(w.Fail("apply -auto-approve"), "lifetime could not be set", h.OnlyApp("bounded").ID+" has been killed")
	h.ExpectEnd("bounded", api.EndKilled)
	h.ExpectNoText("the state", w.Read("terraform.tfstate"), "application_")

	// If the kill is refused too, the state keeps the id, for the next apply to kill.
	refusePuts(h, "/timeout", "/state")
	w.Write("provider.tf", acctest.RequiredProviders+h.ProviderBlock())
	w.Configure(acctest.IdleMaster("loose", acctest.Lifetime("1h")))
	h.ExpectText(w.Fail("apply -auto-approve"), "may run without its limits", "yarn application -kill "+h.OnlyApp("loose").ID,
		"tainted")
	h.Endpoint = h.URL
	w.Write("provider.tf", acctest.RequiredProviders+h.ProviderBlock())
	w.Run("destroy -auto-approve")
	h.ExpectEnd("loose", api.EndKilled)
}

func TestHadoopsClampsAreWarnedOfAndAreNotDrift(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	config := func(lifetime string) string {
		return acctest.IdleMaster("greedy", `queue = "capped"`, acctest.Lifetime("9h"), `priority = 500`) +
			acctest.IdleMaster("edited", `queue = "capped"`, `max_attempts = 3`, acctest.Lifetime(lifetime))
	}
	h.Run(
		resource.TestStep{
			Config:      acctest.Job("fat", "true", `queue = "capped"`, `memory_mb = 2048`),
			ExpectError: acctest.Phrases("2048 MB is larger than the 1024 that queue root.capped"),
		},
		resource.TestStep{
			Config:      acctest.Job("wide", "true", `vcores = 5`),
			ExpectError: acctest.Phrases("5 vcores is larger than the 4 that the cluster"),
		},
		resource.TestStep{Config: config("1h")},
		resource.TestStep{Config: config("8h")},
	)
	h.ExpectRuns("fat", 0)
	h.ExpectDiagnostic("plan warning", "asks for 3 attempts, and gets the 2 that the cluster allows")
	h.ExpectDiagnostic("plan warning", "The lifetime is 9h, and queue root.capped allows 2h", "Hadoop will shorten it")
	for name, asked := range map[string]time.Duration{"greedy": 9 * time.Hour, "edited": 8 * time.Hour} {
		// Hadoop counts the maximum from a moment that it does not report, just before startedTime.
		app := h.OnlyApp(name)
		given, _ := app.Timeouts.Of(api.Lifetime).Expiry()
		lifetime := given.Sub(time.UnixMilli(app.StartedTime))
		h.ExpectDiagnostic("apply warning", "adjusted lifetime", h.ExpiryAfter(name, asked), h.ExpiryAfter(name, lifetime))
		if lifetime.Round(time.Minute) != 2*time.Hour {
			t.Errorf("%s has a lifetime of %v, want the queue's 2h", name, lifetime)
		}
	}
	h.ExpectDiagnostic("apply warning", "adjusted priority", "asked for 500 and was given 100")
	if got := h.OnlyApp("edited").Priority; got != 7 {
		t.Errorf("a job without a priority has %d, want its queue's default of 7", got)
	}
}

func TestWhatHadoopCannotDoIsRefusedAtPlan(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	w := h.NewWorkspace("")
	const noise = `files = { big = join("", [for pair in setproduct(range(100), range(40)) : sha256(join(" ", pair))]) }`
	for config, reason := range map[string]string{
		acctest.Job("j", "true", `queue_timeout = "5s"`):                                           "only timeout is lifetime",
		acctest.Job("j", "true", `run_timeout = "10s"`):                                            "only timeout is lifetime",
		acctest.Job("j", "true", `grace_period = "1m"`):                                            "one grace period for each node",
		acctest.Job("j", "true", acctest.Lifetime("unlimited")):                                    "never remove",
		acctest.Job("j", "true", `locality = { racks = ["/r"] }`):                                  "cannot prefer nodes",
		acctest.Job("j", "true", `secret_environment_wo = { A = "b" }`):                            "variables to its logs",
		acctest.Job("j", "true", `type = "a-type-of-21-letters!"`):                                 "would cut",
		acctest.Job("j", "true", `tags = ["größe"]`):                                               "only ASCII",
		acctest.Job("j", "true", noise):                                                            "put large files in HDFS",
		acctest.Job("j", "true", "master {\n"+localResource("a", "file:///a", "")+"\n}"):           "modification time",
		acctest.ScheduleBlock("j", `interval = "1h"`, acctest.TrueCommand):                         "submits nothing by itself",
		`resource "yarn_heartbeat_policy" "p" {}`:                                                  "fixed in yarn-site.xml",
		acctest.TimeoutBlock("t", "application_1_0001", "lifetime", "unlimited"):                   "never remove",
		acctest.ApplicationsBlock("runs", `schedule = "nightly"`) + `output "o" { value = "any" }`: "submits nothing by itself",
	} {
		w.Configure(config)
		h.ExpectText(w.Fail("plan"), conn.NotSupported, reason)
	}
}

func TestHadoopImportRecordsTheLaunchAndRunsNothing(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	id := h.SubmitOutside("theirs", acctest.LongSleep, acctest.MasterIn("a"), func(s *api.Submission) {
		s.Tags.Tag = []string{"Nightly"}
		s.Type = "ETL"
	})
	h.SetLifetimeOutside("theirs", time.Hour)
	config := func(command string) string {
		return acctest.ImportBlock("yarn_application.theirs", id) +
			acctest.Job("theirs", command, `master {}`, `queue = "root.a"`, `type = "ETL"`, `tags = ["Nightly"]`, `memory_mb = 512`,
				acctest.Lifetime("1h"))
	}
	h.Run(
		resource.TestStep{
			Config:           config(acctest.LongSleep),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("theirs", plancheck.ResourceActionUpdate)),
			Check: acctest.HasAttributes("yarn_application.theirs", "id", id, "command", acctest.LongSleep,
				"expiry_time", h.ExpiryAfter("theirs", time.Hour)),
		},
		resource.TestStep{
			PreConfig:        func() { h.ExpectRuns("theirs", 1) },
			Config:           config("sleep 601"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("theirs", plancheck.ResourceActionReplace)),
		},
	)
	h.ExpectDiagnostic("plan warning", "only recorded", id)
}
