package application_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestImportedApplicationHasTheStateOfACreatedOne(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueues(nil)
	h.Run(
		resource.TestStep{Config: acctest.Job("full", acctest.LongSleep, `wait_for = "running"`, `type = "ETL"`, `queue = "root.a"`,
			`priority = 4`, acctest.Lifetime("1h"), `environment = { A = "1" }`, `files = { "dir/a" = "text" }`, `instances = 2`,
			`memory_mb = 100`, `vcores = 2`, `max_attempts = 2`, `tags = ["x", "y"]`, `locality = { nodes = ["local"] }`,
			`queue_timeout = "1h"`, `run_timeout = "2h"`, `grace_period = "0s"`, `adoption_key = "full"`)},
		resource.TestStep{
			ResourceName:            "yarn_application.full",
			ImportState:             true,
			ImportStateVerify:       true,
			ImportStateVerifyIgnore: []string{"wait_for"},
		},
		resource.TestStep{
			ResourceName:  "yarn_application.full",
			ImportState:   true,
			ImportStateId: "full",
			ExpectError:   acctest.Phrases("is not an application id"),
		},
		resource.TestStep{
			ResourceName: "yarn_application.full", ImportState: true, ImportStateId: "application_1_0001",
			ExpectError: acctest.Phrases("Cannot import application_1_0001"),
		},
	)
}

func TestImportPlansNoReplacement(t *testing.T) {
	h := acctest.New(t, rmtest.Options{MasterTimeout: 10 * time.Minute})
	imports := acctest.ImportBlock("yarn_application.plain", h.SubmitOutside("plain", acctest.LongSleep, func(s *api.Submission) {
		s.Queue, s.Tags.Tag = "default", []string{"Nightly"}
	})) +
		acctest.ImportBlock("yarn_application.master",
			h.SubmitOutside("master", acctest.LongSleep, func(s *api.Submission) { s.Master = true })) +
		acctest.ImportBlock("yarn_application.triggered", h.SubmitOutside("triggered", acctest.LongSleep)) +
		acctest.ImportBlock("yarn_application.secret",
			h.SubmitOutside("secret", acctest.LongSleep, func(s *api.Submission) { s.Launch.Secrets = api.Entries{"A": "b"} }))
	config := func(day string) string {
		return imports + acctest.Job("plain", acctest.LongSleep, `queue = "default"`, `tags = ["Nightly"]`) +
			acctest.Job("master", acctest.LongSleep, `master {}`) +
			acctest.Job("secret", acctest.LongSleep, `secret_environment_wo_version = 7`) +
			acctest.Job("triggered", acctest.LongSleep, fmt.Sprintf("triggers = { day = %q }", day))
	}
	h.Run(
		resource.TestStep{
			Config: config("monday"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("plain", plancheck.ResourceActionNoop),
				acctest.JobAction("master", plancheck.ResourceActionNoop),
				acctest.JobAction("triggered", plancheck.ResourceActionUpdate), acctest.JobAction("secret", plancheck.ResourceActionUpdate)),
		},
		resource.TestStep{
			Config:           config("tuesday"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("triggered", plancheck.ResourceActionReplace)),
		},
	)
	h.ExpectEnd("plain", api.EndKilled)
	h.ExpectEnd("master", api.EndKilled)
}

func TestApplicationImportedByCommandIsKeptAndThenDestroyed(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	id := h.SubmitOutside("theirs", acctest.LongSleep, func(s *api.Submission) { s.Launch.Environment = api.Entries{"A": "1"} })
	w := h.NewWorkspace("")
	w.Configure(acctest.Job("theirs", acctest.LongSleep, `environment = { A = "1" }`))
	w.Run("import yarn_application.theirs " + id)
	w.ExpectEmptyPlan()
	w.Run("destroy -auto-approve")
	h.ExpectEnd("theirs", api.EndKilled)
}

// submitVariety submits applications that between them use every field, and returns their ids.
func submitVariety(h *acctest.Harness) []string {
	addLifetimePolicy(h)
	ids := []string{
		h.SubmitOutside("", acctest.LongSleep),
		h.SubmitOutside("ended", "exit 3"),
		h.SubmitOutside("inherits", acctest.LongSleep, func(s *api.Submission) { s.Queue, s.Master = "new", true }),
		h.SubmitOutside("full", "echo \"${A}\" %{x}\n"+acctest.LongSleep, func(s *api.Submission) {
			s.Type, s.Priority, s.Instances, s.MaxAttempts, s.GraceSeconds = "ETL", new(int32(2)), 2, 3, new(0.0)
			s.Tags.Tag, s.Locality.Nodes = []string{"Nightly", "terraform-key:full"}, []string{"local"}
			s.Launch.Environment = api.Entries{"A": ""}
			s.Launch.Files = api.Entries{"conf/a.json": "{ }\n"}
			s.Launch.Secrets = api.Entries{"B": "2"}
			for _, kind := range []api.TimeoutType{api.Lifetime, api.QueueTime, api.RunTime} {
				s.Timeouts.Timeout = append(s.Timeouts.Timeout, api.TimeoutSetting{Type: kind, TotalSeconds: new(3600.5)})
			}
		}),
	}
	h.AwaitAppState("ended", api.AppFinished)
	return ids
}

func TestGeneratedConfigurationOfApplicationsPlansClean(t *testing.T) {
	h := acctest.New(t, rmtest.Options{MasterTimeout: 10 * time.Minute})
	var imports string
	ids := submitVariety(h)
	for i, id := range ids {
		imports += acctest.ImportBlock(fmt.Sprint("yarn_application.a", i), id) +
			acctest.ImportBlock(fmt.Sprint("yarn_application_timeout.a", i), id)
	}
	w := h.NewWorkspace("")
	w.Write("imports.tf", imports)
	w.Run("plan -generate-config-out=generated.tf")
	w.ExpectOnlyImports(2 * len(ids))
	h.ExpectNoText("the configuration", w.Read("generated.tf"), "terraform-key:")
}
