package schedule

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type statusModel struct {
	Name   string `tfsdk:"name"`
	User   string `tfsdk:"user"`
	Paused bool   `tfsdk:"paused"`

	NextTime          tfutil.Timestamp `tfsdk:"next_time"`
	LastTime          tfutil.Timestamp `tfsdk:"last_time"`
	LastApplicationID types.String     `tfsdk:"last_application_id"`
	LastProblem       types.String     `tfsdk:"last_problem"`

	Runs    int64 `tfsdk:"runs"`
	Skipped int64 `tfsdk:"skipped"`
	Missed  int64 `tfsdk:"missed"`
	Refused int64 `tfsdk:"refused"`
}

// NewDataSource returns the data source yarn_schedule.
func NewDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[statusModel]{
		Name:   "schedule",
		Schema: statusSchema(),
		Needs:  api.FeatureSchedules,
		Read:   readStatus,
	})
}

func statusSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads what a schedule has done and when it fires next. " +
			"These change by themselves, and so are not part of the resource. It needs rmserver.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				MarkdownDescription: "The schedule's name.",
				Required:            true,
				Validators:          []validator.String{tfutil.CheckedBy(api.ValidateScheduleName)},
			},
			"user":   tfutil.ComputedString("The user who wrote the schedule last, and owns its runs."),
			"paused": tfutil.ComputedBool("Whether it is paused."),

			"next_time": tfutil.ComputedTimestamp("Its next instant, in RFC 3339. Null while it is paused."),
			"last_time": tfutil.ComputedTimestamp("The instant that its last run was for, in RFC 3339. " +
				"Null before the first run."),
			"last_application_id": tfutil.ComputedString("The id of its last run. Null before the first."),
			"last_problem": tfutil.ComputedString("Why the latest instant had no run. The next run makes it null. " +
				"A run that starts and then fails is not a problem of the schedule: see its `end_reason` in `yarn_applications`."),

			"runs":    tfutil.ComputedInt64("How many applications it has submitted."),
			"skipped": tfutil.ComputedInt64("How many instants it has skipped because an earlier run was still going."),
			"missed": tfutil.ComputedInt64("How often the server came too late for an instant. " +
				"One outage counts once, however many instants it covers."),
			"refused": tfutil.ComputedInt64("How many of its runs were refused, by the queue or for a budget of its user."),
		},
	}
}

func readStatus(ctx context.Context, c *conn.Connection, m *statusModel) diag.Diagnostics {
	s, err := c.Schedule(ctx, m.Name)
	if err != nil {
		return tfutil.APIErrors("Cannot read yarn_schedule", tfutil.WithoutField(err))
	}
	status := cmp.Or(s.Status, &api.ScheduleStatus{})
	*m = statusModel{
		Name: s.Name, User: status.User, Paused: s.Paused,
		NextTime: tfutil.TimestampOfMillis(status.NextTime), LastTime: tfutil.TimestampOfMillis(status.LastTime),
		LastApplicationID: tfutil.StringOrNull(status.LastApplicationID), LastProblem: tfutil.StringOrNull(status.LastProblem),
		Runs: status.Runs, Skipped: status.Skipped, Missed: status.Missed, Refused: status.Refused,
	}
	return nil
}
