package provider_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestQuickStart(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	theirs := h.SubmitOutside("theirs", acctest.LongSleep)
	example := h.ExampleDir("quickstart")
	variables := config.Variables{
		"work_seconds": config.IntegerVariable(3), "their_applications": config.ListVariable(config.StringVariable(theirs)),
	}
	h.Run(
		resource.TestStep{
			ConfigDirectory: example, ConfigVariables: variables,
			Check: acctest.AfterApply(func(*terraform.State) {
				rmtest.Eventually(t, "the report has ended", func() bool { return h.OnlyApp("cdr-report").State.Ended() })
			}),
			ExpectNonEmptyPlan: true, // the outputs follow the report
		},
		resource.TestStep{
			ConfigDirectory: example, ConfigVariables: variables,
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("report", plancheck.ResourceActionNoop)),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("yarn_application.report", "effective_queue", "root.etl", "end_reason", "SUCCEEDED"),
				resource.TestCheckResourceAttrSet("data.yarn_application_wait_time.report", "am_wait_ms"),
				resource.TestMatchOutput("activities", acctest.Phrases("ALLOCATED", "root.etl"))),
		},
	)
	h.ExpectLifetime("cdr-report", 2*time.Minute)
	h.ExpectLifetime("theirs", 6*time.Hour)
}

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	var dirs []string
	err := filepath.WalkDir("../examples", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".terraform":
			return filepath.SkipDir
		case filepath.Ext(path) == ".tf" && !slices.Contains(dirs, filepath.Dir(path)):
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found the examples %v: %v", dirs, err)
	}

	for _, dir := range dirs {
		t.Run(filepath.ToSlash(dir[len("../examples/"):]), func(t *testing.T) {
			w := acctest.EmptyWorkspace(t)
			w.Dir, w.Env = dir, append(w.Env, "TF_DATA_DIR="+t.TempDir())
			if strings.Contains(dir, "functions") && !w.HasFunctions() {
				return
			}
			w.Run("validate")
			w.Run("fmt -check -diff")
		})
	}
}
