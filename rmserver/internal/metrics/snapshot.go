// Package metrics presents the cluster's state to monitoring: as Prometheus series,
// as Hadoop's JMX beans, and as a day's trend for the web UI's charts.
//
// It reads nothing itself. Package service takes the snapshots and the samples.
package metrics

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Snapshot is all that monitoring shows, read at one time.
type Snapshot struct {
	Cluster    api.ClusterMetrics
	Heartbeat  api.HeartbeatStatus
	StoreSpace api.SpaceState
	Queues     []Queue // parents first
}

// Queue is a queue and all below it.
type Queue struct {
	Wait api.QueueWait
	// PendingApps are ACCEPTED, and RunningApps are RUNNING.
	PendingApps, RunningApps int64
	// Ended counts the applications that have ended, with an entry for every reason.
	Ended map[api.EndReason]int64
	// Partitions has the unlabelled one first.
	Partitions []Partition
}

// Partition is what a queue may use and does use on the nodes with one label.
type Partition struct {
	Label string
	// Fractions of the partition, from 0 to 1.
	GuaranteedFraction, MaximumFraction, UsedFraction float64

	Guaranteed, Maximum, Headroom                              api.Size
	Allocated, Reserved, Pending                               api.Size
	AllocatedContainers, ReservedContainers, PendingContainers int

	// AMUsed and AMLimit are set in leaves.
	AMUsed, AMLimit api.Size
}

// oldestWaitMs is 0 when nothing waits.
func (q *Queue) oldestWaitMs() int64 {
	if q.Wait.Oldest == nil {
		return 0
	}
	return q.Wait.Oldest.WaitMs
}
