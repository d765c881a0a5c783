package queue

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkForHadoop refuses what the server, if it is Hadoop, would not honour.
func (c *Connection) checkForHadoop(ctx context.Context, d desiredConf, fullyKnown bool) diag.Diagnostics {
	caps, err := c.Capabilities(ctx)
	if err != nil {
		return diag.Diagnostics{tfutil.APIError("Cannot reach the resource manager", err)}
	}
	if caps.Kind != api.ServerHadoop {
		return nil
	}
	stored, err := c.confAtPlan(ctx)
	if err != nil {
		return diag.Diagnostics{readDiagnostic("Cannot read the scheduler's configuration", err)}
	}
	return checkOnHadoop(queueconf.HadoopOf(caps.Info, stored.props), d, fullyKnown)
}

// readDiagnostic is [tfutil.APIError] for a read of the configuration.
func readDiagnostic(summary string, err error) diag.Diagnostic {
	if api.CodeOf(err) != api.CodeUnsupported {
		return tfutil.APIError(summary, err)
	}
	return diag.NewErrorDiagnostic("This cluster takes no queue changes over REST", tfutil.Sentence(err.Error())+
		"\n\nTo stay with the file, give the same attributes to the function provider::yarn::"+schedulerXMLName+
		", which writes it. Applications and data sources work either way.")
}

func checkOnHadoop(h queueconf.Hadoop, d desiredConf, fullyKnown bool) (diags diag.Diagnostics) {
	for _, scope := range slices.Sorted(maps.Keys(d.sections)) {
		s := d.sections[scope]
		for _, key := range slices.Sorted(maps.Keys(s.keys)) {
			a := s.table.attributeOf(key)
			if a == nil {
				continue
			}
			if err := h.CheckValue(a, s.keys[key]); err != nil {
				diags.AddAttributeError(s.at.AtName(a.Name), "Not supported by this Hadoop",
					tfutil.Sentence(strings.TrimSpace(scope+" "+a.Name)+": "+err.Error()))
			}
		}
	}
	if d.treeParent != "" && fullyKnown && !h.MixesModes && !diags.HasError() {
		diags.Append(checkSiblingsOnHadoop(d)...)
	}
	return diags
}
