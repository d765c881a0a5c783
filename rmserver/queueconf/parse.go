package queueconf

import (
	"errors"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Default returns the configuration of a new server: one queue that has everything.
func Default() map[string]string {
	return map[string]string{
		Key(api.RootQueue, KeyQueues):  defaultQueueName,
		Key(DefaultQueue, KeyCapacity): "1w",
	}
}

// Parse checks props and resolves what is in force. An empty value counts as
// absent. An error is an [*api.Error] whose Field is the full key at fault.
func Parse(props map[string]string) (*Config, error) { return parse(props, &problems{}) }

// Refusals returns every key of props that [Parse] would refuse, with the reason.
// A fault in the tree itself hides all others.
func Refusals(props map[string]string) []api.ConfWarning {
	found := &problems{collectAll: true, suggestions: map[string]string{}}
	_, err := parse(props, found)
	if e, ok := errors.AsType[*api.Error](err); ok && len(found.all) == 0 {
		return []api.ConfWarning{{Key: e.Field, Message: strings.TrimPrefix(e.Message, e.Field+": ")}}
	}
	return found.all
}

func parse(props map[string]string, found *problems) (*Config, error) {
	trimmed := trimKeys(props)
	trimmed.dropEmpty()
	c, err := newConfig(trimmed, noLimits)
	if err != nil {
		return nil, err
	}
	if err := c.readSettings(found); err != nil {
		return nil, err
	}
	return c, nil
}

// newConfig checks and builds the tree of queues that props declares. It reads none of their settings.
func newConfig(props Properties, limits treeLimits) (*Config, error) {
	c := &Config{Properties: props, Root: &Queue{Path: api.RootQueue}, tree: Tree{}}
	if err := c.addSubtree(c.Root, limits); err != nil {
		return nil, err
	}
	if c.Root.IsLeaf() {
		return nil, api.Errorf(api.CodeInvalid, c.Root.Key(KeyQueues),
			"root would have no queue to run applications in; keep or add at least one, such as root.default")
	}
	return c, nil
}

// addSubtree adds q and the descendants that its queues key leads to.
func (c *Config) addSubtree(q *Queue, limits treeLimits) error {
	c.tree[q.Path] = nil
	c.index.Add(q.Path, q)
	key := q.Key(KeyQueues)
	for _, name := range SplitList(c.Properties[key]) {
		if err := api.ValidateQueueName(name); err != nil {
			return api.Errorf(api.CodeInvalid, key, "%v", err)
		}
		child := &Queue{Path: q.Path + "." + name, parent: q}
		if c.tree.Has(child.Path) {
			return api.Errorf(api.CodeInvalid, key, "%s is listed twice; name each child once", name)
		}
		if err := limits.check(key, len(c.tree), depthOf(child.Path)); err != nil {
			return err
		}
		q.Children = append(q.Children, child)
		c.tree[q.Path] = append(c.tree[q.Path], child.Path)
		if err := c.addSubtree(child, limits); err != nil {
			return err
		}
	}
	return nil
}

// readSettings fills in the settings of the cluster and of every queue, and returns the first problem.
func (c *Config) readSettings(found *problems) error {
	names := map[string][]string{} // by path
	for key := range c.Properties {
		path, name := c.tree.keyOwner(key)
		names[path] = append(names[path], name)
	}

	cluster := newReader(c.Properties, Global, names[Global], found)
	c.readCluster(cluster)
	defaults := readQueueDefaults(cluster, c.MinAllocation)
	for _, q := range c.Queues() {
		r := newReader(c.Properties, q.Path, names[q.Path], found)
		q.read(r, defaults)
		c.warnings = append(c.warnings, r.warnings...)
		c.aclsNameGroups = c.aclsNameGroups || len(q.SubmitACL.Groups)+len(q.AdminACL.Groups) > 0
	}
	c.readMappings(cluster)
	c.refuseContradictions(found)

	c.warnings = append(c.warnings, cluster.warnings...)
	slices.SortStableFunc(c.warnings, func(a, b api.ConfWarning) int { return strings.Compare(a.Key, b.Key) })
	return found.first
}

func (c *Config) refuseContradictions(found *problems) {
	for _, f := range contradictions(c.Properties.outlines(api.RootQueue), !c.MemoryOnly) {
		// The share of a label that the queue cannot use has a warning instead.
		if label, _ := CapacityLabel(f.Name); c.Queue(f.Queue).CanUse(label) {
			found.add(f.Code(), f.Key(), "%s", f)
		}
	}
}
