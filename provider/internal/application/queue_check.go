package application

import (
	"context"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// queuesAtPlan reads the queues once, however many applications are planned. A
// failure gives no queues: what needs the server will report it.
func (c *Connection) queuesAtPlan(ctx context.Context) *api.Queue {
	c.queuesOnce.Do(func() { c.queues, _ = c.Queues(ctx) })
	return &c.queues
}

// leafNamed finds a leaf by its path, or by its name if no other has that.
func leafNamed(root *api.Queue, name string) *api.Queue {
	if strings.Contains(name, ".") {
		return root.Find(name)
	}
	var found []*api.Queue
	var visit func(q *api.Queue)
	visit = func(q *api.Queue) {
		if q.Name == name && len(q.Children.Queue) == 0 {
			found = append(found, q)
		}
		for i := range q.Children.Queue {
			visit(&q.Children.Queue[i])
		}
	}
	visit(root)
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// namesQueue reports whether reference, a path or a leaf's name, stands for queue.
func namesQueue(reference, queue string) bool {
	_, leaf := api.SplitQueuePath(queue)
	return reference == queue || reference == leaf
}
