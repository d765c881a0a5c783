package application

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Every row goes into the plan and the state, so their number is bounded.
const (
	defaultApplicationRows = 100
	maxApplicationRows     = 10_000
)

type applicationsModel struct {
	States    types.Set       `tfsdk:"states"`
	Name      types.String    `tfsdk:"name"`
	User      types.String    `tfsdk:"user"`
	Queue     types.String    `tfsdk:"queue"`
	Types     types.Set       `tfsdk:"types"`
	Tags      types.Set       `tfsdk:"tags"`
	Schedule  types.String    `tfsdk:"schedule"`
	Parent    types.String    `tfsdk:"parent"`
	OlderThan tfutil.Duration `tfsdk:"older_than"`
	NewerThan tfutil.Duration `tfsdk:"newer_than"`
	Limit     types.Int64     `tfsdk:"limit"`

	IDs          []string         `tfsdk:"ids"`
	Applications []applicationRow `tfsdk:"applications"`
	Truncated    types.Bool       `tfsdk:"truncated"`
}

// applicationRow has no countdown, so it changes only when its application does.
type applicationRow struct {
	ID       string   `tfsdk:"id"`
	Name     string   `tfsdk:"name"`
	Type     string   `tfsdk:"type"`
	User     string   `tfsdk:"user"`
	Queue    string   `tfsdk:"queue"`
	Priority int32    `tfsdk:"priority"`
	Tags     []string `tfsdk:"tags"`
	outcomeModel
	SubmitTime tfutil.Timestamp `tfsdk:"submit_time"`
	LaunchTime tfutil.Timestamp `tfsdk:"launch_time"`
	FinishTime tfutil.Timestamp `tfsdk:"finish_time"`
	ExpiryTime tfutil.Timestamp `tfsdk:"expiry_time"`
}

// NewApplicationsDataSource returns the data source yarn_applications.
func NewApplicationsDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[applicationsModel]{
		Name:     "applications",
		Schema:   applicationsSchema(),
		Validate: validateAges,
		Read:     readApplications,
	})
}

// applicationsSchema refuses an empty filter, which the server would read as no filter: a
// policy that was meant for nobody would then reach everybody.
func applicationsSchema() schema.Schema {
	text := func(description string, checks ...validator.String) schema.Attribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true, Validators: checks}
	}
	anyOf := func(description string, check validator.String) schema.Attribute {
		return schema.SetAttribute{
			MarkdownDescription: description, Optional: true, ElementType: types.StringType,
			Validators: []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(check)},
		}
	}
	age := func(description string) schema.Attribute {
		return schema.StringAttribute{
			MarkdownDescription: description, Optional: true, CustomType: tfutil.DurationType{},
			Validators: []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite)},
		}
	}

	return schema.Schema{
		MarkdownDescription: "Finds the applications that pass all the given filters, whoever submitted them. " +
			"rmserver sends no more than `limit` needs. On Hadoop the provider applies `queue` and `limit` itself.",
		Attributes: map[string]schema.Attribute{
			"states": anyOf("Only those in one of these states: `ACCEPTED`, `RUNNING`, `FINISHED`, `FAILED` or `KILLED`, "+
				"and on Hadoop `NEW`, `NEW_SAVING` or `SUBMITTED`.", validAppState()),
			"name": text("Only those of exactly this name.", stringvalidator.LengthAtLeast(1)),
			"user": text("Only those of this user.", stringvalidator.LengthAtLeast(1)),
			"queue": text("Only those in this queue, given by its path or a leaf's name. A path includes the queues below it.",
				tfutil.CheckedBy(tfutil.ValidateQueueReference)),
			"types": anyOf("Only those of one of these types. Letter case is ignored.", tfutil.CheckedBy(validateTypeFilter)),
			"tags":  anyOf("Only those with at least one of these tags. Letter case is ignored.", tfutil.CheckedBy(api.ValidateTag)),
			"schedule": text("Only the runs of the `yarn_schedule` of this name, which are found by their tag. "+
				"It cannot be combined with `tags`.",
				tfutil.CheckedBy(api.ValidateScheduleName), stringvalidator.ConflictsWith(path.MatchRoot("tags"))),
			"parent": text("Only the children of the application with this id, which has `submits_applications`. "+
				"It cannot be combined with `tags` or `schedule`.",
				tfutil.CheckedBy(tfutil.ValidateApplicationID), stringvalidator.ConflictsWith(path.MatchRoot("tags"), path.MatchRoot("schedule"))),
			"older_than": age("Only those submitted at least this long ago, such as `6h`."),
			"newer_than": age("Only those submitted at most this long ago, such as `2d`."),
			"limit": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf("The most applications to return, up to %d: the newest. "+
					"Defaults to %d, with a warning if more match.", maxApplicationRows, defaultApplicationRows),
				Optional:   true,
				Validators: []validator.Int64{int64validator.Between(1, maxApplicationRows)},
			},

			"truncated": tfutil.ComputedBool("Whether more applications match than `limit` let through."),
			"ids": schema.SetAttribute{
				MarkdownDescription: "The ids of `applications`, as a set that `for_each` takes.", ElementType: types.StringType,
				Computed: true,
			},
			"applications": tfutil.ComputedObjects("The applications, the newest first.", map[string]schema.Attribute{
				"id":    tfutil.ComputedString("The application's id."),
				"name":  tfutil.ComputedString("Its name."),
				"type":  tfutil.ComputedString("Its type."),
				"user":  tfutil.ComputedString("The user who owns it."),
				"queue": tfutil.ComputedString("The path of the queue that it is in."),
				"priority": schema.Int32Attribute{
					MarkdownDescription: "Its priority. Higher goes first within the queue.",
					Computed:            true,
				},
				"tags": schema.SetAttribute{
					MarkdownDescription: "Its tags, in lower case.",
					ElementType:         types.StringType,
					Computed:            true,
				},
				"state":        tfutil.ComputedString(stateDescription),
				"final_status": tfutil.ComputedString(finalStatusDescription),
				"end_reason":   tfutil.ComputedString(endReasonDescription),
				"exit_code":    tfutil.ComputedInt64(exitCodeDescription),
				"tracking_url": tfutil.ComputedString(trackingURLDescription),
				"submit_time":  tfutil.ComputedTimestamp(submitTimeDescription),
				"launch_time":  tfutil.ComputedTimestamp("When its first process started, in RFC 3339. Null until then."),
				"finish_time":  tfutil.ComputedTimestamp("When it ended, in RFC 3339. Null until then."),
				"expiry_time":  tfutil.ComputedTimestamp(expiryTimeDescription),
			}),
		},
	}
}

// validateTypeFilter checks that a type survives the comma-separated list in a query.
func validateTypeFilter(name string) error {
	if name == "" || name != strings.TrimSpace(name) || strings.Contains(name, ",") {
		return fmt.Errorf("%q cannot be searched for; give one type, without commas or surrounding spaces", name)
	}
	return nil
}

func validateAges(m *applicationsModel) (diags diag.Diagnostics) {
	if most := m.NewerThan.Parsed(); most > 0 && m.OlderThan.Parsed() > most {
		diags.AddAttributeError(path.Root("older_than"), "No application can match",
			fmt.Sprintf("Nothing is both older than %s and newer than %s. Swap the two, or remove one.",
				m.OlderThan.ValueString(), m.NewerThan.ValueString()))
	}
	return diags
}

func readApplications(ctx context.Context, c *conn.Connection, m *applicationsModel) diag.Diagnostics {
	if tfutil.IsSet(m.Schedule) {
		if diags := c.Require(ctx, api.FeatureSchedules, path.Root("schedule"), "Finding a schedule's runs"); diags.HasError() {
			return diags
		}
	}
	if tfutil.IsSet(m.Parent) {
		if diags := c.Require(ctx, api.FeatureChildren, path.Root("parent"), "Finding a job's children"); diags.HasError() {
			return diags
		}
	}
	filter, limit := m.filter(time.Now()), cmp.Or(int(m.Limit.ValueInt64()), defaultApplicationRows)
	filter.Limit = limit + 1 // one too many shows that there are more
	apps, err := c.Apps(ctx, filter)
	if err != nil {
		return tfutil.APIErrors("Cannot list the applications", err)
	}

	api.SortNewestFirst(apps)
	m.Truncated = types.BoolValue(len(apps) > limit)
	m.Applications = tfutil.MapEach(apps[:min(len(apps), limit)], rowOf)
	m.IDs = tfutil.MapEach(m.Applications, func(row applicationRow) string { return row.ID })
	var diags diag.Diagnostics
	if m.Truncated.ValueBool() && m.Limit.IsNull() {
		diags.AddWarning("Not all applications are listed",
			fmt.Sprintf("More than %d applications match, and the rest are left out.\n\nNarrow the filters, or set limit.", limit))
	}
	return diags
}

func (m *applicationsModel) filter(now time.Time) api.AppFilter {
	ago := func(age tfutil.Duration) time.Time {
		if !tfutil.IsSet(age) {
			return time.Time{}
		}
		return time.UnixMilli(max(now.Add(-age.Parsed()).UnixMilli(), 1)) // servers know no time before 1970
	}
	f := api.AppFilter{
		States: tfutil.MapEach(tfutil.SetMembers(m.States), func(s string) api.AppState { return api.AppState(s) }),
		Name:   m.Name.ValueString(), User: m.User.ValueString(), Queue: m.Queue.ValueString(), Types: tfutil.SetMembers(m.Types),
		Tags:        tfutil.SetMembers(m.Tags),
		StartedFrom: ago(m.NewerThan), StartedUntil: ago(m.OlderThan),
	}
	if tfutil.IsSet(m.Schedule) {
		f.Tags = []string{api.ScheduleTag(m.Schedule.ValueString())}
	}
	if parent, err := api.ParseAppID(m.Parent.ValueString()); err == nil {
		f.Tags = []string{api.ChildTag(parent)}
	}
	return f
}

func rowOf(app api.App) applicationRow {
	return applicationRow{
		ID: app.ID, Name: app.Name, Type: app.Type, User: app.User, Queue: app.Queue, Priority: app.Priority,
		Tags:         tagsOf(app),
		outcomeModel: outcomeOf(app),
		SubmitTime:   tfutil.TimestampOfMillis(app.StartedTime),
		LaunchTime:   tfutil.TimestampOfMillis(app.LaunchTime),
		FinishTime:   tfutil.TimestampOfMillis(app.FinishedTime),
		ExpiryTime:   deadlineOf(app).timestamp(),
	}
}

func validAppState() validator.String {
	return stringvalidator.OneOf(tfutil.MapEach([]api.AppState{
		api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning, api.AppFinished, api.AppFailed, api.AppKilled,
	}, func(s api.AppState) string { return string(s) })...)
}
