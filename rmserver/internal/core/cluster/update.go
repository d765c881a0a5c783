package cluster

import (
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The commands in this file change a live application and return its new
// record. Once its outcome is decided they change nothing.

func update(id api.AppID, change func(c *Cluster, now int64, a *app) error) Command[record.App] {
	return func(c *Cluster, now int64) (record.App, error) {
		a := c.apps[id]
		if a == nil {
			return record.App{}, ErrNotLive
		}
		if a.Outcome == nil {
			if err := change(c, now, a); err != nil {
				return record.App{}, err
			}
		}
		return a.Clone(), nil
	}
}

// Kill ends an application at a user's request.
func Kill(id api.AppID, user, note string) Command[record.App] {
	return update(id, func(c *Cluster, now int64, a *app) error {
		text := fmt.Sprintf("The application was killed by user %s.", user)
		if note != "" {
			text += " " + note
		}
		c.end(now, a, killed(api.EndKilled, text))
		return nil
	})
}

// SetPriority changes an application's priority, up to the cluster's maximum.
func SetPriority(id api.AppID, priority int32) Command[record.App] {
	return update(id, func(c *Cluster, _ int64, a *app) error {
		if p := min(priority, c.conf.MaxPriority); p != a.Priority {
			a.Priority = p
			c.sched.SetPriority(a.sched, p)
			c.saveApp(a)
		}
		return nil
	})
}

// Move puts an application in another leaf. Its containers, reservations,
// priority and deadline go with it, and its wait counts there from now on.
func Move(id api.AppID, queue string) Command[record.App] {
	return update(id, func(c *Cluster, now int64, a *app) error {
		q, err := c.conf.Resolve(queue)
		if err != nil || q.Path == a.Queue {
			return err
		}
		if err := c.checkMove(now, a, q); err != nil {
			return err
		}
		c.moveWait(now, a, q.Path) // fault point: move-wait
		a.Queue = q.Path
		c.sched.Move(a.sched, q.Path)
		c.saveApp(a)
		return nil
	})
}
