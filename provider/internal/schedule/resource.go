package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/application"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// scheduleResource is yarn_schedule. It holds settings only: what a schedule
// has done belongs to the data source, so a run never changes a plan.
type scheduleResource struct{ conn.Resource[*Connection] }

var (
	_ resource.ResourceWithConfigure      = (*scheduleResource)(nil)
	_ resource.ResourceWithValidateConfig = (*scheduleResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*scheduleResource)(nil)
	_ resource.ResourceWithImportState    = (*scheduleResource)(nil)
	_ resource.ResourceWithIdentity       = (*scheduleResource)(nil)
)

// NewResource returns the resource yarn_schedule.
func NewResource() resource.Resource { return &scheduleResource{} }

func (r *scheduleResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_schedule"
}

// ValidateConfig makes the server's own checks on as much of the application as is known.
func (r *scheduleResource) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	diags := &resp.Diagnostics
	var m scheduleModel
	diags.Append(req.Config.Get(ctx, &m)...)
	if diags.HasError() || !tfutil.IsSet(m.Application) {
		return
	}
	if err := application.NewTemplate(ctx, m.Application).Validate(); err != nil {
		diags.Append(scheduleError("Invalid application", api.Within("application", err)))
	}
}

func (r *scheduleResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	var plan, prior scheduleModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if req.State.Raw.IsNull() {
		// Every server that has schedules supports every attribute of their application.
		diags.Append(r.Conn.Require(ctx, api.FeatureSchedules, path.Empty(), "yarn_schedule")...)
		if tfutil.IsSet(plan.Name) {
			r.Conn.warnOfRepeatedName(plan.Name.ValueString(), diags)
		}
		r.warnOfRefusal(ctx, &plan, diags)
		return
	}
	diags.Append(req.State.Get(ctx, &prior)...)
	r.Conn.names.inState.Store(prior.Name.ValueString(), true)
	for name, spelling := range plan.respelled(ctx, &prior) {
		diags.Append(resp.Plan.SetAttribute(ctx, path.Root("application").AtName(name), spelling)...)
	}
	if !resp.Plan.Raw.Equal(req.State.Raw) {
		r.warnOfLostSecrets(ctx, prior.Name.ValueString(), req.Config, diags)
		r.warnOfRefusal(ctx, &plan, diags)
	}
}

// warnOfRefusal warns of a write that would be refused for its name or its queue.
func (r *scheduleResource) warnOfRefusal(ctx context.Context, plan *scheduleModel, diags *diag.Diagnostics) {
	if diags.HasError() || !r.Conn.Known() {
		return
	}
	if name := plan.Name.ValueString(); name != "" {
		r.Conn.warnOfTakenName(ctx, name, diags)
	}
	// A schedule whose queue refuses its application can still be paused.
	template := application.NewTemplate(ctx, plan.Application)
	if tfutil.IsSet(plan.Application) && template.KnowsQueue() && plan.Paused.Equal(types.BoolValue(false)) {
		refusal := r.Conn.Admission.ScheduledRun(ctx, template.Submission())
		diags.Append(application.RefusalWarnings(path.Root("application"), "The schedule would be refused", refusal)...)
	}
}

// warnOfLostSecrets warns of a change that no diff shows, since the secrets are write-only:
// an imported schedule can have secrets that are not in its configuration.
func (r *scheduleResource) warnOfLostSecrets(ctx context.Context, name string, config tfsdk.Config, diags *diag.Diagnostics) {
	at := path.Root("application").AtName(application.SecretsAttribute)
	var template types.Object
	diags.Append(config.GetAttribute(ctx, at.ParentPath(), &template)...)
	if !tfutil.IsSet(template) || !r.Conn.Known() ||
		!template.Attributes()[application.SecretsAttribute].IsNull() {
		return
	}
	if s, err := r.Conn.Schedule(ctx, name); err == nil && s.Status != nil && s.Status.HasSecrets {
		diags.AddAttributeWarning(at.ParentPath(), "The schedule's secrets will be removed",
			fmt.Sprintf("Schedule %s has secrets on the server and none in the configuration, so its later runs would get none.\n\n"+
				"To keep them, set secret_environment_wo.", name))
	}
}

func (r *scheduleResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	s := plannedSchedule(ctx, req.Plan, req.Config, diags)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	r.Conn.creating.Lock()
	defer r.Conn.creating.Unlock()
	switch _, err := r.Conn.Schedule(ctx, s.Name); {
	case err == nil:
		diags.AddAttributeError(path.Root("name"), "The schedule already exists",
			fmt.Sprintf("The server has a schedule named %q, and nothing was changed. %s", s.Name, takenNameRemedy(s.Name)))
		return
	case api.CodeOf(err) != api.CodeNotFound:
		diags.Append(tfutil.APIError("Cannot create schedule "+s.Name, err))
		return
	}

	// An interrupt does not cut the write off: it would be unknown whether the schedule fires.
	switch _, err := r.Conn.PutSchedule(context.WithoutCancel(ctx), s); {
	case tfutil.IsRefusal(err):
		diags.Append(scheduleError("The schedule was refused", err))
		return
	case err != nil:
		diags.AddError("The schedule was not confirmed",
			fmt.Sprintf("%s\n\nSchedule %s may or may not exist. It is in the state as tainted, so the next apply makes it anew.",
				tfutil.Sentence(err.Error()), s.Name))
	}
	resp.State.Raw = req.Plan.Raw
	diags.Append(scheduleIdentity.Set(ctx, resp.Identity, types.StringValue(s.Name))...)
}

func (r *scheduleResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var m scheduleModel
	diags.Append(req.State.Get(ctx, &m)...)
	if diags.HasError() {
		return
	}
	name := m.Name.ValueString()
	r.Conn.names.inState.Store(name, true)
	diags.Append(scheduleIdentity.Set(ctx, resp.Identity, m.Name)...)
	if !r.Conn.Known() {
		return
	}
	switch s, err := r.Conn.Schedule(ctx, name); {
	case api.CodeOf(err) == api.CodeNotFound:
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.Append(tfutil.APIError("Cannot read schedule "+name, err))
	default:
		m.observe(ctx, s, diags)
		diags.Append(resp.State.Set(ctx, &m)...)
	}
}

func (r *scheduleResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	s := plannedSchedule(ctx, req.Plan, req.Config, diags)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	if _, err := r.Conn.PutSchedule(ctx, s); err != nil {
		diags.Append(scheduleError("Cannot change schedule "+s.Name, err))
		return
	}
	resp.State.Raw = req.Plan.Raw
	diags.Append(scheduleIdentity.Set(ctx, resp.Identity, types.StringValue(s.Name))...)
}

func (r *scheduleResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var name string
	diags.Append(req.State.GetAttribute(ctx, path.Root("name"), &name)...)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	r.Conn.names.inState.Store(name, true)
	if err := r.Conn.DeleteSchedule(ctx, name); err != nil {
		diags.Append(tfutil.APIError("Cannot delete schedule "+name, err))
	}
}

// ImportState records only the name. The Read that follows fills in the rest, as it would for drift.
func (r *scheduleResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	name := scheduleIdentity.ImportID(ctx, req, diags)
	if err := api.ValidateScheduleName(name); err != nil {
		diags.AddError("Invalid import id", tfutil.Sentence(err.Error()))
	}
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	diags.Append(r.Conn.Require(ctx, api.FeatureSchedules, path.Empty(), "yarn_schedule")...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("name"), name)...)
	diags.Append(scheduleIdentity.Set(ctx, resp.Identity, types.StringValue(name))...)
}

// plannedSchedule adds the secrets to the plan, which never holds them. A write
// replaces all of a schedule, so each one needs them.
func plannedSchedule(ctx context.Context, plan tfsdk.Plan, config tfsdk.Config, diags *diag.Diagnostics) api.Schedule {
	var m scheduleModel
	var secrets types.Map
	diags.Append(plan.Get(ctx, &m)...)
	diags.Append(config.GetAttribute(ctx, path.Root("application").AtName(application.SecretsAttribute), &secrets)...)
	s := m.schedule(ctx)
	s.Application.Launch.Secrets = tfutil.MapEntries(secrets)
	return s
}

// scheduleError puts a refusal at the attribute that is behind it.
func scheduleError(summary string, err error) diag.Diagnostic {
	e, ok := errors.AsType[*api.Error](err)
	if !ok {
		return tfutil.APIError(summary, err)
	}
	if field, inside := strings.CutPrefix(e.Field, "application."); inside {
		d := application.SubmissionError(summary, api.Errorf(e.Code, field, "%s", e.Message))
		at := path.Root("application")
		if located, ok := d.(diag.DiagnosticWithPath); ok {
			at = at.AtName(located.Path().String())
		}
		return tfutil.ErrorAt(at, summary, d.Detail())
	}
	if e.Field == "timeZone" { // the server's zone files may be older than the provider's
		return tfutil.APIErrorAt(path.Root("time_zone"), summary, tfutil.WithoutField(err))
	}
	return tfutil.APIError(summary, err)
}
