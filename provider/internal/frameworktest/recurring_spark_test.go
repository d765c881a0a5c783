//go:build all

package frameworktest

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestRecurringSparkExample(t *testing.T) {
	h := acctest.New(t, rmtest.Options{Binary: rmtest.Build(t)}) // the steps run the agent's program
	slots <- struct{}{}
	t.Cleanup(func() { <-slots })
	w := h.ExampleWorkspace("recurring-spark")
	variables := fmt.Sprintf("-var spark_home=%s -var every=1s -var useful_for=10m", frameworks.SparkHome)
	w.Apply(variables)
	rmtest.Eventually(t, "a run has started", func() bool { return len(h.AppsNamed("spark-report")) > 0 })
	run := h.AppsNamed("spark-report")[0]
	h.Must(h.Client.DeleteSchedule(t.Context(), "spark-report")) // one run is enough

	rmtest.Eventually(t, "the run has ended", func() bool { return h.OnlyApp("spark-report").State.Ended() })
	logs := rmtest.MustRun(t, "logs", "--server", h.URL, "--token-file", h.TokenFile, run.ID)
	h.ExpectText(logs, "abroad: 86433 s\nlocal: 173067 s\n")
	parent, err := api.ParseAppID(run.ID)
	h.Must(err)
	for _, name := range []string{"extract", "aggregate"} {
		h.ExpectText(h.OnlyApp(name).Tags, api.ChildTag(parent))
		h.ExpectEnd(name, api.EndSucceeded)
	}
	h.ExpectEnd("spark-report", api.EndSucceeded)
}
