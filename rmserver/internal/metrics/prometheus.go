package metrics

import (
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Gatherer returns the snapshot as Prometheus series, beside those of the Go
// runtime and the process. No series has a label for an application.
func (s *Snapshot) Gatherer() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(runtimeCollectors()...)
	registry.MustRegister(snapshotCollector{s})
	return registry
}

var runtimeCollectors = sync.OnceValue(func() []prometheus.Collector {
	return []prometheus.Collector{collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{})}
})

type series struct {
	desc      *prometheus.Desc
	valueType prometheus.ValueType
}

func gauge(name, help string, labels ...string) series {
	return series{prometheus.NewDesc("rmserver_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) series {
	return series{prometheus.NewDesc("rmserver_"+name, help, labels, nil), prometheus.CounterValue}
}

var (
	appsSubmitted = counter("applications_submitted_total", "Applications that were admitted.")
	appsEnded     = counter("applications_ended_total",
		"Applications that have ended, by Hadoop's state. FINISHED includes commands that failed.", "state")
	appsEndedByReason = counter("applications_ended_by_reason_total",
		"Applications that have ended at and below a queue, by end reason.", "queue", "reason")
	nodesByState = gauge("nodes", "Nodes, by state.", "state")
	storeSpace   = gauge("store_space", "1 for the state of the store's space, and 0 for the others.", "state")

	backlog           = gauge("scheduler_backlog_events", "Events that wait for the scheduler.")
	earlyHeartbeats   = counter("heartbeats_held_back_total", "Heartbeats that were refused as too early.")
	heartbeatInterval = gauge("heartbeat_interval_seconds",
		"The interval that a node, or an average ApplicationMaster, is advised now.", "kind")

	queueApps   = gauge("queue_applications", "Live applications at and below a queue, by state.", "queue", "state")
	queueMemory = gauge("queue_memory_bytes",
		"Memory that is guaranteed, the maximum, allocated, reserved or pending.", "queue", "partition", "kind")
	queueVCores = gauge("queue_vcores",
		"Vcores that are guaranteed, the maximum, allocated, reserved or pending.", "queue", "partition", "kind")
	queueAMWait = counter("queue_am_wait_seconds_total",
		"Time that attempts have waited for their first container.", "queue", "memory_mb", "vcores")
	queueContainerWait = counter("queue_container_wait_seconds_total",
		"Time that other containers have been pending, summed.", "queue", "memory_mb", "vcores")
	queueWaitPercentile = gauge("queue_am_wait_window_seconds",
		"Percentiles of the AM waits that ended in the window or still go on.", "queue", "percentile")
	queueWaitCount  = gauge("queue_am_waits_in_window", "AM waits that ended in the window or still go on.", "queue")
	queueOldestWait = gauge("queue_oldest_wait_seconds", "How long the oldest waiter has waited; 0 if nothing waits.", "queue")
	queueWaiters    = gauge("queue_waiting_applications", "Applications that wait for a container, by reason.", "queue", "reason")
)

// snapshotCollector is an unchecked collector: it describes no series in advance.
type snapshotCollector struct{ *Snapshot }

func (snapshotCollector) Describe(chan<- *prometheus.Desc) {}

func (c snapshotCollector) Collect(ch chan<- prometheus.Metric) {
	out, cluster := sink(ch), &c.Cluster
	out.put(appsSubmitted, float64(cluster.AppsSubmitted))
	for state, n := range map[api.AppState]int64{
		api.AppFinished: cluster.AppsCompleted, api.AppFailed: cluster.AppsFailed, api.AppKilled: cluster.AppsKilled,
	} {
		out.put(appsEnded, float64(n), string(state))
	}
	for state, n := range map[api.NodeState]int64{
		api.NodeRunning: cluster.ActiveNodes, api.NodeAway: cluster.UnhealthyNodes, api.NodeLost: cluster.LostNodes,
		api.NodeDraining: cluster.DecommissioningNodes, api.NodeDrained: cluster.DecommissionedNodes,
	} {
		out.put(nodesByState, float64(n), string(state))
	}
	for _, state := range []api.SpaceState{api.SpaceOK, api.SpaceLow, api.SpaceCritical, api.SpaceFull} {
		value := 0.0
		if state == c.StoreSpace {
			value = 1
		}
		out.put(storeSpace, value, string(state))
	}
	out.put(backlog, float64(c.Heartbeat.Backlog))
	out.put(earlyHeartbeats, float64(c.Heartbeat.HeldBack))
	out.put(heartbeatInterval, seconds(c.Heartbeat.NodeIntervalMs), "node")
	out.put(heartbeatInterval, seconds(c.Heartbeat.MasterIntervalMs), "master")
	for i := range c.Queues {
		out.putQueue(&c.Queues[i])
	}
}

// sink takes the samples of one scrape.
type sink chan<- prometheus.Metric

func (out sink) put(s series, value float64, labels ...string) {
	out <- prometheus.MustNewConstMetric(s.desc, s.valueType, value, labels...)
}

func (out sink) putQueue(q *Queue) {
	path, wait := q.Wait.Path, &q.Wait
	out.put(queueApps, float64(q.PendingApps), path, string(api.AppAccepted))
	out.put(queueApps, float64(q.RunningApps), path, string(api.AppRunning))
	for reason, n := range q.Ended {
		out.put(appsEndedByReason, float64(n), path, string(reason))
	}
	for _, p := range q.Partitions {
		for kind, size := range map[string]api.Size{
			"guaranteed": p.Guaranteed, "maximum": p.Maximum, "allocated": p.Allocated, "reserved": p.Reserved, "pending": p.Pending,
		} {
			out.put(queueMemory, float64(size.MemoryMB)*(1<<20), path, p.Label, kind)
			out.put(queueVCores, float64(size.VCores), path, p.Label, kind)
		}
	}
	for _, part := range wait.BySize {
		memory, vcores := strconv.FormatInt(part.Size.MemoryMB, 10), strconv.FormatInt(part.Size.VCores, 10)
		out.put(queueAMWait, seconds(part.AMWaitMs), path, memory, vcores)
		out.put(queueContainerWait, seconds(part.ContainerWaitMs), path, memory, vcores)
	}
	out.put(queueWaitCount, float64(wait.Count), path)
	if wait.Count > 0 {
		for percentile, ms := range map[string]int64{"50": wait.P50Ms, "95": wait.P95Ms, "99": wait.P99Ms} {
			out.put(queueWaitPercentile, seconds(ms), path, percentile)
		}
	}
	out.put(queueOldestWait, seconds(q.oldestWaitMs()), path)
	for reason, n := range wait.Waiters {
		out.put(queueWaiters, float64(n), path, string(reason))
	}
}

func seconds(ms int64) float64 { return float64(ms) / 1000 }
