//go:build all

package application_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func placeByLabel(h *acctest.Harness, gpuNode string) {
	// expectOn checks the node of the master and, of a plain command, that of its instance.
	expectOn := func(name string, onGPU bool) {
		id := h.OnlyApp(name).ID
		rmtest.Eventually(h.T, name+" is launched", func() bool { return h.OnlyApp(name).LaunchTime > 0 })
		attempts, err := h.Client.Attempts(h.T.Context(), id)
		h.Must(err)
		containers, err := h.Client.Containers(h.T.Context(), id, attempts[0].ID)
		h.Must(err)
		if len(containers) != 1 || (containers[0].NodeID == gpuNode) != onGPU || (attempts[0].NodeID == gpuNode) != onGPU {
			h.T.Errorf("%s has its master on %s and the containers %+v; want on %s: %t", name, attempts[0].NodeID, containers, gpuNode, onGPU)
		}
	}
	const finished, labelled, inTraining = `wait_for = "finished"`, `node_label = "gpu"`, `queue = "training"`
	theirs := h.SubmitOutside("theirs", acctest.LongSleep, acctest.MasterIn("training"))
	h.Run(resource.TestStep{
		Config: acctest.Job("own_label", "true", finished, labelled) + acctest.Job("queue_label", "true", finished, inTraining) +
			acctest.IdleMaster("master_label", labelled) + acctest.IdleMaster("no_label") +
			// The label that an application has from its queue is no reason to replace it.
			acctest.ImportBlock("yarn_application.theirs", theirs) + acctest.IdleMaster("theirs", `queue = "root.training"`) +
			dataBlock("yarn_application", "theirs", theirs),
		ConfigPlanChecks: acctest.Planned(acctest.JobAction("theirs", plancheck.ResourceActionUpdate)),
		Check: resource.ComposeTestCheckFunc(
			acctest.HasAttributes("data.yarn_application.theirs", "node_label", "gpu"),
			acctest.OnServer(func() {
				for _, name := range []string{"own_label", "queue_label", "master_label", "theirs"} {
					expectOn(name, true)
				}
				expectOn("no_label", false)
			})),
	})
}

func refuseALabelThatAMappingChose(h *acctest.Harness) {
	h.Run(resource.TestStep{
		Config:      acctest.Job("mapped", "true"),
		ExpectError: acctest.Phrases("a mapping chose queue root.training", `default node label "gpu"`, "name that queue", "has been killed"),
	})
	h.ExpectEnd("mapped", api.EndKilled)
}

// showWhyTheMasterGaveUp lets a master start whose requests for containers Hadoop then refuses.
func showWhyTheMasterGaveUp(h *acctest.Harness) {
	editSubmissions(h, func(_ string, body map[string]any) { body["app-node-label-expression"] = "gone" })
	h.Run(resource.TestStep{
		Config:      acctest.Job("refused", "true", `node_label = "gpu"`, `wait_for = "finished"`),
		ExpectError: acctest.Phrases("ended as FAILED", "master, which runs a plain command, gave up", "InvalidLabelResourceRequest", "gone"),
	})
}

func TestHadoopWithoutLabelsRefusesOne(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	h.Run(resource.TestStep{
		Config:      acctest.Job("labelled", "true", `node_label = "gpu"`),
		ExpectError: acctest.Phrases("was refused", "node label not enabled"),
	})
}
