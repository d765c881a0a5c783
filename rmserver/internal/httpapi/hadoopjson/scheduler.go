package hadoopjson

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// Scheduler is the root queue, with the scheduler's own fields.
type Scheduler struct {
	Queue
	CapacityVector CapacityVector `json:"queueCapacityVectorInfo"`
	Health         Health         `json:"health"`
}

// NewScheduler returns the scheduler and all its queues in Hadoop's shape.
func NewScheduler(report *service.Scheduler) Scheduler {
	out := Scheduler{
		Queue:          newQueue(&report.Root),
		CapacityVector: newCapacityVector(report.Root.Conf.Share("").Capacity),
		Health:         newHealth(&report.Health),
	}
	out.Type = "capacityScheduler"
	return out
}

// Health is the latest that the scheduler has done.
type Health struct {
	LastRun        int64            `json:"lastrun"`
	LastOperations []LastOperation  `json:"operationsInfo"`
	LastRunDetails []OperationCount `json:"lastRunDetails"`
}

// LastOperation is the latest operation of one kind.
type LastOperation struct {
	Operation   string `json:"operation"`
	NodeID      string `json:"nodeId"`
	ContainerID string `json:"containerId"`
	Queue       string `json:"queue"`
}

// OperationCount sums the operations of one kind in the last run.
type OperationCount struct {
	Operation string       `json:"operation"`
	Count     int          `json:"count"`
	Resources api.Resource `json:"resources"`
}

func newHealth(h *service.SchedulerHealth) Health {
	return Health{
		LastRun: h.LastRun,
		LastOperations: []LastOperation{
			newLastOperation("last-allocation", h.Allocation),
			newLastOperation("last-release", h.Release),
			newLastOperation("last-preemption", h.Preemption),
			newLastOperation("last-reservation", h.Reservation),
		},
		LastRunDetails: []OperationCount{
			{"releases", h.Release.Count, api.Resource(h.Release.Total)},
			{"allocations", h.Allocation.Count, api.Resource(h.Allocation.Total)},
			{"reservations", h.Reservation.Count, api.Resource(h.Reservation.Total)},
		},
	}
}

func newLastOperation(name string, op service.SchedulerOperation) LastOperation {
	out := LastOperation{
		Operation: name, NodeID: cmp.Or(op.Node, notAvailable), ContainerID: notAvailable, Queue: cmp.Or(op.Queue, notAvailable),
	}
	if op.Container != (api.ContainerID{}) {
		out.ContainerID = op.Container.String()
	}
	return out
}
