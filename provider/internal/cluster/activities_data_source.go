package cluster

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type activitiesModel struct {
	Node          types.String  `tfsdk:"node"`
	Queue         types.String  `tfsdk:"queue"`
	ApplicationID types.String  `tfsdk:"application_id"`
	Available     *sizeModel    `tfsdk:"available"`
	Diagnostic    types.String  `tfsdk:"diagnostic"`
	Rows          []activityRow `tfsdk:"rows"`
	Tree          *string       `tfsdk:"tree"`
	Problem       types.String  `tfsdk:"problem"`
}

type activityRow struct {
	// These describe one descent of the queue tree, and are the same in all its rows.
	Pass        string           `tfsdk:"pass"`
	Descent     int              `tfsdk:"descent"`
	Time        tfutil.Timestamp `tfsdk:"time"`
	Node        string           `tfsdk:"node"`
	Label       types.String     `tfsdk:"label"`
	Outcome     string           `tfsdk:"outcome"`
	ContainerID types.String     `tfsdk:"container_id"`

	Depth         int          `tfsdk:"depth"`
	Queue         string       `tfsdk:"queue"`
	ApplicationID types.String `tfsdk:"application_id"`
	Priority      *int32       `tfsdk:"priority"`
	State         string       `tfsdk:"state"`
	Reason        types.String `tfsdk:"reason"`
	Diagnostic    types.String `tfsdk:"diagnostic"`
	Resource      types.String `tfsdk:"resource"`
	Asked         types.Int64  `tfsdk:"asked"`
	Used          types.Int64  `tfsdk:"used"`
	Limit         types.Int64  `tfsdk:"limit"`
	Count         int          `tfsdk:"count"`
}

// NewActivitiesDataSource returns the data source yarn_scheduler_activities.
func NewActivitiesDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[activitiesModel]{
		Name:   "scheduler_activities",
		Schema: activitiesSchema(),
		Read:   readActivities,
	})
}

func activitiesSchema() schema.Schema {
	filter := func(description string, check validator.String) schema.StringAttribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true, Validators: []validator.String{check}}
	}
	node := filter("The node to trace, and the only one whose recent placements are shown. "+
		"Without it the next available node is traced, and this is its name.", stringvalidator.LengthAtLeast(1))
	node.Computed = true
	return schema.Schema{
		MarkdownDescription: "Shows how the scheduler decides (YARN-4091): the latest placements, and a pass over one node that " +
			"is traced for this read and changes nothing. A pass descends the queue tree once for each container, and says of every " +
			"queue and application that it tries why it was accepted, rejected or skipped. " +
			"On a reserved node, the first descent tries the reservation and the next one tries everybody. " +
			"For the one reason why an application waits, `yarn_application_diagnosis` is shorter.\n\nOn Hadoop the read waits for " +
			"the next real pass, which comes with a node's heartbeat. It shows no recent placements, no numbers behind a refusal, " +
			"and no application that the AM share or `max_parallel_apps` holds back.",
		Attributes: map[string]schema.Attribute{
			"node": node,
			"queue": filter("Keeps only this queue and those below it, by path or unique name.",
				tfutil.CheckedBy(tfutil.ValidateQueueReference)),
			"application_id": filter("Keeps only this application.", tfutil.CheckedBy(tfutil.ValidateApplicationID)),
			"problem":        tfutil.ComputedString(conn.ProblemDescription),
			"available": computedSize("The free room on `node` before the traced pass. " +
				"Null if there was no node to trace, and on Hadoop."),
			"diagnostic": tfutil.ComputedString("Why there is no pass to show. Null if there is one."),
			"tree": tfutil.ComputedString("The same as text for an output: a line for each recent placement, then the " +
				"traced pass as a tree."),
			"rows": tfutil.ComputedObjects("A row for each queue and application that was tried, in the order tried: "+
				"first the recent placements, oldest first, then the traced pass.", map[string]schema.Attribute{
				"pass": tfutil.ComputedString("`recent` for a placement that happened, and `now` for the traced pass."),
				"descent": tfutil.ComputedInt64("Numbers the descents of the tree from 1. " +
					"The rows of one share all attributes from `pass` to `container_id`."),
				"time":  tfutil.ComputedTimestamp("When the descent was made, in RFC 3339."),
				"node":  tfutil.ComputedString("The node that was on offer."),
				"label": tfutil.ComputedString("That node's label. Null if it has none."),
				"outcome": tfutil.ComputedString("How the descent ended: `ALLOCATED`, `RESERVED`, `ALLOCATED_FROM_RESERVED` " +
					"or `SKIPPED`."),
				"container_id":   tfutil.ComputedString("The container that it placed. Null if it placed none."),
				"depth":          tfutil.ComputedInt64("The row's depth in the tree, 0 for `root`."),
				"queue":          tfutil.ComputedString("The path of the queue that the row is about, or that its application is in."),
				"application_id": tfutil.ComputedString("The application that the row is about. Null in a queue's row."),
				"priority":       tfutil.ComputedInt64("The application's priority. Null in a queue's row."),
				"state":          tfutil.ComputedString("What the scheduler made of it: `ACCEPTED`, `REJECTED` or `SKIPPED`."),
				"reason": tfutil.ComputedString("The code of a refusal: a `reason` of `yarn_application_diagnosis`, or " +
					"`NOTHING_PENDING`, `CANNOT_ACCESS_NODE`, `NODE_TOO_FULL`, `NODE_TOO_SMALL`, `NODE_RESERVED`, " +
					"`BEHIND_EARLIER_APPLICATION` or `ROOM_WITHHELD`. Later releases may add codes."),
				"diagnostic": tfutil.ComputedString("The refusal as a sentence."),
				"resource": tfutil.ComputedString("What is short, and the unit of `asked`, `used` and `limit`: `memory_mb`, `vcores`, " +
					"`applications` or `nodes`. Null if the reason has no numbers."),
				"asked": tfutil.ComputedInt64("How much was asked for."),
				"used":  tfutil.ComputedInt64("How much of the limit was in use."),
				"limit": tfutil.ComputedInt64("The limit that stood in the way."),
				"count": tfutil.ComputedInt64("How many identical refusals the row stands for, of which it names the first. Otherwise 1."),
			}),
		},
	}
}

func readActivities(ctx context.Context, c *conn.Connection, m *activitiesModel) (diags diag.Diagnostics) {
	filter := api.ActivityFilter{Node: m.Node.ValueString(), Queue: m.Queue.ValueString(), Application: m.ApplicationID.ValueString()}
	activities, err := c.Activities(ctx, filter)
	// rmserver filters by an unknown application like by any other, and Hadoop's refusal might be of the node.
	if filter.Application != "" {
		if _, err := c.App(ctx, filter.Application); err != nil {
			m.Problem, diags = c.ReadFailed(filter.Application, err)
			return diags
		}
	}
	if err != nil {
		return tfutil.APIErrors("Cannot read yarn_scheduler_activities", err)
	}
	m.Node = tfutil.StringOrNull(cmp.Or(filter.Node, activities.NodeID))
	m.Available = sizeOrNull(activities.Available)
	m.Diagnostic = tfutil.StringOrNull(activities.Diagnostic)
	m.Rows = activityRows(activities)
	m.Tree = new(activities.Text())
	return nil
}

func activityRows(now api.Activities) []activityRow {
	rows, descent := []activityRow{}, 0
	for i, pass := range slices.Concat(now.Recent, []api.Activities{now}) {
		for _, allocation := range pass.Allocations {
			descent++
			shared := activityRow{
				Pass: "recent", Descent: descent, Time: tfutil.TimestampOfMillis(pass.Timestamp), Node: pass.NodeID,
				Label: tfutil.StringOrNull(allocation.Partition), Outcome: string(allocation.State),
				ContainerID: tfutil.StringOrNull(allocation.ContainerID),
			}
			if i == len(now.Recent) {
				shared.Pass = "now"
			}
			rows = appendActivity(rows, shared, allocation.Root)
		}
	}
	return rows
}

// appendActivity adds a and all below it. inherited holds the values that it shares with its parent.
func appendActivity(rows []activityRow, inherited activityRow, a api.Activity) []activityRow {
	if !isApplication(a) {
		inherited.Queue = a.Name
	}
	row := inherited
	if isApplication(a) {
		row.ApplicationID, row.Priority = types.StringValue(a.Name), a.AppPriority
	}
	row.State = string(a.State)
	row.Reason = tfutil.StringOrNull(a.Reason)
	row.Diagnostic = tfutil.StringOrNull(a.Diagnostic)
	row.Count = max(a.Count, 1)
	if s := a.Shortfall; s != nil {
		row.Resource = tfutil.StringOrNull(s.Resource)
		row.Asked = tfutil.Int64OrNull(s.Asked)
		row.Used = tfutil.Int64OrNull(s.Used)
		row.Limit = tfutil.Int64OrNull(s.Limit)
	}
	rows = append(rows, row)
	inherited.Depth++
	for _, child := range a.Children {
		rows = appendActivity(rows, inherited, child)
	}
	return rows
}

// isApplication distinguishes an application's entry from a queue's, whose name is a path.
func isApplication(a api.Activity) bool { return tfutil.ValidateApplicationID(a.Name) == nil }
