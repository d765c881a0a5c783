package queueconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The fields of an [api.ConfUpdate], as errors name them.
const (
	FieldRemove = "remove-queue"
	FieldAdd    = "add-queue"
	FieldUpdate = "update-queue"
)

// With returns the properties as u leaves them. It refuses nothing; [Config.Apply] does.
//
// Beside the keys that u writes, it keeps the lists of children, deletes the keys of
// removed queues, and clears the ordering policy of a leaf that becomes a parent or
// the reverse, unless u sets one.
func (p Properties) With(u api.ConfUpdate) Properties {
	next := make(Properties, len(p))
	maps.Copy(next, p)
	tree := p.Tree()
	removed := next.removeQueues(tree, u.Remove)
	next.addQueues(u.Add)
	for key, value := range writtenKeys(api.ConfUpdate{Update: u.Update, Global: u.Global}) {
		next.Set(key, value)
	}

	// u may have written keys of a queue that it removes, such as the state that lets it go.
	gone := tree.missingFrom(next)
	maps.DeleteFunc(removed, func(path string, _ bool) bool { return !gone[path] })
	next.dropKeys(tree, removed)

	written := writtenKeys(u)
	for path, children := range tree {
		wasLeaf, isLeaf := len(children) == 0, len(next.childNames(path)) == 0
		if wasLeaf != isLeaf && !gone[path] && written.Get(path, KeyOrderingPolicy) == "" {
			delete(next, Key(path, KeyOrderingPolicy))
		}
	}
	return next
}

// CheckRemovals refuses to remove a queue that is neither stopped nor stopped by u.
func (p Properties) CheckRemovals(u api.ConfUpdate) error {
	written := writtenKeys(u)
	for _, path := range u.Remove {
		if !p.Stopped(path) && !written.Stopped(path) {
			return stillRunning(FieldRemove, path)
		}
	}
	return nil
}

func stillRunning(field, path string) error {
	return api.Errorf(api.CodeQueueInUse, field,
		"%s is running, so it cannot be removed; set its state to STOPPED, first or in the same request", path)
}

// writtenKeys returns the last value that u gives each key, even an empty one.
func writtenKeys(u api.ConfUpdate) Properties {
	written := Properties{}
	for _, update := range slices.Concat(u.Add, u.Update, []api.QueueUpdate{{Path: Global, Params: u.Global}}) {
		for name, value := range trimKeys(update.Params) {
			written[Key(update.Path, name)] = value
		}
	}
	return written
}

// removeQueues takes queues of tree out of p, and returns them with their descendants.
func (p Properties) removeQueues(tree Tree, paths []string) map[string]bool {
	removed, parents := map[string]bool{}, map[string]bool{}
	for _, top := range paths {
		parents[Parent(top)] = true
		for _, path := range tree.Subtree(top) {
			removed[path] = true
		}
	}
	for parent := range parents { // each has a key of its own, so the order does not matter
		p.setChildNames(parent, slices.DeleteFunc(p.childNames(parent), func(name string) bool { return removed[parent+"."+name] }))
	}
	p.dropKeys(tree, removed)
	return removed
}

func (p Properties) addQueues(adds []api.QueueUpdate) {
	newChildren := map[string][]string{} // by parent
	for _, add := range adds {
		parent, name := api.SplitQueuePath(add.Path)
		newChildren[parent] = append(newChildren[parent], name)

		// Keys that an earlier queue of this name left must not stop the new one or give it children.
		delete(p, Key(add.Path, KeyState))
		delete(p, Key(add.Path, KeyQueues))
	}
	for key, value := range writtenKeys(api.ConfUpdate{Add: adds}) {
		p.Set(key, value)
	}
	for parent, names := range newChildren { // each has a key of its own, so the order does not matter
		listed := p.childNames(parent)
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) })
		p.setChildNames(parent, append(listed, names...))
	}
}

func (p Properties) setChildNames(path string, names []string) {
	p.Set(Key(path, KeyQueues), strings.Join(names, ","))
}

// dropKeys deletes the keys that belong to some of the queues of tree.
func (p Properties) dropKeys(tree Tree, paths map[string]bool) {
	if len(paths) == 0 {
		return
	}
	maps.DeleteFunc(p, func(key, _ string) bool {
		owner, _ := tree.keyOwner(key)
		return paths[owner]
	})
}

// missingFrom returns the queues of t that next does not declare. It does not walk
// the tree of next, which a request can make any size.
func (t Tree) missingFrom(next Properties) map[string]bool {
	missing := map[string]bool{}
	for _, parent := range t.Subtree(api.RootQueue) {
		if t.IsLeaf(parent) {
			continue
		}
		listed := map[string]bool{}
		for _, name := range next.childNames(parent) {
			listed[name] = true
		}
		for _, child := range t[parent] {
			if missing[parent] || !listed[child[len(parent)+1:]] {
				missing[child] = true
			}
		}
	}
	return missing
}

// trimKeys copies props without the space around keys, of which Hadoop's own
// file has some. Of two spellings of a key, the one without space wins.
func trimKeys(props map[string]string) Properties {
	trimmed := make(Properties, len(props))
	var padded []string
	for key, value := range props {
		if key == strings.TrimSpace(key) {
			trimmed[key] = value
		} else {
			padded = append(padded, key)
		}
	}
	slices.Sort(padded)
	for _, key := range padded {
		if _, taken := trimmed[strings.TrimSpace(key)]; !taken {
			trimmed[strings.TrimSpace(key)] = props[key]
		}
	}
	return trimmed
}
