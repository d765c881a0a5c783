package application_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestForgottenApplicationReadsAsNullInEveryDataSource(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 1})
	id := h.SubmitOutside("old", "echo 42")
	h.AwaitAppState("old", api.AppFinished)
	forgetEnded(h, "old")
	expectOnlyAProblem(h, id)
}

// expectOnlyAProblem reads an unknown application with each data source that takes one.
func expectOnlyAProblem(h *acctest.Harness, id string) {
	withValues := map[string][]string{
		"yarn_application": nil, "yarn_application_diagnosis": nil, "yarn_application_wait_time": nil, "yarn_scheduler_activities": nil,
		"yarn_application_logs": {"containers.#", "containers.0.problem"},
	}
	var config string
	for kind := range withValues {
		config += dataBlock(kind, "old", id)
	}
	h.Run(resource.TestStep{Config: config, Check: acctest.AfterApply(func(s *terraform.State) {
		for kind, others := range withValues {
			attributes := acctest.StateAttributes(s, "data."+kind+".old")
			h.ExpectText(attributes["problem"], id, "has left the history")
			got := slices.DeleteFunc(slices.Sorted(maps.Keys(attributes)), func(key string) bool { return strings.HasSuffix(key, "%") })
			if want := slices.Concat([]string{"application_id"}, others, []string{"problem"}); !slices.Equal(got, want) {
				h.T.Errorf("%s has values for %v, want %v", kind, got, want)
			}
		}
	})})
	h.ExpectDiagnostic("read warning", "The application is not known", id)
}

func TestExamplesOfDataSourcesTakeAForgottenApplication(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace("")
	for _, kind := range []string{"yarn_application", "yarn_application_diagnosis", "yarn_application_wait_time"} {
		example, err := os.ReadFile(acctest.RepoPath("examples/data-sources", kind, "data-source.tf"))
		h.Must(err)
		w.Write(kind+".tf", string(example))
	}
	w.Run("plan", "The application is not known")
}
