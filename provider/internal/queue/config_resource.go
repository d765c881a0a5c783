package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// resourceModel maps a resource's attributes to scheduler keys and back.
type resourceModel interface {
	schema() schema.Schema
	// desired returns what values ask for, without what is unknown, and their errors.
	desired(ctx context.Context, values tfutil.Attributes) (desiredConf, diag.Diagnostics)
	// plan fills in the computed attributes, keeps prior's spellings, and refuses
	// what the server's features rule out. prior is nil for a new resource.
	plan(ctx context.Context, conn *Connection, values, prior tfutil.Attributes) diag.Diagnostics
	// observe sets values to what is stored, and reports whether the resource
	// exists. An import gives it nothing but the id.
	observe(ctx context.Context, stored storedConf, values tfutil.Attributes, imported bool) bool
}

// configResource is a resource that owns a part of the scheduler's configuration.
type configResource struct {
	conn.Resource[*Connection]
	name     string // without the provider's
	what     string // for messages, as in "Cannot create the queue"
	identity tfutil.Identity
	model    resourceModel
}

var (
	_ resource.ResourceWithValidateConfig = (*configResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*configResource)(nil)
	_ resource.ResourceWithImportState    = (*configResource)(nil)
	_ resource.ResourceWithIdentity       = (*configResource)(nil)
)

// defaultTimeout bounds a write, most of which may be the wait for a queue to drain.
const defaultTimeout = 10 * time.Minute

func (r *configResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.name
}

func (r *configResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.model.schema()
}

func (r *configResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = r.identity.Schema()
}

func (r *configResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if values := tfutil.GetAttributes(ctx, req.Config, &resp.Diagnostics); values != nil {
		_, diags := r.model.desired(ctx, values)
		resp.Diagnostics.Append(diags...)
	}
}

func (r *configResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	values := tfutil.GetAttributes(ctx, req.Plan, &resp.Diagnostics)
	prior := tfutil.GetAttributes(ctx, req.State, &resp.Diagnostics)
	if values != nil && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.model.plan(ctx, r.Conn, values, prior)...)
		tfutil.SetAttributes(ctx, &resp.Plan, values, &resp.Diagnostics)
	}
	if resp.Diagnostics.HasError() || !r.Conn.Known() {
		return
	}
	tainted := r.replacesTainted(values, prior)
	if resp.Plan.Raw.Equal(req.State.Raw) {
		return
	}
	p := preview{writer: r.writer(ctx, prior, values), partial: !resp.Plan.Raw.IsFullyKnown()}
	if values != nil {
		resp.Diagnostics.Append(r.Conn.checkForHadoop(ctx, p.change, !p.partial)...)
		if resp.Diagnostics.HasError() {
			return
		}
	}
	switch idChanges := prior != nil && !prior["id"].Equal(values["id"]); {
	case values == nil || (idChanges && p.change.after.unknown):
		w, err := r.destroyWriter(ctx, prior)
		if err != nil {
			return
		}
		p = preview{writer: w}
	case idChanges:
		// Terraform plans a replacement again as a new resource, but shows only this plan's warnings.
		p.writer = r.writer(ctx, nil, values)
		p.replaces = tfutil.StringOf(prior["id"])
	case tainted:
		p.replaces = tfutil.StringOf(values["id"])
	}
	resp.Diagnostics.Append(p.diagnostics(ctx)...)
}

// replacesTainted reports whether a resource that is planned as new replaces a
// tainted one. Terraform does not say so, but a tainted resource is the only kind
// that it refreshes and then plans without a prior state.
func (r *configResource) replacesTainted(values, prior tfutil.Attributes) bool {
	if prior != nil {
		r.Conn.unplanned.Delete(r.key(prior))
		return false
	}
	_, refreshed := r.Conn.unplanned.LoadAndDelete(r.key(values))
	return refreshed
}

// key identifies the resource among all of its provider.
func (r *configResource) key(values tfutil.Attributes) string {
	return r.name + " " + tfutil.StringOf(values["id"])
}

func (r *configResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	values := tfutil.GetAttributes(ctx, req.Plan, &resp.Diagnostics)
	if r.write(ctx, "create", r.writer(ctx, nil, values), values, &resp.Diagnostics) {
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(r.identity.Set(ctx, resp.Identity, values["id"])...)
	}
}

func (r *configResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	values := tfutil.GetAttributes(ctx, req.Plan, &resp.Diagnostics)
	prior := tfutil.GetAttributes(ctx, req.State, &resp.Diagnostics)
	resp.Diagnostics.Append(r.identity.Set(ctx, resp.Identity, prior["id"])...)
	if r.write(ctx, "update", r.writer(ctx, prior, values), values, &resp.Diagnostics) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r *configResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	prior := tfutil.GetAttributes(ctx, req.State, &resp.Diagnostics)
	w, err := r.destroyWriter(ctx, prior)
	if err != nil {
		resp.Diagnostics.Append(tfutil.APIError("Cannot delete "+r.what, err))
		return
	}
	r.write(ctx, "delete", w, prior, &resp.Diagnostics)
}

// destroyWriter returns the writer that removes what prior holds.
func (r *configResource) destroyWriter(ctx context.Context, prior tfutil.Attributes) (writer, error) {
	caps, err := r.Conn.Capabilities(ctx)
	w := r.writer(ctx, prior, nil)
	// A weight takes whatever later siblings leave, but not every server can mix it with them.
	w.change.defaultCapacity = "100"
	if caps.Has(api.FeatureMixedCapacities) {
		w.change.defaultCapacity = "1w"
	}
	return w, err
}

// writer returns the writer of the change from prior to planned, either of which may be nil.
// Their errors are ignored: a plan has been validated, and a state may hold
// whatever the server does.
func (r *configResource) writer(ctx context.Context, prior, planned tfutil.Attributes) writer {
	w := writer{conn: r.Conn}
	if prior != nil {
		w.change.before, _ = r.model.desired(ctx, prior)
	}
	if planned != nil {
		w.change.after, _ = r.model.desired(ctx, planned)
	}
	w.change.setAsideFinishedRenames()
	return w
}

// write carries out an operation within its timeout in values, and reports whether it succeeded.
func (r *configResource) write(ctx context.Context, operation string, w writer, values tfutil.Attributes, diags *diag.Diagnostics) bool {
	if diags.HasError() {
		return false
	}
	timeout := defaultTimeout
	if v, ok := tfutil.AttributesOf(values["timeouts"])[operation].(tfutil.Duration); ok && tfutil.IsSet(v) {
		timeout = v.Parsed()
	}
	ctx, cancel := tfutil.WithOptionalTimeout(ctx, timeout)
	defer cancel()
	warnings, err := w.apply(ctx)
	diags.Append(warnings...)
	if err != nil {
		diags.Append(writeDiagnostic("Cannot "+operation+" "+r.what, err))
	}
	return err == nil
}

func (r *configResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	values := tfutil.GetAttributes(ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(r.identity.Set(ctx, resp.Identity, values["id"])...)
	if !r.Conn.Known() {
		return
	}
	switch found := r.observe(ctx, values, false, &resp.Diagnostics); {
	case found:
		r.Conn.unplanned.Store(r.key(values), true)
		tfutil.SetAttributes(ctx, &resp.State, values, &resp.Diagnostics)
	case !resp.Diagnostics.HasError():
		resp.State.RemoveResource(ctx)
	}
}

func (r *configResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := r.identity.ImportID(ctx, req, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	values := tfutil.GetAttributes(ctx, resp.State, &resp.Diagnostics)
	if !r.Conn.Ready(&resp.Diagnostics) || resp.Diagnostics.HasError() {
		return
	}
	switch found := r.observe(ctx, values, true, &resp.Diagnostics); {
	case found:
		resp.Diagnostics.Append(r.identity.Set(ctx, resp.Identity, values["id"])...)
		tfutil.SetAttributes(ctx, &resp.State, values, &resp.Diagnostics)
	case !resp.Diagnostics.HasError():
		resp.Diagnostics.AddError("Cannot import "+r.what,
			fmt.Sprintf("The server has nothing to import as %q.\n\nGive %s.", id, r.identity.Description))
	}
}

func (r *configResource) observe(ctx context.Context, values tfutil.Attributes, imported bool, diags *diag.Diagnostics) bool {
	stored, err := r.Conn.confAtPlan(ctx)
	if err != nil {
		diags.Append(r.Conn.readDiagnostic(ctx, "Cannot read "+r.what, err))
		return false
	}
	if !r.model.observe(ctx, stored, values, imported) {
		return false
	}
	owned, _ := r.model.desired(ctx, values)
	diags.Append(warnOfInexpressible(stored, owned)...)
	return true
}

// warnOfInexpressible warns of the stored values that their attributes cannot express.
func warnOfInexpressible(stored storedConf, owned desiredConf) (diags diag.Diagnostics) {
	for _, scope := range slices.Sorted(maps.Keys(owned.sections)) {
		for _, key := range slices.Sorted(maps.Keys(stored.keys[scope])) {
			a, text := owned.sections[scope].table.attributeOf(key), stored.keys[scope][key]
			if a == nil || text == "" || text == owned.sections[scope].keys[key] {
				continue
			}
			if _, err := a.Parse(text); err != nil {
				diags.AddWarning("A stored setting does not fit its attribute",
					fmt.Sprintf("The server has %s = %q, which %s cannot express: %v.\n\n"+
						"It reads as null, and stays as it is until %[3]s is set.",
						queueconf.Key(scope, key), text, a.Name, err))
			}
		}
	}
	return diags
}
