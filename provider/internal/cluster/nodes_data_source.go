package cluster

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type nodesModel struct {
	Nodes []nodeModel `tfsdk:"nodes"`
}

type nodeModel struct {
	ID           types.String     `tfsdk:"id"`
	Host         types.String     `tfsdk:"host"`
	Rack         string           `tfsdk:"rack"`
	State        string           `tfsdk:"state"`
	Label        types.String     `tfsdk:"label"`
	Version      types.String     `tfsdk:"version"`
	LastReport   tfutil.Timestamp `tfsdk:"last_report_time"`
	HealthReport types.String     `tfsdk:"health_report"`
	Containers   int              `tfsdk:"containers"`
	Total        sizeModel        `tfsdk:"total"`
	Used         sizeModel        `tfsdk:"used"`
	Available    sizeModel        `tfsdk:"available"`
	ReservedFor  types.String     `tfsdk:"reserved_for"`

	Isolation        types.String `tfsdk:"isolation"`
	IsolationProblem types.String `tfsdk:"isolation_problem"`
}

// NewNodesDataSource returns the data source yarn_nodes.
func NewNodesDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[nodesModel]{
		Name:   "nodes",
		Schema: nodesSchema(),
		Read:   readNodes,
	})
}

func nodesSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Lists the cluster's nodes with their size and use, as of the moment of the read.",
		Attributes: map[string]schema.Attribute{
			"nodes": tfutil.ComputedObjects("Every node that the server knows, lost and drained ones included, sorted by id.",
				map[string]schema.Attribute{
					"id":   tfutil.ComputedString("The node's name, as `yarn_scheduler_activities` takes it. Null behind Knox."),
					"host": tfutil.ComputedString("Its host name. Null behind Knox."),
					"rack": tfutil.ComputedString("Its rack."),
					"state": tfutil.ComputedString("`RUNNING`, `DECOMMISSIONING` (takes no new containers), `DECOMMISSIONED` (and holds " +
						"none), `UNHEALTHY` (takes none, for the reason in `health_report`) or `LOST`. Hadoop has further states."),
					"label":            tfutil.ComputedString("The label of its partition. Null for an unlabelled node."),
					"version":          tfutil.ComputedString("The version of its agent."),
					"last_report_time": tfutil.ComputedTimestamp("When it last reported its health, in RFC 3339."),
					"health_report":    tfutil.ComputedString("What is wrong with it. Null if nothing is."),
					"containers":       tfutil.ComputedInt64("The number of containers on it."),
					"total":            computedSize("What it offers."),
					"used":             computedSize("What its containers hold."),
					"available":        computedSize("What is free."),
					"reserved_for": tfutil.ComputedString("The application that the node is held for, which closes it to others until " +
						"that one's container fits. Null if there is none, and on Hadoop."),
					"isolation": tfutil.ComputedString("`ON` if it keeps users' containers apart, `WAIVED` under `--no-isolation`, or " +
						"`NONE` if it cannot, and so takes only administrators' applications. Null on Hadoop."),
					"isolation_problem": tfutil.ComputedString("Why its `isolation` is `NONE`. Null otherwise."),
				}),
		},
	}
}

func readNodes(ctx context.Context, c *conn.Connection, m *nodesModel) diag.Diagnostics {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return tfutil.APIErrors("Cannot read yarn_nodes", err)
	}
	slices.SortStableFunc(nodes, func(a, b api.Node) int { return strings.Compare(a.ID, b.ID) })
	m.Nodes = tfutil.MapEach(nodes, func(n api.Node) nodeModel {
		return nodeModel{
			ID: tfutil.StringOrNull(n.ID), Host: tfutil.StringOrNull(n.HostName), Rack: n.Rack, State: string(n.State),
			Label:      tfutil.StringOrNull(strings.Join(n.Labels, ",")), // a node is in one partition
			Version:    tfutil.StringOrNull(n.Version),
			LastReport: tfutil.TimestampOfMillis(n.LastHealthUpdate), HealthReport: tfutil.StringOrNull(n.HealthReport),
			Containers: n.Containers, Total: sizeModel(n.Total), Used: sizeModel(n.Used), Available: sizeModel(n.Available),
			ReservedFor: tfutil.StringOrNull(n.ReservedFor),
			Isolation:   isolationOf(n), IsolationProblem: tfutil.StringOrNull(n.IsolationProblem),
		}
	})
	return nil
}

func isolationOf(n api.Node) types.String {
	if n.IsolationProblem != "" {
		return types.StringValue("NONE")
	}
	return tfutil.StringOrNull(string(n.Isolation))
}
