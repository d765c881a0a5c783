package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Observation is a command's reply, and how something stood on either side of the command.
type Observation[Reply, Seen any] struct {
	Reply         Reply
	Before, After Seen
}

// Observe calls look just before and just after a command, so the difference is
// that command's alone. look must return nothing that the cluster will change.
func Observe[Reply, Seen any](look func(*Cluster) Seen, command Command[Reply]) Command[Observation[Reply, Seen]] {
	return func(c *Cluster, now int64) (o Observation[Reply, Seen], err error) {
		o.Before = look(c)
		o.Reply, err = command(c, now)
		o.After = look(c)
		return o, err
	}
}

// Record returns a copy of a live application's record, or nil.
func (c *Cluster) Record(id api.AppID) *record.App {
	if a := c.apps[id]; a != nil {
		return new(a.Clone())
	}
	return nil
}
