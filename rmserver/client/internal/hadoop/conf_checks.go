package hadoop

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// checkCapacities finds the capacities on unlabelled nodes that this Hadoop would refuse.
// It checks only the siblings that change, and passes whatever it cannot read.
func (c *confChange) checkCapacities(ctx context.Context) error {
	info, err := c.backend.rest.Info(ctx)
	if err != nil {
		return err
	}
	hadoop := queueconf.HadoopOf(info, c.after)
	if hadoop.MixesModes {
		return nil
	}
	changes := func(queue string) bool {
		return c.before.Get(queue, queueconf.KeyCapacity) != c.after.Get(queue, queueconf.KeyCapacity)
	}
	before, after := c.before.Tree(), c.after.Tree()
	for _, parent := range after.Subtree(api.RootQueue) {
		children := after[parent]
		if len(children) == 0 || slices.Equal(children, before[parent]) && !slices.ContainsFunc(children, changes) {
			continue
		}
		if err := c.checkSiblings(hadoop, parent, children); err != nil {
			return err
		}
	}
	return nil
}

func (c *confChange) checkSiblings(hadoop queueconf.Hadoop, parent string, children []string) error {
	siblings := make(queueconf.Siblings, len(children))
	for i, child := range children {
		text := c.after.Get(child, queueconf.KeyCapacity)
		capacity, err := api.ParseCapacity(text)
		if err != nil && text != "" {
			return nil // Hadoop reads more, such as a resource of the cluster's own
		}
		siblings[i] = queueconf.Sibling{Path: child, Capacity: capacity}
	}
	own, _ := api.ParseCapacity(c.after.Get(parent, queueconf.KeyCapacity))
	hasPercentage := parent == api.RootQueue || own.Memory.Mode == api.Percent && own.Memory.Value > 0
	mayTotalZero := !hasPercentage || c.after.IsTrue(parent, queueconf.KeyAllowZeroSum)

	const together = "change them in one request, as yarn_queue_tree does"
	switch weighted := describeExamples(siblings, api.Weight); {
	case weighted != "" && hadoop.Before34:
		return api.Errorf(api.CodeUnsupported, "", "the queue %s, and Hadoop %s has no weights; "+
			"give it and its siblings percentages that total 100, or upgrade to 3.4", weighted, hadoop.Version)
	case siblings.MixModes():
		return api.Errorf(api.CodeInvalid, "", "the queue %s, which Hadoop does not let siblings mix; "+
			"give them all percentages, all weights or all sizes, and %s; or, from Hadoop 3.4, first set %s to false",
			describeExamples(siblings, api.Weight, api.Absolute, api.Percent), together, queueconf.KeyLegacyMode)
	case siblings.Above100() || siblings.Below100(mayTotalZero):
		return api.Errorf(api.CodeInvalid, "",
			"the capacities under %s would total %.6g%%, and Hadoop requires 100%% after every change; %s",
			parent, siblings.Total(), together)
	}
	return nil
}

// describeExamples names a sibling for each of the modes that is in use, as in "root.a has 3w and root.b has 40%".
func describeExamples(siblings queueconf.Siblings, modes ...api.CapacityMode) string {
	var examples []string
	for _, mode := range modes {
		if s, ok := siblings.Example(mode); ok {
			examples = append(examples, fmt.Sprintf("%s has %s", s.Path, s.Capacity))
		}
	}
	return strings.Join(slices.Compact(examples), " and ")
}

// warnings names the changed keys that a running Hadoop does not read again.
func (c *confChange) warnings() []api.ConfWarning {
	const key = queueconf.KeyResourceCalculator
	if c.before[key] == c.after[key] {
		return nil
	}
	const message = "Hadoop reads it only when the ResourceManager starts; restart that to put it in force"
	return []api.ConfWarning{{Key: key, Message: message}}
}
