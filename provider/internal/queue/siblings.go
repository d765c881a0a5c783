package queue

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// siblingGroup holds the capacities of one parent's children on one partition.
type siblingGroup struct {
	queueconf.Siblings
	parent, label string
}

// siblingGroups returns a group for the unlabelled nodes under each parent, and one for each label that its children name.
func siblingGroups(d desiredConf) []siblingGroup {
	type groupID struct{ parent, label string }
	var groups []siblingGroup
	index := map[groupID]int{}
	for _, queue := range d.queues() {
		keys := d.sections[queue].keys
		for _, label := range capacityLabels(keys) {
			id := groupID{queueconf.Parent(queue), label}
			i, ok := index[id]
			if !ok {
				i = len(groups)
				index[id] = i
				groups = append(groups, siblingGroup{parent: id.parent, label: label})
			}
			capacity, _ := api.ParseCapacity(keys[queueconf.ForLabel(label, queueconf.KeyCapacity)]) // absent is 0%
			groups[i].Siblings = append(groups[i].Siblings, queueconf.Sibling{Path: queue, Capacity: capacity})
		}
	}
	return groups
}

// capacityLabels returns "" and each label on which keys set a capacity, sorted.
func capacityLabels(keys keyValues) []string {
	labels := []string{""}
	for key := range keys {
		if label, _ := queueconf.CapacityLabel(key); label != "" {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return labels
}

// checkSiblingTotals refuses percentages that total more than 100, whatever the server.
func checkSiblingTotals(d desiredConf) (diags diag.Diagnostics) {
	for _, g := range siblingGroups(d) {
		if g.Above100() {
			diags.Append(g.diagnostic("Capacities total more than 100%",
				"total "+formatNumber(g.Total())+"%", "Lower them to a total of 100%."))
		}
	}
	return diags
}

// checkSiblingsOnHadoop adds the rules of Hadoop in its legacy queue mode, which is its default.
func checkSiblingsOnHadoop(d desiredConf) (diags diag.Diagnostics) {
	props := d.properties()
	for _, g := range siblingGroups(d) {
		// Siblings may total 0% on a label, or under a parent whose own capacity is 0%. So may those
		// whose parent is not in the tree, since its capacity is not known.
		capacity := props.Get(g.parent, queueconf.KeyCapacity)
		parentHasNothing := g.parent != api.RootQueue && (!d.sections[g.parent].declared || capacity == "" || capacity == "0")
		mayTotalZero := g.label != "" || parentHasNothing || props.IsTrue(g.parent, queueconf.KeyAllowZeroSum)
		switch {
		case g.MixModes():
			diags.Append(g.diagnostic("Capacities mix modes",
				"are not all percentages, all weights or all sizes, which Hadoop requires",
				"Write them in one mode. "+queueconf.MixingAdvice))
		case g.Below100(mayTotalZero):
			diags.Append(g.diagnostic("Capacities total less than 100%",
				"total "+formatNumber(g.Total())+"%, and Hadoop requires 100%", "Give the rest to one of them."))
		}
	}
	return diags
}

func (g siblingGroup) diagnostic(summary, cause, remedy string) diag.Diagnostic {
	lines := tfutil.MapEach(g.Siblings, func(s queueconf.Sibling) string { return fmt.Sprintf("%s: %s", s.Path, s.Capacity) })
	return diag.NewAttributeErrorDiagnostic(treeQueuesPath, summary,
		fmt.Sprintf("The capacities under %s%s %s:\n%s\n\n%s", g.parent, describeLabel(g.label), cause, bulleted(lines), remedy))
}
