package queue_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// These tests give the output of `rmserver queue import` to the provider.

var threeLevels = acctest.RepoPath("rmserver/internal/confimport/testdata/three-levels.xml")

func TestQueueImportOfAFileAppliesAndPlansEmpty(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(resource.TestStep{Config: acctest.RunQueueImport(t, rmtest.Build(t), threeLevels), Check: acctest.OnServer(func() {
		h.ExpectStored(api.ConfPrefix+"root.prod.reports.", map[string]string{
			"capacity": "40", "queues": "capacity,daily", "capacity.capacity": "33.33",
			"daily.capacity": "66.67", "daily.default-application-lifetime": "5400",
		})
	})})
}

func TestQueueImportOfAServerPlansEmptyAtOnce(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueue("root.etl", api.Entries{
		"capacity": "60.0", "state": "running", "acl_submit_applications": "zoe,ana ", "maximum-applications": "-1",
		"user-settings.ana.weight": "2.50", "user-settings.bo.weight": "1", "accessible-node-labels": "gpu, arm",
		"accessible-node-labels.gpu.capacity": "-1", "accessible-node-labels.arm.capacity": "100", "gone.capacity": " ${x} ",
	})
	h.EditConf(api.ConfUpdate{
		Update: []api.QueueUpdate{{Path: "root", Params: api.Entries{"capacity": "100", "acl_administer_queue": " "}}},
		Global: api.Entries{
			queueconf.KeyMappings: "u:ana:etl", api.ConfPrefix + "maximum-applications": "50",
			api.ConfPrefix + "user-metrics.enable": "FALSE",
		},
	})
	before := h.Conf()
	h.Run(resource.TestStep{
		Config:           acctest.RunQueueImport(t, rmtest.Build(t), h.URL, "--token-file", h.TokenFile),
		ConfigPlanChecks: acctest.Planned(plancheck.ExpectEmptyPlan()),
		Check: acctest.OnServer(func() {
			if after := h.Conf(); after.Version != before.Version {
				t.Errorf("adopting changed the configuration to %v", after.Map())
			}
		}),
	})
}
