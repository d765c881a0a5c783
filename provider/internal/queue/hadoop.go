package queue

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkForHadoop refuses what the server, if it is Hadoop, would not honour.
func (c *Connection) checkForHadoop(ctx context.Context, planned change, fullyKnown bool) diag.Diagnostics {
	caps, err := c.Capabilities(ctx)
	if err != nil {
		return diag.Diagnostics{tfutil.APIError("Cannot use the resource manager", err)}
	}
	if caps.Kind != api.ServerHadoop {
		return nil
	}
	stored, err := c.confAtPlan(ctx)
	if err != nil {
		return diag.Diagnostics{c.readDiagnostic(ctx, "Cannot read the scheduler's configuration", err)}
	}
	return planned.checkOnHadoop(queueconf.HadoopOf(caps.Info, stored.props), stored, fullyKnown)
}

// readDiagnostic is [tfutil.APIError] for a read of the configuration.
func (c *Connection) readDiagnostic(ctx context.Context, summary string, err error) diag.Diagnostic {
	if api.CodeOf(err) != api.CodeUnsupported {
		return tfutil.APIError(summary, err)
	}
	if caps, _ := c.Capabilities(ctx); !caps.Has(api.FeatureQueues) { // another scheduler reads no such file
		return tfutil.APIError(summary, err)
	}
	return diag.NewErrorDiagnostic("This cluster takes no queue changes over REST", tfutil.Sentence(err.Error())+
		"\n\nTo stay with the file, give the same attributes to the function provider::yarn::"+schedulerXMLName+
		", which writes it. Applications and data sources work either way.")
}

// checkOnHadoop refuses the faults that nothing but the resource's own configuration can fix.
// A dry run warns of the others, since the same apply may change what is above a tree first.
func (c change) checkOnHadoop(h queueconf.Hadoop, stored storedConf, fullyKnown bool) diag.Diagnostics {
	d := c.after
	diags := checkValuesOnHadoop(h, d)
	if d.treeParent == "" || !fullyKnown || diags.HasError() {
		return diags
	}
	isOutside := func(scope string) bool {
		return !d.sections[scope].declared && (scope != api.RootQueue || d.treeParent != api.RootQueue)
	}
	for _, f := range h.Check(c.plannedTree(stored), d.treeParent) {
		isOwn := f.Name == queueconf.KeyQueues || d.sections[f.Queue].keys[f.Name] != "" || d.sections[f.Queue].declared
		if isOwn && !slices.ContainsFunc(f.Above, isOutside) {
			diags.Append(d.diagnostic(f))
		}
	}
	return diags
}

// plannedTree returns the stored keys once a tree has its planned queues and no others.
func (c change) plannedTree(stored storedConf) queueconf.Properties {
	u := c.request(stored.withProperties(stored.props, c.after))
	for _, queue := range stored.tree.Descendants(c.after.treeParent) {
		if !c.after.sections[queue].declared {
			u.Remove = append(u.Remove, queue)
		}
	}
	return stored.props.With(u)
}

func checkValuesOnHadoop(h queueconf.Hadoop, d desiredConf) (diags diag.Diagnostics) {
	for _, scope := range slices.Sorted(maps.Keys(d.sections)) {
		s := d.sections[scope]
		for _, key := range slices.Sorted(maps.Keys(s.keys)) {
			if a := s.table.attributeOf(key); a != nil {
				diags.Append(tfutil.MapEach(h.CheckValue(a, scope, key, s.keys[key]), d.diagnostic)...)
			}
		}
	}
	return diags
}
