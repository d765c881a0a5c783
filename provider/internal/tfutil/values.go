package tfutil

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// IsSet reports whether v is neither null nor unknown.
func IsSet(v attr.Value) bool { return !v.IsNull() && !v.IsUnknown() }

// StringOrNull returns null for the empty string, which is how a server says "none".
func StringOrNull[S ~string](s S) types.String {
	if s == "" {
		return types.StringNull()
	}
	return types.StringValue(string(s))
}

// Int64OrNull returns null for a negative number, which is how a server says "unknown".
func Int64OrNull(n int64) types.Int64 {
	if n < 0 {
		return types.Int64Null()
	}
	return types.Int64Value(n)
}

// KeepSpelling plans the prior value where the configured one means the same,
// as [SameDuration] or [SameTimestamp] decides. A type's semantic equality does
// not do that: the framework applies it to results, never to plans.
//
// By then the framework has seen a difference and made the computed attributes
// unknown. The plan is empty only if the resource puts those back as well.
type KeepSpelling func(a, b string) bool

// Description implements [planmodifier.Describer].
func (KeepSpelling) Description(context.Context) string {
	return "Another spelling of the same value is not a change."
}

// MarkdownDescription implements [planmodifier.Describer].
func (k KeepSpelling) MarkdownDescription(ctx context.Context) string { return k.Description(ctx) }

// PlanModifyString implements [planmodifier.String].
func (k KeepSpelling) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if IsSet(req.ConfigValue) && IsSet(req.StateValue) && k(req.ConfigValue.ValueString(), req.StateValue.ValueString()) {
		resp.PlanValue = req.StateValue
	}
}
