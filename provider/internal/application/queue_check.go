package application

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// leafAtPlan finds a leaf by its path, or by its name if no other leaf has that. It reads the
// queues once, however many applications are planned. If that fails it finds none: what needs
// the server will report the failure.
func (c *Connection) leafAtPlan(ctx context.Context, name string) *api.Queue {
	c.leavesOnce.Do(func() {
		root, _ := c.Queues(ctx)
		c.leaves = queueconf.IndexReport(&root).Filter(func(q *api.Queue) bool { return len(q.Children.Queue) == 0 })
	})
	return c.leaves.Lookup(name)
}
