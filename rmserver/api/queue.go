package api

// QueueState says whether a queue takes new applications.
type QueueState string

// The states of a queue. DRAINING is a stopped queue that still has applications.
const (
	QueueRunning  QueueState = "RUNNING"
	QueueDraining QueueState = "DRAINING"
	QueueStopped  QueueState = "STOPPED"
)

// Queue is the scheduler's report on a queue, for unlabelled nodes. Its figures
// are computed; what was configured is in [SchedulerConf].
type Queue struct {
	Path  string     `json:"queuePath"`
	Name  string     `json:"queueName"`
	State QueueState `json:"state"`

	// Percentages: of the parent, and (Absolute) of the cluster. UsedCapacity is
	// of the queue's own guarantee.
	Capacity             float64 `json:"capacity"`
	MaxCapacity          float64 `json:"maxCapacity"`
	UsedCapacity         float64 `json:"usedCapacity"`
	AbsoluteCapacity     float64 `json:"absoluteCapacity"`
	AbsoluteMaxCapacity  float64 `json:"absoluteMaxCapacity"`
	AbsoluteUsedCapacity float64 `json:"absoluteUsedCapacity"`

	Guaranteed Resource `json:"minEffectiveCapacity"`
	Maximum    Resource `json:"maxEffectiveCapacity"`
	Used       Resource `json:"resourcesUsed"` // reservations included

	// MaxAllocation is the largest container.
	MaxAllocation Resource `json:"maximumAllocation"`

	Applications        int `json:"numApplications"`
	AllocatedContainers int `json:"allocatedContainers"`
	ReservedContainers  int `json:"reservedContainers"`
	PendingContainers   int `json:"pendingContainers"`

	// The lifetimes in force in a leaf, in seconds; -1 for none.
	MaxLifetimeSeconds     int64 `json:"maxApplicationLifetime,omitempty"`
	DefaultLifetimeSeconds int64 `json:"defaultApplicationLifetime,omitempty"`

	Children Queues `json:"queues,omitzero"`
	// CreatesChildren marks a parent under which Hadoop creates a queue when an application names it.
	CreatesChildren bool `json:"-"`

	// The rest is rmserver only.

	// Headroom is what the queue could be given now: the least of what is free under
	// its maximum, under its ancestors' maximums, and on the nodes that are not reserved.
	Headroom *Size `json:"headroom,omitempty"`
	// Pending is what its applications ask for and do not have.
	Pending *Size `json:"pending,omitempty"`
}

// Queues holds the children of a queue.
type Queues struct {
	Queue List[Queue] `json:"queue"`
}

// Find returns the queue with the given path at or below q, or nil.
func (q *Queue) Find(path string) *Queue {
	if q.Path == path {
		return q
	}
	for i := range q.Children.Queue {
		if found := q.Children.Queue[i].Find(path); found != nil {
			return found
		}
	}
	return nil
}
