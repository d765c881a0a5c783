package api

// Wait is time spent waiting for containers (YARN-4314), up to the moment it is
// read. A figure that cannot be known is -1. rmserver only.
type Wait struct {
	// AMWaitMs runs from an attempt's start to the allocation of its first container.
	AMWaitMs int64 `json:"amWaitMs"`
	// ContainerWaitMs sums the wait of every other container: three that are
	// pending for 10 s add 30 s.
	ContainerWaitMs int64 `json:"containerWaitMs"`
	// BySize splits both figures by the size of the container, smallest first.
	BySize []SizeWait `json:"bySize"`
}

// SizeWait is the part of a [Wait] that was for containers of one size.
type SizeWait struct {
	Size            Size  `json:"size"`
	AMWaitMs        int64 `json:"amWaitMs"`
	ContainerWaitMs int64 `json:"containerWaitMs"`
}

// AppWait is an application's wait, summed over its attempts.
type AppWait struct {
	Wait
	Attempts []AttemptWait `json:"attempts"`
}

// AttemptWait is the wait of one attempt.
type AttemptWait struct {
	Wait
	ID string `json:"appAttemptId"`
}

// QueueWait is the wait in a queue and all below it, since the queue was made.
type QueueWait struct {
	Wait
	Path string `json:"queuePath"`

	// Count is the number of AM waits that ended within the last WindowSeconds
	// or are still going on. The percentiles are of those, and -1 if there are none.
	WindowSeconds int64 `json:"windowSeconds"`
	Count         int64 `json:"count"`
	P50Ms         int64 `json:"p50Ms"`
	P95Ms         int64 `json:"p95Ms"`
	P99Ms         int64 `json:"p99Ms"`

	// Oldest has waited longest of the applications that wait now.
	Oldest *Waiter `json:"oldestWaiter,omitempty"`
	// Waiters counts the applications that wait now.
	Waiters map[Reason]int64 `json:"waitersByReason"`
}

// Waiter is an application that has had a container pending for WaitMs without a break.
// Where Hadoop does not say, WaitMs is -1.
type Waiter struct {
	ApplicationID string `json:"applicationId"`
	WaitMs        int64  `json:"waitMs"`
}
