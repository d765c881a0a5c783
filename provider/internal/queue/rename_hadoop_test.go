//go:build all

package queue_test

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// renameScenarios run on the clusters of TestHadoopManagesQueues.
var renameScenarios = []hadoopScenario{
	{"rename", true, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renameIsOneApply(h) }},
	{"rename of a parent", true, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, "%s%%") }},
	{"rename with weights", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, "%sw") }},
	{"rename with sizes", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, sizeFormat) }},
	{"rename without renamed_from", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { newQueueComesBeforeTheDrain(h) }},
	{"rename beside a drain", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renameBesideADrain(h) }},
	{"rename with a refused move", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { refusedMoveLeavesTheApplication(h) }},
	{"rename that is interrupted", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) {
		interruptedRenameIsResumed(h, "-refresh=true")
	}},
	{"rename of a single queue", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) {
		undo := useWeightsUnderRoot(h)
		singleQueueIsRenamedAsAdvised(h)
		undo()
	}},
}

const sizeFormat = "[memory=%s0,vcores=%[1]s]"

// renameBesideADrain divides a size three ways: among a renamed queue, one that drains, and a new one.
func renameBesideADrain(h *acctest.Harness) {
	size := func(tens int) string { return fmt.Sprintf(sizeFormat, fmt.Sprint(tens)) }
	kept := entry("default", size(29)) + entry("team", size(71))
	w := h.NewWorkspace(acctest.TreeBlock("all", kept+entry("team.etl", size(41))+entry("team.old", size(30))))
	w.Apply()
	h.SubmitOutside("report", acctest.LongSleep, acctest.MasterIn("root.team.etl"))
	h.SubmitOutside("straggler", acctest.LongSleep, acctest.MasterIn("root.team.old"))

	w.Configure(acctest.TreeBlock("all", kept+entry("team.batch", size(48), renamedFrom("team.etl"))+entry("team.new", size(23))))
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(h.T, "the report has moved", func() bool { return h.OnlyApp("report").Queue == "root.team.batch" })
	h.SubmitOutside("newcomer", acctest.LongSleep, acctest.MasterIn("root.team.new"))
	expectLiveIn(h, "root.team.old", "straggler")
	h.KillOutside("straggler")
	if err := apply.Wait(); err != nil {
		h.T.Fatalf("%v\n%s", err, out)
	}
	w.ExpectEmptyPlan()
	h.KillOutside("report")
	h.KillOutside("newcomer")
	w.Run("destroy -auto-approve")
}

func TestRenameKeepsWeightsAndSizes(t *testing.T) {
	for _, format := range []string{"%sw", sizeFormat} {
		t.Run(format, func(t *testing.T) {
			renamedParentTakesItsChildren(acctest.New(t, rmtest.Options{NoNode: true}), format)
		})
	}
}

func TestRenameIsResumedWithoutARefresh(t *testing.T) {
	interruptedRenameIsResumed(acctest.New(t, rmtest.Options{NoNode: true}), "-refresh=false")
}

func TestSingleQueueIsRenamedAsItsErrorAdvises(t *testing.T) {
	singleQueueIsRenamedAsAdvised(acctest.New(t, rmtest.Options{NoNode: true}))
}
