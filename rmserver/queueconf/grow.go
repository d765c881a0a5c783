package queueconf

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// growth is a tree in the making. It copies the queues of the old tree that lie on the
// way to a touched key, and shares every other branch with it.
type growth struct {
	tree
	old      tree
	props    map[string]string
	limits   treeLimits
	reached  map[string]bool // by path
	relisted map[string]bool // the paths whose queues key was touched

	added      int
	lastList   string // the queues key that named the last one added
	staleNames bool
}

// readTree lays out the queues of props, which differs from what old was read from only
// in the touched keys. It leaves the settings as they were, and a new queue without any.
func readTree(props map[string]string, limits treeLimits, old tree, touched []string) (tree, error) {
	g := growth{tree: old.clone(), old: old, props: props, limits: limits, reached: map[string]bool{}, relisted: map[string]bool{}}
	for _, key := range touched {
		for _, q := range old.along(key) {
			g.reached[q.Path] = true
			if q.nameIn(key) == keyQueues {
				g.relisted[q.Path] = true
			}
		}
	}
	root, err := g.grow(api.RootQueue)
	if err != nil {
		return tree{}, err
	}
	if root.IsLeaf() {
		return tree{}, api.Errorf(api.CodeInvalid, root.Key(keyQueues), "root would have no queue to run applications in; keep or add at least one, such as root.default")
	}
	if g.staleNames {
		clear(g.byName)
		for _, q := range g.all() {
			g.addName(q)
		}
	}
	return g.tree, limits.check(g.lastList, len(g.byPath)-1, 0)
}

func (t tree) clone() tree {
	if t.byPath == nil {
		return tree{byPath: map[string]*Queue{}, byName: map[string]string{}}
	}
	return tree{byPath: maps.Clone(t.byPath), byName: maps.Clone(t.byName)}
}

// own replaces a queue that another tree has too with a copy that may be changed.
func (t *tree) own(shared *Queue) *Queue {
	q := new(*shared)
	q.Children, t.byPath[q.Path] = slices.Clone(q.Children), q
	return q
}

// grow returns the queue with a path, with all that is below it.
func (g *growth) grow(path string) (_ *Queue, err error) {
	was := g.old.byPath[path]
	switch {
	case was == nil:
		return g.add(path)
	case !g.reached[path]:
		return was, nil
	case g.relisted[path]:
		q := g.own(was)
		return q, g.list(q)
	}
	q := g.own(was)
	for i, child := range q.Children {
		if q.Children[i], err = g.grow(child.Path); err != nil {
			return nil, err
		}
	}
	return q, nil
}

func (g *growth) add(path string) (*Queue, error) {
	if parent, _ := api.SplitQueuePath(path); parent != "" {
		g.added, g.lastList = g.added+1, queueKey(parent, keyQueues)
	}
	if err := g.limits.check(g.lastList, g.added, depthOf(path)); err != nil {
		return nil, err
	}
	q := &Queue{Path: path}
	g.byPath[path] = q
	g.addName(q)
	return q, g.list(q)
}

// list gives q the children that its queues key names, and drops those that it had besides.
func (g *growth) list(q *Queue) error {
	key, had := q.Key(keyQueues), q.Children
	names := splitList(g.props[key])
	listed := make(map[string]bool, len(names))
	q.Children = nil
	for _, name := range names {
		if listed[name] {
			return api.Errorf(api.CodeInvalid, key, "%s is listed twice; name each child once", name)
		}
		listed[name] = true
		if err := api.ValidateQueueName(name); err != nil {
			return api.Errorf(api.CodeInvalid, key, "%v", err)
		}
		child, err := g.grow(q.Path + "." + name)
		if err != nil {
			return err
		}
		q.Children = append(q.Children, child)
	}
	for _, child := range had {
		if !listed[child.name()] {
			g.drop(child)
		}
	}
	return nil
}

func (g *growth) drop(branch *Queue) {
	for _, q := range branch.branch() {
		delete(g.byPath, q.Path)
		// Of a name that several had, one may be left.
		g.staleNames = g.staleNames || g.byName[q.name()] == ""
		delete(g.byName, q.name())
	}
}

func (g *growth) addName(q *Queue) {
	if name := q.name(); g.hasName(name) {
		g.byName[name] = ""
	} else {
		g.byName[name] = q.Path
	}
}
