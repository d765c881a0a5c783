package application

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ApplicationResource is yarn_application. A job runs once: Create alone
// submits, and nothing but Delete takes an application out of the state.
type ApplicationResource struct{ conn.Resource[*Connection] }

var (
	_ resource.ResourceWithConfigure      = (*ApplicationResource)(nil)
	_ resource.ResourceWithValidateConfig = (*ApplicationResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*ApplicationResource)(nil)
	_ resource.ResourceWithImportState    = (*ApplicationResource)(nil)
	_ resource.ResourceWithIdentity       = (*ApplicationResource)(nil)
)

// NewResource returns the resource yarn_application.
func NewResource() resource.Resource { return &ApplicationResource{} }

func (r *ApplicationResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_application"
}

func (r *ApplicationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var m Model
	memo := tfutil.LoadPrivate[privateState](ctx, req.Private, diags)
	diags.Append(req.State.Get(ctx, &m)...)
	if diags.HasError() {
		return
	}
	diags.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), m.ID)...)
	if !r.Conn.Known() {
		return
	}
	id := m.ID.ValueString()
	app, err := r.Conn.App(ctx, id)
	memo.Forgotten = api.CodeOf(err) == api.CodeNotFound
	switch {
	case memo.Forgotten:
		if !m.ended() && m.Rerun.ValueString() != rerunIfForgotten {
			diags.AddWarning("The application's outcome is unknown",
				fmt.Sprintf("The resource manager no longer knows %s (%q), and Terraform did not see it end. It stays in the state.\n\n"+
					"To run the job again, change triggers or apply with -replace.", id, m.Name.ValueString()))
		}
		m.forget()
	case err != nil:
		diags.Append(tfutil.APIError("Cannot read "+id, err))
		return
	default:
		m.observe(app)
		if !m.ended() {
			m.observeDrift(app, memo)
		}
	}
	diags.Append(resp.State.Set(ctx, &m)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, memo)...)
}
