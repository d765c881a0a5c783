package queue

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkError is a reason not to write, found by the provider itself.
type checkError struct{ summary, detail string }

func (e *checkError) Error() string { return e.detail }

func checkErrorf(summary, format string, args ...any) error {
	return &checkError{summary, fmt.Sprintf(format, args...)}
}

// checkUnchanged refuses if someone has changed what the resource owns since its
// prior state. A change to the planned value is no conflict: it may be this
// resource's own, whose reply was lost.
func (c change) checkUnchanged(stored storedConf, _ api.ConfUpdate) error {
	var changed []string
	for _, scope := range c.scopes() {
		before, existed := c.before.sections[scope]
		after := c.after.sections[scope]
		switch {
		case before.declared && (c.removes(scope) || c.destroys()):
			// It is removed, whatever its settings have become.
		case before.declared && !stored.tree.Has(scope):
			changed = append(changed, scope+" has been removed")
		case existed:
			current := before.observe(stored.keys[scope])
			for _, key := range unionOfKeys(current, before.keys) {
				cleared := key == queueconf.KeyOrderingPolicy && current[key] == "" // by the server, when the last child went
				if current[key] != before.keys[key] && current[key] != after.keys[key] && !cleared {
					changed = append(changed, describeEdit(scope, key, before.keys[key], current[key]))
				}
			}
		case after.declared && stored.tree.Has(scope) && !c.adopts() && len(c.edits(scope, stored)) > 0:
			changed = append(changed, scope+" has been created, with other settings")
		}
	}
	if len(changed) > 0 {
		return checkErrorf("The scheduler's configuration changed since the plan",
			"Someone else has changed what this resource manages:\n%s\n\n"+
				"Nothing of theirs was overwritten. Plan again to see the difference.",
			bulleted(changed))
	}
	return nil
}

// checkAbsent refuses to take over a queue that the change was to create.
func (c change) checkAbsent(stored storedConf) error {
	for _, queue := range c.after.queues() {
		if c.creates() && !c.adopts() && stored.tree.Has(queue) {
			return checkErrorf("The queue exists already",
				"The server has a queue %s.\n\nTo manage it, import it with the id %q. Otherwise choose another name.", queue, queue)
		}
	}
	return nil
}

// missingParent returns a queue that the change builds on and that does not exist, or "".
func (c change) missingParent(stored storedConf) string {
	for _, queue := range c.after.queues() {
		if parent := queueconf.Parent(queue); !stored.tree.Has(parent) && !c.after.sections[parent].declared {
			return parent
		}
	}
	return ""
}

func (c change) checkParents(stored storedConf, _ api.ConfUpdate) error {
	if parent := c.missingParent(stored); parent != "" {
		return checkErrorf("The parent queue does not exist",
			"The server has no queue %s.\n\n"+
				"Create it first. If another resource does, refer to that resource's path, so that Terraform keeps the order.", parent)
	}
	return nil
}

// checkUnmanaged refuses to take over, or to remove, queues that the resource does not list.
func (c change) checkUnmanaged(stored storedConf, u api.ConfUpdate) error {
	for _, top := range append([]string{c.after.treeParent}, u.Remove...) {
		unmanaged := slices.DeleteFunc(stored.tree.Descendants(top), func(queue string) bool {
			return c.before.sections[queue].declared || c.after.sections[queue].declared
		})
		switch {
		case len(unmanaged) == 0:
		case top == c.after.treeParent:
			return checkErrorf("The tree does not list every queue",
				"A tree owns everything under %s, where the server also has:\n%s\n\n"+
					"Add them to queues, which adopts them; a later apply can remove them. "+
					"Or import the tree, and the plan will show their removal. "+
					"To manage only some queues, use yarn_queue.", top, bulleted(unmanaged))
		default:
			return checkErrorf("The queue has queues below it",
				"Removing %s would also remove queues that this resource does not manage:\n%s\n\nRemove those first.",
				top, bulleted(unmanaged))
		}
	}
	return nil
}

// checkMappings refuses to remove a queue that a mapping would still point to.
func (c change) checkMappings(stored storedConf, u api.ConfUpdate) error {
	if len(u.Remove) == 0 {
		return nil
	}
	queues := append(stored.tree.Descendants(api.RootQueue), c.after.queues()...)
	for _, rule := range placementRules(stored.props.With(u)) {
		fixed, _ := queueconf.FixedPart(rule.target)
		targets := queuesNamed(fixed, queues)
		if len(targets) == 0 { // it may be created on demand
			targets = slices.DeleteFunc(slices.Clone(u.Remove), func(top string) bool { return !queueconf.IsBelow(fixed, top) })
		}
		if len(targets) > 0 && !slices.ContainsFunc(targets, func(queue string) bool { return !c.removes(queue) }) {
			return checkErrorf("A queue mapping still names the queue",
				"The queue %s cannot be removed while the rule %s in %s sends applications to it.\n\nChange the rule first.",
				targets[0], rule.quoted, rule.key)
		}
	}
	return nil
}
