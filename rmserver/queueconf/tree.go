package queueconf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A tree is the queues that the queues keys name, and the ways to find them.
type tree struct {
	byPath map[string]*Queue
	byName map[string]string // the path, or "" for a name that several have
}

func (t *tree) root() *Queue { return t.byPath[api.RootQueue] }

// all returns every queue, each parent before its children.
func (t *tree) all() []*Queue { return t.root().branch() }

// branch returns q and the queues below it, each parent before its children.
func (q *Queue) branch() []*Queue {
	queues := []*Queue{q}
	for _, child := range q.Children {
		queues = append(queues, child.branch()...)
	}
	return queues
}

func (t *tree) hasName(name string) bool {
	_, has := t.byName[name]
	return has
}

// named returns every queue with a short name.
func (t *tree) named(name string) []*Queue {
	return slices.DeleteFunc(t.all(), func(q *Queue) bool { return q.name() != name })
}

// along returns the queues whose paths a key begins with, from root down.
func (t *tree) along(key string) (queues []*Queue) {
	rest, ok := strings.CutPrefix(key, global)
	for i := 0; ok && i < len(rest); i++ {
		if rest[i] == '.' {
			q := t.byPath[rest[:i]]
			if q == nil {
				break
			}
			queues = append(queues, q)
		}
	}
	return queues
}

// owner splits a key into a queue and a name, and returns nil for a key of the
// cluster. Queues can be named like keys, so it takes the deepest queue on
// which the name is known, and failing that the deepest of all.
func (t *tree) owner(key string) (*Queue, string) {
	queues := t.along(key)
	if len(queues) == 0 {
		return nil, key
	}
	for _, q := range slices.Backward(queues) {
		if name := q.nameIn(key); queueNames.knows(name) {
			return q, name
		}
	}
	deepest := queues[len(queues)-1]
	return deepest, deepest.nameIn(key)
}

// lookup returns the queue with a full path or a unique short name, or nil.
func (t *tree) lookup(name string) *Queue { return cmp.Or(t.byPath[name], t.byPath[t.byName[name]]) }

// unknown explains why name finds no queue.
func (t *tree) unknown(field, name string) error {
	if same := t.named(name); len(same) > 1 {
		return api.Errorf(api.CodeUnknownQueue, field, "%q is the name of %d queues; give a full path: %s", name, len(same), somePaths(same))
	}
	var like []*Queue
	if strings.Contains(name, ".") {
		path, _ := nearest(api.RootQueue+"."+strings.TrimPrefix(name, api.RootQueue+"."), paths(t.all()[1:]))
		like = []*Queue{t.byPath[path]}
	} else {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(t.byName)), func(s string) bool { return s == api.RootQueue && t.byName[s] != "" })
		short, _ := nearest(name, names)
		like = t.named(short)
	}
	return api.Errorf(api.CodeUnknownQueue, field, "there is no queue %q; create it, or choose another: the nearest is %s", name, somePaths(like))
}

func paths(queues []*Queue) []string {
	list := make([]string, len(queues))
	for i, q := range queues {
		list[i] = q.Path
	}
	return list
}

// somePaths lists as many of queues as suit a message.
func somePaths(queues []*Queue) string {
	const most = 5
	if len(queues) > most {
		return strings.Join(paths(queues[:most]), ", ") + " and others"
	}
	return strings.Join(paths(queues), ", ")
}

// Queue returns the queue with a full path, or nil.
func (c *Config) Queue(path string) *Queue { return c.tree.byPath[path] }

// Resolve returns the parent or leaf with a full path or a unique short name.
func (c *Config) Resolve(name string) (*Queue, error) {
	if q := c.tree.lookup(name); q != nil {
		return q, nil
	}
	return nil, c.tree.unknown("queue", name)
}

func (q *Queue) name() string {
	_, name := api.SplitQueuePath(q.Path)
	return name
}

func (q *Queue) isRoot() bool { return q.Path == api.RootQueue }

// IsLeaf reports whether q holds applications rather than queues.
func (q *Queue) IsLeaf() bool { return len(q.Children) == 0 }
