package queue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkTree finds what no server would accept in a tree. Unless the tree is
// fully known, it finds only what the missing values cannot fix.
func checkTree(d desiredConf, fullyKnown bool) (diags diag.Diagnostics) {
	for _, queue := range d.queues() {
		at, parent := treeQueuesPath.AtMapKey(queue), queueconf.Parent(queue)
		switch {
		case !queueconf.IsBelow(queue, d.treeParent):
			diags.AddAttributeError(at, "Queue outside the tree", fmt.Sprintf(
				"%q is not below %s.\n\nName each queue by its full path, as in %[2]s.etl. "+
					"The parent's own settings go in parent_settings.", queue, d.treeParent))
		case parent != d.treeParent && !d.sections[parent].declared:
			diags.AddAttributeError(at, "Parent queue is missing", fmt.Sprintf(
				"The tree lists %s but not its parent, %s.\n\nAdd %[2]q to queues.", queue, parent))
		}
	}
	if diags.HasError() {
		return diags
	}
	for _, scope := range slices.Sorted(maps.Keys(d.sections)) {
		if scope == queueconf.Global {
			continue
		}
		at := treeQueuesPath.AtMapKey(scope)
		if scope == d.treeParent {
			at = treeParentPath
		}
		diags.Append(checkPropertyOwners(d, at, scope)...)
	}
	return append(diags, checkBelow(d, d.treeParent, fullyKnown)...)
}

// checkPropertyOwners refuses a property that is really a key of one of the queue's children.
func checkPropertyOwners(d desiredConf, at path.Path, queue string) (diags diag.Diagnostics) {
	for _, key := range slices.Sorted(maps.Keys(d.sections[queue].keys)) {
		name, rest, nested := strings.Cut(key, ".")
		if child := queue + "." + name; nested && d.sections[child].declared && queueSettings.attributeOf(key) == nil {
			diags.Append(tfutil.InvalidValue(at.AtName(propertiesAttribute).AtMapKey(key),
				fmt.Errorf("%q is a key of the queue %s; set %q there", key, child, rest)))
		}
	}
	return diags
}
