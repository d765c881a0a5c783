package application

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// queuesAtPlan reads the queues once, however many applications are planned. A
// failure gives no queues: what needs the server will report it.
func (c *Connection) queuesAtPlan(ctx context.Context) *api.Queue {
	c.queuesOnce.Do(func() { c.queues, _ = c.Queues(ctx) })
	return &c.queues
}

// leafNamed finds a leaf by its path, or by its name if no other leaf has that.
func leafNamed(root *api.Queue, name string) *api.Queue {
	isLeaf := func(q *api.Queue) bool { return len(q.Children.Queue) == 0 }
	return queueconf.IndexReport(root).Filter(isLeaf).Lookup(name)
}
