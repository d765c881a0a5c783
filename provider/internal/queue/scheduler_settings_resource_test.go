package queue_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestEverySchedulerSettingIsStoredImportedAndRepaired(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const address, g, preemption = "yarn_scheduler_settings.this", "yarn.scheduler.capacity.", preemptionPrefix
	const config = `resource "yarn_scheduler_settings" "this" {
		resource_calculator            = "memory"
		min_user_limit_percent         = 50
		user_limit_factor              = -1
		max_am_fraction                = 0.25
		max_applications               = 200
		max_parallel_apps              = 30
		max_parallel_apps_per_user     = 5
		max_parallel_apps_by_user      = { "svc.airflow" = 20 }
		node_locality_delay            = -1
		rack_locality_additional_delay = 10
		rack_locality_full_reset       = false
		locality_round                 = "250ms"
		min_allocation_mb              = 128
		min_allocation_vcores          = 1
		max_allocation_mb              = 4096
		max_allocation_vcores          = 4
		max_application_priority       = 9
		preemption_enabled             = true
		preemption_observe_only        = true
		preemption_interval            = "2s"
		preemption_warning             = "1m"
		preemption_max_per_round       = 0.2
		preemption_termination_factor  = 0.5
		preemption_ignored_excess      = 0
		properties                     = { "yarn.scheduler.capacity.schedule-asynchronously.enable" = "true" }
	}`
	stored := map[string]string{
		g + "resource-calculator":        "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
		g + "minimum-user-limit-percent": "50", g + "user-limit-factor": "-1", g + "maximum-am-resource-percent": "0.25",
		g + "maximum-applications": "200", g + "max-parallel-apps": "30",
		g + "user.max-parallel-apps": "5", g + "user.svc.airflow.max-parallel-apps": "20",
		g + "node-locality-delay": "-1", g + "rack-locality-additional-delay": "10",
		g + "rack-locality-full-reset": "false", g + "locality-round-ms": "250",
		"yarn.scheduler.minimum-allocation-mb": "128", "yarn.scheduler.minimum-allocation-vcores": "1",
		"yarn.scheduler.maximum-allocation-mb": "4096", "yarn.scheduler.maximum-allocation-vcores": "4",
		"yarn.cluster.max-application-priority": "9", "yarn.resourcemanager.scheduler.monitor.enable": "true",
		preemption + "observe_only": "true", preemption + "monitoring_interval": "2000", preemption + "max_wait_before_kill": "60000",
		preemption + "total_preemption_per_round": "0.2", preemption + "natural_termination_factor": "0.5",
		preemption + "max_ignored_over_capacity": "0", g + "schedule-asynchronously.enable": "true",
	}
	expectEveryAttribute(t, queueconf.SchedulerAttributes, stored)
	h.EditConf(api.ConfUpdate{Global: api.Entries{queueconf.KeyMappings: "u:ana:default"}})
	others := h.Conf().Map()
	expectAll := acctest.OnServer(func() {
		maps.Copy(stored, others)
		h.ExpectStored("", stored)
	})

	h.Run(
		resource.TestStep{Config: config, Check: expectAll},
		acctest.ImportStep(address, "cluster"),
		resource.TestStep{
			PreConfig: func() {
				others[g+"user-metrics.enable"] = "true"
				h.EditConf(api.ConfUpdate{Global: api.Entries{
					g + "user-metrics.enable": "true", g + "max-parallel-apps": "", g + "user.eve.max-parallel-apps": "99",
				}})
			},
			Config:           strings.Replace(config, `"1m"`, `"60s"`, 1),
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate)),
			Check: resource.ComposeAggregateTestCheckFunc(expectAll,
				acctest.HasAttributes(address, "preemption_warning", "1m")),
		})
	h.ExpectDiagnostic("apply warning", "no effect", "schedule-asynchronously.enable")
	h.ExpectStored("", others)
}
