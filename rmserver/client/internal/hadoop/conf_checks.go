package hadoop

import (
	"context"
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkPaths refuses to name a queue that is not there when its turn comes. Unlike
// rmserver, Hadoop takes the queues of a request strictly in order.
func (c *confChange) checkPaths() error {
	before, after := c.before.Tree(), c.after.Tree()
	current := c.before.Tree()
	for _, queue := range c.update.Remove {
		if queue == api.RootQueue || !current.Has(queue) {
			return api.Errorf(api.CodeInvalid, queueconf.FieldRemove,
				"there is no queue %q below root to remove; check the path", queue)
		}
		for _, path := range before.Subtree(queue) {
			delete(current, path)
		}
	}
	for _, add := range c.update.Add {
		switch {
		case current.Has(add.Path):
			return api.Errorf(api.CodeInvalid, queueconf.FieldAdd,
				"the queue %s exists already; update it, or choose another name", add.Path)
		case !current.Has(queueconf.Parent(add.Path)):
			return api.Errorf(api.CodeInvalid, queueconf.FieldAdd,
				"%q has no parent; give a full path, and add the parent first", add.Path)
		}
		current[add.Path] = nil
	}
	for _, update := range c.update.Update {
		if !before.Has(update.Path) && !after.Has(update.Path) { // a queue that is removed may be stopped by the same request
			return api.Errorf(api.CodeInvalid, queueconf.FieldUpdate, "there is no queue %q; add it, or check the path", update.Path)
		}
	}
	return nil
}

func (c *confChange) checkIdle(ctx context.Context) error {
	if len(c.mustDrain) == 0 {
		return nil
	}
	root, err := c.backend.Queues(ctx)
	if err != nil {
		return err
	}
	for _, queue := range c.mustDrain {
		if q := root.Find(queue); q != nil && q.Applications > 0 {
			return api.Errorf(api.CodeQueueInUse, "", "the queue %s cannot be removed or become a parent while it holds "+
				"applications; stop it and wait, or move or kill them", queue)
		}
	}
	return nil
}

// describeServer returns this Hadoop as it is before the change and after it.
func (c *confChange) describeServer(ctx context.Context) (before, after queueconf.Hadoop, err error) {
	info, err := c.backend.rest.Info(ctx)
	if err != nil {
		return before, after, err
	}
	site := map[string]string{}
	for _, key := range queueconf.SiteKeys(c.before.Diff(c.after)) {
		site[key], err = c.backend.property(ctx, key)
		if err != nil {
			return before, after, err
		}
	}
	before, after = queueconf.HadoopOf(info, c.before), queueconf.HadoopOf(info, c.after)
	before.Site, after.Site = site, site
	return before, after, nil
}

// checkSettings refuses the first fault that the change brings, and returns the warnings that it brings.
// What Hadoop runs with already stands in the way of no other change.
func (c *confChange) checkSettings(ctx context.Context) ([]api.ConfWarning, error) {
	before, after, err := c.describeServer(ctx)
	if err != nil {
		return nil, err
	}
	var faults []queueconf.Fault
	for _, a := range slices.Concat(queueconf.MappingAttributes, queueconf.SchedulerAttributes) {
		if text := c.after[a.Key]; text != "" && text != c.before[a.Key] {
			faults = append(faults, after.CheckValue(a, queueconf.Global, a.Key, text)...)
		}
	}
	had := before.Check(c.before, api.RootQueue)
	faults = append(faults, slices.DeleteFunc(after.Check(c.inForce(), api.RootQueue), func(f queueconf.Fault) bool {
		return slices.ContainsFunc(had, func(old queueconf.Fault) bool { return old.Key() == f.Key() && old.Summary == f.Summary })
	})...)
	if len(faults) > 0 {
		return nil, refusalOf(faults[0])
	}
	return c.warnings(before, after), nil
}

// readAtStart returns the keys that the change sets and that a running Hadoop does not read again.
func (c *confChange) readAtStart() []string {
	keys := []string{queueconf.KeyResourceCalculator}
	tree := c.after.Tree()
	for _, queue := range c.before.Tree().Subtree(api.RootQueue) {
		if c.before.IsParent(queue) && tree.Has(queue) {
			keys = append(keys, queueconf.Key(queue, queueconf.KeyAllowZeroSum))
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return c.before[key] == c.after[key] })
}

// inForce returns the configuration after the change, without the keys that are new and wait for a restart.
func (c *confChange) inForce() queueconf.Properties {
	props := maps.Clone(c.after)
	for _, key := range c.readAtStart() {
		delete(props, key)
	}
	return props
}

func refusalOf(f queueconf.Fault) error {
	if f.Name == queueconf.KeyQueues {
		return api.Errorf(f.Code(), "", "%s; Hadoop checks every change, so change siblings in one request, as yarn_queue_tree does", f)
	}
	return api.Errorf(f.Code(), "", "%s", f)
}

// warnings names the keys that the change sets to no effect, or leaves without one.
func (c *confChange) warnings(before, after queueconf.Hadoop) []api.ConfWarning {
	warnings := queueconf.WarningsOfChange(before.Warnings(c.before), after.Warnings(c.after), c.before.Diff(c.after))
	for _, key := range c.readAtStart() {
		const message = "Hadoop reads it only when the ResourceManager starts; restart that to put it in force"
		warnings = append(warnings, api.ConfWarning{Key: key, Message: message})
	}
	return warnings
}
