package queue_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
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

func TestEveryQueueSettingIsStoredImportedAndRepaired(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	config := acctest.QueueBlock("team", `capacity = "2w"`, `ordering_policy = "priority-utilization"`,
		`node_labels = ["gpu", "ssd"]`) +
		acctest.QueueBlock("Etl", `
			parent                       = yarn_queue.team.path
			capacity                     = "33.33%"
			max_capacity                 = "[memory=4096,vcores=4]"
			state                        = "STOPPED"
			priority                     = -2
			ordering_policy              = "fair"
			size_based_weight            = true
			default_application_priority = 3
			min_user_limit_percent       = 25
			user_limit_factor            = 1.5
			user_weights                 = { "ana.silva" = 2, bruno = 0.1 }
			max_am_fraction              = 0.3
			max_applications             = 500
			max_parallel_apps            = 0
			max_allocation_mb            = 1024
			max_allocation_vcores        = 2
			max_allocation               = "[memory=2048]"
			node_labels                  = ["ssd", "gpu"]
			default_node_label           = "<DEFAULT_PARTITION>"
			label_capacity               = { gpu = "40%" }
			label_max_capacity           = { gpu = "80%" }
			label_max_am_fraction        = { gpu = 0.5 }
			disable_preemption           = false
			max_lifetime                 = "unlimited"
			default_lifetime             = "1h"
			submit_acl                   = { groups = ["etl"] }
			admin_acl                    = {}
			properties                   = { acl_submit_jobs = " etl" }`)
	const prefix = api.ConfPrefix + "root.team.Etl."
	stored := map[string]string{
		"capacity": "33.33", "maximum-capacity": "[memory=4096,vcores=4]", "state": "STOPPED", "priority": "-2",
		"ordering-policy": "fair", "ordering-policy.fair.enable-size-based-weight": "true", "default-application-priority": "3",
		"minimum-user-limit-percent": "25", "user-limit-factor": "1.5",
		"user-settings.ana.silva.weight": "2", "user-settings.bruno.weight": "0.1",
		"maximum-am-resource-percent": "0.3", "maximum-applications": "500", "max-parallel-apps": "0",
		"maximum-allocation-mb": "1024", "maximum-allocation-vcores": "2", "maximum-allocation": "memory-mb=2048",
		"accessible-node-labels": "gpu,ssd", "default-node-label-expression": " ",
		"accessible-node-labels.gpu.capacity": "40", "accessible-node-labels.gpu.maximum-capacity": "80",
		"accessible-node-labels.gpu.maximum-am-resource-percent": "0.5",
		"disable_preemption": "false", "maximum-application-lifetime": "0", "default-application-lifetime": "3600",
		"acl_submit_applications": " etl", "acl_administer_queue": " ", "acl_submit_jobs": " etl",
	}
	expectEveryAttribute(t, queueconf.QueueAttributes, stored)

	// Spellings and keys of the server's that are no reason to write.
	tolerated := api.Entries{"capacity": "33.330", "disable_preemption": "FALSE", "accessible-node-labels": "ssd, gpu",
		"acl_administer_jobs": "*"}
	respelled := strings.NewReplacer(`"33.33%"`, `"33.330"`, `"1h"`, `"60m"`, `"40%"`, `40.0`, `memory=4096,`, `memory=4Gi, `,
		`"2w"`, `"2.0w"`,
		"<DEFAULT_PARTITION>", "").Replace(config)

	h.Run(
		resource.TestStep{
			Config: config,
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectKnownValue("yarn_queue.Etl", tfjsonpath.New("path"),
				knownvalue.StringExact("root.team.Etl"))),
			Check: acctest.OnServer(func() {
				h.ExpectStored(prefix, stored)
				h.ExpectDiagnostic("apply warning", "no effect", prefix+"acl_submit_jobs")
			}),
		},
		acctest.ImportStep("yarn_queue.Etl", "root.team.Etl"),
		resource.TestStep{PreConfig: func() { h.EditQueue("root.team.Etl", tolerated) }, Config: respelled, PlanOnly: true},
		resource.TestStep{
			PreConfig: func() {
				h.EditQueue("root.team.Etl", api.Entries{
					"state": "", "max-parallel-apps": "7", "user-settings.carla.weight": "9", "acl_submit_applications": "etl",
					"acl_submit_jobs": "etl",
				})
			},
			Config: respelled,
			ConfigPlanChecks: acctest.Planned(
				plancheck.ExpectResourceAction("yarn_queue.Etl", plancheck.ResourceActionUpdate),
				plancheck.ExpectResourceAction("yarn_queue.team", plancheck.ResourceActionNoop)),
			Check: acctest.OnServer(func() {
				maps.Copy(stored, tolerated)
				h.ExpectStored(prefix, stored)
				h.ExpectDiagnostic("plan warning", "no effect", prefix+"acl_submit_jobs")
			}),
		})
	h.ExpectNewServersConf()
	if said := strings.Join(h.Diagnostics(), "\n"); strings.Contains(said, "acl_administer_jobs") {
		t.Errorf("there is a warning about a key that no resource owns:\n%s", said)
	}
}

func TestQueueWriteSurvivesConcurrentWritesAndLostRepliesButOverwritesNobody(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var writes atomic.Int64
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !acctest.IsConfWrite(r) {
			server.ServeHTTP(w, r)
			return
		}
		if r.Header.Get("If-Match") == "" {
			t.Error("a write carries no version")
		}
		if writes.Add(1) == 1 { // another writer gets in between the read and the write
			if err := h.Client.UpdateConf(r.Context(), api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.rival"}}}, 0); err != nil {
				t.Error(err)
			}
		}
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		if reply.Code == http.StatusOK {
			panic(http.ErrAbortHandler) // every reply to an accepted write is lost
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
	between := func(params api.Entries) resource.ConfigPlanChecks {
		return acctest.Planned(acctest.BeforeApply(func(plancheck.CheckPlanRequest) { h.EditQueue("root.etl", params) }))
	}
	h.Run(
		resource.TestStep{Config: acctest.QueueBlock("etl", `capacity = "2w"`)},
		resource.TestStep{
			Config:           acctest.QueueBlock("etl", `capacity = "3w"`),
			ConfigPlanChecks: between(api.Entries{"max-parallel-apps": "5"}),
			ExpectError:      acctest.Phrases("changed since the plan", `root.etl max-parallel-apps: unset -> "5"`),
		},
		resource.TestStep{
			PreConfig: func() {
				h.ExpectStored(api.ConfPrefix+"root.etl.", map[string]string{"capacity": "2w", "max-parallel-apps": "5"})
			},
			Config:           acctest.QueueBlock("etl", `capacity = "3w"`),
			ConfigPlanChecks: between(api.Entries{"acl_administer_jobs": "*"}),
			Check: acctest.OnServer(func() {
				h.ExpectQueues(map[string]string{
					"queues": "default,rival,etl", "default.capacity": "1w", "etl.capacity": "3w", "etl.acl_administer_jobs": "*",
				})
			}),
		})
	h.ExpectQueues(map[string]string{"queues": "default,rival", "default.capacity": "1w"})
}

func TestQueueRefusesWhatWouldHarmOthers(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueue("root.busy", api.Entries{"capacity": "1w"})
	id := h.SubmitOutside("tenant", acctest.LongSleep, acctest.InQueue("root.busy"))
	kept := acctest.QueueBlock("mapped") + acctest.QueueBlock("grown")
	h.Run(
		resource.TestStep{
			Config: kept + acctest.QueueBlock("default") + acctest.QueueBlock("orphan", `parent = "root.missing"`) +
				acctest.QueueBlock("child", `parent = "root.busy"`) +
				acctest.QueueBlock("typo", `properties = { "maximum-aplications" = "5" }`),
			ExpectError: acctest.Phrases("exists already"),
		},
		resource.TestStep{
			PreConfig: func() {
				h.AddQueue("root.grown.theirs", nil)
				h.EditConf(api.ConfUpdate{Global: api.Entries{queueconf.KeyMappings: "u:ana:mapped"}})
			},
			Config:      "# nothing",
			ExpectError: acctest.Phrases("still names the queue"),
		},
		resource.TestStep{
			PreConfig: func() {
				h.ExpectQueues(map[string]string{
					"queues": h.Conf().Map()[api.ConfPrefix+"root.queues"], "default.capacity": "1w", "busy.capacity": "1w",
					"grown.queues": "theirs",
				}) // nothing was stopped
				h.EditConf(api.ConfUpdate{
					Remove: []string{"root.grown"}, Global: api.Entries{queueconf.KeyMappings: ""},
					Update: []api.QueueUpdate{{Path: "root.grown", Params: api.Entries{"state": "STOPPED"}}},
				})
			},
			Config:           kept,
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectResourceAction("yarn_queue.grown", plancheck.ResourceActionCreate)),
		},
		resource.TestStep{ResourceName: "yarn_queue.grown", ImportState: true, ImportStateId: "grown",
			ExpectError: acctest.Phrases("nothing to import", "full path")})

	h.ExpectDiagnostic("plan warning", "would be refused", "root.default", "import it")
	h.ExpectDiagnostic("apply error", "exists already", "root.default")
	h.ExpectDiagnostic("apply error", "parent queue does not exist", "root.missing")
	h.ExpectDiagnostic("apply error", "cannot have children", "root.busy", id, "tenant")
	h.ExpectDiagnostic("plan warning", "would be refused", "the nearest is", "maximum-applications")
	h.ExpectDiagnostic("apply error", "Cannot create the queue", "the nearest is", "maximum-applications")
	h.ExpectDiagnostic("apply error", "root.mapped", "u:ana:mapped")
	h.ExpectDiagnostic("apply error", "has queues below it", "root.grown.theirs")
}

func TestDefaultQueueTakesThePlaceOfTheLastOne(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(resource.TestStep{
		Config: acctest.QueueBlock("a") + acctest.QueueBlock("b"),
		Check: acctest.OnServer(func() {
			h.RemoveQueue("root.default")
		}),
	})
	h.ExpectNewServersConf()
}

func TestStoredValueThatNoAttributeCanExpressIsLeftAlone(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	const stored = "memory=2g" // the attribute takes 2048 or 2Gi
	h.Run(
		resource.TestStep{Config: acctest.QueueBlock("etl")},
		resource.TestStep{
			PreConfig: func() { h.EditQueue("root.etl", api.Entries{"maximum-allocation": stored}) },
			Config:    acctest.QueueBlock("etl", `capacity = "1w"`),
			Check: acctest.OnServer(func() {
				h.ExpectStored(api.ConfPrefix+"root.etl.", map[string]string{"capacity": "1w", "maximum-allocation": stored})
			}),
		})
	h.ExpectDiagnostic("refresh warning", "does not fit", stored, "max_allocation")
}
