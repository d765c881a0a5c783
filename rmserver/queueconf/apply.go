package queueconf

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Apply returns c with all of u, or an [*api.Error] and nothing. The caller
// checks that no application is in a leaf that the result lacks or has made a parent.
//
// The rules about the tree are checked on the outcome, so they also hold for a
// request that edits a queues key itself.
func (c *Config) Apply(u api.ConfUpdate) (*Config, error) {
	limits := limitsOfChange(c)
	if err := limits.checkAdded(u.Add); err != nil {
		return nil, err
	}
	if err := c.checkRemove(u.Remove); err != nil {
		return nil, err
	}
	if err := c.checkAdd(u); err != nil {
		return nil, err
	}
	next, err := newConfig(c.Properties.With(u), limits)
	if err != nil {
		return nil, err
	}
	if err := c.checkOutcome(u, next); err != nil {
		return nil, err
	}
	if err := c.Properties.CheckRemovals(u); err != nil {
		return nil, err
	}
	if err := c.dropUnlisted(u, next); err != nil {
		return nil, err
	}
	if err := next.readSettings(&problems{}); err != nil {
		return nil, err
	}
	if err := c.checkMappedQueuesStay(next); err != nil {
		return nil, err
	}
	return next, nil
}

func (c *Config) checkRemove(paths []string) error {
	for _, path := range paths {
		switch err := api.ValidateQueuePath(path); {
		case err != nil:
			return api.Errorf(api.CodeInvalid, FieldRemove, "%v", err)
		case c.Queue(path) == nil:
			return c.index.unknownQueue(FieldRemove, path)
		case path == api.RootQueue:
			return api.Errorf(api.CodeInvalid, FieldRemove, "root cannot be removed; remove the queues under it instead")
		}
	}
	return nil
}

func (c *Config) checkAdd(u api.ConfUpdate) error {
	removed := map[string]bool{}
	for _, top := range u.Remove {
		for _, path := range c.tree.Subtree(top) {
			removed[path] = true
		}
	}
	added := map[string]bool{}
	for _, add := range u.Add {
		switch err := api.ValidateQueuePath(add.Path); {
		case err != nil:
			return api.Errorf(api.CodeInvalid, FieldAdd, "%v", err)
		case c.tree.Has(add.Path) && !removed[add.Path]:
			return api.Errorf(api.CodeInvalid, FieldAdd,
				"%s already exists; change it with update-queue, or choose another name", add.Path)
		case added[add.Path]:
			return api.Errorf(api.CodeInvalid, FieldAdd, "%s is added twice; add it once, with all its keys", add.Path)
		}
		added[add.Path] = true
	}
	return nil
}

// checkOutcome compares each queue that u names with the tree that resulted.
func (c *Config) checkOutcome(u api.ConfUpdate, next *Config) error {
	added := map[string]bool{}
	for _, add := range u.Add {
		added[add.Path] = true
	}
	for _, path := range u.Remove {
		if next.tree.Has(path) && !added[path] {
			return api.Errorf(api.CodeInvalid, FieldRemove,
				"the request removes %s but also lists it in a queues key; leave out one of the two", path)
		}
	}
	for _, add := range u.Add {
		switch parent := Parent(add.Path); {
		case next.tree.Has(add.Path):
		case next.tree.Has(parent):
			return api.Errorf(api.CodeInvalid, Key(parent, KeyQueues),
				"the request adds %s but leaves it out of this list; list it, or do not set this key", add.Path)
		case !added[parent]: // otherwise the check of the parent has the better message
			return next.index.unknownQueue(FieldAdd, parent)
		}
	}
	for _, update := range u.Update {
		switch err := api.ValidateQueuePath(update.Path); {
		case err != nil:
			return api.Errorf(api.CodeInvalid, FieldUpdate, "%v", err)
		case next.tree.Has(update.Path):
		case !c.tree.Has(update.Path):
			return next.index.unknownQueue(FieldUpdate, update.Path)
		case !IsStopped(trimKeys(update.Params)[KeyState]):
			return api.Errorf(api.CodeInvalid, FieldUpdate,
				"the request removes %s, so it can only set its state to STOPPED; leave out the update or the removal", update.Path)
		}
	}
	return nil
}

// dropUnlisted treats a queue that u leaves out of a queues key as one that it removes:
// the queue must be stopped, and its keys go from next.
func (c *Config) dropUnlisted(u api.ConfUpdate, next *Config) error {
	written := writtenKeys(u)
	gone := map[string]bool{}
	for _, path := range slices.DeleteFunc(c.tree.Subtree(api.RootQueue), next.tree.Has) {
		if !c.Queue(path).Stopped && !written.Stopped(path) {
			return stillRunning(Key(Parent(path), KeyQueues), path)
		}
		gone[path] = true
	}
	next.Properties.dropKeys(c.tree, gone)
	return nil
}

// checkMappedQueuesStay refuses to leave a mapping without the queue that it named in c.
func (c *Config) checkMappedQueuesStay(next *Config) error {
	for _, m := range next.mappings {
		if was := c.index.lookupMapped(m.fixed); was != nil && next.index.lookupMapped(m.fixed) == nil {
			return api.Errorf(api.CodeInvalid, KeyMappings,
				"%s cannot be removed while the mapping %s names it; change the mapping in the same request", was.Path, m.text)
		}
	}
	return nil
}
