package api

import "fmt"

// The types in this file are rmserver's protocol for node agents. An agent
// registers, then does two things side by side: it long-polls for [Work], which
// is all that the server wants on the node, and it sends a [NodeHeartbeat] with
// all that has happened there. Both state a condition, not a change, so a lost
// or repeated message is harmless.

// NodeRegistration announces a node. An agent sends it when it starts, and
// again whenever it is answered with [CodeNotRegistered].
type NodeRegistration struct {
	// Identity is random and lasts as long as the agent's data directory. It
	// keeps a second agent from taking the name of one that is alive.
	Identity string `json:"identity"`
	Size     Size   `json:"resource"`
	Rack     string `json:"rack,omitempty"`
	Label    string `json:"label,omitempty"`
	Version  string `json:"version,omitempty"`
	// Isolation decides whose applications the node may run.
	Isolation Isolation `json:"isolation,omitempty"`
	// IsolationProblem says what the machine lacks, if Isolation is [IsolationNone].
	IsolationProblem string `json:"isolationProblem,omitempty"`
	// IsolationPending says that the problem ends by itself, with the node's earlier containers.
	IsolationPending bool `json:"isolationPending,omitempty"`
	// HadoopRPC is what the agent takes the server to offer. If it is wrong, the node is not registered: the
	// reply has no session, and says what is right. An agent of release 0.1.0 leaves it out, and never listens.
	HadoopRPC *HadoopRPC `json:"hadoopRpc,omitempty"`
	// Address is the HOST:PORT at which Hadoop's masters and workers reach the node. An agent
	// has one only while the server offers RPC. If it cannot listen, AddressProblem says why.
	Address        string `json:"address,omitempty"`
	AddressProblem string `json:"addressProblem,omitempty"`
	// JavaHome is the Java of Hadoop's jobs, and is empty if the node has none.
	// JavaProblem says why it has none or, beside a JavaHome, why only administrators' jobs can run that.
	JavaHome    string `json:"javaHome,omitempty"`
	JavaProblem string `json:"javaProblem,omitempty"`
	// HealthReport is as in a [NodeHeartbeat].
	HealthReport string `json:"healthReport,omitempty"`
}

// Isolation says whether a node keeps the containers of different users apart.
type Isolation string

// The kinds of isolation.
const (
	// IsolationNone is that of a node without the means, and of an agent of release
	// 0.1.0. Such a node runs only the applications of administrators.
	IsolationNone Isolation = ""
	// IsolationOn keeps each container from other users' containers and from the agent's account.
	IsolationOn Isolation = "ON"
	// IsolationWaived is its operator's choice to run everyone's containers without isolation.
	IsolationWaived Isolation = "WAIVED"
)

// Validate checks the registration.
func (r NodeRegistration) Validate() error {
	if r.Identity == "" || len(r.Identity) > maxNameBytes {
		return invalid("identity", "give the agent's lasting identity, of 1 to %d bytes", maxNameBytes)
	}
	for _, text := range []struct{ field, value string }{
		{"version", r.Version}, {"isolationProblem", r.IsolationProblem}, {"addressProblem", r.AddressProblem},
		{"javaHome", r.JavaHome}, {"javaProblem", r.JavaProblem},
	} {
		if len(text.value) > maxNameBytes {
			return invalid(text.field, "has %d bytes; shorten it to %d", len(text.value), maxNameBytes)
		}
	}
	if r.Isolation != IsolationNone && r.Isolation != IsolationOn && r.Isolation != IsolationWaived {
		return invalid("isolation", "is unknown; give %s or %s, or leave it out", IsolationOn, IsolationWaived)
	}
	if err := validateNodeAddress(r.Address); err != nil && r.Address != "" {
		return invalid("address", "%v", err)
	}
	if err := ValidateLabel(r.Label); err != nil {
		return invalid("label", "%v", err)
	}
	if err := ValidateRack(r.Rack); err != nil && r.Rack != "" {
		return invalid("rack", "%v", err)
	}
	return r.Size.validate("resource")
}

// NodeReply answers a registration or a heartbeat. What the heartbeat reported is durable.
type NodeReply struct {
	// Epoch rises with every start of the server. An agent refuses a lower one than it has seen.
	Epoch int64 `json:"epoch"`
	// Session rises with every registration of the node.
	Session int64 `json:"session"`
	// NextHeartbeatMs is the advised interval. A report of a start or an end may
	// come earlier, but is refused with [CodeTooEarly] while there is a backlog.
	NextHeartbeatMs int64 `json:"nextHeartbeatInterval"`
	// EndedApps are those of a heartbeat's IdleApps whose directory can go.
	EndedApps []string `json:"endedApps,omitempty"`
	// HadoopRPC tells the agent whether to listen. If that changes its address, it registers again.
	HadoopRPC HadoopRPC `json:"hadoopRpc,omitzero"`
	// PageSecret signs the links to the pages of the node's masters. Only a registration's reply has it.
	PageSecret string `json:"pageSecret,omitempty"`
}

// NodeHeartbeat reports the containers that the server has not yet acknowledged
// in their present state.
type NodeHeartbeat struct {
	Session int64 `json:"session"`
	// Sequence rises from 1 within a session. One that was seen changes nothing,
	// so a heartbeat with other content needs a new one.
	Sequence   int64             `json:"sequence"`
	Containers []ContainerReport `json:"containers,omitempty"`
	// HealthReport says why the node can take no containers. It is empty if the node is healthy.
	HealthReport string `json:"healthReport,omitempty"`
	// HealthChanged lets the heartbeat come early, as a report of a container does.
	HealthChanged bool `json:"healthChanged,omitempty"`
	// IdleApps have a directory on the node, and no container.
	IdleApps []string `json:"idleApps,omitempty"`
}

// ContainerReport says that a container's process has started, or ended.
// Times are ages, so that the clocks of node and server need not agree.
type ContainerReport struct {
	ID           string `json:"containerId"`
	StartedAgoMs *int64 `json:"startedAgoMs,omitempty"` // nil if no process started
	Ended        bool   `json:"ended,omitempty"`
	EndedAgoMs   int64  `json:"endedAgoMs,omitempty"`
	// ExitCode is nil if no process started or its exit code is lost.
	ExitCode *int `json:"exitCode,omitempty"`
	// StoppedBy is set if the agent ended the container, or never started it.
	StoppedBy   StopCause `json:"stoppedBy,omitempty"`
	Diagnostics string    `json:"diagnostics,omitempty"`
}

// StopCause says why an agent ended a container.
type StopCause string

// The causes of a stop.
const (
	StopOrdered  StopCause = "ORDER"    // the server asked for it
	StopDeadline StopCause = "DEADLINE" // its time ran out
	StopMemory   StopCause = "MEMORY"   // it used more than its size
	StopDisk     StopCause = "DISK"     // it used more disk than it may, or filled the disk
	// StopNodeFault is for a container that the node could not start, through no fault
	// of its application. It costs no attempt.
	StopNodeFault StopCause = "NODE_FAULT"
	// StopInterrupted is for a container whose launch was under way when the node stopped.
	// Its process may have run, so it counts as lost.
	StopInterrupted StopCause = "INTERRUPTED"
)

// Validate checks the heartbeat.
func (h NodeHeartbeat) Validate() error {
	if h.Sequence < 1 {
		return invalid("sequence", "%d is out of range; number the heartbeats of a session from 1", h.Sequence)
	}
	for i, c := range h.Containers {
		field := fmt.Sprintf("containers[%d]", i)
		if _, err := ParseContainerID(c.ID); err != nil {
			return invalid(field+".containerId", "%v", err)
		}
		switch {
		case c.StartedAgoMs == nil && !c.Ended:
			return invalid(field, "reports neither a start nor an end; set startedAgoMs or ended")
		case c.StartedAgoMs != nil && *c.StartedAgoMs < 0, c.EndedAgoMs < 0:
			return invalid(field, "an age is negative; give the milliseconds since the event")
		}
	}
	return nil
}

// Work is every container that the server wants on a node. The agent ends any
// other that it runs. A container that has left the list never returns to it.
type Work struct {
	Epoch int64 `json:"epoch"`
	// Version goes into the next poll, which returns when there is another one.
	// Sending it confirms that this work, deadlines included, has been applied.
	Version    string            `json:"version"`
	Containers []WantedContainer `json:"containers"`
	// LogRequests are each given out once, and each wants a [LogReply].
	LogRequests []LogRequest `json:"logRequests,omitempty"`
	// Signals are each given out once too.
	Signals []ContainerSignal `json:"signals,omitempty"`
}

// ContainerSignal asks an agent to signal the process group of a container.
type ContainerSignal struct {
	ContainerID string `json:"containerId"`
	Name        string `json:"name"` // SIGQUIT, SIGTERM or SIGKILL
}

// WantedContainer is one container of a node's [Work].
type WantedContainer struct {
	ID   string `json:"containerId"`
	Size Size   `json:"resource"`
	// User owns the container's application, and Admin says that they submitted it as an administrator.
	User  string `json:"user,omitempty"`
	Admin bool   `json:"admin,omitempty"`
	// Launch is left out once the start is acknowledged, or Stop is set. An agent
	// that has no record of a container without one reports it as ended.
	Launch *Launch `json:"launch,omitempty"`
	// FetchLaunch stands in for Launch: the agent must fetch the container's [LaunchManifest].
	// It is set only if the poll said that the agent can.
	FetchLaunch bool `json:"fetchLaunch,omitempty"`
	// Expand asks for <LOG_DIR>, <CPS> and {{NAME}} to be expanded in the launch, except in its secrets.
	Expand bool `json:"expand,omitempty"`
	// Master asks for the server's address in [EnvEndpoints].
	Master bool `json:"master,omitempty"`
	// SubmitsWith is set for a container that may submit and is yet to start. It asks for
	// [EnvEndpoints] too, and for a Hadoop configuration with this token while RPC is on.
	SubmitsWith *HadoopToken `json:"submitsWith,omitempty"`
	// Stop asks for SIGTERM now and SIGKILL after GraceMs.
	Stop    bool  `json:"stop,omitempty"`
	GraceMs int64 `json:"graceMs"`
	// RemainingMs is the time to the deadline, at which the agent stops the
	// container by itself. It is nil if there is none.
	RemainingMs *int64 `json:"remainingMs,omitempty"`
}

// LogRequest asks an agent for at most Limit bytes of a log. A negative Offset
// counts from the end.
type LogRequest struct {
	ID          string `json:"id"`
	ContainerID string `json:"containerId"`
	Name        string `json:"name"` // of a [LogFile], or empty to list them
	Offset      int64  `json:"offset"`
	Limit       int64  `json:"limit"`
}

// LogReply answers a [LogRequest].
type LogReply struct {
	LogChunk
	// Files are the container's logs, if the request names none of them.
	Files []LogFile `json:"files,omitempty"`
	// Missing says why the node has no such log.
	Missing string `json:"missing,omitempty"`
}
