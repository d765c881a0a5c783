package queue

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."
	calculatorPrefix = "org.apache.hadoop.yarn.util.resource."
)

var schedulerSettings = &settingTable{
	checkProperty: checkGlobalProperty,
	propertiesDoc: "Any other global key, by its full name. A key that has an attribute, or belongs to a queue, is refused here. " +
		"Keys that are not listed are left as they are.",
	rows: []setting{
		{name: "resource_calculator", key: api.ConfPrefix + "resource-calculator",
			kind: choiceKind(map[string]string{
				"dominant": calculatorPrefix + "DominantResourceCalculator",
				"memory":   calculatorPrefix + "DefaultResourceCalculator",
			}),
			doc: "What limits placement: `dominant` counts memory and vcores, and `memory` counts memory alone. Defaults to `dominant`; on Hadoop, `memory`, and a change there waits for a restart."},
		{name: "min_user_limit_percent", key: api.ConfPrefix + "minimum-user-limit-percent", kind: percentKind, onHadoop: hadoopTraits.checkUserDefault,
			doc: "`min_user_limit_percent` for a queue that sets none. Defaults to 100."},
		{name: "user_limit_factor", key: api.ConfPrefix + "user-limit-factor", kind: userFactorKind, onHadoop: hadoopTraits.checkUserDefault,
			doc: "`user_limit_factor` for a queue that sets none. Defaults to -1, no limit; on Hadoop, 1."},
		{name: "max_am_fraction", key: api.ConfPrefix + "maximum-am-resource-percent", kind: fractionKind,
			doc: "`max_am_fraction` for a queue that sets none. Defaults to 0.1."},
		{name: "max_applications", key: api.ConfPrefix + "maximum-applications", kind: wholeKind(0),
			doc: "The most applications that the cluster holds, shared by guarantee among the leaves that set no `max_applications`. Defaults to 500000 on rmserver and 10000 on Hadoop."},
		{name: "max_parallel_apps", key: api.ConfPrefix + keyMaxParallelApps, kind: wholeKind(0),
			doc: "`max_parallel_apps` for a queue that sets none. Defaults to no limit."},
		{name: "max_parallel_apps_per_user", key: api.ConfPrefix + "user.max-parallel-apps", kind: wholeKind(0),
			doc: "The most applications that one user runs at once. Further ones wait. Defaults to no limit."},
		{name: "max_parallel_apps_by_user", key: api.ConfPrefix + "user.*.max-parallel-apps", kind: wholeKind(0), entry: validatePrincipal,
			doc: "By user name, exceptions to `max_parallel_apps_per_user`."},

		{name: "node_locality_delay", key: api.ConfPrefix + "node-locality-delay", kind: wholeKind(-1),
			doc: "How many offers a container lets pass before it takes another node in the rack of one that it names. -1 takes any node at once. Defaults to 40."},
		{name: "rack_locality_additional_delay", key: api.ConfPrefix + "rack-locality-additional-delay", kind: wholeKind(-1),
			doc: "How many more it lets pass before it takes any node. Defaults to -1, which works that out from the request."},
		{name: "rack_locality_full_reset", key: api.ConfPrefix + "rack-locality-full-reset", kind: boolKind,
			doc: "Starts the delay again after a placement in the right rack, as after one on the right node. Defaults to true."},
		{name: "locality_round", key: api.ConfPrefix + "locality-round-ms", kind: millisKind(time.Millisecond), needs: api.FeatureLocality,
			doc: "The time that stands for one offer from every node, which bounds the two delays. Defaults to `1s`."},

		{name: "min_allocation_mb", key: "yarn.scheduler.minimum-allocation-mb", kind: wholeKind(1), needs: api.FeatureLiveSettings,
			doc: "The memory of the smallest container. Requests round up to a multiple of it. Defaults to 64."},
		{name: "min_allocation_vcores", key: "yarn.scheduler.minimum-allocation-vcores", kind: wholeKind(1), needs: api.FeatureLiveSettings,
			doc: "The vcores of the smallest container. Requests round up to a multiple of it. Defaults to 1."},
		{name: "max_allocation_mb", key: "yarn.scheduler.maximum-allocation-mb", kind: wholeKind(1), needs: api.FeatureLiveSettings,
			doc: "The memory of the largest container. A larger one is refused. Defaults to no limit."},
		{name: "max_allocation_vcores", key: "yarn.scheduler.maximum-allocation-vcores", kind: wholeKind(1), needs: api.FeatureLiveSettings,
			doc: "The vcores of the largest container. A larger one is refused. Defaults to no limit."},
		{name: "max_application_priority", key: "yarn.cluster.max-application-priority", kind: wholeKind(0), needs: api.FeatureLiveSettings,
			doc: "The highest priority of an application. A higher one is lowered to it. Defaults to no limit."},

		{name: "preemption_enabled", key: "yarn.resourcemanager.scheduler.monitor.enable", kind: boolKind, needs: api.FeatureLiveSettings,
			doc: "Takes containers back from queues above their guarantee for queues below theirs. Defaults to false."},
		{name: "preemption_observe_only", key: preemptionPrefix + "observe_only", kind: boolKind, needs: api.FeatureLiveSettings,
			doc: "Works out what to preempt, but takes nothing. Defaults to false."},
		{name: "preemption_interval", key: preemptionPrefix + "monitoring_interval", kind: millisKind(time.Millisecond), needs: api.FeatureLiveSettings,
			doc: "The time between rounds of preemption. Defaults to `3s`."},
		{name: "preemption_warning", key: preemptionPrefix + "max_wait_before_kill", kind: millisKind(0), needs: api.FeatureLiveSettings,
			doc: "The time from a container's warning to its kill. Defaults to `15s`."},
		{name: "preemption_max_per_round", key: preemptionPrefix + "total_preemption_per_round", kind: fractionKind, needs: api.FeatureLiveSettings,
			doc: "The largest fraction of the cluster that one round takes. Defaults to 0.1."},
		{name: "preemption_termination_factor", key: preemptionPrefix + "natural_termination_factor", kind: fractionKind, needs: api.FeatureLiveSettings,
			doc: "The fraction of a queue's excess that one round takes; the rest has time to end by itself. Defaults to 0.2."},
		{name: "preemption_ignored_excess", key: preemptionPrefix + "max_ignored_over_capacity", kind: factorKind, needs: api.FeatureLiveSettings,
			doc: "How far above its guarantee a queue is left alone. Defaults to 0.1, which is 10%."},
	},
}

func checkGlobalProperty(key string) error {
	switch s := mappingSettings.row(key); {
	case s != nil:
		return fmt.Errorf("%q belongs to the queues; set %s in yarn_queue_tree", key, s.name)
	case strings.HasPrefix(key, fullKey(api.RootQueue, "")):
		return fmt.Errorf("%q is a key of a queue; set it in yarn_queue or yarn_queue_tree", key)
	}
	return nil
}

// NewSchedulerSettingsResource returns the resource yarn_scheduler_settings.
func NewSchedulerSettingsResource() resource.Resource {
	return &confResource{name: "scheduler_settings", what: "the scheduler's settings", identity: tfutil.ClusterIdentity, model: schedulerModel{}}
}

// schedulerModel is yarn_scheduler_settings.
type schedulerModel struct{}

func (schedulerModel) schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "The scheduler's settings for the whole cluster, changed while it runs. Declare it once for a cluster.\n\n" +
			"The resource owns every setting that has an attribute: one that is left out returns to its default, as all do when the resource " +
			"is destroyed. Queue mappings belong to `yarn_queue_tree`. Hadoop reads the settings that need rmserver only from `yarn-site.xml`, " +
			"so there they are refused at plan time.",
		Attributes: schedulerSettings.schema(map[string]schema.Attribute{
			"id": schema.StringAttribute{MarkdownDescription: "Always `" + tfutil.ClusterID + "`.", Computed: true},
		}),
	}
}

func (schedulerModel) layout(ctx context.Context, values tfutil.Attributes) (layout, diag.Diagnostics) {
	own, diags := schedulerSettings.write(ctx, path.Empty(), values)
	for _, unit := range []string{"mb", "vcores"} {
		least, _ := values["min_allocation_"+unit].(types.Int64)
		most, _ := values["max_allocation_"+unit].(types.Int64)
		if tfutil.IsSet(most) && least.ValueInt64() > most.ValueInt64() {
			diags.AddAttributeError(path.Root("min_allocation_"+unit), "Smallest container above the largest", fmt.Sprintf(
				"min_allocation_%s is %s, but max_allocation_%[1]s is %[3]s.\n\nLower the first, or raise the second.", unit, least, most))
		}
	}
	return layout{sections: map[string]section{globalScope: own}}, diags
}

func (schedulerModel) plan(ctx context.Context, conn *Connection, values, prior tfutil.Attributes) diag.Diagnostics {
	values["id"] = types.StringValue(tfutil.ClusterID)
	schedulerSettings.keepSpellings(ctx, values, prior)
	return schedulerSettings.require(ctx, conn, path.Empty(), values)
}

func (schedulerModel) observe(ctx context.Context, stored storedConf, values tfutil.Attributes, imported bool) bool {
	prior := values
	if imported {
		prior = nil
	}
	maps.Copy(values, schedulerSettings.read(ctx, stored.keys[globalScope], prior))
	return tfutil.StringOf(values["id"]) == tfutil.ClusterID
}
