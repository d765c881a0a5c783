package hadoop

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// queueReport is Hadoop's report on a queue. Before 3.4 it has no path, and root's has few figures.
type queueReport struct {
	api.Queue
	Type     schedulerType `json:"type"`
	Children struct {
		Queue api.List[queueReport] `json:"queue"`
	} `json:"queues"`
	AutoCreateChildQueueEnabled bool
	AutoCreationEligibility     string // from 3.4
	Capacities                  struct {
		ByPartition api.List[struct {
			PartitionName                              string
			EffectiveMinResource, EffectiveMaxResource api.Resource
			AbsoluteUsedCapacity                       float64
		}] `json:"queueCapacitiesByPartition"`
	} `json:"capacities"`
	Resources struct {
		ByPartition api.List[struct {
			PartitionName string
			Pending       *api.Size
		}] `json:"resourceUsagesByPartition"`
	} `json:"resources"`
}

// Queues fills in the paths and the figures of root that Hadoop leaves out.
func (b *Backend) Queues(ctx context.Context) (api.Queue, error) {
	reply, err := readScheduler[struct{ SchedulerInfo queueReport }](ctx, b.conn)
	if err != nil {
		return api.Queue{}, err
	}
	report := reply.SchedulerInfo
	if err := report.Type.require(api.FeatureQueues, ""); err != nil {
		return api.Queue{}, err
	}
	root := report.queue(api.RootQueue)
	root.AbsoluteCapacity, root.AbsoluteMaxCapacity = 100, 100
	for _, p := range report.Capacities.ByPartition {
		if p.PartitionName == "" {
			root.Guaranteed = p.EffectiveMinResource
			root.Maximum = p.EffectiveMaxResource
			root.AbsoluteUsedCapacity = p.AbsoluteUsedCapacity
		}
	}
	sumChildren(&root)
	return root, nil
}

func (r queueReport) queue(path string) api.Queue {
	q := r.Queue
	q.Path = path
	q.CreatesChildren = r.AutoCreateChildQueueEnabled || r.AutoCreationEligibility == "flexible"
	for _, p := range r.Resources.ByPartition {
		if p.PartitionName == "" {
			q.Pending = p.Pending
		}
	}
	for _, child := range r.Children.Queue {
		_, child.Name = api.SplitQueuePath(child.Name) // some releases give the path
		q.Children.Queue = append(q.Children.Queue, child.queue(path+"."+child.Name))
	}
	return q
}

// sumChildren sets what q holds to the sum of what its children do.
func sumChildren(q *api.Queue) {
	q.Used, q.Pending = api.Resource{}, &api.Size{}
	q.Applications, q.AllocatedContainers, q.ReservedContainers, q.PendingContainers = 0, 0, 0, 0
	for _, child := range q.Children.Queue {
		q.Used.MemoryMB += child.Used.MemoryMB
		q.Used.VCores += child.Used.VCores
		q.Applications += child.Applications
		q.AllocatedContainers += child.AllocatedContainers
		q.ReservedContainers += child.ReservedContainers
		q.PendingContainers += child.PendingContainers
		if child.Pending != nil {
			q.Pending.MemoryMB += child.Pending.MemoryMB
			q.Pending.VCores += child.Pending.VCores
		}
	}
}
