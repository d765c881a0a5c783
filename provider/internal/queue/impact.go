package queue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// impact is what a change of the configuration means for the applications that are there now.
type impact struct {
	before, after queueconf.Properties
	// removed holds the topmost queues that go, even if a new queue of the same name takes their place.
	removed []string
	// successors holds the new path of each leaf that is renamed.
	successors map[string]string
	// renameAdvice holds [change.renameAdvice] for those of removed whose place a new queue may be taking.
	renameAdvice map[string]string
	// settingsUnknown says that after has the right queues, but not all their settings.
	settingsUnknown bool
}

// effect is one thing that a change does to a leaf. It is worth a warning if it affects an application.
type effect struct {
	summary, cause, remedy string
	affects                func(api.App) bool
}

const strandsSummary = "The change would strand applications"

// partitionShares holds every queue's share of the nodes with one label.
type partitionShares struct {
	label         string
	before, after map[string]queueconf.Allotments
}

// warnings names each leaf whose applications the change would strand, or leave
// with a smaller guarantee. What cannot be read gives no warning.
func (c impact) warnings(ctx context.Context, conn *Connection) (diags diag.Diagnostics) {
	root, err := conn.Queues(ctx)
	if err != nil {
		return nil
	}
	partitions := c.partitions(ctx, conn)
	for _, queue := range slices.Sorted(slices.Values(c.before.Tree().Leaves())) {
		if q := root.Find(queue); q == nil || q.Applications == 0 {
			continue
		}
		effects := c.effects(queue, partitions)
		if len(effects) == 0 {
			continue
		}
		var apps []api.App
		for _, leaf := range busyLeaves(&root, []string{queue}) { // which Hadoop may have made on demand
			found, _ := conn.Apps(ctx, api.AppFilter{Queue: leaf, States: statesInQueue})
			apps = append(apps, found...)
		}
		for _, e := range effects {
			affected := slices.DeleteFunc(slices.Clone(apps), func(app api.App) bool { return !e.affects(app) })
			if len(affected) > 0 {
				diags.AddWarning(e.summary,
					fmt.Sprintf("%s %s:\n%s\n\n%s", e.cause, describeHolding(affected),
						bulleted(applicationLines(queue, affected)), e.remedy))
			}
		}
	}
	return diags
}

// partitions returns the shares under each label that a node in service has.
func (c impact) partitions(ctx context.Context, conn *Connection) []partitionShares {
	if c.settingsUnknown {
		return nil
	}
	nodes, _ := conn.Nodes(ctx)
	totals := map[string]api.Size{}
	for _, node := range nodes {
		if label := strings.Join(node.Labels, ","); node.State == api.NodeRunning {
			total := totals[label]
			total.MemoryMB += node.Total.MemoryMB
			total.VCores += node.Total.VCores
			totals[label] = total
		}
	}
	var partitions []partitionShares
	for _, label := range slices.Sorted(maps.Keys(totals)) {
		partitions = append(partitions, partitionShares{
			label:  label,
			before: c.before.Divide(label, totals[label]),
			after:  c.after.Divide(label, totals[label]),
		})
	}
	return partitions
}

func (c impact) effects(leaf string, partitions []partitionShares) []effect {
	all := func(api.App) bool { return true }
	successor, renamed := c.successors[leaf]
	removal := slices.IndexFunc(c.removed, func(top string) bool { return queueconf.IsWithin(leaf, top) })
	switch {
	case renamed:
	case removal >= 0:
		return []effect{{"A queue that is removed still holds applications", leaf + " will be stopped and removed.",
			"The apply waits for those that are left by then, for as long as the timeouts block allows, and kills none." +
				c.renameAdvice[c.removed[removal]], all}}
	case c.after.Get(leaf, queueconf.KeyQueues) != "" && !c.before.CreatesChildren(leaf):
		return []effect{{"A queue that becomes a parent still holds applications",
			leaf + " will have children, and only a leaf holds applications.",
			"The apply fails unless they have ended or moved by then.", all}}
	}
	successor = cmp.Or(successor, leaf)
	var effects []effect
	if key := zeroParallelAppsKey(c.after, successor); key != "" && zeroParallelAppsKey(c.before, leaf) == "" && !c.settingsUnknown {
		effects = append(effects, effect{strandsSummary, fmt.Sprintf("%s will start no application, since %s is 0.", leaf, key),
			"They wait until the limit is raised. Move or kill them if that is not meant.",
			func(app api.App) bool { return app.State != api.AppRunning }})
	}
	for _, p := range partitions {
		if e, ok := p.effect(leaf, successor); ok {
			effects = append(effects, e)
		}
	}
	return effects
}

// zeroParallelAppsKey returns the max-parallel-apps key that lets no application start in a leaf, or "".
func zeroParallelAppsKey(props queueconf.Properties, leaf string) string {
	for queue := leaf; queue != queueconf.Global; queue = queueconf.Parent(queue) {
		key := queueconf.Key(queue, queueconf.KeyMaxParallelApps)
		if props[key] == "" {
			key = api.ConfPrefix + queueconf.KeyMaxParallelApps
		}
		if props[key] == "0" {
			return key
		}
	}
	return ""
}

// effect returns the worst that the change does to a leaf on these nodes. successor is its path afterwards.
func (p partitionShares) effect(leaf, successor string) (effect, bool) {
	before, after := roundShare(p.before[leaf]), roundShare(p.after[successor])
	nodes := ""
	if p.label != "" {
		nodes = " on the nodes labelled " + p.label
	}
	falls := func(what string, from, to resources) string {
		return fmt.Sprintf("The %s of %s%s falls from %s to %s.", what, leaf, nodes, from, to)
	}
	onPartition := func(app api.App) bool { return app.NodeLabel == p.label }
	running := func(app api.App) bool { return onPartition(app) && app.State == api.AppRunning }
	switch shrinks := after.maximum.anyBelow(before.maximum); {
	case shrinks && after.maximum.memoryMB == 0:
		return effect{strandsSummary, falls("maximum", before.maximum, after.maximum),
			"They keep their containers and get no more. Move them first, or leave the queue its max_capacity and node_labels.",
			onPartition}, true
	case after.guarantee.anyBelow(before.guarantee):
		cause := falls("guarantee", before.guarantee, after.guarantee)
		if shrinks {
			cause += fmt.Sprintf(" Its maximum falls from %s to %s.", before.maximum, after.maximum)
		}
		return effect{"The change shrinks the guarantee of running applications", cause,
			"The apply stops none of them. " +
				"What the queue holds above its guarantee is borrowed, and preemption, if enabled, may take it back.", running}, true
	case shrinks:
		return effect{"The change lowers the maximum of running applications", falls("maximum", before.maximum, after.maximum),
			"The apply stops none of them. The queue gets no container that would put it above its maximum.", running}, true
	}
	return effect{}, false
}

// resources is memory and vcores as a message shows them, so that two differ only if a reader can see it.
type resources struct{ memoryMB, vcores float64 }

// share is a queue's guarantee and maximum on one partition.
type share struct{ guarantee, maximum resources }

func roundShare(a queueconf.Allotments) share {
	round := func(memoryMB, vcores float64) resources {
		return resources{math.Round(memoryMB), math.Round(vcores*100) / 100}
	}
	return share{round(a.MemoryMB.Guarantee, a.VCores.Guarantee), round(a.MemoryMB.Maximum, a.VCores.Maximum)}
}

// anyBelow reports whether r has less than other of either resource.
func (r resources) anyBelow(other resources) bool {
	return r.memoryMB < other.memoryMB || r.vcores < other.vcores
}

func (r resources) String() string {
	if r.vcores == 1 {
		return formatNumber(r.memoryMB) + " MB and 1 vcore"
	}
	return fmt.Sprintf("%s MB and %s vcores", formatNumber(r.memoryMB), formatNumber(r.vcores))
}
