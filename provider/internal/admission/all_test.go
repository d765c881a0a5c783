//go:build all

package admission_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestServersTokenIsUnderTheACLsOfTheUserItActsAs(t *testing.T) {
	h := startCluster(t)
	w := h.NewWorkspace(jobIn("job", "root.default"))
	expectWarnings(w, nil)
	actAs(w, h, fmt.Sprintf("token_file = %q\nuser = \"ana\"", h.TokenFile))
	expectWarnings(w, map[string]string{"job": "may not submit to queue root.default"})

	// The ACL that keeps ana out is changed first.
	w.Configure(jobIn("job", "root.default", "depends_on = [yarn_queue.default]") +
		acctest.QueueBlock("default", `capacity = "1w"`, `submit_acl = { users = ["ana"] }`) +
		acctest.ImportBlock("yarn_queue.default", "root.default"))
	w.RunQuietly("apply -auto-approve")
}

func TestMappingThatOverridesSuppliesTheQueue(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.AddQueues(api.Entries{queueconf.KeyMappings: "u:%user:a", api.ConfPrefix + "queue-mappings-override.enable": "true"})
	h.NewWorkspace(jobIn("job", "nope")).RunQuietly("apply -auto-approve")
}

func TestScheduleIsNotInTheWayOfItsReplacement(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(scheduleIn("nightly", "default"))
	w.Apply()
	w.Run("taint yarn_schedule.nightly")
	w.RunQuietly("apply -auto-approve", "1 added")

	w.Configure(strings.Replace(scheduleIn("twin", "default"), "{", "{\ncount = 2", 1))
	w.Run("plan", "Two schedules have one name")
}
