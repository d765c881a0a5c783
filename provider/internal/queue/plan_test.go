package queue_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestPlanOfAQueueWarnsOnlyOfRunningWork(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w := h.NewWorkspace(acctest.QueueBlock("etl", `capacity = "3w"`))
	w.RunQuietly("apply -auto-approve")
	w.RunQuietly("apply -auto-approve -replace=yarn_queue.etl", "1 added, 0 changed, 1 destroyed")

	id := h.SubmitOutside("tenant", acctest.LongSleep, acctest.InQueue("root.etl"))
	h.SubmitOutside("neighbour", acctest.LongSleep)
	h.AwaitAppState("tenant", api.AppRunning)
	h.AwaitAppState("neighbour", api.AppRunning)
	expectOnlyRemoval := func(command string) {
		t.Helper()
		if out := w.Run(command, "root.etl will be stopped and removed", id); strings.Count(out, "Warning:") != 1 {
			t.Errorf("%s has other warnings:\n%s", command, out)
		}
	}
	w.Run("taint yarn_queue.etl")
	expectOnlyRemoval("plan")
	w.Run("untaint yarn_queue.etl")
	expectOnlyRemoval("plan -destroy")
	w.Configure(strings.Replace(acctest.QueueBlock("etl", `capacity = "3w"`), `name = "etl"`, `name = "etl2"`, 1))
	expectOnlyRemoval("plan") // the neighbour's share is as before

	w.Configure(acctest.QueueBlock("etl", `capacity = "1w"`))
	w.Run("plan", "guarantee of root.etl falls from 6144 MB and 12 vcores to 4096 MB and 8 vcores", id, "tenant")
}
