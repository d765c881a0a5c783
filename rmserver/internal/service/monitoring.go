package service

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
)

// ClusterMetrics counts what the cluster has and does.
func (s *Service) ClusterMetrics(_ context.Context, caller *auth.Caller) (api.ClusterMetrics, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.ClusterMetrics{}, err
	}
	var counts api.ClusterMetrics
	s.manager.Read(func(c *cluster.Cluster, _ int64) { counts = c.Metrics() })
	counts.Backlog = s.manager.Backlog()
	return counts, nil
}

// MetricsSnapshot returns what Prometheus and JMX show.
func (s *Service) MetricsSnapshot(_ context.Context, caller *auth.Caller) (*metrics.Snapshot, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	snapshot := &metrics.Snapshot{Heartbeat: s.manager.HeartbeatStatus(), StoreSpace: s.manager.StoreSpace().State}
	var root scheduler.QueueReport
	var appsByLeaf map[string]cluster.AppCount
	s.longRead(caller, func(c *cluster.Cluster, now int64) {
		snapshot.Cluster = c.Metrics()
		for _, wait := range c.QueueWaits(now, api.RootQueue) { // parents first, as visit goes
			snapshot.Queues = append(snapshot.Queues, metrics.Queue{Wait: wait, Ended: c.EndCounts(wait.Path)})
		}
		root = c.Queues()
		appsByLeaf = c.AppCounts()
	})

	visited := 0
	var visit func(*scheduler.QueueReport) cluster.AppCount
	visit = func(report *scheduler.QueueReport) cluster.AppCount {
		queue := &snapshot.Queues[visited]
		visited++
		for j := range report.Shares {
			queue.Partitions = append(queue.Partitions, partitionMetrics(&report.Shares[j]))
		}
		apps := appsByLeaf[report.Conf.Path]
		for j := range report.Children {
			below := visit(&report.Children[j])
			apps.Pending += below.Pending
			apps.Running += below.Running
		}
		queue.PendingApps, queue.RunningApps = apps.Pending, apps.Running
		return apps
	}
	visit(&root)
	return snapshot, nil
}

// Trend returns the samples of the last minutes, or of the last hour for 0, and the time that each covers.
func (s *Service) Trend(_ context.Context, caller *auth.Caller, minutes int64) ([]metrics.Sample, time.Duration, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, 0, err
	}
	minutes = min(positiveOr(minutes, 60), int64(metrics.TrendSpan.Minutes()))
	samples, step := s.trend.Read(time.Now().UnixMilli(), time.Duration(minutes)*time.Minute)
	return samples, step, nil
}

// RecordTrend takes the samples for [Service.Trend] until ctx ends.
func (s *Service) RecordTrend(ctx context.Context) {
	// A ticker does not drift as pauses would, so every step of the trend gets its sample.
	ticker := time.NewTicker(metrics.SampleInterval)
	defer ticker.Stop()
	for {
		s.trend.Add(s.sample())
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) sample() metrics.Sample {
	status := s.manager.HeartbeatStatus()
	sample := metrics.Sample{Backlog: status.Backlog, NodeIntervalMs: status.NodeIntervalMs, MasterIntervalMs: status.MasterIntervalMs}
	s.manager.Read(func(c *cluster.Cluster, now int64) {
		wait := c.QueueWaits(now, api.RootQueue)[0]
		sample.Time = now
		sample.P50Ms, sample.P95Ms, sample.P99Ms = wait.P50Ms, wait.P95Ms, wait.P99Ms
		sample.PendingContainers = c.Metrics().ContainersPending
		for _, n := range wait.Waiters {
			sample.WaitingApps += n
		}
	})
	return sample
}
