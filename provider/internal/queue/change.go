package queue

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// change takes one resource from its prior state to its planned one. Its
// methods do no I/O: they work out what is left to do from what is stored, so a
// change can be repeated at any point.
type change struct {
	before, after desiredConf
	// defaultCapacity is the capacity of root.default if a destroy leaves root with no other queue.
	defaultCapacity string
}

// adopts reports whether the change takes over the queues that exist already, as a new tree does.
func (c change) adopts() bool { return c.creates() && c.after.treeParent != "" }

func (c change) creates() bool  { return c.before.sections == nil }
func (c change) destroys() bool { return c.defaultCapacity != "" }

// update returns the one request that completes the change, or the reason not to send it.
func (c change) update(stored storedConf) (api.ConfUpdate, error) {
	u := c.request(stored)
	c = c.withDefaultQueue(stored)
	checks := []func(storedConf, api.ConfUpdate) error{c.checkUnchanged, c.checkParents, c.checkUnmanaged, c.checkMappings}
	for _, check := range checks {
		if err := check(stored, u); err != nil {
			return api.ConfUpdate{}, err
		}
	}
	return u, nil
}

// withDefaultQueue makes a destroy that would empty root end with root.default instead.
func (c change) withDefaultQueue(stored storedConf) change {
	if c.emptiesRoot(stored) {
		c.after = desiredConf{sections: map[string]section{
			queueconf.DefaultQueue: {table: queueSettings, keys: keyValues{queueconf.KeyCapacity: c.defaultCapacity}, declared: true},
		}}
	}
	return c
}

// request is [change.update] without its checks.
func (c change) request(stored storedConf) api.ConfUpdate {
	c = c.withDefaultQueue(stored)
	var u api.ConfUpdate
	for _, queue := range c.before.queues() {
		if c.removes(queue) && stored.tree.Has(queue) && !c.removes(queueconf.Parent(queue)) {
			u.Remove = append(u.Remove, queue)
		}
	}
	for _, scope := range c.scopes() {
		params := c.edits(scope, stored)
		if policy := c.orderingToRestore(scope, stored); policy != "" {
			params[queueconf.KeyOrderingPolicy] = policy
		}
		switch {
		case scope == queueconf.Global:
			u.Global = params
		case c.after.sections[scope].declared && !stored.tree.Has(scope):
			u.Add = append(u.Add, api.QueueUpdate{Path: scope, Params: params})
		case len(params) > 0 && stored.tree.Has(scope) && !c.removes(scope):
			u.Update = append(u.Update, api.QueueUpdate{Path: scope, Params: params})
		}
	}
	return u
}

func isEmptyUpdate(u api.ConfUpdate) bool {
	return len(u.Remove)+len(u.Add)+len(u.Update)+len(u.Global) == 0
}

// scopes returns all that the change can touch, each queue after its parent.
func (c change) scopes() []string {
	scopes := unionOfKeys(c.before.sections, c.after.sections)
	for _, queue := range append(c.before.queues(), c.after.queues()...) {
		scopes = append(scopes, queueconf.Parent(queue))
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// orderingToRestore returns the ordering policy of a leaf that becomes a parent
// or the reverse, which the server clears unless the same request sets it.
func (c change) orderingToRestore(queue string, stored storedConf) string {
	if !stored.tree.Has(queue) || c.removes(queue) {
		return ""
	}
	wasParent, isParent := len(stored.tree[queue]) > 0, c.hasChildren(queue, stored)
	if wasParent == isParent {
		return ""
	}
	after := c.after.sections[queue]
	if after.owns(queueconf.KeyOrderingPolicy) || c.before.sections[queue].owns(queueconf.KeyOrderingPolicy) {
		return after.keys[queueconf.KeyOrderingPolicy]
	}
	// A yarn_queue is a leaf until its first child is made, whatever its policy.
	if policy := stored.keys[queue][queueconf.KeyOrderingPolicy]; queueconf.IsParentPolicy(policy) == isParent {
		return policy
	}
	return ""
}

// hasChildren reports whether a queue is a parent once the change is made.
func (c change) hasChildren(queue string, stored storedConf) bool {
	if slices.ContainsFunc(stored.tree[queue], func(child string) bool { return !c.removes(child) }) {
		return true
	}
	for scope, s := range c.after.sections {
		if s.declared && queueconf.Parent(scope) == queue {
			return true
		}
	}
	return false
}

func (c change) removes(queue string) bool {
	return c.before.sections[queue].declared && !c.after.sections[queue].declared
}

func (c change) addsQueues() bool {
	return slices.ContainsFunc(c.after.queues(), func(queue string) bool { return !c.before.sections[queue].declared })
}

// emptiesRoot reports whether a destroy would leave root without children, which no server allows.
func (c change) emptiesRoot(stored storedConf) bool {
	return c.destroys() && (c.before.treeParent == api.RootQueue || !c.hasChildren(api.RootQueue, stored))
}

// edits returns the keys of a scope that are not yet as planned. An empty value deletes its key.
func (c change) edits(scope string, stored storedConf) api.Entries {
	before, after := c.before.sections[scope], c.after.sections[scope]
	current := before.observe(stored.keys[scope])
	maps.Copy(current, after.observe(stored.keys[scope]))
	edits := api.Entries{}
	for _, key := range unionOfKeys(current, after.keys) {
		if current[key] != after.keys[key] {
			edits[key] = after.keys[key]
		}
	}
	return edits
}

// overwritten describes the stored values that the change replaces although the
// prior state does not hold them, so that no diff shows them.
func (c change) overwritten(stored storedConf) []string {
	var lost []string
	for _, scope := range c.scopes() {
		if _, known := c.before.sections[scope]; known {
			continue
		}
		current, edits := c.after.sections[scope].observe(stored.keys[scope]), c.edits(scope, stored)
		for _, key := range slices.Sorted(maps.Keys(edits)) {
			if edits[key] == "" {
				lost = append(lost, describeEdit(scope, key, current[key], ""))
			}
		}
	}
	return lost
}

func unionOfKeys[M ~map[string]V, V any](a, b M) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
