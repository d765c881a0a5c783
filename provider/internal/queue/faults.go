package queue

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkBelow finds what no server would accept of d's queues, which are below top. Unless
// d is fully known, it finds only what the missing values cannot fix.
func checkBelow(d desiredConf, top string, fullyKnown bool) (diags diag.Diagnostics) {
	for _, f := range d.properties().Check(top) {
		if fullyKnown || len(f.Above) == 0 {
			diags.Append(d.diagnostic(f))
		}
	}
	return diags
}

// diagnostic reports a fault at the attribute that stores its key.
func (d desiredConf) diagnostic(f queueconf.Fault) diag.Diagnostic {
	cause := tfutil.Sentence(f.Cause)
	if len(f.Items) > 0 {
		cause = cause[:len(cause)-1] + ":\n" + bulleted(f.Items)
	}
	detail := cause + "\n\n" + tfutil.Sentence(f.Remedy)
	if s := d.sections[f.Queue]; s.table != nil && s.table.attributeOf(f.Name) != nil {
		return diag.NewAttributeErrorDiagnostic(s.at.AtName(s.table.attributeOf(f.Name).Name), f.Summary, detail)
	}
	if d.treeParent != "" {
		return diag.NewAttributeErrorDiagnostic(treeQueuesPath, f.Summary, detail)
	}
	return diag.NewErrorDiagnostic(f.Summary, detail)
}
