package application_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// addLifetimePolicy adds root.team, with a default lifetime of 10m and a maximum of 1h, and its child new.
func addLifetimePolicy(h *acctest.Harness) {
	h.T.Helper()
	h.EditConf(api.ConfUpdate{Add: []api.QueueUpdate{
		{Path: "root.team", Params: api.Entries{
			"capacity": "1w", "default-application-lifetime": "600", "maximum-application-lifetime": "3600",
			"maximum-allocation-mb": "1024",
		}},
		{Path: "root.team.new", Params: api.Entries{"capacity": "1w"}},
	}})
}

func TestInheritedLifetimeNamesItsQueueAndCausesNoDiff(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	config := func(lines ...string) string {
		return `
resource "yarn_queue_tree" "all" {
  queues = {
    "root.default"  = { capacity = "1w" }
    "root.team"     = { capacity = "1w", default_lifetime = "10m", max_lifetime = "1h" }
    "root.team.new" = { capacity = "1w" }
  }
}
data "yarn_application" "inheriting" { application_id = yarn_application.inheriting.id }
` + acctest.Job("inheriting", acctest.LongSleep, append(lines, `queue = yarn_queue_tree.all.queues["root.team.new"].path`)...)
	}
	lasts := func(lifetime time.Duration, source string) resource.TestCheckFunc {
		return resource.ComposeTestCheckFunc(acctest.AfterApply(func(*terraform.State) { h.ExpectLifetime("inheriting", lifetime) }),
			acctest.HasAttributes("yarn_application.inheriting", "lifetime_source", source),
			acctest.HasAttributes("data.yarn_application.inheriting", "lifetime_source", source))
	}
	h.Run(
		resource.TestStep{
			Config: config(),
			Check: resource.ComposeTestCheckFunc(
				lasts(10*time.Minute, "root.team"),
				acctest.HasAttributes("yarn_application.inheriting", "lifetime", "")),
		},
		resource.TestStep{
			Config:      config(acctest.Lifetime("2h")),
			ExpectError: acctest.Phrases("lifetime of 2h is more than the 1h", "root.team.new"),
		},
		resource.TestStep{Config: config(acctest.Lifetime("30m")), Check: lasts(30*time.Minute, "")},
	)
	h.ExpectDiagnostic("plan", "The lifetime is 2h, and queue root.team.new allows 1h")
}

func TestLimitsThatCannotHoldAreRefusedWithTheirNumbers(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	addLifetimePolicy(h)
	w := h.NewWorkspace("")
	invalid := map[string]string{
		`lifetime = "0s"`:            `"0s" is zero`,
		`queue_timeout = "0m"`:       `"0m" is zero`,
		`run_timeout = "90"`:         `"90" has no unit`,
		`grace_period = "2h"`:        `"2h" is longer than 1h`,
		`adoption_key = "a,b"`:       `"a,b" cannot be a key`,
		`tags = ["terraform-key:x"]`: "belong to adoption_key",
		`on_destroy = "keep"`:        "on_destroy value must be one of",
	}
	var config string
	for line := range invalid {
		config += acctest.Job(fmt.Sprint("a", len(config)), "true", line)
	}
	w.Configure(config)
	out := w.Fail("validate")
	for _, want := range invalid {
		h.ExpectText(out, want)
	}

	w.Configure(acctest.Job("long", "true", `queue = "new"`, acctest.Lifetime("90m")) +
		acctest.Job("large", "true", `queue = "new"`, `memory_mb = 2048`))
	out = w.Fail("apply -auto-approve")
	h.ExpectText(out, `lifetime = "90m"`, "lifetime of 1h30m is more than the 1h")
	h.ExpectText(out, "memory_mb = 2048", "2048 MB is larger than the 1024")
	h.ExpectRuns("", 0)
}

func TestLimitsAreRefusedAtPlanWithoutTheirFeature(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	editReplies(h, map[string]func(map[string]any){"clusterInfo": func(info map[string]any) {
		info["features"] = []api.Feature{api.FeaturePlainCommands}
	}})
	w := h.NewWorkspace("")
	w.Configure(acctest.Job("old", acctest.LongSleep))
	w.Apply()
	w.Configure(acctest.Job("old", acctest.LongSleep, `run_timeout = "1h"`) +
		acctest.Job("new", acctest.LongSleep, `queue_timeout = "1h"`, `grace_period = "1m"`))
	out := w.Fail("plan")
	h.ExpectText(out, `run_timeout needs the server feature "queue-run-timeouts"`)
	h.ExpectText(out, `queue_timeout needs the server feature "queue-run-timeouts"`)
	h.ExpectText(out, `grace_period needs the server feature "grace"`)
}

func TestQueueTimeoutEndsAWaitAndRunTimeoutIgnoresIt(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 4}})
	h.SubmitOutside("holder", acctest.LongSleep, acctest.WithMemory(1024))
	h.AwaitAppState("holder", api.AppRunning)
	config := acctest.Job("starved", "true", `queue_timeout = "500ms"`) + acctest.Job("patient", "sleep 0.2", `run_timeout = "8s"`)
	h.Run(
		resource.TestStep{Config: config},
		resource.TestStep{
			PreConfig: func() {
				rmtest.Eventually(t, "it has queued for longer than it may run", func() bool { return h.OnlyApp("patient").ElapsedMs > 8500 })
				h.KillOutside("holder")
				rmtest.Eventually(t, "it has ended", func() bool { return h.OnlyApp("patient").State.Ended() })
			},
			RefreshState: true,
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("yarn_application.starved", "state", "KILLED", "end_reason", "QUEUE_TIME", "exit_code", ""),
				acctest.HasAttributes("yarn_application.patient", "end_reason", "SUCCEEDED")),
		},
	)
}

// The server's own grace period is too short to save anything.
func TestJobSavesItsWorkInTheGracePeriodAndStillCountsAsTimedOut(t *testing.T) {
	h := acctest.New(t, rmtest.Options{Grace: time.Millisecond})
	trapped, saved := h.NewMarker(), h.NewMarker()
	saver := fmt.Sprintf(`save() { sleep 0.3; %s; exit 0; }; trap save TERM; %s; %s & wait`,
		saved.Add(), trapped.Add(), acctest.LongSleep)
	config := func(lines ...string) string {
		return acctest.Job("timed_out", saver, lines...) + acctest.Job("killed", saver, `grace_period = "5m"`) +
			acctest.Job("failed", "exit 1") +
			acctest.Job("drifted", acctest.LongSleep, `run_timeout = "1h"`, `queue_timeout = "1h"`, `grace_period = "1s"`)
	}
	h.Run(
		resource.TestStep{Config: config(`run_timeout = "1h"`)},
		resource.TestStep{
			PreConfig: func() {
				rmtest.Eventually(t, "both have set their traps", func() bool { return trapped.Count() == 2 })
				h.AwaitAppState("timed_out", api.AppRunning)
				h.AwaitAppState("failed", api.AppFinished)
				h.KillOutside("killed")
				id := h.OnlyApp("drifted").ID
				_, err := h.Client.SetTimeout(t.Context(), id, api.TimeoutSetting{Type: api.RunTime, ExpiryTime: api.Unlimited})
				h.Must(err)
				h.Must(h.Client.SetGrace(t.Context(), id, nil))
			},
			Config: config(`run_timeout = "1ms"`, `grace_period = "5m"`),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("timed_out", plancheck.ResourceActionUpdate),
				acctest.JobAction("drifted", plancheck.ResourceActionUpdate)),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("yarn_application.killed", "end_reason", "KILLED"),
				acctest.HasAttributes("yarn_application.failed", "end_reason", "FAILED"),
				acctest.AfterApply(func(*terraform.State) {
					app := h.OnlyApp("drifted")
					if limitOf(app, api.RunTime) != time.Hour || app.GraceSeconds == nil || *app.GraceSeconds != 1 {
						t.Errorf("the limits were repaired to %+v", app)
					}
				})),
		},
		resource.TestStep{
			RefreshState: true,
			Check:        acctest.HasAttributes("yarn_application.timed_out", "final_status", "KILLED", "end_reason", "RUN_TIME"),
		},
	)
	saved.Expect("work was saved", 2)
	h.ExpectDiagnostic("plan warning", "already passed", "run_timeout", "ends the application")
}

func TestEveryAttributeOfAnApplicationMayBeUnknown(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	theirs := h.SubmitOutside("theirs", acctest.LongSleep)
	// Each value is unknown in the plan of the step that sets it.
	late := func(step int, lines ...string) string {
		for i, line := range lines {
			name, value, _ := strings.Cut(line, " = ")
			lines[i] = fmt.Sprintf("%s = [%s][terraform_data.zero%d.output]", name, value, step)
		}
		return strings.Join(lines, "\n") + "\n"
	}
	config := func(step int, inPlace ...string) string {
		return "resource \"terraform_data\" \"zero1\" { input = 0 }\n" +
			fmt.Sprintf("resource \"terraform_data\" \"zero2\" {\ninput = 0\ntriggers_replace = %d\n}\n", step) +
			"resource \"yarn_application\" \"late\" {\n" +
			late(1, `name = "late"`, `type = "ETL"`, fmt.Sprintf("command = %q", acctest.LongSleep), `environment = { A = "1" }`,
				`files = { a = "1" }`, `instances = 2`, `memory_mb = 64`, `vcores = 1`, `max_attempts = 2`, `tags = ["a"]`,
				`node_label = null`, `locality = { nodes = ["local"] }`, `triggers = { a = "1" }`,
				`secret_environment_wo_version = 1`) + late(2, inPlace...) +
			unknownMasterBlock(t, "[[]][terraform_data.zero1.output]") + "timeouts {\n" +
			late(2, `create = "5m"`, `update = "5m"`, `delete = "5m"`) + "}\n}\n" +
			acctest.Job("elements", acctest.LongSleep, `environment = { A = terraform_data.zero1.id }`,
				`tags = [terraform_data.zero1.id]`, `locality = { racks = [terraform_data.zero1.id] }`) +
			"resource \"yarn_application_timeout\" \"late\" {\n" + late(1, fmt.Sprintf("application_id = %q", theirs)) +
			late(2, fmt.Sprintf(`lifetime = "%dh"`, 3-step), `expires_at = null`, `expires_in = null`, `only_shorten = true`) + "}\n"
	}
	h.Run(
		resource.TestStep{Config: config(1, `queue = "default"`, `priority = 1`, `lifetime = "1h"`, `queue_timeout = "1h"`,
			`run_timeout = "1h"`, `grace_period = "1s"`, `wait_for = "running"`, `on_destroy = "kill"`, `on_create_timeout = "keep"`,
			`rerun = "never"`, `adoption_key = "late"`)},
		resource.TestStep{
			Config: config(2, `queue = "root.default"`, `priority = 2`, `lifetime = "2h"`, `queue_timeout = null`,
				`run_timeout = "60m"`, `grace_period = "0s"`, `wait_for = "running"`, `on_destroy = null`, `on_create_timeout = "kill"`,
				`rerun = "never"`, `adoption_key = "LATE"`),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("late", plancheck.ResourceActionUpdate)),
			Check:            acctest.HasAttributes("yarn_application.late", "queue_timeout", "", "on_destroy", "kill"),
		},
	)
	h.ExpectLifetime("late", 2*time.Hour)
	h.ExpectLifetime("theirs", time.Hour)
}
