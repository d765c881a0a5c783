package conn

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// WarnUnlessAdmin is for the plan of a change that only an administrator of the cluster may make.
func (c *Connection) WarnUnlessAdmin(ctx context.Context) (diags diag.Diagnostics) {
	if err := c.Admission.Administer(ctx); err != nil {
		diags.AddWarning("The change needs an administrator", tfutil.Sentence(err.Error()))
	}
	return diags
}
