package confimport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// scope holds the keys of one queue or, if its path is "", the global keys.
type scope struct {
	path     string
	children []*scope
	keys     []string // sorted; those of a queue lack the prefix and the queue's path
}

func (q *scope) fullKey(key string) string { return queueconf.Key(q.path, key) }

// tree is a configuration's keys, each with the queue that it belongs to.
type tree struct {
	cluster *scope
	queues  []*scope // each before its children, so root is first
	byPath  map[string]*scope
}

// tree assigns each key to the deepest queue that it can belong to, as the provider does.
func (s *Source) tree() (*tree, error) {
	t := &tree{cluster: &scope{}, byPath: map[string]*scope{}}
	root := &scope{path: api.RootQueue}
	if err := t.addSubtree(s, root); err != nil {
		return nil, err
	}
	if len(root.children) == 0 {
		return nil, queueconf.FileErrorf(0, "there are no queues: %s is not set; "+
			"check that this is the capacity scheduler's whole configuration", root.fullKey(queueconf.KeyQueues))
	}
	for _, key := range slices.Sorted(maps.Keys(s.properties)) {
		if q, name := t.locate(key); q == t.cluster || name != queueconf.KeyQueues {
			q.keys = append(q.keys, name)
		}
	}
	return t, nil
}

func (t *tree) addSubtree(s *Source, q *scope) error {
	t.queues = append(t.queues, q)
	t.byPath[q.path] = q
	list := s.properties[q.fullKey(queueconf.KeyQueues)]
	if err := checkResolved(list); err != nil && !s.stored {
		return err
	}
	for _, name := range queueconf.SplitList(list.Value) {
		child := &scope{path: q.path + "." + name}
		switch {
		case s.stored && t.byPath[child.path] != nil:
			continue
		case s.stored:
		case strings.Contains(name, "."):
			return queueconf.FileErrorf(list.Line, "%s lists %q, but a dot separates a parent from its child; "+
				"list each queue by its own name, under its parent", list.Name, name)
		case strings.ContainsFunc(name, isSpace) || strings.Contains(name, ";"):
			return queueconf.FileErrorf(list.Line, "%s lists %q, which may be one queue or several; put commas between names", list.Name,
				name)
		case t.byPath[child.path] != nil:
			return queueconf.FileErrorf(list.Line, "%s lists %s twice; name each child once", list.Name, name)
		}
		q.children = append(q.children, child)
		if err := t.addSubtree(s, child); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) locate(key string) (q *scope, name string) {
	path, name := queueconf.SplitKey(key, func(path string) bool { return t.byPath[path] != nil })
	return cmp.Or(t.byPath[path], t.cluster), name
}

// checkResolved returns an error if a value still has a reference in it.
func checkResolved(prop queueconf.FileProperty) error {
	if match := variableReference.FindStringSubmatch(prop.Value); match != nil {
		return queueconf.FileErrorf(prop.Line, "%s refers to %s, which the file does not set; give --define %s=VALUE", prop.Name,
			match[0], match[1])
	}
	return nil
}
