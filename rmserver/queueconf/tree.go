package queueconf

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Tree is the shape of a configuration: for the path of each queue, the paths of its children.
type Tree map[string][]string

// Tree returns the queues that the [KeyQueues] keys declare. One that is listed twice counts once.
func (p Properties) Tree() Tree { return p.treeAt(api.RootQueue) }

// treeAt returns top and the queues below it, whether or not its parent lists it.
func (p Properties) treeAt(top string) Tree {
	t := Tree{top: nil}
	var addChildren func(parent string)
	addChildren = func(parent string) {
		for _, name := range p.childNames(parent) {
			if child := parent + "." + name; !t.Has(child) {
				t[parent] = append(t[parent], child)
				t[child] = nil
				addChildren(child)
			}
		}
	}
	addChildren(top)
	return t
}

// Has reports whether there is a queue at path.
func (t Tree) Has(path string) bool {
	_, ok := t[path]
	return ok
}

// IsLeaf reports whether there is a queue at path and it has no children.
func (t Tree) IsLeaf(path string) bool { return t.Has(path) && len(t[path]) == 0 }

// Subtree returns path and its descendants, each after its parent.
func (t Tree) Subtree(path string) []string {
	paths := []string{path}
	for _, child := range t[path] {
		paths = append(paths, t.Subtree(child)...)
	}
	return paths
}

// Descendants is [Tree.Subtree] without path itself.
func (t Tree) Descendants(path string) []string { return t.Subtree(path)[1:] }

// Leaves returns the queues below root that have no children.
func (t Tree) Leaves() []string {
	return slices.DeleteFunc(t.Descendants(api.RootQueue), func(path string) bool { return !t.IsLeaf(path) })
}

// keyOwner is [SplitKey] for a tree whose queues may be named like keys. It takes the
// deepest queue on which the name is known, and failing that the deepest of all.
func (t Tree) keyOwner(key string) (path, name string) {
	deepest, deepestName := SplitKey(key, t.Has)
	for path := deepest; t.Has(path); path = Parent(path) {
		if name := key[len(confPrefix)+len(path)+1:]; queueKeys.has(name) {
			return path, name
		}
	}
	return deepest, deepestName
}

// Parent returns the path of a queue's parent, and [Global] for root.
func Parent(path string) string {
	parent, _ := api.SplitQueuePath(path)
	return parent
}

// IsBelow reports whether path is a descendant of ancestor.
func IsBelow(path, ancestor string) bool { return strings.HasPrefix(path, ancestor+".") }

// IsWithin reports whether path is top or a descendant of it.
func IsWithin(path, top string) bool { return path == top || IsBelow(path, top) }

func shortName(path string) string {
	_, name := api.SplitQueuePath(path)
	return name
}
