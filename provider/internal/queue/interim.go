package queue

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// interim returns what a tree wants while the queues that it adds and those that it removes
// exist side by side. That is all of the planned state, with the old queues stopped beside it.
//
// An old queue has no capacity, which leaves the planned totals as they are. The exception is
// one with a leaf in draining, whose applications must finish where they are.
func (c change) interim(stored storedConf, draining []string) desiredConf {
	d := c.after
	d.sections = maps.Clone(d.sections)
	removed := c.request(stored).Remove
	for _, top := range removed {
		for _, queue := range stored.tree.Subtree(top) {
			d.sections[queue] = c.before.sections[queue]
		}
	}
	for scope, s := range d.sections {
		s.keys = maps.Collect(maps.All(s.keys)) // never nil
		d.sections[scope] = s
	}

	sharing := map[string][]string{} // by parent, the old queues that keep capacity
	for _, top := range removed {
		d.stop(top)
		switch parent := queueconf.Parent(top); {
		case !c.hasChildren(parent, stored):
			// The parent becomes a leaf, but not yet, and nothing else wants its capacity.
			d.sections[parent].keys[queueconf.KeyOrderingPolicy] = c.before.sections[parent].keys[queueconf.KeyOrderingPolicy]
		case slices.ContainsFunc(draining, func(leaf string) bool { return queueconf.IsWithin(leaf, top) }):
			sharing[parent] = append(sharing[parent], top)
		default:
			d.clearCapacities(top, c.after.children(parent))
		}
	}
	for _, parent := range slices.Sorted(maps.Keys(sharing)) {
		c.shareCapacities(d, sharing[parent], c.after.children(parent))
	}
	for leaf := range c.successors(stored) {
		d.startNothingIn(leaf)
	}
	d.spellOutMappings(c.after.queues())
	return d
}

// stop stops top. Hadoop takes no state RUNNING below a stopped queue, so that goes too.
func (d desiredConf) stop(top string) {
	for _, queue := range d.subtree(top) {
		if keys := d.sections[queue].keys; queue == top || keys[queueconf.KeyState] != "" {
			keys[queueconf.KeyState] = string(api.QueueStopped)
		}
	}
}

// startNothingIn keeps a waiting application from starting in an old leaf when a running one moves out.
// No order of the moves does that, since a leaf that runs nothing starts one application whatever its AM limit.
// On Hadoop, the master that comes second into the new leaf would then hold its container and get no other.
func (d desiredConf) startNothingIn(leaf string) {
	keys := d.sections[leaf].keys
	keys[queueconf.KeyMaxParallelApps] = "0"
	keys[queueconf.KeyDisablePreemption] = "true" // what still runs there is above the maximum
	for _, key := range capacityKeys(keys) {
		label, _ := queueconf.CapacityLabel(key)
		maximumKey := queueconf.ForLabel(label, queueconf.KeyMaxCapacity)
		switch capacity := d.capacity(leaf, key).Memory; {
		case capacity.Value > 0: // it keeps some beside a leaf that drains, and a maximum cannot be less
		case capacity.Mode == api.Absolute:
			keys[maximumKey] = "[memory=1,vcores=1]" // Hadoop takes a size of 0 for no maximum
		default:
			keys[maximumKey] = "0"
		}
	}
}

// clearCapacities leaves top and the queues below it with nothing. It writes that in the mode
// of top's siblings, since Hadoop does not let them mix.
func (d desiredConf) clearCapacities(top string, siblings []string) {
	for _, queue := range d.subtree(top) {
		for _, key := range capacityKeys(d.sections[queue].keys) {
			var zero api.Capacity
			for _, sibling := range siblings {
				if like := d.capacity(sibling, key); like != (api.Capacity{}) {
					zero = scaleCapacity(like, 0)
				}
			}
			d.sections[queue].keys[key] = zero.ConfValue()
		}
	}
}

// shareCapacities leaves the old queues of one parent their capacity, or half of it if new queues need some.
// Their planned siblings make room for that out of what each gains by the change, so the total stays.
func (c change) shareCapacities(d desiredConf, old, siblings []string) {
	part := 1.0
	if c.addsQueues() {
		part = 0.5
	}
	kept := map[string]float64{} // by key
	for _, queue := range old {
		for _, key := range capacityKeys(d.sections[queue].keys) {
			kept[key] += d.capacity(queue, key).Memory.Value * part
			d.scaleSubtree(queue, key, part)
		}
	}
	for key, amount := range kept {
		gain := func(queue string) float64 {
			return max(c.after.capacity(queue, key).Memory.Value-c.before.capacity(queue, key).Memory.Value, 0)
		}
		var gains float64
		for _, queue := range siblings {
			gains += gain(queue)
		}
		for _, queue := range siblings {
			if gain(queue) > 0 {
				yielded := gain(queue) * min(amount/gains, part)
				d.scaleSubtree(queue, key, 1-yielded/c.after.capacity(queue, key).Memory.Value)
			}
		}
	}
}

// scaleSubtree multiplies the capacity of top, and the sizes below it, which must fit into top's.
func (d desiredConf) scaleSubtree(top, key string, factor float64) {
	for _, queue := range d.subtree(top) {
		capacity := d.capacity(queue, key)
		if capacity.Memory.Value > 0 && (queue == top || capacity.Memory.Mode == api.Absolute) {
			d.sections[queue].keys[key] = scaleCapacity(capacity, factor).ConfValue()
		}
	}
}

func scaleCapacity(c api.Capacity, factor float64) api.Capacity {
	scale := func(a api.Amount) api.Amount {
		a.Value = math.Round(a.Value*factor*1e4) / 1e4
		if a.Mode == api.Absolute {
			a.Value = math.Floor(a.Value)
		}
		return a
	}
	return api.Capacity{Memory: scale(c.Memory), VCores: scale(c.VCores)}
}

// capacityKeys returns the key of the capacity on unlabelled nodes, and those among keys of the capacity on a label.
func capacityKeys(keys keyValues) []string {
	found := []string{queueconf.KeyCapacity}
	for key := range keys {
		if label, _ := queueconf.CapacityLabel(key); label != "" {
			found = append(found, key)
		}
	}
	return found
}

// capacity is 0% if the queue has none under key, and an empty size if it has one that only Hadoop can read.
func (d desiredConf) capacity(queue, key string) api.Capacity {
	text := d.sections[queue].keys[key]
	capacity, err := api.ParseCapacity(text)
	if err != nil && text != "" {
		return api.Capacity{Memory: api.Amount{Mode: api.Absolute}, VCores: api.Amount{Mode: api.Absolute}}
	}
	return capacity
}

// spellOutMappings gives its full path to each mapping's queue whose name an old queue shares with one of planned.
func (d desiredConf) spellOutMappings(planned []string) {
	global := d.sections[queueconf.Global].keys

	rules, _ := queueconf.ParseMappingRules(global[queueconf.KeyMappings]) // the attribute wrote them
	items := make([]string, len(rules))
	for i, rule := range rules {
		fixed, _ := queueconf.FixedPart(rule.Queue)
		if meant := queuesNamed(fixed, planned); len(meant) == 1 && len(queuesNamed(fixed, d.queues())) > 1 {
			rule.Queue = meant[0] + rule.Queue[len(fixed):]
		}
		items[i] = rule.String()
	}
	if len(items) > 0 {
		global[queueconf.KeyMappings] = strings.Join(items, ",")
	}
}
