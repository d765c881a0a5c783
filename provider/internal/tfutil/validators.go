package tfutil

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// CheckedBy is a validator made from a check of a string, such as
// api.ValidateTag. Null and unknown values pass.
type CheckedBy func(string) error

// Description implements [validator.Describer].
func (CheckedBy) Description(context.Context) string {
	return "value must be one that the resource manager accepts"
}

// MarkdownDescription implements [validator.Describer].
func (c CheckedBy) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

// ValidateString implements [validator.String].
func (c CheckedBy) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !IsSet(req.ConfigValue) {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.Append(InvalidValue(req.Path, err))
	}
}

// ValidateQueueReference accepts a path or a leaf's name. It checks only the form, since an existing queue may
// have a name that a new one cannot.
func ValidateQueueReference(reference string) error {
	names := strings.Split(reference, ".")
	if slices.Contains(names, "") || reference != strings.TrimSpace(reference) || (len(names) > 1 && names[0] != api.RootQueue) {
		return fmt.Errorf("%q names no queue; give a path such as root.etl, or a leaf's name such as etl", reference)
	}
	return nil
}

// ValidateApplicationID checks the form of an application's id.
func ValidateApplicationID(id string) error {
	_, err := api.ParseAppID(id)
	return err
}

// ValidateQueuePath is [ValidateQueueReference] for a full path.
func ValidateQueuePath(queue string) error {
	if ValidateQueueReference(queue) != nil || (queue != api.RootQueue && !strings.HasPrefix(queue, api.RootQueue+".")) {
		return fmt.Errorf("%q is not a full queue path; write it as root or root.etl", queue)
	}
	return nil
}
