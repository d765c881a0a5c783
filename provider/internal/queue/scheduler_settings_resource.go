package queue

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// NewSchedulerSettingsResource returns the resource yarn_scheduler_settings.
func NewSchedulerSettingsResource() resource.Resource {
	return &configResource{
		name: "scheduler_settings", what: "the scheduler's settings", identity: tfutil.ClusterIdentity, model: schedulerModel{},
	}
}

// schedulerModel is yarn_scheduler_settings.
type schedulerModel struct{}

func (schedulerModel) schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "The scheduler's settings for the whole cluster, changed while it runs. " +
			"Declare it once for a cluster.\n\n" +
			"The resource owns every setting that has an attribute: one that is left out returns to its default, as all do " +
			"when the resource is destroyed. Queue mappings belong to `yarn_queue_tree`. Hadoop reads the settings that need " +
			"rmserver only from `yarn-site.xml`, so there they are refused at plan time.",
		Attributes: schedulerSettings.schema(map[string]schema.Attribute{
			"id": schema.StringAttribute{MarkdownDescription: "Always `" + tfutil.ClusterID + "`.", Computed: true},
		}),
	}
}

func (schedulerModel) desired(ctx context.Context, values tfutil.Attributes) (desiredConf, diag.Diagnostics) {
	own, diags := schedulerSettings.write(ctx, path.Empty(), values)
	for _, unit := range []string{"mb", "vcores"} {
		least, _ := values["min_allocation_"+unit].(types.Int64)
		most, _ := values["max_allocation_"+unit].(types.Int64)
		if tfutil.IsSet(most) && least.ValueInt64() > most.ValueInt64() {
			diags.AddAttributeError(path.Root("min_allocation_"+unit), "Smallest container above the largest", fmt.Sprintf(
				"min_allocation_%s is %s, but max_allocation_%[1]s is %[3]s.\n\nLower the first, or raise the second.",
				unit, least, most))
		}
	}
	return desiredConf{sections: map[string]section{queueconf.Global: own}}, diags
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
	maps.Copy(values, schedulerSettings.read(ctx, stored.keys[queueconf.Global], prior))
	return tfutil.StringOf(values["id"]) == tfutil.ClusterID
}
