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

const privateKey = "memo"

// LoadPrivate returns what [SavePrivate] stored, or the zero value. A memo lies in
// users' state files, so its JSON names must never change.
func LoadPrivate[T any](ctx context.Context, private privateState, diags *diag.Diagnostics) T {
	var memo T
	data, d := private.GetKey(ctx, privateKey)
	diags.Append(d...)
	if len(data) == 0 {
		return memo
	}
	if err := json.Unmarshal(data, &memo); err != nil {
		diags.AddError("Cannot read the resource's private state",
			fmt.Sprintf("%s\n\nRemove the resource with terraform state rm, and import it again.", Sentence(err.Error())))
	}
	return memo
}

func SavePrivate(ctx context.Context, private privateState, memo any) diag.Diagnostics {
	data, err := json.Marshal(memo)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot write the resource's private state", Sentence(err.Error()))}
	}
	return private.SetKey(ctx, privateKey, data)
}
