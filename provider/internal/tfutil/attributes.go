// Package tfutil holds what the provider's resources and data sources have in common: value
// types, conversions, validators, diagnostics, identities and private state. It sends no request.
package tfutil

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Attributes holds the values of a Terraform object by name.
type Attributes = map[string]attr.Value

// ObjectSource is a configuration, plan or state.
type ObjectSource interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// objectTarget is a plan or state.
type objectTarget interface {
	Set(ctx context.Context, value any) diag.Diagnostics
}

// GetAttributes returns a copy of the top-level values, and nil for a resource that does not exist.
func GetAttributes(ctx context.Context, from ObjectSource, diags *diag.Diagnostics) Attributes {
	var object types.Object
	diags.Append(from.Get(ctx, &object)...)
	return AttributesOf(object)
}

// SetAttributes replaces the top-level values, all of which must be given.
func SetAttributes(ctx context.Context, to objectTarget, values Attributes, diags *diag.Diagnostics) {
	diags.Append(to.Set(ctx, ObjectOf(ctx, values))...)
}

// AttributesOf returns a copy of an object's values, and nil for anything null, unknown or absent.
func AttributesOf(v attr.Value) Attributes {
	if object, ok := v.(types.Object); ok && IsSet(object) {
		return object.Attributes()
	}
	return nil
}

// ObjectOf is the reverse of [AttributesOf].
func ObjectOf(ctx context.Context, values Attributes) types.Object {
	attrTypes := make(map[string]attr.Type, len(values))
	for name, v := range values {
		attrTypes[name] = v.Type(ctx)
	}
	return types.ObjectValueMust(attrTypes, values)
}

// StringOf returns the text of a string, and "" for anything else.
func StringOf(v attr.Value) string {
	s, _ := v.(types.String)
	return s.ValueString()
}

// NullOf returns the null of a type.
func NullOf(ctx context.Context, t attr.Type) attr.Value {
	v, _ := t.ValueFromTerraform(ctx, tftypes.NewValue(t.TerraformType(ctx), nil)) // every type has a null
	return v
}
