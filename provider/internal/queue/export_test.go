//go:build all

package queue

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// PlanImported imports the tree under root from a Hadoop that stores props, and gives it to the checks of a plan.
// It returns the keys that the tree would write and the plan's errors. Terraform would take too long for thousands.
func PlanImported(ctx context.Context, info api.ClusterInfo, props queueconf.Properties) (queueconf.Properties, error) {
	values, err := attributesFrom(ctx, types.ObjectValueMust(nil, nil), treeModel{}.schema().Type())
	if err != nil {
		return nil, err
	}
	values["id"] = types.StringValue(api.RootQueue)
	stored := storedConf{}.withProperties(props, desiredConf{})
	treeModel{}.observe(ctx, stored, values, true)
	d, diags := treeModel{}.desired(ctx, values)
	if !diags.HasError() {
		diags = change{before: d, after: d}.checkOnHadoop(queueconf.HadoopOf(info, props), stored, true)
	}
	return d.properties(), errorOf(diags)
}
