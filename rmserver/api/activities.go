package api

// AllocationState is the outcome of one step of the scheduler (YARN-4091).
type AllocationState string

// An [Allocation] is ALLOCATED, RESERVED, ALLOCATED_FROM_RESERVED or SKIPPED.
// An [Activity] is ACCEPTED, REJECTED or SKIPPED.
const (
	Allocated             AllocationState = "ALLOCATED"
	Reserved              AllocationState = "RESERVED"
	AllocatedFromReserved AllocationState = "ALLOCATED_FROM_RESERVED"
	Accepted              AllocationState = "ACCEPTED"
	Rejected              AllocationState = "REJECTED"
	Skipped               AllocationState = "SKIPPED"
)

// ActivityFilter narrows activities. Zero values select all.
type ActivityFilter struct {
	Node        string // without one, the next available node is traced
	Queue       string // and the queues below it. rmserver only
	Application string // rmserver only
}

// Activities is one pass of the scheduler over one node.
type Activities struct {
	NodeID    string `json:"nodeId,omitempty"`
	Timestamp int64  `json:"timestamp,omitempty"`
	DateTime  string `json:"dateTime,omitempty"`
	// Diagnostic says why there is no pass to show.
	Diagnostic  string           `json:"diagnostic,omitempty"`
	Allocations List[Allocation] `json:"allocations,omitempty"`

	// The rest is rmserver only.

	// Available is the node's free resources before the pass.
	Available *Size `json:"availableResource,omitempty"`
	// Recent holds the latest placements and reservations that match the
	// filter, oldest first, on every node unless the filter names one.
	Recent []Activities `json:"recent,omitempty"`
}

// Allocation is one descent of the queue tree, which places at most one container.
type Allocation struct {
	Partition   string          `json:"partition"`
	ContainerID string          `json:"updatedContainerId,omitempty"`
	State       AllocationState `json:"finalAllocationState"`
	Root        Activity        `json:"root"`
}

// Activity is the scheduler's decision on a queue or an application. Children
// are in the order in which they were tried.
type Activity struct {
	Name        string          `json:"name"` // a queue's path or an application's id
	AppPriority *int32          `json:"appPriority,omitempty"`
	State       AllocationState `json:"allocationState"`
	Diagnostic  string          `json:"diagnostic,omitempty"`
	// Count is set when this entry stands for that many identical refusals, of
	// which Name is the first.
	Count    int            `json:"count,omitempty"`
	Children List[Activity] `json:"children,omitempty"`

	// The rest is rmserver only.

	Reason    Reason     `json:"reason,omitempty"`
	Shortfall *Shortfall `json:"shortfall,omitempty"`
}
