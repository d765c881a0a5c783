package queue

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confError is a reason not to write, found by the provider itself.
type confError struct{ summary, detail string }

func (e *confError) Error() string { return e.detail }

func confErrorf(summary, format string, args ...any) error {
	return &confError{summary, fmt.Sprintf(format, args...)}
}

// checkUnmoved refuses if someone has changed what the resource owns since its
// prior state. A change to the planned value is no conflict: it may be this
// resource's own, whose reply was lost.
func (c confChange) checkUnmoved(stored storedConf, _ api.ConfUpdate) error {
	var moved []string
	for _, scope := range c.scopes() {
		before, existed := c.before.sections[scope]
		after := c.after.sections[scope]
		switch {
		case before.declared && (c.removes(scope) || c.destroys()):
			// It goes, whatever its settings are by now.
		case before.declared && !stored.has(scope):
			moved = append(moved, scope+" has been removed")
		case existed:
			now := before.observe(stored.keys[scope])
			for _, key := range unionOfKeys(now, before.keys) {
				cleared := key == keyOrderingPolicy && now[key] == "" // by the server, when the last child went
				if now[key] != before.keys[key] && now[key] != after.keys[key] && !cleared {
					moved = append(moved, describeEdit(scope, key, before.keys[key], now[key]))
				}
			}
		case after.declared && stored.has(scope) && !c.adopts() && len(c.edits(scope, stored)) > 0:
			moved = append(moved, scope+" has been created, with other settings")
		}
	}
	if len(moved) > 0 {
		return confErrorf("The scheduler's configuration changed since the plan",
			"Someone else has changed what this resource manages:\n%s\n\nNothing of theirs was overwritten. Plan again to see the difference.", bulleted(moved))
	}
	return nil
}

// checkAbsent refuses to take over a queue that the change was to create.
func (c confChange) checkAbsent(stored storedConf) error {
	for _, queue := range c.after.queues() {
		if c.creates() && !c.adopts() && stored.has(queue) {
			return confErrorf("The queue exists already",
				"The server has a queue %s.\n\nTo manage it, import it with the id %q. Otherwise choose another name.", queue, queue)
		}
	}
	return nil
}

// missingParent returns a queue that the change builds on and that does not exist, or "".
func (c confChange) missingParent(stored storedConf) string {
	for _, queue := range c.after.queues() {
		if parent := parentOf(queue); !stored.has(parent) && !c.after.sections[parent].declared {
			return parent
		}
	}
	return ""
}

func (c confChange) checkParents(stored storedConf, _ api.ConfUpdate) error {
	if parent := c.missingParent(stored); parent != "" {
		return confErrorf("The parent queue does not exist",
			"The server has no queue %s.\n\nCreate it first. If another resource does, refer to that resource's path, so that Terraform keeps the order.", parent)
	}
	return nil
}

// checkUnmanaged refuses to take charge of, or to remove, queues that the resource does not list.
func (c confChange) checkUnmanaged(stored storedConf, u api.ConfUpdate) error {
	for _, top := range append([]string{c.after.under}, u.Remove...) {
		strangers := slices.DeleteFunc(stored.below(top), func(queue string) bool {
			return c.before.sections[queue].declared || c.after.sections[queue].declared
		})
		switch {
		case len(strangers) == 0:
		case top == c.after.under:
			return confErrorf("The tree does not list every queue",
				"A tree owns everything under %s, where the server also has:\n%s\n\n"+
					"Add them to queues, which adopts them; a later apply can remove them. Or import the tree, and the plan will show their removal. "+
					"To manage only some queues, use yarn_queue.", top, bulleted(strangers))
		default:
			return confErrorf("The queue has queues below it",
				"Removing %s would also remove queues that this resource does not manage:\n%s\n\nRemove those first.", top, bulleted(strangers))
		}
	}
	return nil
}

// checkMappings refuses to remove a queue that a mapping would still point to.
func (c confChange) checkMappings(stored storedConf, u api.ConfUpdate) error {
	if len(u.Remove) == 0 {
		return nil
	}
	queues := append(stored.below(api.RootQueue), c.after.queues()...)
	for _, rule := range placementRules(stored.with(u).keys[globalScope]) {
		targets := slices.DeleteFunc(slices.Clone(queues), func(queue string) bool { return !rule.matches(queue) })
		if fixed, _ := rule.fixedPart(); len(targets) == 0 { // it may be made on demand
			targets = slices.DeleteFunc(slices.Clone(u.Remove), func(top string) bool { return !isBelow(fixed, top) })
		}
		if len(targets) > 0 && !slices.ContainsFunc(targets, func(queue string) bool { return !c.removes(queue) }) {
			return confErrorf("A queue mapping still names the queue",
				"The queue %s cannot be removed while the rule %s in %s sends applications to it.\n\nChange the rule first.", targets[0], rule.quoted, rule.key)
		}
	}
	return nil
}
