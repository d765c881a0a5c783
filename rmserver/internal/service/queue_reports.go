package service

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Scheduler is the report on the scheduler.
type Scheduler struct {
	Root   Queue
	Health SchedulerHealth
}

// Queue is the report on a queue and all below it.
type Queue struct {
	Conf  *queueconf.Queue
	State api.QueueState
	// Applications counts those at or below it, and ActiveApplications the ones that
	// max-parallel-apps has admitted.
	Applications, ActiveApplications        int
	MaxApplications, MaxApplicationsPerUser int
	// PreemptionDisabled is also set if preemption is off in the whole cluster.
	PreemptionDisabled bool
	// Partitions has those that the queue may use, the unlabelled one first.
	Partitions []QueuePartition
	Children   []Queue
	// Counts is set only by [Service.Queue].
	Counts QueueCounts
}

// QueuePartition is a queue's capacity and use on the nodes with one label.
type QueuePartition struct {
	metrics.Partition
	// Percentages of the parent's guarantee, of the parent's maximum, and of the queue's own guarantee.
	Capacity, MaxCapacity, UsedCapacity float64
	// Percentages of the partition.
	AbsoluteCapacity, AbsoluteMaxCapacity, AbsoluteUsedCapacity float64
	// Weight is -1 unless the capacity is a weight. NormalizedWeight is its fraction of the siblings' total.
	Weight, NormalizedWeight float64
	// Used is what is allocated or reserved.
	Used api.Size

	// The rest is set in leaves.

	UserAMLimit api.Size
	Users       []QueueUser
}

// QueueUser is one user's use of a leaf in one partition.
type QueueUser struct {
	Name   string
	Weight float64
	Active bool
	// PendingApplications are held back by max-parallel-apps.
	ActiveApplications, PendingApplications int
	Used, AMUsed, Limit                     api.Size
}

// SchedulerHealth is the latest that the scheduler has done of each kind.
type SchedulerHealth struct {
	LastRun                                      int64
	Allocation, Reservation, Release, Preemption SchedulerOperation
}

// SchedulerOperation is the latest of one kind, with the number and size of all since the last run.
type SchedulerOperation struct {
	Container   api.ContainerID // zero for a reservation
	Node, Queue string          // empty if there has been none
	Count       int
	Total       api.Size
}

// queueReport takes nil as the root's parent.
func queueReport(conf *queueconf.Config, q, parent *scheduler.QueueReport) Queue {
	report := Queue{
		Conf: q.Conf, State: q.State, Applications: q.Applications, ActiveApplications: q.Admitted,
		MaxApplications: q.MaxApplications, MaxApplicationsPerUser: q.MaxApplicationsPerUser,
		PreemptionDisabled: q.Conf.PreemptionDisabled || !conf.Preemption.Enabled,
		Partitions:         make([]QueuePartition, len(q.Shares)),
		Children:           make([]Queue, len(q.Children)),
	}
	for i := range q.Shares {
		report.Partitions[i] = partitionReport(q, parent, &q.Shares[i])
	}
	for i := range q.Children {
		report.Children[i] = queueReport(conf, &q.Children[i], q)
	}
	return report
}

func partitionReport(q, parent *scheduler.QueueReport, share *scheduler.ShareReport) QueuePartition {
	parentShare := share
	if parent != nil {
		if i := slices.IndexFunc(parent.Shares, func(s scheduler.ShareReport) bool { return s.Label == share.Label }); i >= 0 {
			parentShare = &parent.Shares[i]
		}
	}
	p := QueuePartition{
		Partition:            partitionMetrics(share),
		Capacity:             metrics.Percent(share.GuaranteedFraction, parentShare.GuaranteedFraction),
		MaxCapacity:          metrics.Percent(share.MaximumFraction, parentShare.MaximumFraction),
		UsedCapacity:         metrics.Percent(share.UsedFraction, share.GuaranteedFraction),
		AbsoluteCapacity:     metrics.Percent(share.GuaranteedFraction, 1),
		AbsoluteMaxCapacity:  metrics.Percent(share.MaximumFraction, 1),
		AbsoluteUsedCapacity: metrics.Percent(share.UsedFraction, 1),
		Weight:               -1,
		UserAMLimit:          share.UserAMLimit.Size(),
		Used:                 share.Allocated.Add(share.Reserved).Size(),
	}
	if amount := q.Conf.Share(share.Label).Capacity.Memory; amount.Mode == api.Weight && parent != nil {
		p.Weight = amount.Value
		p.NormalizedWeight = metrics.Percent(amount.Value, totalWeight(parent.Conf.Children, share.Label)) / 100
	}
	for _, u := range share.Users {
		p.Users = append(p.Users, QueueUser{
			Name: u.Name, Weight: u.Weight, Active: u.Active, ActiveApplications: u.Admitted, PendingApplications: u.Held,
			Used: u.Used.Size(), AMUsed: u.AMUsed.Size(), Limit: u.Limit.Size(),
		})
	}
	return p
}

func totalWeight(queues []*queueconf.Queue, label string) float64 {
	total := 0.0
	for _, q := range queues {
		if amount := q.Share(label).Capacity.Memory; amount.Mode == api.Weight {
			total += amount.Value
		}
	}
	return total
}

func partitionMetrics(share *scheduler.ShareReport) metrics.Partition {
	return metrics.Partition{
		Label:              share.Label,
		GuaranteedFraction: share.GuaranteedFraction, MaximumFraction: share.MaximumFraction, UsedFraction: share.UsedFraction,
		Guaranteed: share.Guaranteed.Size(), Maximum: share.Maximum.Size(), Headroom: share.Headroom.Size(),
		Allocated: share.Allocated.Size(), AllocatedContainers: share.AllocatedContainers,
		Reserved: share.Reserved.Size(), ReservedContainers: share.ReservedContainers,
		Pending: share.Pending.Size(), PendingContainers: share.PendingContainers,
		AMUsed: share.AMUsed.Size(), AMLimit: share.AMLimit.Size(),
	}
}

func healthReport(h scheduler.Health) SchedulerHealth {
	operation := func(o scheduler.Operation) SchedulerOperation {
		return SchedulerOperation{Container: o.Container, Node: o.Node, Queue: o.Queue, Count: o.Count, Total: o.Total.Size()}
	}
	return SchedulerHealth{
		LastRun:    h.LastRun,
		Allocation: operation(h.Allocation), Reservation: operation(h.Reservation),
		Release: operation(h.Release), Preemption: operation(h.Preemption),
	}
}
