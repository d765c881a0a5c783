package queue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const defaultQueue = api.RootQueue + ".default"

// confChange takes one resource from its prior state to its planned one. Its
// methods do no I/O: they work out what is left to do from what is stored, so a
// change can be repeated at any point.
type confChange struct {
	before, after layout
	// fallback is the capacity of root.default if a destroy leaves root with no other queue.
	fallback string
}

// adopts reports whether the change takes over the queues that exist already, as a new tree does.
func (c confChange) adopts() bool { return c.creates() && c.after.under != "" }

func (c confChange) creates() bool  { return c.before.sections == nil }
func (c confChange) destroys() bool { return c.fallback != "" }

// update returns the one request that completes the change, or the reason not to send it.
func (c confChange) update(stored storedConf) (api.ConfUpdate, error) {
	u := c.request(stored)
	c = c.withFallback(stored)
	for _, check := range []func(storedConf, api.ConfUpdate) error{c.checkUnmoved, c.checkParents, c.checkUnmanaged, c.checkMappings} {
		if err := check(stored, u); err != nil {
			return api.ConfUpdate{}, err
		}
	}
	return u, nil
}

// withFallback makes a destroy that would empty root end with root.default instead.
func (c confChange) withFallback(stored storedConf) confChange {
	if c.emptiesRoot(stored) {
		c.after = layout{sections: map[string]section{
			defaultQueue: {table: queueSettings, keys: confKeys{keyCapacity: c.fallback}, declared: true},
		}}
	}
	return c
}

// request is [confChange.update] without its checks.
func (c confChange) request(stored storedConf) api.ConfUpdate {
	c = c.withFallback(stored)
	var u api.ConfUpdate
	for _, queue := range c.before.queues() {
		if c.removes(queue) && stored.has(queue) && !c.removes(parentOf(queue)) {
			u.Remove = append(u.Remove, queue)
		}
	}
	for _, scope := range c.scopes() {
		params := c.edits(scope, stored)
		if policy := c.orderingToRestore(scope, stored); policy != "" {
			params[keyOrderingPolicy] = policy
		}
		switch {
		case scope == globalScope:
			u.Global = params
		case c.after.sections[scope].declared && !stored.has(scope):
			u.Add = append(u.Add, api.QueueUpdate{Path: scope, Params: params})
		case len(params) > 0 && stored.has(scope) && !c.removes(scope):
			u.Update = append(u.Update, api.QueueUpdate{Path: scope, Params: params})
		}
	}
	return u
}

func isEmptyUpdate(u api.ConfUpdate) bool {
	return len(u.Remove)+len(u.Add)+len(u.Update)+len(u.Global) == 0
}

// scopes returns all that the change can touch, each queue after its parent.
func (c confChange) scopes() []string {
	scopes := unionOfKeys(c.before.sections, c.after.sections)
	for _, queue := range append(c.before.queues(), c.after.queues()...) {
		scopes = append(scopes, parentOf(queue))
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// orderingToRestore returns the ordering policy of a leaf that becomes a parent
// or the reverse, which the server clears unless the same request sets it.
func (c confChange) orderingToRestore(queue string, stored storedConf) string {
	if !stored.has(queue) || c.removes(queue) {
		return ""
	}
	wasParent, isParent := len(stored.children[queue]) > 0, c.hasChildren(queue, stored)
	if wasParent == isParent {
		return ""
	}
	if after := c.after.sections[queue]; after.owns(keyOrderingPolicy) || c.before.sections[queue].owns(keyOrderingPolicy) {
		return after.keys[keyOrderingPolicy]
	}
	// A yarn_queue is a leaf until its first child is made, whatever its policy.
	if policy := stored.keys[queue][keyOrderingPolicy]; strings.HasSuffix(policy, "utilization") == isParent {
		return policy
	}
	return ""
}

// hasChildren reports whether a queue is a parent once the change is made.
func (c confChange) hasChildren(queue string, stored storedConf) bool {
	if slices.ContainsFunc(stored.children[queue], func(child string) bool { return !c.removes(child) }) {
		return true
	}
	for scope, s := range c.after.sections {
		if s.declared && parentOf(scope) == queue {
			return true
		}
	}
	return false
}

func (c confChange) removes(queue string) bool {
	return c.before.sections[queue].declared && !c.after.sections[queue].declared
}

// emptiesRoot reports whether a destroy would leave root without children, which no server allows.
func (c confChange) emptiesRoot(stored storedConf) bool {
	return c.destroys() && (c.before.under == api.RootQueue || !c.hasChildren(api.RootQueue, stored))
}

// edits returns the keys of a scope that are not yet as planned. An empty value deletes its key.
func (c confChange) edits(scope string, stored storedConf) api.Entries {
	before, after := c.before.sections[scope], c.after.sections[scope]
	now := before.observe(stored.keys[scope])
	maps.Copy(now, after.observe(stored.keys[scope]))
	edits := api.Entries{}
	for _, key := range unionOfKeys(now, after.keys) {
		if now[key] != after.keys[key] {
			edits[key] = after.keys[key]
		}
	}
	return edits
}

// overwritten describes the stored values that the change replaces although the
// prior state does not hold them, so that no diff shows them.
func (c confChange) overwritten(stored storedConf) []string {
	var lost []string
	for _, scope := range c.scopes() {
		if _, known := c.before.sections[scope]; known {
			continue
		}
		now, edits := c.after.sections[scope].observe(stored.keys[scope]), c.edits(scope, stored)
		for _, key := range slices.Sorted(maps.Keys(edits)) {
			if edits[key] == "" {
				lost = append(lost, describeEdit(scope, key, now[key], ""))
			}
		}
	}
	return lost
}

func describeEdit(scope, key, from, to string) string {
	quote := func(value string) string {
		if value == "" {
			return "unset"
		}
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprintf("%s: %s -> %s", strings.TrimSpace(scope+" "+key), quote(from), quote(to))
}

// bulleted indents its lines, which keeps Terraform from wrapping them.
func bulleted(lines []string) string { return "  - " + strings.Join(lines, "\n  - ") }

func unionOfKeys[M ~map[string]V, V any](a, b M) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
