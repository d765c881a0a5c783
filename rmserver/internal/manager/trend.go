package manager

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/trend"
)

// Trend returns the samples of the latest span, and the time that each stands for.
func (m *Manager) Trend(span time.Duration) ([]trend.Sample, time.Duration) {
	return m.trend.Read(now(), span)
}

// watchTrend takes samples until ctx ends. It is a reader like any other.
func (m *Manager) watchTrend(ctx context.Context) error {
	ticker := time.NewTicker(trend.Interval)
	defer ticker.Stop()
	for {
		m.trend.Add(m.sample())
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *Manager) sample() trend.Sample {
	beats := m.HeartbeatStatus()
	s := trend.Sample{Backlog: beats.Backlog, NodeIntervalMs: beats.NodeIntervalMs, MasterIntervalMs: beats.MasterIntervalMs}
	m.Read(func(c *cluster.Cluster, now int64) {
		wait := c.QueueWaits(now, api.RootQueue)[0]
		s.Time, s.P50Ms, s.P95Ms, s.P99Ms = now, wait.P50Ms, wait.P95Ms, wait.P99Ms
		s.PendingContainers = c.Metrics().ContainersPending
		for _, n := range wait.Waiters {
			s.WaitingApps += n
		}
	})
	return s
}
