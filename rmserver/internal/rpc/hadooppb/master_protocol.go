package hadooppb

// The messages of ApplicationMasterProtocol.

// RegisterApplicationMasterRequest says where an ApplicationMaster (AM) can be reached.
type RegisterApplicationMasterRequest struct {
	Host                 string                        `pb:"1"`
	RPCPort              int32                         `pb:"2"`
	TrackingURL          string                        `pb:"3"`
	PlacementConstraints []PlacementConstraintMapEntry `pb:"4"`
}

// PlacementConstraintMapEntry is read only to be refused.
type PlacementConstraintMapEntry struct{}

// RegisterApplicationMasterResponse lists no containers of earlier attempts, since none outlives its attempt.
type RegisterApplicationMasterResponse struct {
	MaximumCapability      Resource                 `pb:"1"`
	Queue                  string                   `pb:"5"`
	SchedulerResourceTypes []SchedulerResourceTypes `pb:"7"`
	ResourceTypes          []ResourceTypeInfo       `pb:"9"`
}

// SchedulerResourceTypes is a resource that limits where a container fits.
type SchedulerResourceTypes int32

// The resources that can limit.
const (
	ScheduledByMemory SchedulerResourceTypes = 0
	ScheduledByCPU    SchedulerResourceTypes = 1
)

// AllocateRequest is an AM's heartbeat.
type AllocateRequest struct {
	Ask                []ResourceRequest        `pb:"1"`
	Release            []ContainerID            `pb:"2"`
	BlacklistRequest   ResourceBlacklistRequest `pb:"3"`
	ResponseID         int32                    `pb:"4"`
	Progress           float32                  `pb:"5"`
	UpdateRequests     []UpdateContainerRequest `pb:"7"`
	SchedulingRequests []SchedulingRequest      `pb:"10"`
	TrackingURL        string                   `pb:"11"`
}

// ResourceBlacklistRequest changes the hosts and racks that an AM wants no container on.
type ResourceBlacklistRequest struct {
	BlacklistAdditions []string `pb:"1"`
	BlacklistRemovals  []string `pb:"2"`
}

// SchedulingRequest is an ask with placement constraints. It is read only to be refused.
type SchedulingRequest struct{}

// UpdateContainerRequest asks for another size or execution type for a container that has been granted.
type UpdateContainerRequest struct {
	ContainerVersion int32               `pb:"1"`
	ContainerID      ContainerID         `pb:"2"`
	UpdateType       ContainerUpdateType `pb:"3"`
	Capability       *Resource           `pb:"4"`
	ExecutionType    *ExecutionType      `pb:"5"`
}

// ContainerUpdateType says what is to change.
type ContainerUpdateType int32

// UpdateContainerError refuses an [UpdateContainerRequest].
type UpdateContainerError struct {
	Reason        string                 `pb:"1"`
	UpdateRequest UpdateContainerRequest `pb:"2"`
}

// AllocateResponse has what has happened since the last one.
type AllocateResponse struct {
	ResponseID                 int32              `pb:"2"`
	AllocatedContainers        []Container        `pb:"3"`
	CompletedContainerStatuses []ContainerStatus  `pb:"4"`
	Limit                      Resource           `pb:"5"` // the headroom
	NumClusterNodes            int32              `pb:"7"`
	Preempt                    *PreemptionMessage `pb:"8"`
	NMTokens                   []NMToken          `pb:"9"`
	// ApplicationPriority is always sent: without it a MapReduce job that runs within its AM never ends.
	ApplicationPriority Priority               `pb:"13"`
	UpdateErrors        []UpdateContainerError `pb:"15"`
}

// Container is a grant.
type Container struct {
	ID                  ContainerID `pb:"1"`
	NodeID              NodeID      `pb:"2"`
	NodeHTTPAddress     string      `pb:"3"`
	Resource            Resource    `pb:"4"`
	Priority            Priority    `pb:"5"`
	ContainerToken      Token       `pb:"6"`
	AllocationRequestID int64       `pb:"8"`
}

// NMToken lets an AM start and stop its containers on a node.
type NMToken struct {
	NodeID NodeID `pb:"1"`
	Token  Token  `pb:"2"`
}

// PreemptionMessage warns an AM of containers that are about to be taken.
type PreemptionMessage struct {
	StrictContract StrictPreemptionContract `pb:"1"`
}

// StrictPreemptionContract names containers for which the AM cannot give up others.
type StrictPreemptionContract struct {
	Container []PreemptionContainer `pb:"1"`
}

// PreemptionContainer is one of them.
type PreemptionContainer struct {
	ID ContainerID `pb:"1"`
}

// FinishApplicationMasterRequest gives an application's outcome.
type FinishApplicationMasterRequest struct {
	Diagnostics            string                 `pb:"1"`
	TrackingURL            string                 `pb:"2"`
	FinalApplicationStatus FinalApplicationStatus `pb:"3"`
}

// FinishApplicationMasterResponse has the AM repeat its request unless IsUnregistered is set.
type FinishApplicationMasterResponse struct {
	IsUnregistered bool `pb:"1"`
}
