package queue_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestAChangeWarnsOfEveryKeyThatItLeavesWithoutEffect(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.AddQueue("root.team", api.Entries{"user-limit-factor": "2.5"})
	w := h.NewWorkspace(acctest.QueueBlock("child", `parent = "root.team"`, `priority = 3`, `size_based_weight = true`))
	w.Run("plan", "root.team.child.ordering-policy.fair.enable-size-based-weight: has no effect",
		"root.team.child.priority: has no effect", "root.team.user-limit-factor: has no effect")
}
