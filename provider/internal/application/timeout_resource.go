package application

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/resourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// timeoutResource is yarn_application_timeout.
type timeoutResource struct{ conn.Resource[*Connection] }

var (
	_ resource.ResourceWithConfigure        = (*timeoutResource)(nil)
	_ resource.ResourceWithConfigValidators = (*timeoutResource)(nil)
	_ resource.ResourceWithModifyPlan       = (*timeoutResource)(nil)
	_ resource.ResourceWithImportState      = (*timeoutResource)(nil)
	_ resource.ResourceWithIdentity         = (*timeoutResource)(nil)
)

// NewTimeoutResource returns the resource yarn_application_timeout.
func NewTimeoutResource() resource.Resource { return &timeoutResource{} }

var timeoutIdentity = tfutil.Identity{Attribute: "application_id", Description: identityDescription}

type timeoutModel struct {
	ApplicationID types.String     `tfsdk:"application_id"`
	Lifetime      tfutil.Duration  `tfsdk:"lifetime"`
	ExpiresAt     tfutil.Timestamp `tfsdk:"expires_at"`
	ExpiresIn     tfutil.Duration  `tfsdk:"expires_in"`
	OnlyShorten   types.Bool       `tfsdk:"only_shorten"`

	ID         types.String     `tfsdk:"id"`
	SubmitTime tfutil.Timestamp `tfsdk:"submit_time"`
	ExpiryTime tfutil.Timestamp `tfsdk:"expiry_time"`
}

// timeoutPrivateState is the private state of a yarn_application_timeout.
type timeoutPrivateState struct {
	// Deadline is also the only record of what expires_in was resolved to.
	Deadline requestedVsActual[deadline] `json:"deadline,omitzero"`
	Ended    bool                        `json:"ended,omitempty"`
}

func (r *timeoutResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_application_timeout"
}

func (r *timeoutResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "Sets the deadline of an application that something else submitted. " +
			"Give exactly one of `lifetime`, `expires_at` and `expires_in`. A deadline that has passed ends the application, and " +
			"the plan warns of that. While the application lives, a deadline that was moved outside Terraform is moved back. " +
			"Destroying this resource leaves the deadline as it is.\n\nDo not use it on a `yarn_application` that sets `lifetime`: " +
			"each would undo the other.",
		Attributes: map[string]schema.Attribute{
			"application_id": schema.StringAttribute{
				MarkdownDescription: "The application, such as `application_1767225600000_0042`.",
				Required:            true,
				Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateApplicationID)},
				PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			lifetimeTimeout.name: optionalDuration("The deadline as a duration from the application's submission, such as `6h`. " +
				"`unlimited` removes the deadline."),
			"expires_at": schema.StringAttribute{
				MarkdownDescription: "The deadline as an instant after the submission, such as `2030-01-31T18:00:00Z`. It needs a time zone.",
				CustomType:          tfutil.TimestampType{},
				Optional:            true,
				Validators:          []validator.String{tfutil.CheckedBy(validateExpiry)},
				PlanModifiers:       []planmodifier.String{tfutil.KeepSpelling(tfutil.SameTimestamp)},
			},
			"expires_in": schema.StringAttribute{
				MarkdownDescription: "The deadline as a duration from the apply that sets or changes this attribute, by the " +
					"server's clock. Later applies do not extend it.",
				CustomType:    tfutil.DurationType{},
				Optional:      true,
				Validators:    []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite)},
				PlanModifiers: []planmodifier.String{tfutil.KeepSpelling(tfutil.SameDuration)},
			},
			"only_shorten": schema.BoolAttribute{
				MarkdownDescription: "Makes the deadline a ceiling, so that a policy never extends someone's own tighter limit. " +
					"An earlier deadline is left alone, whoever set it, and is not drift. Defaults to `false`.",
				Optional: true,
				Computed: true,
				Default:  booldefault.StaticBool(false),
			},
			"id":          computedString("The application's id."),
			"submit_time": computedTimestamp(submitTimeDescription),
			"expiry_time": computedTimestamp(expiryTimeDescription),
		},
	}
}

func (r *timeoutResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = timeoutIdentity.Schema()
}

// validateExpiry refuses the timestamps that would be mistaken for [noDeadline]. [tfutil.Timestamp] checks their form.
func validateExpiry(s string) error {
	if at, err := api.ParseInstant(s); err == nil && at.UnixMilli() <= 0 {
		return fmt.Errorf("%q is before any application's submission; give a later timestamp", s)
	}
	return nil
}

func (r *timeoutResource) ConfigValidators(context.Context) []resource.ConfigValidator {
	return []resource.ConfigValidator{
		resourcevalidator.ExactlyOneOf(lifetimeTimeout.path().Expression(), path.MatchRoot("expires_at"), path.MatchRoot("expires_in")),
	}
}

// deadlinePath returns the attribute that gives the deadline.
func (m *timeoutModel) deadlinePath() path.Path {
	switch {
	case !m.Lifetime.IsNull():
		return lifetimeTimeout.path()
	case !m.ExpiresAt.IsNull():
		return path.Root("expires_at")
	}
	return path.Root("expires_in")
}

// fixedDeadline returns the deadline that m asks for, if it is known and does not count from now,
// nor from a submission whose time is hidden.
func (m *timeoutModel) fixedDeadline(submitted time.Time) (deadline, bool) {
	if tfutil.IsSet(m.Lifetime) {
		return deadlineAfter(submitted, m.Lifetime), submitted.UnixMilli() > 0
	}
	return deadlineAt(m.ExpiresAt.Parsed()), tfutil.IsSet(m.ExpiresAt)
}

// keepsEarlier reports whether only_shorten leaves the actual deadline alone, although m asks for another.
func (m *timeoutModel) keepsEarlier(actual, requested deadline) bool {
	return m.OnlyShorten.ValueBool() && actual.within(requested)
}

func (r *timeoutResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	var plan, prior timeoutModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if diags.HasError() {
		return
	}
	if req.State.Raw.IsNull() {
		r.requireFeatures(ctx, &plan, diags)
		r.preview(ctx, &plan, diags)
		return
	}
	private := tfutil.LoadPrivate[timeoutPrivateState](ctx, req.Private, diags)
	diags.Append(req.State.Get(ctx, &prior)...)
	if diags.HasError() || !plan.ApplicationID.Equal(prior.ApplicationID) {
		return
	}

	plan.ID, plan.SubmitTime, plan.ExpiryTime = prior.ID, prior.SubmitTime, prior.ExpiryTime
	id := prior.ID.ValueString()
	edited := !plan.Lifetime.Equal(prior.Lifetime) || !plan.ExpiresAt.Equal(prior.ExpiresAt) || !plan.ExpiresIn.Equal(prior.ExpiresIn)
	actual := deadlineAt(prior.ExpiryTime.Parsed())
	requested, known := plan.fixedDeadline(prior.SubmitTime.Parsed())
	if !edited {
		// expires_in cannot show drift itself, so its drift shows as a change of expiry_time.
		requested, known = private.Deadline.asActual(requested), true
		if tfutil.IsSet(plan.ExpiresIn) {
			requested = private.Deadline.Actual
		}
	}
	switch {
	case private.Ended:
		if edited {
			diags.Append(alreadyEnded(id))
		}
	case !known || plan.OnlyShorten.IsUnknown():
		plan.ExpiryTime = tfutil.UnknownTimestamp()
	case requested != actual && !plan.keepsEarlier(actual, requested):
		r.requireFeatures(ctx, &plan, diags)
		requested.warnIfPassed(id, plan.deadlinePath(), diags)
		plan.ExpiryTime = requested.timestamp()
	}
	diags.Append(resp.Plan.Set(ctx, &plan)...)
}

func (r *timeoutResource) requireFeatures(ctx context.Context, m *timeoutModel, diags *diag.Diagnostics) {
	if tfutil.IsUnlimited(m.Lifetime.ValueString()) && !m.OnlyShorten.ValueBool() {
		diags.Append(r.Conn.Require(ctx, api.FeatureRemoveTimeout, lifetimeTimeout.path(), "Removing a deadline")...)
	}
}

// preview warns of what a first apply would do to the application as it is now.
func (r *timeoutResource) preview(ctx context.Context, m *timeoutModel, diags *diag.Diagnostics) {
	if !r.Conn.Known() || !tfutil.IsSet(m.ApplicationID) || diags.HasError() {
		return
	}
	id := m.ApplicationID.ValueString()
	app, err := r.Conn.App(ctx, id)
	switch requested, fixed := m.fixedDeadline(time.UnixMilli(app.StartedTime)); {
	case err != nil:
		diags.AddAttributeWarning(path.Root("application_id"), "Cannot read "+id, tfutil.APIError("", err).Detail()+
			"\n\nThe apply fails unless that changes.")
	case app.State.Ended():
		diags.Append(alreadyEnded(id))
	case app.Hidden && m.ExpiresAt.IsNull():
		diags.AddAttributeWarning(m.deadlinePath(), hiddenSubmitTimeSummary, hiddenSubmitTime(id)+" The apply fails otherwise.")
	case fixed && requested != noDeadline && int64(requested) <= app.StartedTime:
		diags.AddAttributeWarning(m.deadlinePath(), "The deadline is before the submission",
			fmt.Sprintf("%s was submitted at %s, so the apply will be refused. Give a later timestamp.",
				id, tfutil.TimestampOfMillis(app.StartedTime).ValueString()))
	case fixed:
		requested.warnIfPassed(id, m.deadlinePath(), diags)
	}
}

func (r *timeoutResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var m timeoutModel
	diags.Append(req.Plan.Get(ctx, &m)...)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	app, err := r.Conn.App(ctx, m.ApplicationID.ValueString())
	if err != nil {
		diags.Append(tfutil.APIErrorAt(path.Root("application_id"), "Cannot read "+m.ApplicationID.ValueString(),
			tfutil.WithoutField(err)))
		return
	}
	private := timeoutPrivateState{Ended: app.State.Ended()}
	m.ID, m.SubmitTime, m.ExpiryTime = m.ApplicationID, tfutil.TimestampOfMillis(app.StartedTime), tfutil.UnknownTimestamp()
	if private.Ended {
		diags.Append(alreadyEnded(app.ID))
		m.ExpiryTime = deadlineOf(app).timestamp()
	} else {
		private.Deadline = r.apply(ctx, &m, app, noDeadline, diags)
		if diags.HasError() {
			return
		}
		r.Conn.reportManaged(ctx, app.ID, managedByTimeout(true))
	}
	diags.Append(resp.State.Set(ctx, &m)...)
	diags.Append(timeoutIdentity.Set(ctx, resp.Identity, m.ID)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, private)...)
}

// apply sets the planned deadline on a live application, and computes it if the plan could not.
// resolved is the deadline that an earlier apply computed from the same expires_in, or [noDeadline].
func (r *timeoutResource) apply(
	ctx context.Context, m *timeoutModel, app api.App, resolved deadline, diags *diag.Diagnostics,
) requestedVsActual[deadline] {
	requested, fixed := m.fixedDeadline(time.UnixMilli(app.StartedTime))
	switch {
	case fixed:
	case resolved != noDeadline && tfutil.IsSet(m.ExpiresIn):
		requested = resolved
	case app.Hidden:
		diags.AddAttributeError(m.deadlinePath(), hiddenSubmitTimeSummary, hiddenSubmitTime(app.ID))
		return requestedVsActual[deadline]{}
	default:
		serverNow := time.UnixMilli(app.StartedTime + app.ElapsedMs)
		requested = deadlineAt(serverNow.Add(m.ExpiresIn.Parsed()))
	}
	result, actual := requestedVsActual[deadline]{requested, requested}, deadlineOf(app)
	if !m.keepsEarlier(actual, requested) {
		ctx, cancel := context.WithTimeout(ctx, defaultDeleteTimeout) // if the deadline has passed, this waits for the application to end
		defer cancel()
		actual = r.Conn.setDeadline(ctx, app, requested, m.deadlinePath(), diags)
		result.Actual = actual
	}
	if m.ExpiryTime.IsUnknown() {
		m.ExpiryTime = actual.timestamp()
	}
	return result
}

// Read keeps the resource of a forgotten application, which could not be created again.
func (r *timeoutResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var m timeoutModel
	private := tfutil.LoadPrivate[timeoutPrivateState](ctx, req.Private, diags)
	diags.Append(req.State.Get(ctx, &m)...)
	if diags.HasError() {
		return
	}
	diags.Append(timeoutIdentity.Set(ctx, resp.Identity, m.ID)...)
	if !r.Conn.Known() {
		return
	}
	switch app, err := r.Conn.App(ctx, m.ID.ValueString()); {
	case api.CodeOf(err) == api.CodeNotFound:
		private.Ended = true
	case err != nil:
		diags.Append(tfutil.APIError("Cannot read "+m.ID.ValueString(), err))
		return
	default:
		private.Ended, m.ExpiryTime = app.State.Ended(), deadlineOf(app).timestamp()
		if !app.Hidden {
			m.SubmitTime = tfutil.TimestampOfMillis(app.StartedTime)
		}
		reported := private.Deadline.asRequested(deadlineOf(app))
		if m.keepsEarlier(reported, private.Deadline.Requested) {
			reported = private.Deadline.Requested
		}
		switch {
		case private.Ended: // an ended application cannot be changed, so it has no drift
		case tfutil.IsSet(m.Lifetime):
			m.Lifetime = reported.lifetime(m.SubmitTime.Parsed())
		case m.ExpiresIn.IsNull():
			m.ExpiresAt = reported.timestamp()
		}
	}
	diags.Append(resp.State.Set(ctx, &m)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, private)...)
}

func (r *timeoutResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var plan, prior timeoutModel
	private := tfutil.LoadPrivate[timeoutPrivateState](ctx, req.Private, diags)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	if !private.Ended {
		if app, live := r.Conn.readLiveApp(ctx, prior.ID.ValueString(), diags); live {
			resolved := noDeadline
			if plan.ExpiresIn.Equal(prior.ExpiresIn) {
				resolved = private.Deadline.Actual
			}
			private.Deadline = r.apply(ctx, &plan, app, resolved, diags)
			r.Conn.reportManaged(ctx, app.ID, managedByTimeout(true)) // in case the resource was imported, which does not report it
		} else {
			private.Ended = true
		}
		if diags.HasError() {
			return
		}
	}
	if plan.ExpiryTime.IsUnknown() {
		plan.ExpiryTime = prior.ExpiryTime
	}
	diags.Append(resp.State.Set(ctx, &plan)...)
	diags.Append(timeoutIdentity.Set(ctx, resp.Identity, prior.ID)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, private)...)
}

// Delete leaves the deadline: lifting it would let the application run for ever.
func (r *timeoutResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m timeoutModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	if !resp.Diagnostics.HasError() {
		r.Conn.reportManaged(ctx, m.ID.ValueString(), managedByTimeout(false))
	}
}

func (r *timeoutResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	app, ok := r.Conn.importedApp(ctx, req, timeoutIdentity, &resp.Diagnostics)
	if !ok {
		return
	}
	resp.Diagnostics.Append(timeoutIdentity.Set(ctx, resp.Identity, types.StringValue(app.ID))...)
	m := timeoutModel{
		ID:            types.StringValue(app.ID),
		ApplicationID: types.StringValue(app.ID),
		OnlyShorten:   types.BoolValue(false),
		SubmitTime:    tfutil.TimestampOfMillis(app.StartedTime),
		ExpiryTime:    deadlineOf(app).timestamp(),
	}
	if app.Hidden {
		m.ExpiresAt = m.ExpiryTime
	} else {
		m.Lifetime = deadlineOf(app).lifetime(time.UnixMilli(app.StartedTime))
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
}
