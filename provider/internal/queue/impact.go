package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confImpact is what a change of the configuration means for the applications that are there now.
type confImpact struct {
	before, after storedConf
	// removed holds the topmost queues that go, even if a namesake takes their place.
	removed []string
	// shapeOnly says that after has the right queues, but not all their settings.
	shapeOnly bool
}

// harm is one thing that a change does to a leaf. It is worth a warning if it hits an application.
type harm struct {
	summary, cause, remedy string
	hits                   func(api.App) bool
}

const strandsSummary = "The change would strand applications"

// partitionShares holds every queue's share of the nodes with one label.
type partitionShares struct {
	label         string
	before, after map[string]queueShare
}

// warnings names each leaf whose applications the change would strand, or leave
// with a smaller guarantee. What cannot be read gives no warning.
func (c confImpact) warnings(ctx context.Context, conn *Connection) (diags diag.Diagnostics) {
	root, err := conn.Queues(ctx)
	if err != nil {
		return nil
	}
	partitions := c.partitions(ctx, conn)
	for _, queue := range slices.Sorted(slices.Values(c.before.below(api.RootQueue))) {
		if q := root.Find(queue); q == nil || q.Applications == 0 || len(c.before.children[queue]) > 0 {
			continue
		}
		harms := c.harms(queue, partitions)
		if len(harms) == 0 {
			continue
		}
		var apps []api.App
		for _, leaf := range busyLeaves(&root, []string{queue}) { // which Hadoop may have made on demand
			found, _ := conn.Apps(ctx, api.AppFilter{Queue: leaf, States: statesInQueue})
			apps = append(apps, found...)
		}
		for _, h := range harms {
			if hit := slices.DeleteFunc(slices.Clone(apps), func(app api.App) bool { return !h.hits(app) }); len(hit) > 0 {
				diags.AddWarning(h.summary, fmt.Sprintf("%s %s:\n%s\n\n%s", h.cause, describeHolding(hit), bulleted(applicationLines(queue, hit)), h.remedy))
			}
		}
	}
	return diags
}

// partitions returns the shares under each label that a node in service has.
func (c confImpact) partitions(ctx context.Context, conn *Connection) []partitionShares {
	if c.shapeOnly {
		return nil
	}
	nodes, _ := conn.Nodes(ctx)
	totals := map[string]api.Size{}
	for _, node := range nodes {
		if label := strings.Join(node.Labels, ","); node.State == api.NodeRunning {
			totals[label] = api.Size{MemoryMB: totals[label].MemoryMB + node.Total.MemoryMB, VCores: totals[label].VCores + node.Total.VCores}
		}
	}
	var partitions []partitionShares
	for _, label := range slices.Sorted(maps.Keys(totals)) {
		partitions = append(partitions, partitionShares{label, c.before.shares(label, totals[label]), c.after.shares(label, totals[label])})
	}
	return partitions
}

func (c confImpact) harms(leaf string, partitions []partitionShares) []harm {
	all := func(api.App) bool { return true }
	switch {
	case slices.ContainsFunc(c.removed, func(top string) bool { return leaf == top || isBelow(leaf, top) }):
		return []harm{{"A queue that is removed still holds applications", leaf + " will be stopped and removed.",
			"The apply waits for those that are left by then, for as long as the timeouts block allows, and kills none.", all}}
	case len(c.after.children[leaf]) > 0 && !createsChildren(c.before.keys[leaf]):
		return []harm{{"A queue that becomes a parent still holds applications", leaf + " will have children, and only a leaf holds applications.",
			"The apply fails unless they have ended or moved by then.", all}}
	}
	var harms []harm
	if gate := closedGate(c.after, leaf); gate != "" && closedGate(c.before, leaf) == "" && !c.shapeOnly {
		harms = append(harms, harm{strandsSummary, fmt.Sprintf("%s will start no application, since %s is 0.", leaf, gate),
			"They wait until the limit is raised. Move or kill them if that is not meant.",
			func(app api.App) bool { return app.State != api.AppRunning }})
	}
	for _, p := range partitions {
		if h, ok := p.harm(leaf); ok {
			harms = append(harms, h)
		}
	}
	return harms
}

// closedGate returns the key that lets no application start in a leaf, or "".
func closedGate(s storedConf, leaf string) string {
	for queue := leaf; queue != globalScope; queue = parentOf(queue) {
		key, limit := fullKey(queue, keyMaxParallelApps), s.keys[queue][keyMaxParallelApps]
		if limit == "" {
			key = api.ConfPrefix + keyMaxParallelApps
			limit = s.keys[globalScope][key]
		}
		if limit == "0" {
			return key
		}
	}
	return ""
}

// harm returns the worst that the change does to a leaf on these nodes.
func (p partitionShares) harm(leaf string) (harm, bool) {
	before, after, nodes := p.before[leaf], p.after[leaf], ""
	if p.label != "" {
		nodes = " on the nodes labelled " + p.label
	}
	falls := func(what string, from, to room) string {
		return fmt.Sprintf("The %s of %s%s falls from %s to %s.", what, leaf, nodes, from, to)
	}
	here := func(app api.App) bool { return app.NodeLabel == p.label }
	running := func(app api.App) bool { return here(app) && app.State == api.AppRunning }
	switch shrinks := after.maximum.lacks(before.maximum); {
	case shrinks && after.maximum.memoryMB == 0:
		return harm{strandsSummary, falls("maximum", before.maximum, after.maximum),
			"They keep their containers and get no more. Move them first, or leave the queue its max_capacity and node_labels.", here}, true
	case after.guarantee.lacks(before.guarantee):
		cause := falls("guarantee", before.guarantee, after.guarantee)
		if shrinks {
			cause += fmt.Sprintf(" Its maximum falls from %s to %s.", before.maximum, after.maximum)
		}
		return harm{"The change shrinks the guarantee of running applications", cause,
			"The apply stops none of them. What the queue holds above its guarantee is borrowed, and preemption, if enabled, may take it back.", running}, true
	case shrinks:
		return harm{"The change lowers the maximum of running applications", falls("maximum", before.maximum, after.maximum),
			"The apply stops none of them. The queue gets no container that would put it above its maximum.", running}, true
	}
	return harm{}, false
}

// describeHolding introduces a list of applications with their number and what they hold.
func describeHolding(apps []api.App) string {
	var held api.Size
	for _, app := range apps {
		held.MemoryMB, held.VCores = held.MemoryMB+max(app.AllocatedMB, 0), held.VCores+max(app.AllocatedVCores, 0)
	}
	if len(apps) == 1 {
		return fmt.Sprintf("This affects 1 application, which holds %s", held)
	}
	return fmt.Sprintf("This affects %d applications, which hold %s", len(apps), held)
}
