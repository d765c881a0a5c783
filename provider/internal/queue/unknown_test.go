package queue_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// unknownValues is a configuration in which later(x) is x, but not known until the apply.
func unknownValues(round int, later func(expression string) string) string {
	each := func(values map[string]string) string {
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, name+" = "+later(values[name]))
		}
		return strings.Join(lines, "\n")
	}
	// The share of ssd keeps its value and changes its spelling.
	ssd := []string{`"10%"`, `"10.0"`}[round]
	return acctest.QueueBlock("whole", each(map[string]string{
		"capacity": `"2w"`, "max_capacity": `"90%"`, "state": `"RUNNING"`, "priority": "1", "size_based_weight": "true",
		"max_am_fraction": "0.3", "user_weights": "{ ana = 2 }", "node_labels": `["gpu"]`, "default_node_label": `"gpu"`,
		"max_allocation": `"[memory=512]"`, "max_lifetime": `"1h"`, "default_lifetime": fmt.Sprintf(`"%dm"`, round+1),
		"properties": `{ acl_submit_jobs = "*" }`, "admin_acl": `{ users = ["ana"] }`,
	}), "timeouts {\n"+each(map[string]string{"create": `"5m"`, "update": `"5m"`})+"\n}") +
		acctest.QueueBlock("entries", "node_labels = [\"ssd\", "+later(`"gpu"`)+"]",
			"label_capacity = { ssd = "+ssd+", gpu = "+later(`"20%"`)+" }",
			"user_weights = { ana = "+later("2")+", bruno = "+later("null")+" }",
			"properties = { acl_submit_jobs = "+later(`"*"`)+" }") +
		acctest.QueueBlock("a", "admin_acl = { users = [\"ana\", "+later(`"bruno"`)+"], groups = "+later(`["etl"]`)+" }") +
		acctest.QueueBlock("b") +
		fmt.Sprintf(`
			resource "yarn_queue" "named" {
				%s
			}
			resource "yarn_queue_tree" "whole" {
				%s
				depends_on = [yarn_queue.a]
			}
			resource "yarn_queue_tree" "entries" {
				parent = yarn_queue.b.path
				queues = { "root.b.x" = %s, "root.b.y" = { capacity = %s, label_capacity = { gpu = %s } } }
			}
			resource "yarn_scheduler_settings" "this" {
				%s
				max_parallel_apps_by_user = { ana = %s }
			}
			resource "yarn_heartbeat_policy" "this" {
				%s
			}`,
			each(map[string]string{"name": `"named"`, "parent": `"root"`}),
			each(map[string]string{"parent": `"root.a"`, "queues": `{ "root.a.x" = { capacity = "100%" } }`,
				"parent_settings": "null"}),
			later(`{ capacity = "60%" }`), later(`"40%"`), later(`"5%"`),
			each(map[string]string{
				"resource_calculator": `"memory"`, "min_allocation_mb": "128", "max_allocation_mb": "4096",
				"preemption_interval": `"2s"`,
			}), later("3"),
			each(map[string]string{
				"standard_interval": `"40s"`, "max_interval": `"1m"`, "master_ratio": "0.1", "node_ratio": "2", "max_scale": "3",
				"automatic": "true",
			}))
}

// withLaterValues returns a configuration with the terraform_data behind its unknown values, which each round makes anew.
func withLaterValues(round int, config func(later func(expression string) string) string) string {
	var inputs []string
	text := config(func(expression string) string {
		inputs = append(inputs, expression)
		return fmt.Sprintf("terraform_data.later.output[%d]", len(inputs)-1)
	})
	return fmt.Sprintf("%s\nresource \"terraform_data\" \"later\" {\ntriggers_replace = %d\ninput = [%s]\n}\n", text, round,
		strings.Join(inputs, ", "))
}

func TestClusterSettingsMayBeUnknownUntilTheApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace("")
	for round := range 2 { // a creation, then a change
		w.Configure(withLaterValues(round, func(later func(string) string) string { return unknownValues(round, later) }))
		if out := w.Run("apply -auto-approve"); strings.Contains(out, "would be refused") {
			t.Errorf("an unknown value is taken for a fault:\n%s", out)
		}
		stored := h.Conf().Map()
		for key, want := range map[string]string{
			"root.whole.default-application-lifetime": fmt.Sprint(60 * (round + 1)), "root.whole.user-settings.ana.weight": "2",
			"root.entries.accessible-node-labels": "gpu,ssd", "root.entries.accessible-node-labels.gpu.capacity": "20",
			"root.entries.acl_submit_jobs": "*", "root.a.x.capacity": "100", "root.b.x.capacity": "60", "root.b.y.capacity": "40",
			"user.ana.max-parallel-apps": "3", "root.a.acl_administer_queue": "ana,bruno etl",
		} {
			if got := stored[api.ConfPrefix+key]; got != want {
				t.Errorf("in round %d, %s is stored as %q, want %q", round, key, got, want)
			}
		}
	}
	w.RunQuietly("plan", "No changes")
}

func TestMappingsAndParentSettingsMayBeUnknownUntilTheApply(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace("")
	for round, user := range []string{"ana", "bruno"} {
		w.Configure(withLaterValues(round, func(later func(string) string) string {
			rule := fmt.Sprintf(`{ user = %q, queue = "root.default" }`, user)
			mappings := []string{
				later("[" + rule + "]"),
				"[" + later(rule) + `, { group = "eng", queue = ` + later(`"default"`) + " }]",
			}[round]
			return acctest.TreeBlock("all", `"root.default" = { capacity = "1w", default_lifetime = "1h" }`,
				"mappings = "+mappings, "mappings_override = "+later("true"),
				"parent_settings = { max_lifetime = "+later(`"2h"`)+" }")
		}))
		w.RunQuietly("apply -auto-approve")
	}
	h.ExpectStored(queueconf.KeyMappings, map[string]string{"": "u:bruno:root.default,g:eng:default", "-override.enable": "true"})
}
