package schedule_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// plainSchedule is what the server makes of a yearly schedule that has only [acctest.TrueCommand].
func plainSchedule(name string) api.Schedule {
	return api.Schedule{
		Name: name, Cron: "@yearly", Overlap: api.OverlapSkip, MaxLatenessMs: 60_000,
		Application: api.Submission{
			Type: "YARN", Launch: api.Launch{Commands: api.Commands{Command: "true"}},
			Size: api.Size{MemoryMB: 256, VCores: 1}, Instances: 1, MaxAttempts: 1,
		},
	}
}

// fullSchedule has nothing at its default.
func fullSchedule(name string) api.Schedule {
	return api.Schedule{
		Name: name, Cron: "30 2 * * MON", TimeZone: "Europe/Berlin", Overlap: api.OverlapReplace, MaxLatenessMs: 7_200_000, Paused: true,
		Application: api.Submission{
			Name: "Weekly", Type: "report", Queue: "default", Priority: new(int32(3)), Tags: api.Tags{Tag: []string{"billing", "eu"}},
			Launch: api.Launch{
				Commands: api.Commands{Command: "sh run.sh"}, Environment: api.Entries{"A": "${b}"}, Files: api.Entries{"run.sh": "true\n"},
			},
			Size: api.Size{MemoryMB: 100, VCores: 2}, Instances: 3, MaxAttempts: 2, NodeLabel: "gpu",
			Locality: api.Locality{Nodes: []string{"local"}}, GraceSeconds: new(0.0),
			Timeouts: api.TimeoutSettings{Timeout: []api.TimeoutSetting{
				{Type: api.Lifetime, TotalSeconds: new(5400.0)}, {Type: api.QueueTime, TotalSeconds: new(0.5)},
				{Type: api.RunTime, TotalSeconds: new(3600.0)},
			}},
		},
	}
}

func putSchedule(h *acctest.Harness, s api.Schedule) {
	h.T.Helper()
	_, err := h.Client.PutSchedule(h.T.Context(), s)
	h.Must(err)
}

func schedule(h *acctest.Harness, name string) api.Schedule {
	h.T.Helper()
	s, err := h.Client.Schedule(h.T.Context(), name)
	h.Must(err)
	return s
}

// hasSchedules checks all the server's schedules, by name.
func hasSchedules(h *acctest.Harness, want ...api.Schedule) resource.TestCheckFunc {
	return func(*terraform.State) error {
		got, err := h.Client.Schedules(h.T.Context())
		for i := range got {
			got[i].Status = nil
		}
		if diff := cmp.Diff(append([]api.Schedule{}, want...), got); diff != "" {
			return fmt.Errorf("the server's schedules (-want +got):\n%s", diff)
		}
		return err
	}
}

// awaitRun returns a run of a schedule that has ended for the reason.
func awaitRun(h *acctest.Harness, name string, reason api.EndReason) (run api.App) {
	h.T.Helper()
	rmtest.Eventually(h.T, fmt.Sprintf("a run of %s ends as %s", name, reason), func() bool {
		runs, err := h.Client.Apps(h.T.Context(), api.AppFilter{Tags: []string{api.ScheduleTag(name)}})
		h.Must(err)
		i := slices.IndexFunc(runs, func(a api.App) bool { return a.State.Ended() && a.EndReason == reason })
		if i >= 0 {
			run = runs[i]
		}
		return i >= 0
	})
	return run
}

func TestScheduleIsEditedInPlaceAndItsDriftRepaired(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	full := func(lateness, lifetime, grace, tag string) string {
		return acctest.ScheduleBlock("job",
			fmt.Sprintf("cron = \"30 2 * * MON\"\ntime_zone = \"Europe/Berlin\"\noverlap = \"replace\"\npaused = "+
				"true\nmax_lateness = %q", lateness), `name = "Weekly"`, `type = "report"`, `queue = "default"`, `priority = 3`,
			fmt.Sprintf(`tags = ["eu", %q]`, tag), `command = "sh run.sh"`, `environment = { A = "$${b}", B = null }`,
			`files = { "run.sh" = "true\n" }`, `memory_mb = 100`, `vcores = 2`, `instances = 3`, `max_attempts = 2`, `node_label = "gpu"`,
			`locality = { nodes = ["local"], racks = [] }`,
			acctest.Lifetime(lifetime), `queue_timeout = "0.5s"`, `run_timeout = "PT1H"`, fmt.Sprintf("grace_period = %q", grace))
	}
	plain := acctest.ScheduleBlock("job", `cron = "@yearly"`, acctest.TrueCommand, `environment = {}`, `tags = []`,
		`run_timeout = "unlimited"`)
	step := func(outside func(), config string, action plancheck.ResourceActionType, want api.Schedule) resource.TestStep {
		return resource.TestStep{
			PreConfig:        outside,
			Config:           config,
			ConfigPlanChecks: acctest.Planned(acctest.ScheduleAction("job", action)),
			Check:            hasSchedules(h, want),
		}
	}
	renamed := plainSchedule("renamed")
	renamed.Cron, renamed.IntervalMs, renamed.Application.Master = "", 36500*86_400_000, true
	renamed.Application.Timeouts.Timeout = []api.TimeoutSetting{{Type: api.Lifetime, ExpiryTime: api.Unlimited}}
	master := strings.Replace(acctest.ScheduleBlock("job", `interval = "36500d"`, acctest.TrueCommand, `master = {}`,
		acctest.Lifetime("unlimited")), `name = "job"`, `name = "renamed"`, 1)
	const create, update = plancheck.ResourceActionCreate, plancheck.ResourceActionUpdate
	h.Run(
		step(nil, plain, create, plainSchedule("job")),
		step(nil, full("120m", "1.5h", "0ms", "Billing"), update, fullSchedule("job")),
		resource.TestStep{Config: full("2h", "90m", "0s", "BILLING"), PlanOnly: true},
		step(func() {
			drifted := fullSchedule("job")
			drifted.Application = plainSchedule("").Application
			putSchedule(h, drifted)
		}, full("2h", "90m", "0s", "BILLING"), update, fullSchedule("job")),
		step(nil, master, plancheck.ResourceActionDestroyBeforeCreate, renamed),
		step(func() { putSchedule(h, fullSchedule("renamed")) }, master, update, renamed),
		step(func() { h.Must(h.Client.DeleteSchedule(t.Context(), "renamed")) }, master, create, renamed),
	)
	h.Must(hasSchedules(h)(nil))
	h.ExpectNoDiagnostics()
}

func TestRefusedScheduleChangesNothing(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	putSchedule(h, fullSchedule("taken"))
	twin := acctest.ScheduleBlock("twin", `cron = "@yearly"`, acctest.TrueCommand)
	h.Run(resource.TestStep{
		Config: acctest.ScheduleBlock("taken", `cron = "@yearly"`, acctest.TrueCommand) +
			acctest.ScheduleBlock("lost", `cron = "@yearly"`, acctest.TrueCommand, `queue = "root.missing"`) +
			twin + strings.Replace(twin, `"twin"`, `"second"`, 1),
		ExpectError: acctest.Phrases("already exists"),
	})
	h.ExpectDiagnostic("apply error", "already exists", "terraform import yarn_schedule.<label> taken")
	h.ExpectDiagnostic("apply error", "already exists", `"twin"`)
	h.ExpectDiagnostic("apply error", "The schedule was refused", "root.missing")
	h.Must(hasSchedules(h, fullSchedule("taken"))(nil))
}

func TestUnconfirmedScheduleIsNotLost(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodPut {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusInternalServerError)
	})
	h.Run(resource.TestStep{
		Config:      acctest.ScheduleBlock("job", `cron = "@yearly"`, acctest.TrueCommand),
		ExpectError: acctest.Phrases("not confirmed", "tainted"),
	})
	h.Must(hasSchedules(h)(nil)) // the destroy has found it in the state
}

func TestImportedScheduleGeneratesConfigurationThatPlansClean(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	bare := api.Schedule{Name: "bare", IntervalMs: 90_000, Paused: true, Application: api.Submission{
		Launch: api.Launch{Commands: api.Commands{Command: "true"}}, Size: api.Size{MemoryMB: 64, VCores: 1}, Master: true,
	}}
	hcl := acctest.RequiredProviders + h.ProviderBlock()
	for _, s := range []api.Schedule{bare, fullSchedule("full")} {
		putSchedule(h, s)
		hcl += fmt.Sprintf("import {\nto = yarn_schedule.%[1]s\nid = %[1]q\nprovider = yarn\n}\n", s.Name)
	}
	w := acctest.EmptyWorkspace(t)
	w.Configure(hcl)
	w.Run("plan -generate-config-out=generated.tf")
	requests := h.RecordRequests()
	w.Configure(acctest.RequiredProviders + h.ProviderBlock())
	w.Run("import yarn_schedule.bare bare")
	w.Run("import yarn_schedule.full full")
	w.ExpectEmptyPlan()
	if sent := requests(); slices.ContainsFunc(sent, func(r string) bool { return !strings.HasPrefix(r, "GET ") }) {
		t.Errorf("the import sent %q", sent)
	}
	w.Run("destroy -auto-approve")
	h.Must(hasSchedules(h)(nil))
}

func TestScheduleIsValidatedBeforeAnyRequest(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	requests := h.CountRequests()
	const daily = `cron = "@daily"` + "\n"
	mistakes := map[string]string{
		acctest.ScheduleBlock("Upper", daily, acctest.TrueCommand):                    `"Upper" cannot name a schedule`,
		acctest.ScheduleBlock("a", `cron = "* * *"`, acctest.TrueCommand):             `"* * *" is not a cron expression`,
		acctest.ScheduleBlock("b", daily+`time_zone = "Berlin"`, acctest.TrueCommand): `"Berlin" is not a time zone`,
		acctest.ScheduleBlock("c", "", acctest.TrueCommand):                           "No attribute specified",
		acctest.ScheduleBlock("d", daily+`interval = "1h"`, acctest.TrueCommand):      "2 attributes specified",
		acctest.ScheduleBlock("e", "interval = \"1h\"\ntime_zone = \"UTC\"",
			acctest.TrueCommand): `"interval" cannot be specified when "time_zone"`,
		acctest.ScheduleBlock("f", `interval = 300`, acctest.TrueCommand):                      `"300" has no unit`,
		acctest.ScheduleBlock("g", `interval = "500ms"`, acctest.TrueCommand):                  `"500ms" is too short`,
		acctest.ScheduleBlock("h", daily+`max_lateness = "unlimited"`, acctest.TrueCommand):    "cannot be unlimited",
		acctest.ScheduleBlock("i", daily+`overlap = "queue"`, acctest.TrueCommand):             "overlap value must be one of",
		acctest.ScheduleBlock("j", daily, `command = " "`):                                     "the command is empty",
		acctest.ScheduleBlock("k", daily, acctest.TrueCommand, acctest.Lifetime("0s")):         `"0s" is zero`,
		acctest.ScheduleBlock("l", daily, acctest.TrueCommand, `files = { "../up" = "" }`):     `"../up" is not a plain path`,
		acctest.ScheduleBlock("m", daily, acctest.TrueCommand, `master = {}`, `instances = 2`): "a master runs once",
		acctest.ScheduleBlock("n", daily, acctest.TrueCommand, `grace_period = "2h"`):          `"2h" is longer than`,
	}
	h.Run(resource.TestStep{Config: strings.Join(slices.Collect(maps.Keys(mistakes)), ""), ExpectError: acctest.Phrases("Invalid")})
	for _, complaint := range mistakes {
		h.ExpectDiagnostic("validate error", complaint)
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("the provider sent %d requests", n)
	}
}

func TestSchedulesAreRefusedWithoutTheirFeature(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		switch r.URL.Path {
		case api.BasePath + "/info":
			_, _ = fmt.Fprint(w, `{"clusterInfo":{"hadoopVersion":"3.4.2"}}`)
		case api.BasePath + "/scheduler":
			_, _ = fmt.Fprint(w, `{"scheduler":{"schedulerInfo":{"type":"capacityScheduler"}}}`)
		default:
			t.Errorf("the provider sent %s %s", r.Method, r.URL)
		}
	})
	h.Run(resource.TestStep{
		Config: acctest.ScheduleBlock("job", `cron = "@daily"`, acctest.TrueCommand) + `
data "yarn_schedule" "job" { name = "job" }
data "yarn_applications" "runs" { schedule = "job" }`,
		ExpectError: acctest.Phrases("Not supported by this resource manager"),
	})
	h.ExpectDiagnostic("plan error", `yarn_schedule needs the server feature "schedules"`, "this Hadoop")
	h.ExpectDiagnostic("read error", `yarn_schedule needs the server feature "schedules"`)
	h.ExpectDiagnostic("read error", `a schedule's runs needs the server feature "schedules"`)
}

func TestScheduleTakesValuesThatAreKnownOnlyAtApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	config := func(lifetime, tag string) string {
		return fmt.Sprintf(`
resource "terraform_data" "late" {
  input = { cron = "@yearly", zone = "UTC", every = "36500d", paused = true, tag = %q, application = { command = "true", lifetime = %q } }
}
locals { late = terraform_data.late.output }
resource "yarn_schedule" "whole" {
  name        = "whole"
  interval    = local.late.every
  paused      = local.late.paused
  application = local.late.application
}`, tag, lifetime) + "\n" + acctest.ScheduleBlock("parts", "cron = local.late.cron\ntime_zone = local.late.zone",
			`command = local.late.application.command`, `lifetime = local.late.application.lifetime`, `tags = [local.late.tag]`,
			`environment = { A = local.late.zone }`, `master = local.late.paused ? {} : null`)
	}
	lifetimes := func(want float64) resource.TestCheckFunc {
		return acctest.AfterApply(func(*terraform.State) {
			for _, name := range []string{"whole", "parts"} {
				if work := schedule(h, name).Application; *work.Timeouts.Timeout[0].TotalSeconds != want || work.Size.MemoryMB != 256 {
					t.Errorf("%s submits %+v, want a lifetime of %v s and the default size", name, work, want)
				}
			}
		})
	}
	inPlace := acctest.Planned(acctest.ScheduleAction("whole", plancheck.ResourceActionUpdate),
		acctest.ScheduleAction("parts", plancheck.ResourceActionUpdate))
	h.Run(
		resource.TestStep{Config: config("1m", "a"), Check: lifetimes(60)},
		resource.TestStep{Config: config("2m", "A"), ConfigPlanChecks: inPlace, Check: lifetimes(120)},
	)
}

func TestRecurringReport(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	example := h.ExampleDir("recurring-report")
	variables := func(usefulFor string, workSeconds int, paused bool) config.Variables {
		return config.Variables{
			"every": config.StringVariable("1s"), "useful_for": config.StringVariable(usefulFor),
			"work_seconds": config.IntegerVariable(workSeconds), "paused": config.BoolVariable(paused),
		}
	}
	// The outputs follow the runs, but the schedule has nothing to change.
	quiet := []plancheck.PlanCheck{acctest.ScheduleAction("report", plancheck.ResourceActionNoop)}
	var good, late api.App
	h.Run(
		resource.TestStep{
			ConfigDirectory: example, ConfigVariables: variables("2m", 0, false), ExpectNonEmptyPlan: true,
			ConfigPlanChecks: resource.ConfigPlanChecks{PostApplyPostRefresh: quiet},
			Check: acctest.AfterApply(func(*terraform.State) {
				runs := schedule(h, "cdr-report").Status.Runs
				rmtest.Eventually(t, "there is one more run", func() bool { return schedule(h, "cdr-report").Status.Runs > runs })
				good = awaitRun(h, "cdr-report", api.EndSucceeded)
			}),
		},
		resource.TestStep{
			ConfigDirectory: example, ConfigVariables: variables("1.5s", 600, false), ExpectNonEmptyPlan: true,
			ConfigPlanChecks: acctest.Planned(acctest.ScheduleAction("report", plancheck.ResourceActionUpdate)),
			Check: acctest.AfterApply(func(*terraform.State) {
				runs := schedule(h, "cdr-report").Status.Runs
				rmtest.Eventually(t, "there is one more run", func() bool { return schedule(h, "cdr-report").Status.Runs > runs })
				late = awaitRun(h, "cdr-report", api.EndLifetime)
			}),
		},
		resource.TestStep{
			// The last run ends by itself, so that the outputs hold still.
			PreConfig: func() {
				s := schedule(h, "cdr-report")
				s.Paused = true
				putSchedule(h, s)
				rmtest.Eventually(t, "no run is going", func() bool {
					return !slices.ContainsFunc(h.AppsNamed("cdr-report"), func(a api.App) bool { return !a.State.Ended() })
				})
			},
			ConfigDirectory: example, ConfigVariables: variables("1.5s", 600, true),
			Check: func(s *terraform.State) error {
				status := schedule(h, "cdr-report").Status
				return resource.ComposeAggregateTestCheckFunc(
					acctest.HasAttributes("data.yarn_schedule.report", "paused", "true", "next_time", "", "user", late.User,
						"last_application_id", status.LastApplicationID, "last_time", tfutil.TimestampOfMillis(status.LastTime).ValueString(),
						"last_problem", status.LastProblem, "runs", fmt.Sprint(len(h.AppsNamed("cdr-report"))),
						"skipped", fmt.Sprint(status.Skipped), "missed", fmt.Sprint(status.Missed), "refused", "0"),
					acctest.HasAttributes("data.yarn_applications.ended", "applications.0.id", status.LastApplicationID,
						"applications.0.end_reason", "LIFETIME"),
				)(s)
			},
		},
	)
	if out := stdoutOf(h, good.ID); !acctest.Phrases("report for 2", "Z: started", "Z: done").MatchString(out) {
		t.Errorf("the report printed %q", out)
	}
}

func stdoutOf(h *acctest.Harness, id string) string {
	h.T.Helper()
	attempts, err := h.Client.Attempts(h.T.Context(), id)
	h.Must(err)
	chunk, err := h.Client.Log(h.T.Context(), attempts[0].ContainerID, api.Stdout, 0, 0)
	h.Must(err)
	return string(chunk.Data)
}
