package queue

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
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
		at, keys := treeQueuesPath.AtMapKey(scope), d.sections[scope].keys
		if scope == d.treeParent {
			at = treeParentPath
		}
		diags.Append(checkQueueLimits(at, scope, keys)...)
		diags.Append(checkPropertyOwners(d, at, scope)...)
		if source := maxLifetimeSource(d, scope); fullyKnown && source != scope {
			diags.Append(checkDefaultLifetime(at, scope, keys, source, d.sections[source].keys)...)
		}
	}
	diags.Append(checkSiblingTotals(d)...)
	return append(diags, checkMappingTargets(d)...)
}

// checkQueueLimits finds the settings of one queue that contradict each other.
func checkQueueLimits(at path.Path, queue string, keys keyValues) (diags diag.Diagnostics) {
	for _, label := range capacityLabels(keys) {
		key, maxKey := queueconf.ForLabel(label, queueconf.KeyCapacity), queueconf.ForLabel(label, queueconf.KeyMaxCapacity)
		capacity, _ := api.ParseCapacity(keys[key])
		maximum, err := queueconf.ParseMaximum(keys[maxKey])
		if err == nil && queueconf.Exceeds(capacity, maximum) {
			name, maxName := queueSettings.attributeOf(key).Name, queueSettings.attributeOf(maxKey).Name
			diags.AddAttributeError(at.AtName(name), "Capacity above the maximum", fmt.Sprintf(
				"%s is guaranteed %s%s but may hold at most %s.\n\nLower %s, or raise %s.",
				queue, capacity, describeLabel(label), maximum, name, maxName))
		}
	}
	return append(diags, checkDefaultLifetime(at, queue, keys, queue, keys)...)
}

// checkDefaultLifetime compares a queue's default with the maximum that source sets for it.
func checkDefaultLifetime(at path.Path, queue string, keys keyValues, source string, sourceKeys keyValues) diag.Diagnostics {
	var diags diag.Diagnostics
	lifetime, limit := storedSeconds(keys[queueconf.KeyDefaultLifetime]), storedSeconds(sourceKeys[queueconf.KeyMaxLifetime])
	if limit > 0 && lifetime > limit {
		origin := "its max_lifetime"
		if source != queue {
			origin = "the max_lifetime that it inherits from " + source
		}
		diags.AddAttributeError(at.AtName("default_lifetime"), "Default lifetime above the maximum", fmt.Sprintf(
			"%s has a default_lifetime of %s, but %s is %s.\n\nShorten default_lifetime, or raise max_lifetime.",
			queue, api.FormatDuration(lifetime), origin, api.FormatDuration(limit)))
	}
	return diags
}

// storedSeconds reads what a lifetime attribute wrote, and 0 if it wrote nothing.
func storedSeconds(text string) time.Duration {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(seconds) * time.Second
}

// maxLifetimeSource returns the nearest queue at or above queue that sets a maximum lifetime, or the tree's parent.
func maxLifetimeSource(d desiredConf, queue string) string {
	for queue != d.treeParent && d.sections[queue].keys[queueconf.KeyMaxLifetime] == "" {
		queue = queueconf.Parent(queue)
	}
	return queue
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

func checkMappingTargets(d desiredConf) (diags diag.Diagnostics) {
	rules, _ := queueconf.ParseMappingRules(d.sections[queueconf.Global].keys[queueconf.KeyMappings]) // the attribute wrote them
	if len(rules) == 0 {
		return nil
	}
	props, queues := d.properties(), append([]string{api.RootQueue}, d.queues()...)
	for i, rule := range rules {
		fixed, isWhole := queueconf.FixedPart(rule.Queue)
		found := queuesNamed(fixed, queues)
		var problem string
		switch {
		case fixed == "":
		case len(found) == 0 && isCreatedOnDemand(props, queues, fixed):
		case len(found) == 0:
			problem = fmt.Sprintf("names %s, which the tree does not have.\n\nAdd the queue, or change the rule.", fixed)
		case len(found) > 1:
			problem = fmt.Sprintf("could mean %s.\n\nGive the full path.", strings.Join(found, " or "))
		case isWhole && props.IsParent(found[0]):
			problem = fmt.Sprintf("names %s, which is a parent and takes no applications.\n\nName a leaf.", found[0])
		}
		if problem != "" {
			diags.AddAttributeError(path.Root("mappings").AtListIndex(i).AtName("queue"), "Mapping without a leaf queue",
				fmt.Sprintf("The rule %q %s", rule, problem))
		}
	}
	return diags
}

// isCreatedOnDemand reports whether target is below one of the queues that creates children, by its path or by its name.
func isCreatedOnDemand(props queueconf.Properties, queues []string, target string) bool {
	return slices.ContainsFunc(queues, func(queue string) bool {
		_, name := api.SplitQueuePath(queue)
		return props.CreatesChildren(queue) && (queueconf.IsBelow(target, queue) || queueconf.IsBelow(target, name))
	})
}
