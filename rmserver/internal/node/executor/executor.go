// Package executor runs the processes of containers, and outlives its caller.
//
// The work is done by a supervisor: this same binary, started again in its own session,
// once for each [Dir]. Every container descends from it, so it captures their output
// and collects their exit codes whether or not an agent is running. It exits when no agent
// is connected and no container runs. There is one supervisor for all containers, not one
// for each, so that a launch pays neither the start-up time nor the memory of a Go runtime.
//
// An agent sends an [Order] and receives a [Status] over a [Conn]. Both describe a state
// and not a step, so either can be repeated. An id is launched at most once: its directory
// is created and synced before its process starts.
//
// A container has ended when all its descendants have, including those that left its process
// group: see [reaper]. Its memory is limited by its [cgroup], or else by the [memoryMonitor].
// The [diskMonitor] limits what it holds on disk.
//
// Isolated containers run in a sandbox, one for each application: see [appSandbox]. Their
// parent is its init process, which is this binary once more and ends with the supervisor.
//
// If the supervisor itself is killed, the next one kills the processes that it left behind,
// and reports their containers as ended without an exit code.
//
// A supervisor can be older than the agent that connects to it, so the JSON of this
// package's types is part of the data directory's format.
package executor

import (
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
)

// revision is the version of the protocol. Raise it when a [Launch] gains something that a supervisor must not ignore.
const revision = 3

// Order is the desired state of a container. The first one for an id decides
// whether a process starts: it does if Launch is set and Stop is not.
type Order struct {
	ID         string     `json:"id"`
	User       string     `json:"user,omitempty"` // who owns its application
	Launch     *Launch    `json:"launch,omitempty"`
	StopPolicy StopPolicy `json:"terms"`
	// Stop sends SIGTERM to every process, and SIGKILL after the grace period.
	Stop api.StopCause `json:"stop,omitempty"`
	// Forget drops an ended container from the supervisor's memory.
	Forget bool `json:"forget,omitempty"`
}

func (o Order) isolated() bool {
	return o.Launch == nil || o.Stop != "" || o.Launch.Sandbox.Isolation != nil
}

// The variables that name a container's directories, as on Hadoop.
const (
	LogDirVariable   = "LOG_DIRS"
	LocalDirVariable = "LOCAL_DIRS"
)

// Launch describes a process.
type Launch struct {
	Command string `json:"command"`
	// Environment is all that the process gets. HOME and [LocalDirVariable] default to the working directory.
	Environment map[string]string `json:"environment,omitempty"`
	Files       map[string]string `json:"files,omitempty"`
	// CachedFiles are further files. Each is a copy of the file at an absolute path, which only the supervisor need be able to read.
	CachedFiles map[string]string `json:"cachedFiles,omitempty"`
	// SharedResources are files and directories at such paths. The container can read them and cannot change them.
	SharedResources map[string]string `json:"sharedResources,omitempty"`
	// PrivateFiles are further files, which only the container's user can read. They are deleted when it ends.
	PrivateFiles map[string][]byte `json:"privateFiles,omitempty"`
	// Paths are further variables. Each is a path in the working directory, which the process gets as an absolute one.
	Paths map[string]string `json:"paths,omitempty"`
	// LogDir gives it a directory for log files, in [LogDirVariable].
	LogDir bool `json:"logDir,omitempty"`
	// AppDir gives it the directory that its application's containers share on this node, in [LocalDirVariable].
	// ShuffleToken is stored with that.
	AppDir       bool   `json:"appDir,omitempty"`
	ShuffleToken []byte `json:"shuffleToken,omitempty"`
	// HadoopAdvice goes into the diagnostics if it fails, and a log file says that Java lacked a class of Hadoop's.
	HadoopAdvice string `json:"hadoopAdvice,omitempty"`
	// MaxLogBytes bounds each of stdout, stderr and the log files.
	MaxLogBytes int64 `json:"maxLogBytes"`
	// Disk bounds its working directory, its logs and its share of the application's directory together, unless it is zero.
	Disk disk.Usage `json:"disk,omitzero"`
	// MemoryBytes bounds the memory of all its processes together, unless it is 0.
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
	// VCores weigh its CPU time and MaxProcesses bounds its processes and threads, if its cgroup has the controllers.
	VCores       int64 `json:"vcores,omitempty"`
	MaxProcesses int64 `json:"maxProcesses,omitempty"`
	// Resources are fetched first, within Budget.
	Resources api.LocalResources `json:"resources,omitempty"`
	Budget    fetch.Budget       `json:"budget,omitzero"`
	Sandbox   Sandbox            `json:"sandbox,omitzero"`
}

// StopPolicy says when and how a container is stopped. Every order replaces it.
type StopPolicy struct {
	// Grace is the time between SIGTERM and SIGKILL.
	Grace time.Duration `json:"graceNs,omitempty"`
	// The supervisor only stores Deadline, for the next agent. The agent enforces it,
	// because only the agent can learn that the server has extended it.
	Deadline time.Time `json:"deadline,omitzero"`
}

// Status is the actual state of a container.
type Status struct {
	ID         string     `json:"id"`
	StopPolicy StopPolicy `json:"terms"`
	Started    time.Time  `json:"started,omitzero"` // zero if no process has started
	Ended      time.Time  `json:"ended,omitzero"`   // zero until every process has ended
	// ExitCode is the shell's, or 128 plus the signal that killed it. It is nil if there is none.
	ExitCode    *int          `json:"exitCode,omitempty"`
	StoppedBy   api.StopCause `json:"stoppedBy,omitempty"`
	Diagnostics string        `json:"diagnostics,omitempty"`
	// Isolated says that its processes run in a sandbox, or that it has none to run.
	Isolated bool `json:"isolated,omitempty"`
	// Revision is the sending supervisor's version of the protocol.
	Revision int `json:"revision,omitempty"`
}

// HasEnded reports whether the container has ended.
func (s Status) HasEnded() bool { return !s.Ended.IsZero() }
