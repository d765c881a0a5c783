package hadoop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// confChange is one [api.ConfUpdate] on its way to Hadoop.
type confChange struct {
	backend       *Backend
	update        api.ConfUpdate
	before, after queueconf.Properties
	// mustDrain holds the queues that are removed or become parents, which must be stopped and empty.
	mustDrain []string
}

// newConfChange refuses what rmserver refuses and Hadoop would take, to the harm of its applications.
func (b *Backend) newConfChange(conf api.SchedulerConf, u api.ConfUpdate) (*confChange, error) {
	before := queueconf.PropertiesOf(conf)
	c := &confChange{backend: b, update: u, before: before, after: before.With(u), mustDrain: slices.Clone(u.Remove)}
	if err := c.checkPaths(); err != nil {
		return nil, err
	}
	if err := before.CheckRemovals(u); err != nil {
		return nil, err
	}
	for _, queue := range before.Tree().Subtree(api.RootQueue) {
		if !before.IsParent(queue) && c.after.IsParent(queue) {
			c.mustDrain = append(c.mustDrain, queue)
		}
	}
	return c, nil
}

// apply stops the queues that must drain, makes the change, and takes out the states that were only for Hadoop's sake.
func (c *confChange) apply(ctx context.Context) error {
	stopped := c.withStops()
	if !maps.Equal(stopped, c.before) {
		err := c.backend.putConf(ctx, api.ConfUpdate{}, c.before, stopped)
		if err == nil {
			err = c.checkIdle(ctx) // again, since nothing can arrive any more
		}
		if err != nil {
			return c.rollBack(ctx, stopped, err)
		}
	}
	restarted := withRestarts(c.after, stopped)
	if err := c.backend.putConf(ctx, c.update, stopped, restarted); err != nil {
		return c.rollBack(ctx, stopped, err)
	}
	if maps.Equal(restarted, c.after) {
		return nil
	}
	return c.backend.putConf(ctx, api.ConfUpdate{}, restarted, c.after)
}

// withStops returns the configuration before the change, with the queues that must drain stopped.
func (c *confChange) withStops() queueconf.Properties {
	stopped, tree := maps.Clone(c.before), c.before.Tree()
	for _, top := range c.mustDrain {
		if c.before.Stopped(top) {
			continue
		}
		for _, queue := range tree.Subtree(top) {
			// Hadoop refuses a queue whose state is RUNNING below a stopped one.
			if key := stateKey(queue); queue == top || stopped[key] != "" {
				stopped[key] = string(api.QueueStopped)
			}
		}
	}
	return stopped
}

// withRestarts sets the state RUNNING on each queue that want lets run and one of the earlier
// configurations stops. Hadoop keeps a queue stopped when its state is merely taken out.
func withRestarts(want queueconf.Properties, earlier ...queueconf.Properties) queueconf.Properties {
	restarted, tree := maps.Clone(want), want.Tree()
	for _, props := range earlier {
		for queue := range props.Tree() {
			if tree.Has(queue) && props.Stopped(queue) && !want.Stopped(queue) && want[stateKey(queue)] == "" {
				restarted[stateKey(queue)] = string(api.QueueRunning)
			}
		}
	}
	return restarted
}

func stateKey(queue string) string { return queueconf.Key(queue, queueconf.KeyState) }

// rollBack puts the scheduler back as it was, and returns cause. Hadoop may have put part of
// a refused change in force, and a queue that it added in this way makes it refuse every later change.
func (c *confChange) rollBack(ctx context.Context, stopped queueconf.Properties, cause error) error {
	if api.CodeOf(cause) != api.CodeInvalid && maps.Equal(stopped, c.before) {
		return cause
	}
	if err := c.restore(ctx, stopped); err != nil {
		return fmt.Errorf("%w; the state of the queues could not be put back either, so check it: %s", cause, err.Error())
	}
	return cause
}

func (c *confChange) restore(ctx context.Context, stopped queueconf.Properties) error {
	conf, confErr := c.backend.readConf(ctx)
	root, queuesErr := c.backend.Queues(ctx)
	if err := errors.Join(confErr, queuesErr); err != nil {
		return err
	}
	current := queueconf.PropertiesOf(conf)
	want := maps.Clone(current)
	for _, key := range stopped.Diff(c.before) {
		if current[key] == stopped[key] {
			want.Set(key, c.before[key])
		}
	}

	// On the way there, queues are restarted, and those that run without being stored are stopped so that they can go.
	interim, tree := withRestarts(want, current, c.after), current.Tree()
	for _, add := range c.update.Add {
		if !tree.Has(add.Path) && root.Find(add.Path) != nil {
			interim[stateKey(add.Path)] = string(api.QueueStopped)
		}
	}
	if maps.Equal(interim, current) && maps.Equal(want, current) {
		return nil // Hadoop's own rollback was enough
	}
	if err := c.backend.putConf(ctx, api.ConfUpdate{}, current, interim); err != nil || maps.Equal(interim, want) {
		return err
	}
	return c.backend.putConf(ctx, api.ConfUpdate{}, interim, want)
}
