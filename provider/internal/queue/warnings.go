package queue

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// warnings returns what the server has to say about the keys that the resource sets,
// and about any other key that the change leaves without effect.
func (w writer) warnings(before, after api.SchedulerConf) (diags diag.Diagnostics) {
	var own []string
	for scope, s := range w.change.after.sections {
		for name := range s.keys {
			own = append(own, queueconf.Key(scope, name))
		}
	}
	for _, warning := range queueconf.WarningsOfChange(before.Warnings, after.Warnings, own) {
		// The key is in the summary, because Terraform shows only one of the warnings that share theirs.
		diags.AddWarning("A setting has no effect, or not the one intended: "+strings.TrimPrefix(warning.Key, api.ConfPrefix),
			tfutil.Sentence(warning.Key+": "+warning.Message))
	}
	return diags
}
