package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NewHeartbeatPolicyResource returns the resource yarn_heartbeat_policy.
func NewHeartbeatPolicyResource() resource.Resource { return &heartbeatPolicyResource{} }

type heartbeatPolicyResource struct {
	conn.Resource[*conn.Connection]
}

var (
	_ resource.ResourceWithValidateConfig = (*heartbeatPolicyResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*heartbeatPolicyResource)(nil)
	_ resource.ResourceWithImportState    = (*heartbeatPolicyResource)(nil)
	_ resource.ResourceWithIdentity       = (*heartbeatPolicyResource)(nil)
)

type heartbeatPolicyModel struct {
	ID               types.String    `tfsdk:"id"`
	StandardInterval tfutil.Duration `tfsdk:"standard_interval"`
	MaxInterval      tfutil.Duration `tfsdk:"max_interval"`
	MasterRatio      types.Float64   `tfsdk:"master_ratio"`
	NodeRatio        types.Float64   `tfsdk:"node_ratio"`
	MaxScale         types.Float64   `tfsdk:"max_scale"`
	Automatic        types.Bool      `tfsdk:"automatic"`
}

// heartbeatAttributes names the attribute behind each field that [api.HeartbeatPolicy.Validate] can refuse.
var heartbeatAttributes = map[string]string{
	"standardIntervalMs": "standard_interval", "maxIntervalMs": "max_interval",
	"masterRatio": "master_ratio", "nodeRatio": "node_ratio", "maxScale": "max_scale",
}

// policy takes the default for whatever is not set.
func (m heartbeatPolicyModel) policy() api.HeartbeatPolicy {
	p := api.DefaultHeartbeatPolicy()
	for field, v := range map[*int64]tfutil.Duration{&p.StandardMs: m.StandardInterval, &p.MaxMs: m.MaxInterval} {
		if tfutil.IsSet(v) {
			*field = v.Parsed().Milliseconds()
		}
	}
	for field, v := range map[*float64]types.Float64{
		&p.MasterRatio: m.MasterRatio, &p.NodeRatio: m.NodeRatio, &p.MaxScale: m.MaxScale,
	} {
		if tfutil.IsSet(v) {
			*field = v.ValueFloat64()
		}
	}
	p.Automatic = m.Automatic.ValueBool()
	return p
}

func heartbeatPolicyOf(p api.HeartbeatPolicy) heartbeatPolicyModel {
	return heartbeatPolicyModel{
		ID:               types.StringValue(tfutil.ClusterID),
		StandardInterval: tfutil.DurationOf(time.Duration(p.StandardMs) * time.Millisecond),
		MaxInterval:      tfutil.DurationOf(time.Duration(p.MaxMs) * time.Millisecond),
		MasterRatio:      types.Float64Value(p.MasterRatio),
		NodeRatio:        types.Float64Value(p.NodeRatio),
		MaxScale:         types.Float64Value(p.MaxScale),
		Automatic:        types.BoolValue(p.Automatic),
	}
}

func (r *heartbeatPolicyResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_heartbeat_policy"
}

func (r *heartbeatPolicyResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	defaults := heartbeatPolicyOf(api.DefaultHeartbeatPolicy())
	interval := func(byDefault tfutil.Duration, doc string) schema.Attribute {
		return schema.StringAttribute{
			MarkdownDescription: fmt.Sprintf("%s Defaults to `%s`.", doc, byDefault.ValueString()),
			CustomType:          tfutil.DurationType{},
			Optional:            true,
			Computed:            true,
			Default:             stringdefault.StaticString(byDefault.ValueString()),
			Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite)},
			PlanModifiers:       []planmodifier.String{tfutil.KeepSpelling(tfutil.SameDuration)},
		}
	}
	number := func(byDefault types.Float64, doc string) schema.Attribute {
		return schema.Float64Attribute{
			MarkdownDescription: fmt.Sprintf("%s Defaults to %v.", doc, byDefault.ValueFloat64()),
			Optional:            true,
			Computed:            true,
			Default:             float64default.StaticFloat64(byDefault.ValueFloat64()),
		}
	}
	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "How often nodes and application masters are advised to report (YARN-3630). The advice is " +
			"`standard_interval` + events waiting for the scheduler × ratio × rescale, up to `max_interval`, so a busy server " +
			"slows its callers and an idle one answers at the standard pace. Nobody is declared lost for following it.\n\n" +
			"A change takes effect with the next heartbeat, and destroying the resource restores the default. " +
			"Declare it once for a cluster. `yarn_cluster` shows the policy at work. Needs rmserver.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{
				MarkdownDescription: "Always `" + tfutil.ClusterID + "`.", Computed: true,
				Default: stringdefault.StaticString(tfutil.ClusterID),
			},
			"standard_interval": interval(defaults.StandardInterval, "The interval while no event waits, from `10ms` to `10m`."),
			"max_interval":      interval(defaults.MaxInterval, "The longest interval that is advised, from `standard_interval` to `10m`."),
			"master_ratio": number(defaults.MasterRatio,
				"The milliseconds that each waiting event adds to a master's interval. 0 keeps the standard one."),
			"node_ratio": number(defaults.NodeRatio,
				"The milliseconds that each waiting event adds to a node's interval. 0 keeps the standard one."),
			"max_scale": number(defaults.MaxScale,
				"Bounds a master's rescale, which follows its priority, its queue's weight and how starved it is, "+
					"to between 1/`max_scale` and `max_scale`. 1 treats all masters alike."),
			"automatic": schema.BoolAttribute{
				MarkdownDescription: "Shifts the two ratios toward whoever causes the backlog, nodes or masters. Defaults to false.",
				Optional:            true,
				Computed:            true,
				Default:             booldefault.StaticBool(false),
			},
		},
	}
}

func (r *heartbeatPolicyResource) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = tfutil.ClusterIdentity.Schema()
}

func (r *heartbeatPolicyResource) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	var m heartbeatPolicyModel
	// The two intervals are checked together, and Terraform validates again once both are known.
	if req.Config.Get(ctx, &m).HasError() || m.StandardInterval.IsUnknown() || m.MaxInterval.IsUnknown() {
		return
	}
	if refusal, ok := errors.AsType[*api.Error](m.policy().Validate()); ok {
		resp.Diagnostics.Append(tfutil.InvalidValue(path.Root(heartbeatAttributes[refusal.Field]), errors.New(refusal.Message)))
	}
}

func (r *heartbeatPolicyResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(r.Conn.Require(ctx, api.FeatureHeartbeatControl, path.Empty(), "A heartbeat policy")...)
	}
	if !req.Plan.Raw.Equal(req.State.Raw) {
		resp.Diagnostics.Append(r.Conn.WarnUnlessAdmin(ctx)...)
	}
}

func (r *heartbeatPolicyResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if r.set(ctx, req.Plan, &resp.Diagnostics) {
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(tfutil.ClusterIdentity.Set(ctx, resp.Identity, types.StringValue(tfutil.ClusterID))...)
	}
}

func (r *heartbeatPolicyResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if r.set(ctx, req.Plan, &resp.Diagnostics) {
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(tfutil.ClusterIdentity.Set(ctx, resp.Identity, types.StringValue(tfutil.ClusterID))...)
	}
}

func (r *heartbeatPolicyResource) set(ctx context.Context, plan tfutil.ObjectSource, diags *diag.Diagnostics) bool {
	var m heartbeatPolicyModel
	diags.Append(plan.Get(ctx, &m)...)
	if diags.HasError() {
		return false
	}
	if err := r.Conn.SetHeartbeatPolicy(ctx, m.policy()); err != nil {
		diags.Append(tfutil.APIError("Cannot set the heartbeat policy", err))
	}
	return !diags.HasError()
}

func (r *heartbeatPolicyResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(tfutil.ClusterIdentity.Set(ctx, resp.Identity, types.StringValue(tfutil.ClusterID))...)
	if !r.Conn.Known() {
		return
	}
	p, err := r.Conn.HeartbeatPolicy(ctx)
	if err != nil {
		resp.Diagnostics.Append(tfutil.APIError("Cannot read the heartbeat policy", err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, heartbeatPolicyOf(p))...)
}

func (r *heartbeatPolicyResource) Delete(ctx context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
	if err := r.Conn.SetHeartbeatPolicy(ctx, api.DefaultHeartbeatPolicy()); err != nil {
		resp.Diagnostics.Append(tfutil.APIError("Cannot restore the default heartbeat policy", err))
	}
}

func (r *heartbeatPolicyResource) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	if id := tfutil.ClusterIdentity.ImportID(ctx, req, &resp.Diagnostics); id != tfutil.ClusterID {
		resp.Diagnostics.AddError("Cannot import the heartbeat policy",
			fmt.Sprintf("The server has nothing to import as %q.\n\nGive %s.", id, tfutil.ClusterIdentity.Description))
		return
	}
	resp.Diagnostics.Append(r.Conn.Require(ctx, api.FeatureHeartbeatControl, path.Empty(), "A heartbeat policy")...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), tfutil.ClusterID)...)
	resp.Diagnostics.Append(tfutil.ClusterIdentity.Set(ctx, resp.Identity, types.StringValue(tfutil.ClusterID))...)
}
