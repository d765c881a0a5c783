package tfutil

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// ClusterID is the id of a resource that a cluster has one of.
const ClusterID = "cluster"

// Identity is an identity of one attribute, whose value is the resource's id.
type Identity struct {
	Attribute   string
	Description string // the value, as in "Give the full path of a queue"
}

// ClusterIdentity is the identity of a resource whose id is [ClusterID].
var ClusterIdentity = Identity{Attribute: "id", Description: `the id "` + ClusterID + `"`}

// Schema returns the resource's identity schema.
func (i Identity) Schema() identityschema.Schema {
	return identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		i.Attribute: identityschema.StringAttribute{Description: Sentence(i.Description), RequiredForImport: true},
	}}
}

// Set records the identity. A Read does so first, even of a resource that is
// gone, since a state that an older CLI wrote has none.
func (i Identity) Set(ctx context.Context, to *tfsdk.ResourceIdentity, id attr.Value) diag.Diagnostics {
	return to.SetAttribute(ctx, path.Root(i.Attribute), id)
}

// ImportID returns the id that an import asks for, by id or by identity.
func (i Identity) ImportID(ctx context.Context, req resource.ImportStateRequest, diags *diag.Diagnostics) string {
	id := req.ID
	if id == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		diags.Append(req.Identity.GetAttribute(ctx, path.Root(i.Attribute), &id)...)
	}
	return id
}
