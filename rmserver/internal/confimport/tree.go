package confimport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// scope is a queue, or with the path "" the cluster.
type scope struct {
	path     string
	children []*scope
	keys     []string // in order; a queue's without the prefix and its path
}

func (q *scope) fullKey(key string) string { return queueconf.Key(q.path, key) }

// tree is a configuration's keys, each with the queue that it belongs to.
type tree struct {
	cluster *scope
	queues  []*scope // each before its children, so root is first
	byPath  map[string]*scope
}

// tree gives each key to the deepest queue that it can belong to, as the provider does.
func (s *Source) tree() (*tree, error) {
	t := &tree{cluster: &scope{}, byPath: map[string]*scope{}}
	root := &scope{path: api.RootQueue}
	if err := t.grow(s, root); err != nil {
		return nil, err
	}
	if len(root.children) == 0 {
		return nil, errorAt(0, "there are no queues: %s is not set; check that this is the capacity scheduler's whole configuration", root.fullKey(queueconf.KeyQueues))
	}
	for _, key := range slices.Sorted(maps.Keys(s.settings)) {
		if q, name := t.locate(key); q == t.cluster || name != queueconf.KeyQueues {
			q.keys = append(q.keys, name)
		}
	}
	return t, nil
}

func (t *tree) grow(s *Source, q *scope) error {
	t.queues, t.byPath[q.path] = append(t.queues, q), q
	list := s.settings[q.fullKey(queueconf.KeyQueues)]
	if err := unresolved(list); err != nil && !s.stored {
		return err
	}
	for _, name := range queueconf.SplitList(list.value) {
		child := &scope{path: q.path + "." + name}
		switch {
		case s.stored && t.byPath[child.path] != nil:
			continue
		case s.stored:
		case strings.Contains(name, "."):
			return errorAt(list.line, "%s lists %q, but a dot sets a parent off from its child; list each queue by its own name, under its parent", list.key, name)
		case strings.ContainsFunc(name, isSpace) || strings.Contains(name, ";"):
			return errorAt(list.line, "%s lists %q, which may be one queue or several; put commas between names", list.key, name)
		case t.byPath[child.path] != nil:
			return errorAt(list.line, "%s lists %s twice; name each child once", list.key, name)
		}
		q.children = append(q.children, child)
		if err := t.grow(s, child); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) locate(key string) (q *scope, name string) {
	path, name := queueconf.SplitKey(key, func(path string) bool { return t.byPath[path] != nil })
	return cmp.Or(t.byPath[path], t.cluster), name
}

// unresolved is the error for a value that is needed and still has a reference in it.
func unresolved(m setting) error {
	if match := reference.FindStringSubmatch(m.value); match != nil {
		return errorAt(m.line, "%s refers to %s, which the file does not set; give --define %s=VALUE", m.key, match[0], match[1])
	}
	return nil
}
