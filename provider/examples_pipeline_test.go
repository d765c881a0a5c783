package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestPipelineExampleStopsAtAFailureAndGoesOnFromThere(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w, data := h.ExampleWorkspace("pipeline"), t.TempDir()
	w.Env = append(w.Env, "TF_VAR_data_dir="+data, "TF_VAR_day=2030-01-31")
	expectPublished := func(day string, extracts, aggregates, publications int) {
		t.Helper()
		got, err := os.ReadFile(filepath.Join(data, "latest.csv"))
		if want := day + ",north,200\n" + day + ",south,200\n"; err != nil || string(got) != want {
			t.Errorf("the pipeline published %q (%v), want %q", got, err, want)
		}
		h.ExpectRuns("sales-extract-north", extracts)
		h.ExpectRuns("sales-aggregate", aggregates)
		h.ExpectRuns("sales-publish", publications)
	}

	obstacle := filepath.Join(data, "2030-01-31", "totals.csv")
	h.Must(os.MkdirAll(obstacle, 0o700))
	h.ExpectText(w.Fail("apply -auto-approve"), `("sales-aggregate") ended as FAILED`, "The end of stderr", "totals.csv")
	h.Must(os.Remove(obstacle))
	w.Apply()
	expectPublished("2030-01-31", 1, 2, 1)
	w.ExpectEmptyPlan()

	w.Apply(`-replace=yarn_application.extract["south"]`)
	expectPublished("2030-01-31", 1, 3, 2)
	w.Apply("-var=day=2030-02-01")
	expectPublished("2030-02-01", 2, 4, 3)
}
