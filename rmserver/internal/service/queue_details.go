package service

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// QueueCounts counts the applications at or below a queue.
type QueueCounts struct {
	// Pending ones are ACCEPTED.
	Pending, Running int64
	// Killed includes those that a timeout has ended.
	Succeeded, Killed, Failed int64
	// ActiveUsers have containers pending. A user counts once for each leaf.
	ActiveUsers int64
}

// Queue returns the report on the queue with a path or a unique name. Unlike that of [Service.Scheduler], it has the Counts.
func (s *Service) Queue(_ context.Context, caller *auth.Caller, name string) (Queue, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return Queue{}, err
	}
	var root scheduler.QueueReport
	var conf *queueconf.Config
	var live map[string]cluster.AppCount
	ended := map[string]map[api.EndReason]int64{}
	s.longRead(caller, func(c *cluster.Cluster, _ int64) {
		root = c.Queues()
		conf, _ = c.Conf()
		live = c.AppCounts()
		for _, q := range conf.Queues() {
			ended[q.Path] = c.EndCounts(q.Path)
		}
	})
	wanted, err := conf.Resolve(name)
	if err != nil {
		return Queue{}, err
	}
	report := queueReport(conf, &root, nil)
	queue := report.find(wanted.Path)
	queue.count(live, ended)
	return *queue, nil
}

// find returns the queue with a path, at or below q, or nil.
func (q *Queue) find(path string) *Queue {
	if q.Conf.Path == path {
		return q
	}
	for i := range q.Children {
		if found := q.Children[i].find(path); found != nil {
			return found
		}
	}
	return nil
}

// count sets the Counts of q and of all below it. live has only the leaves, and ended every queue.
func (q *Queue) count(live map[string]cluster.AppCount, ended map[string]map[api.EndReason]int64) {
	path, counts := q.Conf.Path, &q.Counts
	counts.Pending, counts.Running = live[path].Pending, live[path].Running
	for _, user := range q.Partitions[0].Users {
		if user.Active {
			counts.ActiveUsers++
		}
	}
	for i := range q.Children {
		child := &q.Children[i]
		child.count(live, ended)
		counts.Pending += child.Counts.Pending
		counts.Running += child.Counts.Running
		counts.ActiveUsers += child.Counts.ActiveUsers
	}
	for reason, n := range ended[path] {
		switch {
		case reason == api.EndSucceeded:
			counts.Succeeded += n
		case reason == api.EndKilled, reason.IsTimeout():
			counts.Killed += n
		default:
			counts.Failed += n
		}
	}
}

// QueueRights is what a user may do in one queue.
type QueueRights struct {
	Path               string
	Submit, Administer bool
}

// QueueRights returns the caller's rights in every queue, parents first.
func (s *Service) QueueRights(_ context.Context, caller *auth.Caller) ([]QueueRights, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	actor := s.actor(caller)
	var rights []QueueRights
	for _, q := range s.manager.AdmissionSnapshot().Conf.Queues() {
		rights = append(rights, QueueRights{
			Path:       q.Path,
			Submit:     actor.AnyQueue || q.MaySubmit(actor.User, actor.Groups),
			Administer: actor.Admin || q.MayAdminister(actor.User, actor.Groups),
		})
	}
	return rights, nil
}
