package queue_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestRmserverTakesTheTreesThatHadoopRunsWithOrSaysWhyNot(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const queues = `
		"root.default"   = { capacity = "80%", max_capacity = "[memory=6145]" }
		"root.teams"     = { capacity = "20%" }
		"root.teams.etl" = { capacity = "60%", max_capacity = "40%" }
		"root.teams.bi"  = { capacity = "40%" }`
	const mappings = `mappings = [{ user = "alice", queue = "teams.etl" }]`
	w := h.NewWorkspace(acctest.TreeBlock("all", queues, mappings))
	w.RunQuietly("apply -auto-approve")
	h.ExpectQueues(map[string]string{
		"queues": "default,teams", "default.capacity": "80", "default.maximum-capacity": "[memory=6145]",
		"teams.capacity": "20", "teams.queues": "bi,etl", "teams.bi.capacity": "40",
		"teams.etl.capacity": "60", "teams.etl.maximum-capacity": "40",
	})

	w.Configure(acctest.TreeBlock("all", queues+`
		"root.ml" = { properties = { capacity = "[memory=4096,vcores=4,yarn.io/gpu=2]" } }`, mappings))
	w.Fail("apply -auto-approve", "yarn.io/gpu is neither memory nor vcores, which are all that rmserver schedules")
}
