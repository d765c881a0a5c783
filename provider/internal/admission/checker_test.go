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

// startCluster has root.default, which is closed to ana, and the other queues that the tests name.
func startCluster(t *testing.T) *acctest.Harness {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	forAna := func(path string, params api.Entries) api.QueueUpdate {
		params[queueconf.KeyCapacity], params[queueconf.KeySubmitACL] = "1w", "ana"
		return api.QueueUpdate{Path: path, Params: params}
	}
	h.EditConf(api.ConfUpdate{
		Update: []api.QueueUpdate{{Path: "root", Params: api.Entries{queueconf.KeySubmitACL: " "}}},
		Add: []api.QueueUpdate{
			forAna("root.etl", api.Entries{queueconf.KeyMaxAllocationMB: "1000", queueconf.KeyLabels: " "}),
			forAna("root.old", api.Entries{queueconf.KeyState: "STOPPED"}),
			forAna("root.team", api.Entries{}), forAna("root.team.a", api.Entries{}),
		},
	})
	return h
}

func actAs(w *acctest.Workspace, h *acctest.Harness, credentials string) {
	w.Write("provider.tf", acctest.RequiredProviders+acctest.ProviderBlock(fmt.Sprintf("endpoints = [%q]", h.Endpoint), credentials))
}

func TestPlanWarnsOfWhatTheApplyRefuses(t *testing.T) {
	h := startCluster(t)
	_, err := h.Client.PutSchedule(t.Context(), api.Schedule{Name: "taken", Cron: "@yearly", Application: api.Submission{
		Size: api.Size{MemoryMB: 256, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: "true"}},
	}})
	h.Must(err)
	w := h.NewWorkspace(jobIn("moved", "etl") + jobIn("replaced", "etl"))
	actAs(w, h, fmt.Sprintf("token = %q", h.UserToken("ana")))
	w.RunQuietly("apply -auto-approve")

	accepted := jobIn("fine", "a") + jobIn("fits", "etl", "memory_mb = 960") +
		scheduleIn("paused", "nope", "paused = true") + scheduleIn("later", "old")
	w.Configure(accepted + jobIn("moved", "root.default") + jobIn("replaced", "nope", `triggers = { run = 2 }`) +
		jobIn("typo", "root.elt") + jobIn("parent", "team") + jobIn("stopped", "old") + acctest.IdleMaster("unplaced") +
		jobIn("large", "etl", "memory_mb = 961") + jobIn("labelled", "etl", `node_label = "gpu"`) +
		scheduleIn("taken", "etl") + scheduleIn("lost", "nope") + scheduleIn("barred", "default") +
		acctest.QueueBlock("mine") + `resource "yarn_heartbeat_policy" "slow" {}`)
	want := map[string]string{
		"moved":    "The move would be refused: The provider's user may not submit to queue root.default",
		"replaced": `no queue "nope"`,
		"typo":     "the nearest is root.etl",
		"parent":   "root.team is a parent",
		"stopped":  "root.old is stopped",
		"unplaced": "may not submit to queue root.default",
		"large":    "ask for at most 960",
		"labelled": `may not use nodes labelled "gpu"`,
		"taken":    "terraform import yarn_schedule.<label> taken",
		"lost":     `The schedule would be refused: There is no queue "nope"`,
		"barred":   "may not submit to queue root.default",
		"mine":     "User ana is not an administrator",
		"slow":     "User ana is not an administrator",
	}
	expectWarnings(w, want)
	if out := w.Fail("apply -auto-approve"); strings.Count(out, "Error: ") != len(want) {
		t.Errorf("want the %d errors that the plan warned of in:\n%s", len(want), out)
	}
}

func TestPlanKnowsTheQueuesThatItChanges(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const after = "depends_on = [yarn_queue_tree.all]"
	tree := func(settings string) string {
		return acctest.TreeBlock("all", `"root.default" = { capacity = "1w" }
			"root.etl" = { capacity = "1w", `+settings+` }`)
	}
	w := h.NewWorkspace(tree("") + jobIn("job", "etl", after) + scheduleIn("nightly", "etl", after) + jobIn("typo", "elt", after))
	expectWarnings(w, map[string]string{"typo": "the nearest is root.etl"})

	w.Configure(tree(`state = "STOPPED"`) + jobIn("job", "etl", after))
	expectWarnings(w, map[string]string{"job": "root.etl is stopped"})

	w.Configure(tree("state = terraform_data.state.output") + jobIn("job", "etl", after) +
		`resource "terraform_data" "state" { input = "RUNNING" }`)
	w.RunQuietly("apply -auto-approve")
}

func TestChecksAskOnceForAllResources(t *testing.T) {
	h := startCluster(t)
	requests := h.CountRequests()
	w := h.NewWorkspace("")
	actAs(w, h, fmt.Sprintf("token = %q", h.UserToken("ana")))
	plan := func(count int) int32 {
		requests.Store(0)
		w.Configure(jobIn("job", "etl", fmt.Sprint("count = ", count)) + fmt.Sprintf(`resource "yarn_schedule" "s" {
			count       = %d
			name        = "s${count.index}"
			cron        = "@yearly"
			application = { command = "true", queue = "etl" }
		}`, count))
		w.RunQuietly("plan -parallelism=1")
		return requests.Load()
	}
	if one, many := plan(1), plan(23); many != one {
		t.Errorf("a plan sends %d requests for one application and schedule, and %d for many", one, many)
	}
}
