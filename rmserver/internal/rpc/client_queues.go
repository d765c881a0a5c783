package rpc

import (
	"context"
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) getQueueInfo(ctx context.Context, c *call, req *hadooppb.GetQueueInfoRequest) (*hadooppb.GetQueueInfoResponse, error) {
	queue, err := s.service.Queue(ctx, c.caller, req.QueueName)
	if api.CodeOf(err) == api.CodeUnknownQueue { // clients test for null, and expect no exception
		return &hadooppb.GetQueueInfoResponse{}, nil
	} else if err != nil {
		return nil, err
	}
	levels := 0
	if req.IncludeChildQueues && req.Recursive {
		levels = math.MaxInt
	} else if req.IncludeChildQueues {
		levels = 1
	}
	info := queueInfo(&queue, levels)
	if req.IncludeApplications {
		live := service.AppFilter{Queues: []string{queue.Conf.Path}, States: []api.AppState{api.AppAccepted, api.AppRunning}}
		info.Applications, err = s.applicationReports(ctx, c, live)
	}
	return &hadooppb.GetQueueInfoResponse{QueueInfo: &info}, err
}

// queueInfo describes a queue, and so many levels of those below it.
func queueInfo(q *service.Queue, levels int) hadooppb.QueueInfo {
	_, name := api.SplitQueuePath(q.Conf.Path)
	unlabelled := &q.Partitions[0]
	info := hadooppb.QueueInfo{
		QueueName:                    name,
		QueuePath:                    q.Conf.Path,
		State:                        hadooppb.NewQueueState(q.State),
		SchedulerType:                "CapacityScheduler",
		Capacity:                     fraction(unlabelled.Capacity),
		MaximumCapacity:              fraction(unlabelled.MaxCapacity),
		CurrentCapacity:              fraction(unlabelled.UsedCapacity),
		Weight:                       float32(unlabelled.Weight),
		MaxParallelApps:              int32(min(q.Conf.MaxParallelApps, math.MaxInt32)),
		AccessibleNodeLabels:         q.Conf.Labels,
		PreemptionDisabled:           q.PreemptionDisabled,
		IntraQueuePreemptionDisabled: true,
		QueueStatistics:              queueStatistics(q),
	}
	if q.Conf.DefaultLabel != "" {
		info.DefaultNodeLabelExpression = &q.Conf.DefaultLabel
	}
	for i := range q.Partitions {
		p := &q.Partitions[i]
		info.QueueConfigurationsMap = append(info.QueueConfigurationsMap, hadooppb.QueueConfigurationsMap{
			PartitionName: p.Label,
			QueueConfigurations: hadooppb.QueueConfigurations{
				Capacity:             fraction(p.Capacity),
				AbsoluteCapacity:     fraction(p.AbsoluteCapacity),
				MaxCapacity:          fraction(p.MaxCapacity),
				AbsoluteMaxCapacity:  fraction(p.AbsoluteMaxCapacity),
				MaxAMPercentage:      float32(q.Conf.Share(p.Label).AMFraction),
				EffectiveMinCapacity: hadooppb.NewResource(p.Guaranteed),
				EffectiveMaxCapacity: hadooppb.NewResource(p.Maximum),
			},
		})
	}
	if levels > 0 {
		for i := range q.Children {
			info.ChildQueues = append(info.ChildQueues, queueInfo(&q.Children[i], levels-1))
		}
	}
	return info
}

func fraction(percent float64) float32 { return float32(percent / 100) }

func queueStatistics(q *service.Queue) hadooppb.QueueStatistics {
	counts, unlabelled := q.Counts, &q.Partitions[0]
	// yarn top adds up the root's children. So a queue has available what is left of its guarantee, which no other has.
	return hadooppb.QueueStatistics{
		NumAppsSubmitted: counts.Pending + counts.Running + counts.Succeeded + counts.Killed + counts.Failed,
		NumAppsPending:   counts.Pending,
		NumAppsRunning:   counts.Running,
		NumAppsCompleted: counts.Succeeded,
		NumAppsKilled:    counts.Killed,
		NumAppsFailed:    counts.Failed,
		NumActiveUsers:   counts.ActiveUsers,

		AvailableMemoryMB: max(unlabelled.Guaranteed.MemoryMB-unlabelled.Used.MemoryMB, 0),
		AllocatedMemoryMB: unlabelled.Allocated.MemoryMB,
		PendingMemoryMB:   unlabelled.Pending.MemoryMB,
		ReservedMemoryMB:  unlabelled.Reserved.MemoryMB,

		AvailableVCores: max(unlabelled.Guaranteed.VCores-unlabelled.Used.VCores, 0),
		AllocatedVCores: unlabelled.Allocated.VCores,
		PendingVCores:   unlabelled.Pending.VCores,
		ReservedVCores:  unlabelled.Reserved.VCores,

		AllocatedContainers: int64(unlabelled.AllocatedContainers),
		PendingContainers:   int64(unlabelled.PendingContainers),
		ReservedContainers:  int64(unlabelled.ReservedContainers),
	}
}

func (s *server) getQueueUserACLs(ctx context.Context, c *call, _ *hadooppb.Empty) (*hadooppb.GetQueueUserACLsInfoResponse, error) {
	queues, err := s.service.QueueRights(ctx, c.caller)
	response := &hadooppb.GetQueueUserACLsInfoResponse{}
	for _, rights := range queues {
		info := hadooppb.QueueUserACLInfo{QueueName: rights.Path}
		if rights.Submit {
			info.UserACLs = append(info.UserACLs, hadooppb.SubmitApplications)
		}
		if rights.Administer {
			info.UserACLs = append(info.UserACLs, hadooppb.AdministerQueue)
		}
		response.QueueUserACLs = append(response.QueueUserACLs, info)
	}
	return response, err
}
