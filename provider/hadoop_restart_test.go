//go:build all

package provider_test

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// A lone ResourceManager answers for a second or more before it has recovered its applications.
func TestHadoopThatRestartsLosesNoJob(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{Production: true})
	h := acctest.OnHadoop(t, cluster)
	patient := acctest.ProviderBlock(endpointsOf(cluster.URL), fmt.Sprintf("user = %q", h.HadoopUser), `failover_timeout = "5m"`)
	runs, release := h.NewMarker(), h.NewMarker()
	waiting := acctest.OfflineWorkspace(t, patient+acctest.Job("awaited", runs.Add()+"; "+release.Await(), `wait_for = "finished"`))
	destroying := acctest.OfflineWorkspace(t, patient+acctest.IdleMaster("destroyed"))
	apply, applied := waiting.Start("apply -auto-approve")
	destroying.Apply()
	rmtest.Eventually(t, "the job runs", func() bool { return runs.Count() > 0 })

	// A client that never retries sees every phase of the start.
	hasty := acctest.Attach(t, client.Config{Endpoints: []string{cluster.URL}, User: h.HadoopUser, Retries: -1}).Client
	id := h.OnlyApp("awaited").ID
	_, err := hasty.Capabilities(t.Context())
	h.Must(err)

	cluster.Control(t, "kill", 0)
	destroy, destroyed := destroying.Start("destroy -auto-approve -refresh=false")
	cluster.Control(t, "start", 0)
	rmtest.Eventually(t, "the server has recovered", func() bool {
		_, readErr := hasty.App(t.Context(), id)
		apps, listErr := hasty.Apps(t.Context(), api.AppFilter{})
		if api.CodeOf(readErr) == api.CodeNotFound || listErr == nil && len(apps) != 2 {
			t.Fatalf("a read gave %v, and the list has %d applications", readErr, len(apps))
		}
		return readErr == nil && listErr == nil
	})
	if err := destroy.Wait(); err != nil {
		t.Errorf("%v:\n%s", err, destroyed)
	}
	h.ExpectEnd("destroyed", api.EndKilled)

	release.Set()
	if err := apply.Wait(); err != nil {
		t.Errorf("%v:\n%s", err, applied)
	}
	waiting.ExpectEmptyPlan()
	runs.Expect("the job ran", 1)
	if _, err := hasty.App(t.Context(), "application_1767225600000_0042"); api.CodeOf(err) != api.CodeNotFound {
		t.Errorf("got %v for an application that never was", err)
	}
}
