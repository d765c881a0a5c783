package queue_test

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const allQueues = "yarn_queue_tree.all"

// expectQueueDiff checks which entries of the tree a plan changes.
func expectQueueDiff(h *acctest.Harness, want ...string) plancheck.PlanCheck {
	return acctest.BeforeApply(func(req plancheck.CheckPlanRequest) {
		change := req.Plan.ResourceChanges[0].Change
		before := change.Before.(map[string]any)["queues"].(map[string]any)
		after := change.After.(map[string]any)["queues"].(map[string]any)
		got := slices.DeleteFunc(acctest.UnionOfKeys(before, after), func(queue string) bool {
			return reflect.DeepEqual(before[queue], after[queue])
		})
		if !slices.Equal(got, want) {
			h.T.Errorf("the plan changes %v, want %v", got, want)
		}
	})
}

func TestTreeIsAdoptedChangedInOneWriteAndRepaired(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueue("root.etl", api.Entries{"max-parallel-apps": "3"})
	h.SubmitOutside("bystander", acctest.LongSleep)
	h.AwaitAppState("bystander", api.AppRunning)
	extras := []string{
		`parent_settings = { max_lifetime = "2h", ordering_policy = "priority-utilization" }`,
		`mappings = [{ group = "eng", queue = "nightly" }, { user = "%user", queue = "root.etl.%user" }]`,
		`mappings_override = true`,
	}
	const nested = `
		"root.etl.nightly"     = { capacity = "[memory=1024,vcores=1]", default_lifetime = "1h" }
		"root.etl.ana"         = { capacity = "1w", properties = { acl_submit_jobs = "ana" } }`
	first := acctest.TreeBlock("all", `
		"root.default" = { capacity = "70%" }
		"root.etl"     = { capacity = "30%" }`+nested, extras...)
	second := acctest.TreeBlock("all", `
		"root.default" = { capacity = "50%" }
		"root.etl"     = { capacity = "30.0" }
		"root.ml"      = { capacity = "20%" }`+strings.Replace(nested, "1h", "60m", 1), extras...)
	stored := map[string]string{
		"queues": "default,etl", "maximum-application-lifetime": "7200", "ordering-policy": "priority-utilization",
		"default.capacity": "70", "etl.capacity": "30", "etl.queues": "ana,nightly",
		"etl.nightly.capacity": "[memory=1024,vcores=1]", "etl.nightly.default-application-lifetime": "3600",
		"etl.ana.capacity": "1w", "etl.ana.acl_submit_jobs": "ana",
	}
	version := h.Conf().Version
	expectOneWrite := func() {
		t.Helper()
		version++
		if h.Conf().Version != version {
			t.Errorf("the configuration is at version %d, want %d", h.Conf().Version, version)
		}
		h.ExpectQueues(stored)
		h.ExpectStored(queueconf.KeyMappings, map[string]string{"": "g:eng:nightly,u:%user:root.etl.%user",
			"-override.enable": "true"})
	}

	h.Run(
		resource.TestStep{
			Config:      acctest.TreeBlock("all", `"root.default" = { capacity = "100%" }`),
			ExpectError: acctest.Phrases("does not list every queue", "root.etl"),
		},
		resource.TestStep{
			Config: first,
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectKnownValue(allQueues,
				tfjsonpath.New("queues").AtMapKey("root.etl").AtMapKey("path"), knownvalue.StringExact("root.etl"))),
			Check: acctest.OnServer(expectOneWrite),
		},
		acctest.ImportStep(allQueues, "root"),
		resource.TestStep{
			Config:           second,
			ConfigPlanChecks: acctest.Planned(expectQueueDiff(h, "root.default", "root.ml")),
			Check: acctest.OnServer(func() {
				stored["queues"], stored["default.capacity"], stored["ml.capacity"] = "default,etl,ml", "50", "20"
				expectOneWrite()
				h.ExpectDiagnostic("plan warning",
					"guarantee of root.default falls from 5734 MB and 11.2 vcores to 4096 MB and 8 vcores", "bystander")
			}),
		},
		resource.TestStep{
			PreConfig: func() {
				h.EditConf(api.ConfUpdate{
					Add: []api.QueueUpdate{{Path: "root.ml.intruder"}},
					Update: []api.QueueUpdate{
						{Path: "root", Params: api.Entries{"maximum-application-lifetime": ""}},
						{Path: "root.default", Params: api.Entries{"capacity": "10", "acl_submit_jobs": "*"}},
					},
					Global: api.Entries{queueconf.KeyMappings: "u:eve:default"},
				})
				version += 2 // that, and the stop of the intruder
			},
			Config:           second,
			ConfigPlanChecks: acctest.Planned(expectQueueDiff(h, "root.default", "root.ml.intruder")),
			Check: acctest.OnServer(func() {
				stored["default.acl_submit_jobs"] = "*"
				expectOneWrite()
			}),
		})

	h.ExpectDiagnostic("plan warning", "will be cleared", `root.etl max-parallel-apps: "3" -> unset`)
	h.ExpectStored(api.ConfPrefix, map[string]string{"root.queues": "default", "root.default.capacity": "1w",
		"root.default.acl_submit_jobs": "*"})
	if app := h.OnlyApp("bystander"); app.State != api.AppRunning {
		t.Errorf("the application in root.default is %s, want it running throughout", app.State)
	}
}

func TestRemovalStopsDrainsAndResumes(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	release := h.NewMarker()
	var releaseOnPoll atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(w, r)
		// Only once the provider has been told that the queue is still in use.
		if strings.HasSuffix(r.URL.Path, "/scheduler") && releaseOnPoll.Load() {
			release.Set()
		}
	})
	const remaining = `"root.main" = { capacity = "100%" }`
	var id string
	h.Run(
		resource.TestStep{Config: acctest.TreeBlock("all", `
			"root.default"     = { capacity = "40%" }
			"root.default.old" = { capacity = "100%" }
			"root.main"        = { capacity = "60%" }`)},
		resource.TestStep{
			PreConfig:   func() { id = h.SubmitOutside("straggler", release.Await(), acctest.InQueue("root.default.old")) },
			Config:      acctest.TreeBlock("all", remaining, `timeouts { update = "5s" }`),
			ExpectError: acctest.Phrases("has not drained"),
		},
		resource.TestStep{
			PreConfig: func() {
				h.ExpectDiagnostic("plan warning", "still holds applications", "root.default.old", id)
				h.ExpectDiagnostic("apply error", "has not drained", id, "straggler", "None was killed")
				h.AwaitAppState("straggler", api.AppRunning)
				h.ExpectQueues(map[string]string{
					"queues": "default,main", "main.capacity": "60",
					"default.capacity": "40", "default.state": "STOPPED", "default.queues": "old", "default.old.capacity": "100",
				})
				releaseOnPoll.Store(true)
			},
			Config: acctest.TreeBlock("all", remaining),
			Check: acctest.OnServer(func() {
				h.ExpectEnd("straggler", api.EndSucceeded)
				h.ExpectQueues(map[string]string{"queues": "main", "main.capacity": "100"})
			}),
		})
	h.ExpectNewServersConf()
}

func TestTreeUnderAQueueLeavesTheRestAlone(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.EditConf(api.ConfUpdate{Global: api.Entries{queueconf.KeyMappings: "u:ana:default"}})
	team := acctest.QueueBlock("team", `capacity = "1w"`, `max_lifetime = "1h"`, `ordering_policy = "priority-utilization"`)
	// The second capacity is not known until the apply.
	tree := func(share string) string {
		return team + `resource "terraform_data" "share" { input = "` + share + `" }` + "\n" + acctest.TreeBlock("team", `
			"root.team.a" = { capacity = "50%" }
			"root.team.b" = { capacity = terraform_data.share.output }`, "parent = yarn_queue.team.path")
	}
	h.Run(
		resource.TestStep{
			Config: tree("50%"),
			Check: acctest.OnServer(func() {
				h.ExpectStored(api.ConfPrefix+"root.team.", map[string]string{
					"capacity": "1w", "maximum-application-lifetime": "3600", "ordering-policy": "priority-utilization",
					"queues": "a,b", "a.capacity": "50", "b.capacity": "50",
				})
			}),
		},
		resource.TestStep{
			Config: tree("25%"),
			ConfigPlanChecks: acctest.Planned(acctest.BeforeApply(func(plancheck.CheckPlanRequest) {
				h.EditQueue("root.team.a", api.Entries{"capacity": "45"})
			})),
			ExpectError: acctest.Phrases("changed since the plan", `root.team.a capacity: "50" -> "45"`),
		},
		resource.TestStep{Config: tree("51%"), ExpectError: acctest.Phrases("under root.team total 101%")},
		resource.TestStep{Config: tree("50%")})
	h.ExpectStored(api.ConfPrefix, map[string]string{"root.queues": "default", "root.default.capacity": "1w",
		"queue-mappings": "u:ana:default"})
}
