package queueconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The fields of an [api.ConfUpdate].
const (
	fieldRemove = "remove-queue"
	fieldAdd    = "add-queue"
	fieldUpdate = "update-queue"
)

// Apply returns c with all of u, or an [*api.Error] and nothing. The caller
// checks that no application is in a leaf that the result lacks or has made a parent.
//
// The rules about the tree are checked on the outcome, so they also hold for a
// request that edits a queues key itself.
func (c *Config) Apply(u api.ConfUpdate) (*Config, error) {
	limits := newTrees.orAsLargeAs(c)
	if err := limits.checkAdded(u.Add); err != nil {
		return nil, err
	}
	e := &edit{
		old: c, props: maps.Clone(c.Properties),
		removed: map[*Queue]bool{}, added: map[string]bool{}, written: map[string]string{},
	}
	if err := e.remove(u.Remove); err != nil {
		return nil, err
	}
	if err := e.add(u.Add); err != nil {
		return nil, err
	}
	for _, update := range u.Update {
		e.write(queueKey(update.Path, ""), update.Params)
	}
	e.write("", u.Global)

	t, err := readTree(e.props, limits, c.tree, e.touched)
	if err != nil {
		return nil, err
	}
	if err := e.checkNamed(u, &t); err != nil {
		return nil, err
	}
	if err := e.settle(&t); err != nil {
		return nil, err
	}
	next, err := resolve(e.props, t, c, e.touched)
	if err != nil {
		return nil, err
	}
	if err := c.checkMappedQueuesStay(next); err != nil {
		return nil, err
	}
	return next, nil
}

// An edit is a configuration on its way through one request.
type edit struct {
	old     *Config
	props   map[string]string
	touched []string          // every key that has been set or deleted
	removed map[*Queue]bool   // by remove-queue, with their descendants
	added   map[string]bool   // by add-queue
	written map[string]string // the request's last word on each key
}

// set deletes a key whose value is empty.
func (e *edit) set(key, value string) {
	if e.touched = append(e.touched, key); value == "" {
		delete(e.props, key)
	} else {
		e.props[key] = value
	}
}

func (e *edit) write(prefix string, entries api.Entries) {
	for name, value := range trimKeys(entries) {
		e.written[prefix+name] = value
		e.set(prefix+name, value)
	}
}

func (e *edit) setChildren(path string, names []string) {
	e.set(queueKey(path, keyQueues), strings.Join(names, ","))
}

func (e *edit) remove(paths []string) error {
	parents := map[*Queue]bool{}
	for _, path := range paths {
		if err := api.ValidateQueuePath(path); err != nil {
			return api.Errorf(api.CodeInvalid, fieldRemove, "%v", err)
		}
		switch q := e.old.Queue(path); q {
		case nil:
			return e.old.tree.unknown(fieldRemove, path)
		case e.old.Root:
			return api.Errorf(api.CodeInvalid, fieldRemove, "root cannot be removed; remove the queues under it instead")
		default:
			parents[e.parentOf(q)] = true
			for _, below := range q.branch() {
				e.removed[below] = true
				e.set(below.Key(keyQueues), "") // so that the new tree has no part of it
			}
		}
	}
	for q := range parents { // each turn has a key of its own, so the order is free
		var kept []string
		for _, child := range q.Children {
			if !e.removed[child] {
				kept = append(kept, child.name())
			}
		}
		e.setChildren(q.Path, kept)
	}
	e.dropKeys(e.removed)
	return nil
}

// parentOf returns nil for root.
func (e *edit) parentOf(q *Queue) *Queue {
	path, _ := api.SplitQueuePath(q.Path)
	return e.old.Queue(path)
}

// dropKeys deletes the keys of queues of the old tree: those that they had, and those that they were given.
func (e *edit) dropKeys(queues map[*Queue]bool) {
	if len(queues) == 0 {
		return
	}
	for _, key := range e.touched {
		if q, _ := e.old.tree.owner(key); queues[q] {
			delete(e.props, key)
		}
	}
	for q := range queues {
		for _, key := range q.keys {
			e.set(key, "")
		}
	}
}

func (e *edit) add(adds []api.QueueUpdate) error {
	children := map[string][]string{} // the new ones, by parent
	for _, add := range adds {
		if err := api.ValidateQueuePath(add.Path); err != nil {
			return api.Errorf(api.CodeInvalid, fieldAdd, "%v", err)
		}
		if q := e.old.Queue(add.Path); q != nil && !e.removed[q] {
			return api.Errorf(api.CodeInvalid, fieldAdd, "%s already exists; change it with update-queue, or choose another name", add.Path)
		}
		if e.added[add.Path] {
			return api.Errorf(api.CodeInvalid, fieldAdd, "%s is added twice; add it once, with all its keys", add.Path)
		}
		e.added[add.Path] = true
		parent, name := api.SplitQueuePath(add.Path)
		children[parent] = append(children[parent], name)

		// Dead keys of an earlier queue of this name must not stop the new one or give it children.
		e.set(queueKey(add.Path, keyState), "")
		e.set(queueKey(add.Path, keyQueues), "")
	}
	for _, add := range adds {
		e.write(queueKey(add.Path, ""), add.Params)
	}
	for parent, names := range children { // each turn has a key of its own, so the order is free
		listed := splitList(e.props[queueKey(parent, keyQueues)])
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) })
		e.setChildren(parent, append(listed, names...))
	}
	return nil
}

// checkNamed holds each queue that u names against the tree that resulted.
func (e *edit) checkNamed(u api.ConfUpdate, t *tree) error {
	for _, path := range u.Remove {
		if t.byPath[path] != nil && !e.added[path] {
			return api.Errorf(api.CodeInvalid, fieldRemove, "the request removes %s but also lists it in a queues key; leave out one of the two", path)
		}
	}
	for _, add := range u.Add {
		switch parent, _ := api.SplitQueuePath(add.Path); {
		case t.byPath[add.Path] != nil:
		case t.byPath[parent] != nil:
			return api.Errorf(api.CodeInvalid, queueKey(parent, keyQueues), "the request adds %s but leaves it out of this list; list it, or do not set this key", add.Path)
		case !e.added[parent]: // otherwise the parent's turn has the better message
			return t.unknown(fieldAdd, parent)
		}
	}
	for _, update := range u.Update {
		if err := api.ValidateQueuePath(update.Path); err != nil {
			return api.Errorf(api.CodeInvalid, fieldUpdate, "%v", err)
		}
		switch {
		case t.byPath[update.Path] != nil:
		case e.old.Queue(update.Path) == nil:
			return t.unknown(fieldUpdate, update.Path)
		case !isStop(trimKeys(update.Params)[keyState]):
			return api.Errorf(api.CodeInvalid, fieldUpdate, "the request removes %s, so it can only set its state to STOPPED; leave out the update or the removal", update.Path)
		}
	}
	return nil
}

// settle checks the queues that have gone, and deletes the keys that t has left behind.
func (e *edit) settle(t *tree) error {
	gone := map[*Queue]bool{}
	for _, q := range e.old.tree.unshared(t) {
		switch now := t.byPath[q.Path]; {
		case (now == nil || e.removed[q]) && !e.stops(q):
			field := fieldRemove
			if !e.removed[q] {
				field = e.parentOf(q).Key(keyQueues)
			}
			return api.Errorf(api.CodeQueueInUse, field, "%s is running, so it cannot be removed; set its state to STOPPED, first or in the same request", q.Path)
		case now == nil:
			gone[q] = true
		case now.IsLeaf() != q.IsLeaf() && e.written[q.Key(keyOrdering)] == "":
			e.set(q.Key(keyOrdering), "")
		}
	}
	e.dropKeys(gone)
	return nil
}

// stops reports whether q was stopped before the request or is by it.
func (e *edit) stops(q *Queue) bool {
	return q != nil && (q.Stopped || isStop(e.written[q.Key(keyState)]) || e.stops(e.parentOf(q)))
}

// checkMappedQueuesStay refuses to leave a mapping without the queue that it named in c.
func (c *Config) checkMappedQueuesStay(next *Config) error {
	for _, m := range next.mappings {
		if was := c.tree.lookup(m.fixed); was != nil && next.tree.lookup(m.fixed) == nil {
			return api.Errorf(api.CodeInvalid, keyMappings, "%s cannot be removed while the mapping %s names it; change the mapping in the same request", was.Path, m.text)
		}
	}
	return nil
}
