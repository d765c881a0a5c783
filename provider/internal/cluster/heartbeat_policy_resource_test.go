package cluster_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestHeartbeatPolicyIsChangedLiveAndAnIdleServerAdvisesItsStandard(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const address = "yarn_heartbeat_policy.this"
	const config = `
		resource "yarn_heartbeat_policy" "this" {
			standard_interval = "250ms"
			max_interval      = "1m"
			master_ratio      = 0.1
			node_ratio        = 0
			automatic         = true
		}
		data "yarn_cluster" "this" { depends_on = [yarn_heartbeat_policy.this] }`
	expectPolicy := func(want api.HeartbeatPolicy) {
		t.Helper()
		if got, err := h.Client.HeartbeatPolicy(t.Context()); err != nil || got != want {
			t.Errorf("the policy is %+v (%v), want %+v", got, err, want)
		}
	}
	declared := api.HeartbeatPolicy{StandardMs: 250, MaxMs: 60_000, MasterRatio: 0.1, MaxScale: 2, Automatic: true}
	inForce := resource.ComposeAggregateTestCheckFunc(
		acctest.OnServer(func() { expectPolicy(declared) }),
		acctest.HasAttributes("data.yarn_cluster.this", "backlog", "0",
			"heartbeat.node_interval_ms", "250", "heartbeat.master_interval_ms", "250", "heartbeat.held_back", "0",
			"heartbeat.offenders.#", "0"))

	h.Run(
		resource.TestStep{Config: config, Check: inForce},
		acctest.ImportStep(address, "cluster"),
		resource.TestStep{Config: strings.Replace(config, "1m", "60s", 1), PlanOnly: true},
		resource.TestStep{
			PreConfig: func() {
				h.Must(h.Client.SetHeartbeatPolicy(t.Context(), api.HeartbeatPolicy{StandardMs: 5000, MaxMs: 5000, MaxScale: 9}))
			},
			Config:           config,
			ConfigPlanChecks: acctest.Planned(plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate)),
			Check:            inForce,
		})
	expectPolicy(api.DefaultHeartbeatPolicy())
}
