package application

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// applicationIdentity is the identity of a resource that stands for one application, whose id it has under the given name.
func applicationIdentity(name string) identityschema.Schema {
	return identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		name: identityschema.StringAttribute{Description: "The application's id, such as `application_1767225600000_0042`.", RequiredForImport: true},
	}}
}

func (r *ApplicationResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = applicationIdentity("id")
}

func (r *ApplicationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	app, ok := r.Conn.importedApp(ctx, req, path.Root("id"), diags)
	if !ok {
		return
	}
	submission, err := r.Conn.submissionOf(ctx, app)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot import "+app.ID, err))
		return
	}
	diags.Append(setImported(ctx, &resp.State, submission, app)...)
	diags.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), app.ID)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, privateState{Imported: true})...)
}

// submissionOf returns what was submitted or, on Hadoop, as much of that as the report shows.
func (c *Connection) submissionOf(ctx context.Context, app api.App) (api.Submission, error) {
	if info, err := c.ServerInfo(ctx); err != nil {
		return api.Submission{}, err
	} else if info.Has(api.FeatureSubmissions) {
		return c.Submission(ctx, app.ID)
	}
	s := api.Submission{Name: app.Name, Type: app.Type, Queue: app.Queue, Tags: api.Tags{Tag: tagsOf(app)}, NodeLabel: app.NodeLabel}
	if app.Priority > 0 {
		s.Priority = &app.Priority
	}
	return s, nil
}

// setImported fills an empty state with what the configuration that made a submission would have led to.
func setImported(ctx context.Context, state *tfsdk.State, s api.Submission, app api.App) diag.Diagnostics {
	// Setting one attribute gives all others a null of the right type.
	var m Model
	diags := state.SetAttribute(ctx, path.Root("id"), app.ID)
	diags.Append(state.Get(ctx, &m)...)
	if diags.HasError() {
		return diags
	}
	m.FromSubmission(ctx, s, app)
	diags.Append(state.Set(ctx, &m)...)
	return diags
}

// importedApp reads the application that an import names, by its id or by the identity's attribute.
func (c *Connection) importedApp(ctx context.Context, req resource.ImportStateRequest, attribute path.Path, diags *diag.Diagnostics) (api.App, bool) {
	id := req.ID
	if id == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		diags.Append(req.Identity.GetAttribute(ctx, attribute, &id)...)
		if diags.HasError() {
			return api.App{}, false
		}
	}
	if err := tfutil.ValidateApplicationID(id); err != nil {
		diags.AddError("Invalid import id", tfutil.Sentence(err.Error()))
		return api.App{}, false
	}
	if !c.Ready(diags) {
		return api.App{}, false
	}
	app, err := c.App(ctx, id)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot import "+id, err))
	}
	return app, err == nil
}
