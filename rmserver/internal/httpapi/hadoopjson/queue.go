package hadoopjson

import (
	"cmp"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Queue is the report on a queue. What is not listed by partition is for the unlabelled nodes.
type Queue struct {
	Type           string         `json:"type,omitempty"`
	Path           string         `json:"queuePath"`
	Name           string         `json:"queueName"`
	State          api.QueueState `json:"state"`
	QueueType      string         `json:"queueType"`
	Priority       int32          `json:"queuePriority"`
	OrderingPolicy string         `json:"orderingPolicyInfo"`
	NodeLabels     []string       `json:"nodeLabels"`
	ACLs           QueueACLs      `json:"queueAcls"`

	CapacityPercentages
	Mode               string        `json:"mode"`
	IsAbsoluteResource bool          `json:"isAbsoluteResource"`
	Guaranteed         api.Resource  `json:"minEffectiveCapacity"`
	Maximum            api.Resource  `json:"maxEffectiveCapacity"`
	MaxAllocation      api.Resource  `json:"maximumAllocation"`
	Used               api.Resource  `json:"resourcesUsed"`
	Capacities         Capacities    `json:"capacities"`
	Resources          ResourceUsage `json:"resources"`

	Applications        int `json:"numApplications"`
	MaxParallelApps     int `json:"maxParallelApps"`
	AllocatedContainers int `json:"allocatedContainers"`
	ReservedContainers  int `json:"reservedContainers"`
	PendingContainers   int `json:"pendingContainers"`

	// rmserver creates no queues by itself, so these never change.
	CreationMethod          string   `json:"creationMethod"`
	AutoCreationEligibility string   `json:"autoCreationEligibility"`
	AutoCreateChildQueues   bool     `json:"autoCreateChildQueueEnabled"`
	HideReservationQueues   bool     `json:"hideReservationQueues"`
	LeafQueueTemplate       struct{} `json:"leafQueueTemplate"`
	AutoQueueTemplate       struct{} `json:"autoQueueTemplateProperties"`
	AutoQueueParentTemplate struct{} `json:"autoQueueParentTemplateProperties"`
	AutoQueueLeafTemplate   struct{} `json:"autoQueueLeafTemplateProperties"`

	// These two are rmserver only.
	Headroom api.Size `json:"headroom"`
	Pending  api.Size `json:"pending"`

	// One of these is set.
	*Leaf
	Children *Queues `json:"queues,omitempty"`
}

// Queues holds the children of a queue.
type Queues struct {
	Queue []Queue `json:"queue"`
}

// QueueACLs holds a queue's own access control lists.
type QueueACLs struct {
	ACL []QueueACL `json:"queueAcl"`
}

// QueueACL says who has one kind of access.
type QueueACL struct {
	AccessType string `json:"accessType"`
	List       string `json:"accessControlList"`
}

// Leaf is the fields that only a leaf queue has.
type Leaf struct {
	IsAutoCreated   bool  `json:"isAutoCreatedLeafQueue"`
	DefaultPriority int32 `json:"defaultPriority"`

	ActiveApplications     int `json:"numActiveApplications"`
	PendingApplications    int `json:"numPendingApplications"`
	Containers             int `json:"numContainers"`
	MaxApplications        int `json:"maxApplications"`
	MaxApplicationsPerUser int `json:"maxApplicationsPerUser"`

	Users           Users   `json:"users"`
	UserLimit       float64 `json:"userLimit"`
	UserLimitFactor float64 `json:"userLimitFactor"`

	AMFraction  float64      `json:"configuredMaxAMResourceLimit"`
	AMLimit     api.Resource `json:"AMResourceLimit"`
	AMUsed      api.Resource `json:"usedAMResource"`
	UserAMLimit api.Resource `json:"userAMResourceLimit"`

	PreemptionDisabled           bool `json:"preemptionDisabled"`
	IntraQueuePreemptionDisabled bool `json:"intraQueuePreemptionDisabled"`

	// In seconds, and -1 for none.
	MaxLifetime     int64 `json:"maxApplicationLifetime"`
	DefaultLifetime int64 `json:"defaultApplicationLifetime"`
}

// Users holds the users who have applications in a leaf.
type Users struct {
	User []User `json:"user,omitempty"`
}

// User is one user's use of a leaf.
type User struct {
	Name                string        `json:"username"`
	Weight              float64       `json:"userWeight"`
	Active              bool          `json:"isActive"`
	ActiveApplications  int           `json:"numActiveApplications"`
	PendingApplications int           `json:"numPendingApplications"`
	Used                api.Resource  `json:"resourcesUsed"`
	AMUsed              api.Resource  `json:"AMResourceUsed"`
	Limit               api.Resource  `json:"userResourceLimit"`
	Resources           ResourceUsage `json:"resources"`
}

var capacityModeNames = [...]string{api.Percent: "percentage", api.Weight: "weight", api.Absolute: "absolute"}

func newQueue(q *service.Queue) Queue {
	_, name := api.SplitQueuePath(q.Conf.Path)
	unlabelled := &q.Partitions[0]
	mode := q.Conf.Share("").Capacity.Memory.Mode
	out := Queue{
		Path: q.Conf.Path, Name: name, State: q.State, Priority: q.Conf.Priority, OrderingPolicy: orderingPolicy(q.Conf),
		NodeLabels: append([]string{}, q.Conf.Labels...),
		ACLs: QueueACLs{[]QueueACL{
			{"ADMINISTER_QUEUE", q.Conf.AdminACL.String()},
			{"APPLICATION_MAX_PRIORITY", "*"}, // rmserver does not limit priorities by user
			{"SUBMIT_APP", q.Conf.SubmitACL.String()},
		}},

		CapacityPercentages: newCapacityPercentages(unlabelled),
		Mode:                capacityModeNames[mode],
		IsAbsoluteResource:  mode == api.Absolute,
		Guaranteed:          api.Resource(unlabelled.Guaranteed),
		Maximum:             api.Resource(unlabelled.Maximum),
		MaxAllocation:       api.Resource(q.Conf.MaxAllocation),
		Used:                api.Resource(unlabelled.Used),
		Headroom:            unlabelled.Headroom,
		Pending:             unlabelled.Pending,

		Applications:        q.Applications,
		MaxParallelApps:     q.Conf.MaxParallelApps,
		AllocatedContainers: unlabelled.AllocatedContainers,
		ReservedContainers:  unlabelled.ReservedContainers,
		PendingContainers:   unlabelled.PendingContainers,

		CreationMethod: "static", AutoCreationEligibility: "off",
	}
	for i := range q.Partitions {
		p := &q.Partitions[i]
		out.Capacities.Partitions = append(out.Capacities.Partitions, newPartitionCapacities(q.Conf.Share(p.Label), p))
		out.Resources.Partitions = append(out.Resources.Partitions, PartitionUsage{
			Partition: p.Label, Used: api.Resource(p.Used), Reserved: api.Resource(p.Reserved), Pending: api.Resource(p.Pending),
			AMUsed: api.Resource(p.AMUsed), AMLimit: api.Resource(p.AMLimit), UserAMLimit: api.Resource(p.UserAMLimit),
		})
	}
	if q.Conf.IsLeaf() {
		out.Type = "capacitySchedulerLeafQueueInfo"
		out.QueueType = "leaf"
		out.Leaf = newLeaf(q)
		return out
	}
	out.QueueType = "parent"
	out.Children = &Queues{make([]Queue, len(q.Children))}
	for i := range q.Children {
		out.Children.Queue[i] = newQueue(&q.Children[i])
	}
	return out
}

func orderingPolicy(q *queueconf.Queue) string {
	switch {
	case q.IsLeaf() && q.Fair:
		return "fair"
	case q.IsLeaf():
		return "fifo"
	case q.ByPriority:
		return "priority-utilization"
	}
	return "utilization"
}

func newLeaf(q *service.Queue) *Leaf {
	unlabelled := &q.Partitions[0]
	seconds := func(d time.Duration) int64 { return cmp.Or(int64(d.Seconds()), -1) }
	leaf := &Leaf{
		DefaultPriority:        q.Conf.DefaultPriority,
		ActiveApplications:     q.ActiveApplications,
		PendingApplications:    q.Applications - q.ActiveApplications,
		Containers:             unlabelled.AllocatedContainers,
		MaxApplications:        q.MaxApplications,
		MaxApplicationsPerUser: q.MaxApplicationsPerUser,

		UserLimit:       q.Conf.MinUserLimitPercent,
		UserLimitFactor: q.Conf.UserLimitFactor,

		AMFraction:  q.Conf.Share("").AMFraction,
		AMLimit:     api.Resource(unlabelled.AMLimit),
		AMUsed:      api.Resource(unlabelled.AMUsed),
		UserAMLimit: api.Resource(unlabelled.UserAMLimit),

		PreemptionDisabled:           q.PreemptionDisabled,
		IntraQueuePreemptionDisabled: true,

		MaxLifetime:     seconds(q.Conf.MaxLifetime),
		DefaultLifetime: seconds(q.Conf.DefaultLifetime),
	}
	for _, u := range unlabelled.Users {
		used, amUsed := api.Resource(u.Used), api.Resource(u.AMUsed)
		leaf.Users.User = append(leaf.Users.User, User{
			Name: u.Name, Weight: u.Weight, Active: u.Active,
			ActiveApplications: u.ActiveApplications, PendingApplications: u.PendingApplications,
			Used: used, AMUsed: amUsed, Limit: api.Resource(u.Limit),
			Resources: ResourceUsage{[]PartitionUsage{{Used: used, AMUsed: amUsed, UserAMLimit: leaf.UserAMLimit}}},
		})
	}
	return leaf
}
