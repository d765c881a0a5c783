//go:build all

package application_test

import (
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestAdoptionOnAHadoopThatCachesItsLists(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{
		NodeMemoryMB: 8192, YarnSite: map[string]string{"yarn.apps.cache.enable": "true", "yarn.apps.cache.expire": "1h"},
	})

	t.Run("after a lost state", func(t *testing.T) {
		h := acctest.OnHadoop(t, cluster)
		config := acctest.IdleMaster("lost", `adoption_key = "lost"`)
		h.NewWorkspace(config).Apply()
		h.ExpectText(h.NewWorkspace(config).Apply(), "Adopted "+h.OnlyApp("lost").ID)
	})

	t.Run("overtaken before the submission", func(t *testing.T) {
		h := acctest.OnHadoop(t, cluster)
		config := acctest.IdleMaster("early", `adoption_key = "early"`)
		winner := h.NewWorkspace(config)
		loser := overtaken(h, config, "/new-application", func() { applyAside(winner) })
		h.ExpectText(loser.Apply(), "Adopted "+h.OnlyApp("early").ID)
	})

	t.Run("overtaken during the submission", func(t *testing.T) {
		h := acctest.OnHadoop(t, cluster)
		runs := h.NewMarker()
		config := acctest.JobWithKey("late", runs.Add())
		winner := h.NewWorkspace(config)
		loser := overtaken(h, config, "/apps", func() { applyAside(winner) })
		out := loser.Apply()
		won := winner.IDs()["late"]
		h.ExpectText(out, "Adopted "+won)
		apps := h.AppsNamed("late")
		i := slices.IndexFunc(apps, func(app api.App) bool { return app.ID != won })
		if len(apps) != 2 || apps[i].EndReason != api.EndRejected {
			t.Fatalf("got %+v, want the winner and one that is withdrawn", apps)
		}
		h.ExpectText(apps[i].Diagnostics, "duplicate of "+won)
		h.ExpectText(h.NewWorkspace(acctest.JobWithKey("late", runs.Add(), waitUntilFinished)).Apply(), "Adopted "+won)
		runs.Expect("the job ran", 1)
	})

	t.Run("after a rejection", func(t *testing.T) {
		h := acctest.OnHadoop(t, cluster)
		w := h.NewWorkspace(acctest.IdleMaster("moved", `adoption_key = "moved"`, `queue = "root.absent"`))
		w.Fail("apply -auto-approve", "was refused")
		h.ExpectEnd("moved", api.EndRejected)
		w.Configure(acctest.IdleMaster("moved", `adoption_key = "moved"`))
		h.ExpectNoText("the apply", w.Apply(), "Adopted")
		h.ExpectRuns("moved", 2)
	})

	t.Run("of an unknown application", func(t *testing.T) {
		expectOnlyAProblem(acctest.OnHadoop(t, cluster), "application_1767225600000_0042")
	})
}
