package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestOneApplyExplainsFiveStuckApplications(t *testing.T) {
	want := map[string]api.Reason{
		"wants-gpu":   api.ReasonNoMatchingLabel,
		"too-large":   api.ReasonTooLarge,
		"second-turn": api.ReasonMaxParallelApps,
		"over-cap":    api.ReasonQueueMaxCapacity,
		"whole-node":  api.ReasonClusterFull,
	}
	t.Parallel()
	for _, size := range []api.Size{{MemoryMB: 999, VCores: 2}, {MemoryMB: 257_000, VCores: 64}} {
		t.Run(size.String(), func(t *testing.T) {
			h := acctest.New(t, rmtest.Options{NodeSize: size})
			// The CLI is run directly, because the library cannot read a state with for_each in it.
			w := h.ExampleWorkspace("stuck")
			_, printed, _ := strings.Cut(w.Run("apply -auto-approve"), "Apply complete!")
			for name, reason := range want {
				entry := regexp.MustCompile(fmt.Sprintf(`%q = {[^}]*"reason" = %q\s+"remedy" = "\w`, name, reason))
				if !entry.MatchString(printed) {
					t.Errorf("the apply does not print %s and a remedy for %s:%s", reason, name, printed)
				}
			}
			w.Run("destroy -auto-approve")
			h.ExpectNewServersConf()
		})
	}
}

func TestWaitGuardPassesAndThenFails(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	step := func(limitSeconds float64, status string, says ...string) resource.TestStep {
		return resource.TestStep{
			ConfigDirectory: h.ExampleDir("wait-guard"),
			ConfigVariables: config.Variables{"max_p95_seconds": config.FloatVariable(limitSeconds)},
			ConfigPlanChecks: acctest.Planned(acctest.BeforeApply(func(req plancheck.CheckPlanRequest) {
				check := req.Plan.Checks[0]
				var problems []string
				for _, problem := range check.Instances[0].Problems {
					problems = append(problems, problem.Message)
				}
				if string(check.Status) != status || !acctest.Phrases(says...).MatchString(strings.Join(problems, "\n")) {
					t.Errorf("the check is %s with %q, want %s with %q", check.Status, problems, status, says)
				}
			})),
		}
	}
	h.SubmitOutside("prompt", "true")
	failing := step(0.1, "fail", "p95 wait in root.default", "above the limit of 0.1 s", "TOO_LARGE_FOR_ANY_NODE")
	failing.PreConfig = func() {
		h.SubmitOutside("stuck", "true", acctest.WithMemory(1<<20))
		submitted := time.Now()
		rmtest.Eventually(t, "it has waited too long", func() bool { return time.Since(submitted) > 200*time.Millisecond })
	}
	h.Run(step(60, "pass"), failing)
}

func TestTeamsExamplePlacesAndLimitsEachTeamsWork(t *testing.T) {
	h := acctest.New(t, rmtest.Options{Groups: map[string][]string{"ana": {"data-eng"}, "bruno": {"ml"}, "carla": {"sales"}}})
	w := h.ExampleWorkspace("teams")
	w.RunQuietly("apply -auto-approve")
	for user, want := range map[string]struct {
		queue    string
		lifetime time.Duration
	}{
		"ana":     {"root.data.adhoc", 30 * time.Minute},
		"airflow": {"root.data.scheduled", 2 * time.Hour},
		"bruno":   {"root.ml.notebooks", 8 * time.Hour},
		"carla":   {"root.default", time.Hour},
	} {
		acctest.Attach(t, client.Config{Endpoints: []string{h.URL}, Token: h.Token, User: user}).SubmitOutside(user, "true")
		if got := h.OnlyApp(user).Queue; got != want.queue {
			t.Errorf("the application of %s is in %s, want %s", user, got, want.queue)
		}
		h.ExpectLifetime(user, want.lifetime)
	}
	w.RunQuietly("plan", "No changes")
	w.Run("destroy -auto-approve")
	h.ExpectNewServersConf()
}
