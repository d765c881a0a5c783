package service

import (
	"cmp"
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Scheduler returns the report on the scheduler and all its queues.
func (s *Service) Scheduler(_ context.Context, caller *auth.Caller) (Scheduler, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return Scheduler{}, err
	}
	var root scheduler.QueueReport
	var health scheduler.Health
	var conf *queueconf.Config
	s.longRead(caller, func(c *cluster.Cluster, _ int64) {
		root = c.Queues()
		health = c.Health()
		conf, _ = c.Conf()
	})
	return Scheduler{Root: queueReport(conf, &root, nil), Health: healthReport(health)}, nil
}

// QueueWait returns the wait in a queue and all below it. Without a name it takes the root.
func (s *Service) QueueWait(_ context.Context, caller *auth.Caller, name string) (api.QueueWait, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.QueueWait{}, err
	}
	var wait api.QueueWait
	var err error
	s.longRead(caller, func(c *cluster.Cluster, now int64) {
		conf, _ := c.Conf()
		var queue *queueconf.Queue
		queue, err = conf.Resolve(cmp.Or(name, api.RootQueue))
		if err == nil {
			wait = c.QueueWaits(now, queue.Path)[0]
		}
	})
	return wait, err
}
