package hadooppb

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// GetQueueInfoRequest names a queue, and says how much of what is below it is wanted.
type GetQueueInfoRequest struct {
	QueueName           string `pb:"1"`
	IncludeApplications bool   `pb:"2"`
	IncludeChildQueues  bool   `pb:"3"`
	Recursive           bool   `pb:"4"`
}

// GetQueueInfoResponse is empty for an unknown queue.
type GetQueueInfoResponse struct {
	QueueInfo *QueueInfo `pb:"1"`
}

// QueueInfo is the report on a queue. Its capacities are fractions, and are those of the unlabelled nodes.
type QueueInfo struct {
	QueueName                    string                   `pb:"1"`
	Capacity                     float32                  `pb:"2"`
	MaximumCapacity              float32                  `pb:"3"`
	CurrentCapacity              float32                  `pb:"4"`
	State                        QueueState               `pb:"5"`
	ChildQueues                  []QueueInfo              `pb:"6"`
	Applications                 []ApplicationReport      `pb:"7"`
	AccessibleNodeLabels         []string                 `pb:"8"`
	DefaultNodeLabelExpression   *string                  `pb:"9"`
	QueueStatistics              QueueStatistics          `pb:"10"`
	PreemptionDisabled           bool                     `pb:"11"`
	QueueConfigurationsMap       []QueueConfigurationsMap `pb:"12"`
	IntraQueuePreemptionDisabled bool                     `pb:"13"`
	Weight                       float32                  `pb:"14"`
	QueuePath                    string                   `pb:"15"`
	MaxParallelApps              int32                    `pb:"16"`
	SchedulerType                string                   `pb:"17"`
}

// QueueState says whether a queue takes new applications.
type QueueState int32

var queueStates = enum[QueueState, api.QueueState]{1: api.QueueStopped, 2: api.QueueRunning, 3: api.QueueDraining}

// NewQueueState converts a state.
func NewQueueState(s api.QueueState) QueueState { return queueStates.number(s) }

// QueueStatistics counts what is at or below a queue.
type QueueStatistics struct {
	NumAppsSubmitted    int64 `pb:"1"`
	NumAppsRunning      int64 `pb:"2"`
	NumAppsPending      int64 `pb:"3"`
	NumAppsCompleted    int64 `pb:"4"`
	NumAppsKilled       int64 `pb:"5"`
	NumAppsFailed       int64 `pb:"6"`
	NumActiveUsers      int64 `pb:"7"`
	AvailableMemoryMB   int64 `pb:"8"`
	AllocatedMemoryMB   int64 `pb:"9"`
	PendingMemoryMB     int64 `pb:"10"`
	ReservedMemoryMB    int64 `pb:"11"`
	AvailableVCores     int64 `pb:"12"`
	AllocatedVCores     int64 `pb:"13"`
	PendingVCores       int64 `pb:"14"`
	ReservedVCores      int64 `pb:"15"`
	AllocatedContainers int64 `pb:"16"`
	PendingContainers   int64 `pb:"17"`
	ReservedContainers  int64 `pb:"18"`
}

// QueueConfigurationsMap is a queue's capacity on the nodes with one label.
type QueueConfigurationsMap struct {
	PartitionName       string              `pb:"1"`
	QueueConfigurations QueueConfigurations `pb:"2"`
}

// QueueConfigurations is a queue's capacity in one partition.
type QueueConfigurations struct {
	Capacity             float32  `pb:"1"`
	AbsoluteCapacity     float32  `pb:"2"`
	MaxCapacity          float32  `pb:"3"`
	AbsoluteMaxCapacity  float32  `pb:"4"`
	MaxAMPercentage      float32  `pb:"5"`
	EffectiveMinCapacity Resource `pb:"6"`
	EffectiveMaxCapacity Resource `pb:"7"`
}

// GetQueueUserACLsInfoResponse has the caller's rights in every queue.
type GetQueueUserACLsInfoResponse struct {
	QueueUserACLs []QueueUserACLInfo `pb:"1"`
}

// QueueUserACLInfo has the caller's rights in one queue.
type QueueUserACLInfo struct {
	QueueName string     `pb:"1"`
	UserACLs  []QueueACL `pb:"2"`
}

// QueueACL is a right in a queue.
type QueueACL int32

// The rights in a queue.
const (
	SubmitApplications QueueACL = 1
	AdministerQueue    QueueACL = 2
)
