package queueconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Index finds a queue as a user names it: by its full path, or by a short name that
// no other queue has. Q is whatever stands for a queue. The zero Index is empty.
type Index[Q any] struct {
	paths  []string // in the order of [Index.Add]
	byPath map[string]*Q
	byName map[string][]string // paths, by short name
}

// IndexReport indexes every queue in a server's report.
func IndexReport(root *api.Queue) *Index[api.Queue] {
	x := &Index[api.Queue]{}
	var add func(q *api.Queue)
	add = func(q *api.Queue) {
		x.Add(q.Path, q)
		for i := range q.Children.Queue {
			add(&q.Children.Queue[i])
		}
	}
	add(root)
	return x
}

// Add indexes a queue. Each path is added once.
func (x *Index[Q]) Add(path string, q *Q) {
	if x.byPath == nil {
		x.byPath = map[string]*Q{}
		x.byName = map[string][]string{}
	}
	name := shortName(path)
	x.paths = append(x.paths, path)
	x.byPath[path] = q
	x.byName[name] = append(x.byName[name], path)
}

// Filter returns an index of the queues that keep accepts.
func (x *Index[Q]) Filter(keep func(*Q) bool) *Index[Q] {
	kept := &Index[Q]{}
	for _, path := range x.paths {
		if q := x.byPath[path]; keep(q) {
			kept.Add(path, q)
		}
	}
	return kept
}

// Lookup returns the queue with a full path or a unique short name, or nil.
func (x *Index[Q]) Lookup(name string) *Q {
	if q, ok := x.byPath[name]; ok {
		return q
	}
	if paths := x.byName[name]; len(paths) == 1 {
		return x.byPath[paths[0]]
	}
	return nil
}

// lookupMapped is [Index.Lookup] for the target of a mapping, which may also be a path that starts at a unique short name.
func (x *Index[Q]) lookupMapped(name string) *Q {
	first, rest, _ := strings.Cut(name, ".")
	if paths := x.byName[first]; rest != "" && first != api.RootQueue && len(paths) == 1 {
		return x.byPath[paths[0]+"."+rest]
	}
	return x.Lookup(name)
}

// Resolve is [Index.Lookup] with an [*api.Error] in the place of nil.
func (x *Index[Q]) Resolve(name string) (*Q, error) {
	if q := x.Lookup(name); q != nil {
		return q, nil
	}
	return nil, x.unknownQueue("queue", name)
}

// Search returns the paths that a person may mean by text: that path, or else each
// that ends in it. Unlike a server it takes a partial path, such as etl.nightly.
func (x *Index[Q]) Search(text string) []string {
	if _, ok := x.byPath[text]; ok {
		return []string{text}
	}
	return slices.DeleteFunc(slices.Clone(x.byName[shortName(text)]), func(path string) bool {
		return !strings.HasSuffix(path, "."+text)
	})
}

// NameMatches reports whether name is the full path or the short name of the queue at path.
func NameMatches(name, path string) bool { return name == path || name == shortName(path) }

// unknownQueue explains why name finds no queue.
func (x *Index[Q]) unknownQueue(field, name string) error {
	if same := x.byName[name]; len(same) > 1 {
		return api.Errorf(api.CodeUnknownQueue, field, "%q is the name of %d queues; give a full path: %s",
			name, len(same), listPaths(same))
	}
	remedy := "create it, or choose another"
	if similar := x.nearest(name); len(similar) > 0 {
		remedy += ": the nearest is " + listPaths(similar)
	}
	return api.Errorf(api.CodeUnknownQueue, field, "there is no queue %q; %s", name, remedy)
}

// nearest returns the paths of the queues below root whose path or short name is most like name.
func (x *Index[Q]) nearest(name string) []string {
	const rootPrefix = api.RootQueue + "."
	paths := slices.DeleteFunc(slices.Clone(x.paths), func(path string) bool { return path == api.RootQueue })
	if len(paths) == 0 {
		return nil
	}
	if strings.Contains(name, ".") {
		path, _ := nearest(rootPrefix+strings.TrimPrefix(name, rootPrefix), paths)
		return []string{path}
	}
	names := map[string]bool{}
	for _, path := range paths {
		names[shortName(path)] = true
	}
	short, _ := nearest(name, slices.Sorted(maps.Keys(names)))
	return x.byName[short]
}

// listPaths joins as many paths as suit a message.
func listPaths(paths []string) string {
	const most = 5
	if len(paths) > most {
		return strings.Join(paths[:most], ", ") + " and others"
	}
	return strings.Join(paths, ", ")
}
