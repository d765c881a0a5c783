package tfutil

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// IsFullyKnown reports whether v holds no unknown value, at any depth.
func IsFullyKnown(ctx context.Context, v attr.Value) bool {
	raw, err := v.ToTerraformValue(ctx)
	return err == nil && raw.IsFullyKnown()
}

// MapEntries returns a map of strings without its null entries. An unknown entry is empty.
func MapEntries(m types.Map) map[string]string {
	entries := map[string]string{}
	for key, element := range m.Elements() {
		if s, ok := element.(types.String); ok && !s.IsNull() {
			entries[key] = s.ValueString()
		}
	}
	return entries
}

// SetMembers returns the known members of a set of strings, sorted.
func SetMembers(set types.Set) []string {
	var members []string
	for _, element := range set.Elements() {
		if s, ok := element.(types.String); ok && IsSet(s) {
			members = append(members, s.ValueString())
		}
	}
	slices.Sort(members)
	return members
}

// MapOrNull is the reverse of [MapEntries]. No entries give null.
func MapOrNull(entries map[string]string) types.Map {
	if len(entries) == 0 {
		return types.MapNull(types.StringType)
	}
	elements := make(map[string]attr.Value, len(entries))
	for key, value := range entries {
		elements[key] = types.StringValue(value)
	}
	return types.MapValueMust(types.StringType, elements)
}

// SetOrNull is the reverse of [SetMembers]. No members give null.
func SetOrNull(members []string) types.Set {
	if len(members) == 0 {
		return types.SetNull(types.StringType)
	}
	var elements []attr.Value
	for _, member := range slices.Compact(slices.Sorted(slices.Values(members))) {
		elements = append(elements, types.StringValue(member))
	}
	return types.SetValueMust(types.StringType, elements)
}

// MapEach applies f to each item. It never returns nil, which Terraform would show as null rather than as an empty list.
func MapEach[T, M any](items []T, f func(T) M) []M {
	mapped := make([]M, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
