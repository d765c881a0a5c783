package api

import "fmt"

// The variables that rmserver sets in a container.
const (
	EnvContainerID = "CONTAINER_ID"
	EnvAppID       = "YARN_APPLICATION_ID"
	EnvShellID     = "YARN_SHELL_ID" // the number of a plain instance, from 1

	// Only an ApplicationMaster has these three.
	EnvEndpoints    = "YARN_ENDPOINTS"
	EnvAttemptID    = "YARN_ATTEMPT_ID"
	EnvAttemptToken = "YARN_ATTEMPT_TOKEN" // good for that attempt's master routes only
)

const (
	maxAsks          = 1000        // in one heartbeat
	maxAskContainers = 100_000_000 // of one ask
)

// Ask is an ApplicationMaster's request for containers of one kind. rmserver only.
type Ask struct {
	// ID is chosen by the master. Only Total may differ when it is sent again.
	ID int64 `json:"allocationRequestId"`
	// Total counts every container wanted under this ID since the attempt began,
	// those already granted included. So an ask that crosses a grant on the wire
	// never gets too many. A Total at or below the number granted wants no more.
	Total     int      `json:"total"`
	Size      Size     `json:"resource"`
	Priority  int32    `json:"priority,omitempty"`  // among the application's asks; lower goes first
	NodeLabel string   `json:"nodeLabel,omitempty"` // empty takes the application's
	Locality  Locality `json:"locality,omitzero"`
}

// Allocate is an ApplicationMaster's heartbeat. rmserver only.
type Allocate struct {
	// Sequence rises from 1 within an attempt. Repeating the last changes nothing.
	Sequence int64 `json:"sequence"`
	// Seen is the number of the last event that the master has processed.
	Seen     int64             `json:"seenEvent"`
	Progress float64           `json:"progress"` // from 0 to 1
	Asks     []Ask             `json:"asks,omitempty"`
	Launches []ContainerLaunch `json:"launches,omitempty"`
	Releases []string          `json:"releases,omitempty"` // container ids; a process is stopped
}

// ContainerLaunch starts a process in a granted container, at most once.
type ContainerLaunch struct {
	ContainerID string `json:"containerId"`
	Launch      Launch `json:"launch"`
}

// Validate checks all that can be checked without a server.
func (l ContainerLaunch) Validate() error { return l.validate("") }

// validate puts prefix before the name of a field.
func (l ContainerLaunch) validate(prefix string) error {
	if _, err := ParseContainerID(l.ContainerID); err != nil {
		return invalid(prefix+"containerId", "%v", err)
	}
	return l.Launch.validate(prefix + "launch")
}

// Validate checks all that can be checked without a server.
func (a Allocate) Validate() error {
	switch {
	case a.Sequence < 1:
		return invalid("sequence", "%d is out of range; number the heartbeats of an attempt from 1", a.Sequence)
	case a.Seen < 0:
		return invalid("seenEvent", "%d is negative; give the number of the last event, or 0", a.Seen)
	case !(a.Progress >= 0 && a.Progress <= 1):
		return invalid("progress", "%v is out of range; give 0 to 1", a.Progress)
	case len(a.Asks) > maxAsks:
		return invalid("asks", "there are %d; send at most %d at a time", len(a.Asks), maxAsks)
	}
	seen := map[int64]bool{}
	for i, ask := range a.Asks {
		field := fmt.Sprintf("asks[%d]", i)
		if seen[ask.ID] {
			return invalid(field+".allocationRequestId", "%d is given twice; send each ask once", ask.ID)
		}
		seen[ask.ID] = true
		if err := ask.validate(field); err != nil {
			return err
		}
	}
	for i, l := range a.Launches {
		if err := l.validate(fmt.Sprintf("launches[%d].", i)); err != nil {
			return err
		}
	}
	for i, id := range a.Releases {
		if _, err := ParseContainerID(id); err != nil {
			return invalid(fmt.Sprintf("releases[%d]", i), "%v", err)
		}
	}
	return nil
}

func (a Ask) validate(field string) error {
	if a.Total < 0 || a.Total > maxAskContainers {
		return invalid(field+".total", "%d is out of range; give 0 to %d", a.Total, maxAskContainers)
	}
	if err := ValidateLabel(a.NodeLabel); err != nil {
		return invalid(field+".nodeLabel", "%v", err)
	}
	if err := a.Locality.validate(field + ".locality"); err != nil {
		return err
	}
	return a.Size.validate(field + ".resource")
}

// MasterReply answers an ApplicationMaster's registration, heartbeat or poll for events.
type MasterReply struct {
	// NextHeartbeatMs is the advised interval. A heartbeat that asks, launches or
	// releases may come earlier, but is refused with [CodeTooEarly] while there
	// is a backlog. In the reply to a poll it is what is left of the last advice.
	NextHeartbeatMs int64 `json:"nextHeartbeatInterval"`
	// Events follow the one that the master has seen, in order. Each is repeated
	// until a heartbeat acknowledges it.
	Events []Event `json:"events,omitempty"`
}

// EventKind says what happened to a master's container.
type EventKind string

// The kinds of events.
const (
	EventAllocated EventKind = "ALLOCATED"
	// EventPreempting warns that the container will be taken in PreemptInMs,
	// unless the need for it passes.
	EventPreempting EventKind = "PREEMPTING"
	// EventCompleted ends every container. One that was preempted or lost is not
	// replaced unless the master raises the ask's Total.
	EventCompleted EventKind = "COMPLETED"
)

// Event is a change to one container.
type Event struct {
	Number      int64     `json:"number"` // rises within an attempt, with gaps
	Kind        EventKind `json:"kind"`
	ContainerID string    `json:"containerId"`
	AskID       int64     `json:"allocationRequestId"`
	NodeID      string    `json:"nodeId"`
	Size        Size      `json:"resource"`

	PreemptInMs int64 `json:"preemptInMs,omitempty"`
	// ExitStatus is the exit code, [ExitAborted], [ExitPreempted], [ExitOverMemory] or [ExitOverDisk].
	ExitStatus  int    `json:"exitStatus,omitempty"`
	Diagnostics string `json:"diagnostics,omitempty"`
}

// Unregister gives an application's outcome. Its containers are stopped, and it
// ends when they and the master have.
type Unregister struct {
	FinalStatus FinalStatus `json:"finalStatus"` // SUCCEEDED or FAILED
	Diagnostics string      `json:"diagnostics,omitempty"`
}

// Validate checks the status.
func (u Unregister) Validate() error {
	if u.FinalStatus != StatusSucceeded && u.FinalStatus != StatusFailed {
		return invalid("finalStatus", "%q is not an outcome; give %s or %s", u.FinalStatus, StatusSucceeded, StatusFailed)
	}
	return nil
}
