package application

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// applicationList is the list resource yarn_application, for terraform query.
type applicationList struct{ conn.Resource[*Connection] }

var _ list.ListResourceWithConfigure = (*applicationList)(nil)

// NewList returns the list resource yarn_application.
func NewList() list.ListResource { return &applicationList{} }

// applicationQueryModel has lists where yarn_applications has sets, because a list resource's schema cannot have a set.
type applicationQueryModel struct {
	States    []api.AppState  `tfsdk:"states"`
	Name      types.String    `tfsdk:"name"`
	User      types.String    `tfsdk:"user"`
	Queue     types.String    `tfsdk:"queue"`
	Types     []string        `tfsdk:"types"`
	Tags      []string        `tfsdk:"tags"`
	OlderThan tfutil.Duration `tfsdk:"older_than"`
	NewerThan tfutil.Duration `tfsdk:"newer_than"`
}

func (l *applicationList) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_application"
}

// ListResourceConfigSchema refuses an empty filter, which the server would read as no filter.
func (l *applicationList) ListResourceConfigSchema(
	_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	text := func(description string, check validator.String) schema.Attribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true, Validators: []validator.String{check}}
	}
	anyOf := func(description string, check validator.String) schema.Attribute {
		return schema.ListAttribute{
			MarkdownDescription: description, Optional: true, ElementType: types.StringType,
			Validators: []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(check)},
		}
	}
	age := func(description string) schema.Attribute {
		return schema.StringAttribute{
			MarkdownDescription: description, Optional: true, CustomType: tfutil.DurationType{},
			Validators: []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite)},
		}
	}

	resp.Schema = schema.Schema{
		MarkdownDescription: "Finds applications to import: those that pass all the given filters, live or ended, up to the " +
			"block's `limit`, the newest first.",
		Attributes: map[string]schema.Attribute{
			"states": anyOf("Only those in one of these states, such as `ACCEPTED`, `RUNNING`, `FINISHED`, `FAILED` or `KILLED`.",
				validAppState()),
			"name": text("Only those of exactly this name.", stringvalidator.LengthAtLeast(1)),
			"user": text("Only those of this user.", stringvalidator.LengthAtLeast(1)),
			"queue": text("Only those in this queue, given by its path or a leaf's name. A path includes the queues below it.",
				tfutil.CheckedBy(tfutil.ValidateQueueReference)),
			"types":      anyOf("Only those of one of these types. Letter case is ignored.", tfutil.CheckedBy(validateTypeFilter)),
			"tags":       anyOf("Only those with at least one of these tags. Letter case is ignored.", tfutil.CheckedBy(api.ValidateTag)),
			"older_than": age("Only those submitted at least this long ago, such as `6h`."),
			"newer_than": age("Only those submitted at most this long ago, such as `2d`."),
		},
	}
}

func (l *applicationList) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	apps, diags := l.find(ctx, req)
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(push func(list.ListResult) bool) {
		for _, app := range apps {
			if result, exists := l.describe(ctx, req, app); exists && !push(result) {
				return
			}
		}
	}
}

func (l *applicationList) find(ctx context.Context, req list.ListRequest) ([]api.App, diag.Diagnostics) {
	var m applicationQueryModel
	var diags diag.Diagnostics
	if !req.Config.Raw.IsNull() { // the config block is optional
		diags = req.Config.Get(ctx, &m)
	}
	if diags.HasError() || !l.Conn.Ready(&diags) {
		return nil, diags
	}
	if req.IncludeResource {
		diags.Append(l.Conn.Require(ctx, api.FeatureSubmissions, path.Empty(), "Listing applications with their settings")...)
		if diags.HasError() {
			return nil, diags
		}
	}
	common := applicationsModel{User: m.User, Queue: m.Queue, OlderThan: m.OlderThan, NewerThan: m.NewerThan}
	filter := common.filter(time.Now())
	filter.Name, filter.Limit = m.Name.ValueString(), int(req.Limit)
	filter.States, filter.Types, filter.Tags = m.States, m.Types, m.Tags
	apps, err := l.Conn.Apps(ctx, filter)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot list the applications", err))
	}
	return apps, diags
}

// describe returns false for an application that the server has forgotten since it was listed.
func (l *applicationList) describe(ctx context.Context, req list.ListRequest, app api.App) (list.ListResult, bool) {
	result := req.NewListResult(ctx)
	result.DisplayName = printable(fmt.Sprintf("%s (%s in %s)", app.Name, app.State, app.Queue))
	result.Diagnostics.Append(resourceIdentity.Set(ctx, result.Identity, types.StringValue(app.ID))...)
	if !req.IncludeResource {
		return result, true
	}
	submission, err := l.Conn.submissionOf(ctx, app)
	if err != nil {
		result.Diagnostics.Append(tfutil.APIError("Cannot read "+app.ID, err))
		return result, api.CodeOf(err) != api.CodeNotFound
	}
	state := tfsdk.State(*result.Resource)
	result.Diagnostics.Append(setImported(ctx, &state, submission, app)...)
	result.Resource.Raw = state.Raw
	return result, true
}
