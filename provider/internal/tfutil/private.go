package tfutil

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateState is the part of a resource's state that Terraform keeps and does
// not show. The framework's own type for it is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// privateKey is in users' state files, and must never change.
const privateKey = "memo"

// LoadPrivate returns what [SavePrivate] stored, or the zero value. A T is stored in
// users' state files, so its JSON names must never change.
func LoadPrivate[T any](ctx context.Context, private privateState, diags *diag.Diagnostics) T {
	var value T
	data, d := private.GetKey(ctx, privateKey)
	diags.Append(d...)
	if len(data) == 0 {
		return value
	}
	if err := json.Unmarshal(data, &value); err != nil {
		diags.AddError("Cannot read the resource's private state",
			fmt.Sprintf("%s\n\nRemove the resource with terraform state rm, and import it again.", Sentence(err.Error())))
	}
	return value
}

// SavePrivate stores a value as JSON in a resource's private state.
func SavePrivate(ctx context.Context, private privateState, value any) diag.Diagnostics {
	data, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot write the resource's private state", Sentence(err.Error()))}
	}
	return private.SetKey(ctx, privateKey, data)
}
