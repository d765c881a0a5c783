package queueconf

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// outline is a queue as it is written, for the rules that compare it with its relatives.
// Unlike a [Queue] it can stand for whatever Hadoop may hold.
type outline struct {
	path     string
	parent   *outline // nil at the top, which need not be root
	children []*outline
	values   map[string]string // by name
	// labels holds "" and each label that one of the queue's keys names, sorted.
	labels []string
	// accessible is the queue's own [KeyLabels], sorted.
	accessible []string
	// sizedChildren holds the labels on which a child's capacity has an absolute amount.
	sizedChildren map[string]bool
}

// outlines returns top and its descendants, each after its parent.
func (p Properties) outlines(top string) []*outline {
	tree := p.treeAt(top)
	var all []*outline
	byPath := make(map[string]*outline, len(tree))
	for _, path := range tree.Subtree(top) {
		o := &outline{path: path, parent: byPath[Parent(path)], values: map[string]string{}, labels: []string{""}}
		if o.parent != nil {
			o.parent.children = append(o.parent.children, o)
		}
		byPath[path] = o
		all = append(all, o)
	}
	for key, value := range p {
		if path, name := tree.keyOwner(key); byPath[path] != nil && value != "" {
			byPath[path].values[name] = value
		}
	}
	for _, o := range all {
		o.findLabels()
	}
	return all
}

func (o *outline) findLabels() {
	for name := range o.values {
		if rest, ok := strings.CutPrefix(name, KeyLabels+"."); ok {
			label, _, _ := strings.Cut(rest, ".")
			o.labels = append(o.labels, label)
		}
	}
	o.labels = sortedSet(o.labels)
	o.accessible = sortedSet(SplitList(o.values[KeyLabels]))
	for _, label := range o.labels {
		if o.parent != nil && o.capacity(label).uses(api.Absolute) {
			if o.parent.sizedChildren == nil {
				o.parent.sizedChildren = map[string]bool{}
			}
			o.parent.sizedChildren[label] = true
		}
	}
}

func (o *outline) isRoot() bool { return o.path == api.RootQueue }

func (o *outline) text(name string) string { return strings.TrimSpace(o.values[name]) }

func inSorted(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	return found
}

// nearest returns the first of o and its ancestors that sets is true of, or nil.
func (o *outline) nearest(sets func(*outline) bool) *outline {
	for o != nil && !sets(o) {
		o = o.parent
	}
	return o
}

// pathsUpTo returns the ancestors of o as far as last, or all of them if that is nil.
func (o *outline) pathsUpTo(last *outline) (paths []string) {
	for o != last && o.parent != nil {
		o = o.parent
		paths = append(paths, o.path)
	}
	return paths
}

// writtenShare is a capacity or a maximum as far as memory and vcores go.
type writtenShare struct {
	api.Capacity
	text string // "" if it is not set
	// others holds the amounts of the resources that only Hadoop knows, such as GPUs.
	others map[string]string
	// unreadable says that it is for the server to judge.
	unreadable bool
}

func (o *outline) capacity(label string) writtenShare {
	return readWritten(o.text(ForLabel(label, KeyCapacity)), api.Capacity{}, api.ParseCapacity)
}

func (o *outline) maximum(label string) writtenShare {
	return readWritten(o.text(ForLabel(label, KeyMaxCapacity)), fullCapacity, ParseMaximum)
}

func readWritten(text string, fallback api.Capacity, parse func(string) (api.Capacity, error)) writtenShare {
	if text == "" {
		return writtenShare{Capacity: fallback}
	}
	known, others := splitResources(text)
	c, err := parse(known)
	if err != nil {
		return writtenShare{Capacity: fallback, text: text, unreadable: true}
	}
	return writtenShare{Capacity: c, text: text, others: others}
}

func (s writtenShare) uses(mode api.CapacityMode) bool {
	return s.Memory.Mode == mode || s.VCores.Mode == mode
}

// String spells s as people read it.
func (s writtenShare) String() string {
	if s.unreadable || strings.HasPrefix(s.text, "[") {
		return s.text
	}
	return s.Capacity.String()
}
