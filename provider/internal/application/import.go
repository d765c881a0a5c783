package application

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const identityDescription = "the application's id, such as `application_1767225600000_0042`"

var resourceIdentity = tfutil.Identity{Attribute: "id", Description: identityDescription}

func (r *applicationResource) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema = resourceIdentity.Schema()
}

func (r *applicationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	app, ok := r.Conn.importedApp(ctx, req, resourceIdentity, diags)
	if !ok {
		return
	}
	submission, err := r.Conn.submissionOf(ctx, app)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot import "+app.ID, err))
		return
	}
	diags.Append(setImported(ctx, &resp.State, submission, app)...)
	diags.Append(resourceIdentity.Set(ctx, resp.Identity, types.StringValue(app.ID))...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, privateState{Imported: true, StagingDir: stagingDirOf(app)})...)
}

// submissionOf returns what was submitted or, on Hadoop, as much of that as the report shows.
// So it does for what a launcher has submitted to rmserver, whose command is the framework's and in no configuration.
func (c *Connection) submissionOf(ctx context.Context, app api.App) (api.Submission, error) {
	supported, err := c.Supports(ctx, api.FeatureSubmissions)
	if err != nil {
		return api.Submission{}, err
	}
	var stored api.Submission
	if supported {
		stored, err = c.Submission(ctx, app.ID)
		if err != nil || !stored.OverRPC {
			return stored, err
		}
	}
	s := api.Submission{
		Name: app.Name, Type: app.Type, Queue: app.Queue, Tags: api.Tags{Tag: tagsOf(app)}, NodeLabel: app.NodeLabel,
		Timeouts: stored.Timeouts,
	}
	if app.Priority > 0 {
		s.Priority = &app.Priority
	}
	return s, nil
}

// setImported fills an empty state with the values that Create would have stored for a submission.
func setImported(ctx context.Context, state *tfsdk.State, s api.Submission, app api.App) diag.Diagnostics {
	m := nullModel(ctx)
	m.readBack(submitted{s, app})
	return state.Set(ctx, m)
}

// importedApp reads the application that an import names, by id or by identity.
func (c *Connection) importedApp(
	ctx context.Context, req resource.ImportStateRequest, identity tfutil.Identity, diags *diag.Diagnostics,
) (api.App, bool) {
	id := identity.ImportID(ctx, req, diags)
	if diags.HasError() {
		return api.App{}, false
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
