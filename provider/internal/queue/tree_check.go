package queue

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// totalSlack is how far Hadoop lets percentages miss 100, so that thirds can be written.
const totalSlack = 0.05

// checkTree finds what no server would accept in a tree. Unless the tree is
// wholly known, it finds only what the missing values cannot put right.
func checkTree(l layout, whollyKnown bool) (diags diag.Diagnostics) {
	for _, queue := range l.queues() {
		at, parent := treeQueuesPath.AtMapKey(queue), parentOf(queue)
		switch {
		case !isBelow(queue, l.under):
			diags.AddAttributeError(at, "Queue outside the tree", fmt.Sprintf(
				"%q is not below %s.\n\nName each queue by its full path, as in %[2]s.etl. The parent's own settings go in parent_settings.", queue, l.under))
		case parent != l.under && !l.sections[parent].declared:
			diags.AddAttributeError(at, "Parent queue is missing", fmt.Sprintf(
				"The tree lists %s but not its parent, %s.\n\nAdd %[2]q to queues.", queue, parent))
		}
	}
	if diags.HasError() {
		return diags
	}
	for _, scope := range slices.Sorted(maps.Keys(l.sections)) {
		if scope == globalScope {
			continue
		}
		at, keys := treeQueuesPath.AtMapKey(scope), l.sections[scope].keys
		if scope == l.under {
			at = treeParentPath
		}
		diags.Append(checkQueueLimits(at, scope, keys)...)
		diags.Append(checkPropertyOwners(l, at, scope)...)
		if holder := lifetimeHolder(l, scope); whollyKnown && holder != scope {
			diags.Append(checkDefaultLifetime(at, scope, keys, holder, l.sections[holder].keys)...)
		}
	}
	for _, group := range siblingGroups(l) {
		if total := group.total(); total > 100+totalSlack {
			diags.Append(group.fault("Capacities total more than 100%", "total "+formatNumber(total)+"%", "Lower them to a total of 100%."))
		}
	}
	return append(diags, checkMappingTargets(l)...)
}

// checkUniformShares adds the rules of Hadoop in its legacy queue mode, which is its default.
func checkUniformShares(l layout) (diags diag.Diagnostics) {
	for _, group := range siblingGroups(l) {
		modes := map[api.CapacityMode]bool{}
		for _, c := range group.shares {
			if c != (api.Capacity{}) { // nothing is nothing in any mode
				modes[c.Memory.Mode], modes[c.VCores.Mode] = true, true
			}
		}
		total := group.total()
		// Siblings may have nothing of a label, or of a parent that has nothing or is not ours to see.
		own := l.sections[group.parent]
		mayBeZero := group.key != keyCapacity || isTrue(own.keys["allow-zero-capacity-sum"]) || (group.parent != api.RootQueue && (!own.declared || isZeroShare(own.keys[keyCapacity])))
		switch {
		case len(modes) > 1:
			diags.Append(group.fault("Capacities mix modes",
				"are not all percentages, all weights or all sizes, which Hadoop requires", "Write them in one mode. "+allowMixing))
		case !modes[api.Weight] && !modes[api.Absolute] && total < 100-totalSlack && (total > 0 || !mayBeZero):
			diags.Append(group.fault("Capacities total less than 100%",
				"total "+formatNumber(total)+"%, and Hadoop requires 100%", "Give the rest to one of them."))
		}
	}
	return diags
}

func isZeroShare(stored string) bool { return stored == "" || stored == "0" }

// checkQueueLimits finds the settings of one queue that contradict each other.
func checkQueueLimits(at path.Path, queue string, keys confKeys) (diags diag.Diagnostics) {
	above := func(a, b api.Amount) bool { return a.Mode == b.Mode && a.Value > b.Value }
	for _, key := range capacityKeys(keys) {
		maxKey := strings.TrimSuffix(key, keyCapacity) + keyMaxCapacity
		share, _ := api.ParseCapacity(keys[key]) // both were written by their kinds
		limit, err := parseMaxCapacity(keys[maxKey])
		if err == nil && (above(share.Memory, limit.Memory) || above(share.VCores, limit.VCores)) {
			name, maxName := queueSettings.row(key).name, queueSettings.row(maxKey).name
			diags.AddAttributeError(at.AtName(name), "Capacity above the maximum", fmt.Sprintf(
				"%s is guaranteed %s%s but may hold at most %s.\n\nLower %s, or raise %s.", queue, share, onPartition(key), limit, name, maxName))
		}
	}
	return append(diags, checkDefaultLifetime(at, queue, keys, queue, keys)...)
}

// checkDefaultLifetime compares a queue's default with the maximum that holder sets for it.
func checkDefaultLifetime(at path.Path, queue string, keys confKeys, holder string, holderKeys confKeys) (diags diag.Diagnostics) {
	lifetime, limit := storedSeconds(keys[keyDefaultLifetime]), storedSeconds(holderKeys[keyMaxLifetime])
	if limit > 0 && lifetime > limit {
		source := "its max_lifetime"
		if holder != queue {
			source = "the max_lifetime that it inherits from " + holder
		}
		diags.AddAttributeError(at.AtName("default_lifetime"), "Default lifetime above the maximum", fmt.Sprintf(
			"%s has a default_lifetime of %s, but %s is %s.\n\nShorten default_lifetime, or raise max_lifetime.",
			queue, api.FormatDuration(lifetime), source, api.FormatDuration(limit)))
	}
	return diags
}

// storedSeconds reads what [lifetimeKind] wrote, and 0 if it wrote nothing.
func storedSeconds(text string) time.Duration {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(seconds) * time.Second
}

// lifetimeHolder returns the nearest queue at or above queue that sets a maximum lifetime, or the tree's parent.
func lifetimeHolder(l layout, queue string) string {
	for queue != l.under && l.sections[queue].keys[keyMaxLifetime] == "" {
		queue = parentOf(queue)
	}
	return queue
}

// checkPropertyOwners refuses a property that is a child's key in disguise.
func checkPropertyOwners(l layout, at path.Path, queue string) (diags diag.Diagnostics) {
	for _, key := range slices.Sorted(maps.Keys(l.sections[queue].keys)) {
		name, rest, nested := strings.Cut(key, ".")
		if child := queue + "." + name; nested && l.sections[child].declared && queueSettings.row(key) == nil {
			diags.Append(tfutil.InvalidValue(at.AtName(propertiesAttribute).AtMapKey(key),
				fmt.Errorf("%q is a key of the queue %s; set %q there", key, child, rest)))
		}
	}
	return diags
}

func checkMappingTargets(l layout) (diags diag.Diagnostics) {
	queues, parents := l.queues(), map[string]bool{api.RootQueue: true}
	for _, queue := range queues {
		parents[parentOf(queue)], parents[queue] = true, createsChildren(l.sections[queue].keys)
	}
	rules, _ := parseMappings(l.sections[globalScope].keys[keyMappings]) // written by their kind
	for i, rule := range rules {
		fixed, isTarget := rule.fixedPart()
		found := slices.DeleteFunc(append([]string{api.RootQueue}, queues...), func(queue string) bool { return !rule.matches(queue) })
		var fault string
		switch {
		case fixed == "":
		case len(found) == 0 && createsOnDemand(l, fixed):
		case len(found) == 0:
			fault = fmt.Sprintf("names %s, which the tree does not have.\n\nAdd the queue, or change the rule.", fixed)
		case len(found) > 1:
			fault = fmt.Sprintf("could mean %s.\n\nGive the full path.", strings.Join(found, " or "))
		case isTarget && parents[found[0]]:
			fault = fmt.Sprintf("names %s, which is a parent and takes no applications.\n\nName a leaf.", found[0])
		}
		if fault != "" {
			diags.AddAttributeError(path.Root("mappings").AtListIndex(i).AtName("queue"), "Mapping without a leaf queue",
				fmt.Sprintf("The rule %q %s", rule, fault))
		}
	}
	return diags
}

// createsChildren reports whether Hadoop makes queues below this one as applications name them.
func createsChildren(keys confKeys) bool {
	return isTrue(keys["auto-create-child-queue.enabled"]) || isTrue(keys["auto-queue-creation-v2.enabled"])
}

// createsOnDemand reports whether a queue that l lacks is below one that creates children, by path or by name.
func createsOnDemand(l layout, queue string) bool {
	for scope, s := range l.sections {
		if _, name := api.SplitQueuePath(scope); createsChildren(s.keys) && (isBelow(queue, scope) || isBelow(queue, name)) {
			return true
		}
	}
	return false
}

func isTrue(stored string) bool { return strings.EqualFold(strings.TrimSpace(stored), "true") }

// siblingGroup holds the guarantees of one parent's children on one partition.
type siblingGroup struct {
	parent, key string
	shares      map[string]api.Capacity // by path
}

func siblingGroups(l layout) []siblingGroup {
	groups := map[string]siblingGroup{}
	for _, queue := range l.queues() {
		keys := l.sections[queue].keys
		for _, key := range append(capacityKeys(keys), keyCapacity) {
			id := parentOf(queue) + " " + key
			if groups[id].shares == nil {
				groups[id] = siblingGroup{parentOf(queue), key, map[string]api.Capacity{}}
			}
			groups[id].shares[queue], _ = api.ParseCapacity(keys[key]) // written by its kind, or absent and so 0%
		}
	}
	var sorted []siblingGroup
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, groups[id])
	}
	return sorted
}

// total sums the percentages, of the resource that has more of them.
func (g siblingGroup) total() float64 {
	var memory, vcores float64
	for _, c := range g.shares {
		if c.Memory.Mode == api.Percent {
			memory += c.Memory.Value
		}
		if c.VCores.Mode == api.Percent {
			vcores += c.VCores.Value
		}
	}
	return math.Round(max(memory, vcores)*1e6) / 1e6
}

func (g siblingGroup) fault(summary, cause, remedy string) diag.Diagnostic {
	var lines []string
	for _, queue := range slices.Sorted(maps.Keys(g.shares)) {
		lines = append(lines, fmt.Sprintf("%s: %s", queue, g.shares[queue]))
	}
	return diag.NewAttributeErrorDiagnostic(treeQueuesPath, summary, fmt.Sprintf("The capacities under %s%s %s:\n%s\n\n%s",
		g.parent, onPartition(g.key), cause, bulleted(lines), remedy))
}

// capacityKeys returns the keys that hold a guarantee, on unlabelled nodes or for a label.
func capacityKeys(keys confKeys) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool {
		row := queueSettings.row(key)
		return row == nil || (row.key != keyCapacity && row.key != keyLabelCapacity)
	})
}

// onPartition names the label of a capacity key, for a message.
func onPartition(key string) string {
	if label, _ := queueSettings.row(key).match(key); label != "" {
		return " for the label " + label
	}
	return ""
}
