package api

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// AppState is where an application is in its life.
type AppState string

// The states of an application. rmserver goes straight to ACCEPTED.
const (
	AppNew       AppState = "NEW"
	AppNewSaving AppState = "NEW_SAVING"
	AppSubmitted AppState = "SUBMITTED"
	AppAccepted  AppState = "ACCEPTED"
	AppRunning   AppState = "RUNNING"
	AppFinished  AppState = "FINISHED"
	AppFailed    AppState = "FAILED"
	AppKilled    AppState = "KILLED"
	// AppKilling appears only on the state route; [App] shows the state before it.
	AppKilling AppState = "KILLING"
)

// Ended reports whether the state is final.
func (s AppState) Ended() bool { return s == AppFinished || s == AppFailed || s == AppKilled }

// FinalStatus is an application's outcome. Only SUCCEEDED is success.
type FinalStatus string

// The outcomes of an application.
const (
	StatusUndefined FinalStatus = "UNDEFINED"
	StatusSucceeded FinalStatus = "SUCCEEDED"
	StatusFailed    FinalStatus = "FAILED"
	StatusKilled    FinalStatus = "KILLED"
)

// EndReason says why an application ended.
type EndReason string

// The reasons for an end, beside [EndLifetime] and the other timeouts.
const (
	EndSucceeded   EndReason = "SUCCEEDED"
	EndFailed      EndReason = "FAILED"
	EndKilled      EndReason = "KILLED"
	EndRejected    EndReason = "REJECTED"
	EndNodeLost    EndReason = "NODE_LOST"
	EndMemoryLimit EndReason = "MEMORY_LIMIT"
	EndDiskLimit   EndReason = "DISK_LIMIT"
	EndUnknown     EndReason = "UNKNOWN"
)

// App is the report on an application. Once it has ended, the amounts that it
// holds read -1.
type App struct {
	ID          string      `json:"id"`
	User        string      `json:"user"`
	Name        string      `json:"name"`
	Queue       string      `json:"queue"`
	State       AppState    `json:"state"`
	FinalStatus FinalStatus `json:"finalStatus"`
	Progress    float64     `json:"progress"` // percent
	Diagnostics string      `json:"diagnostics"`
	Type        string      `json:"applicationType"`
	Tags        string      `json:"applicationTags"` // comma-separated
	Priority    int32       `json:"priority"`
	NodeLabel   string      `json:"appNodeLabelExpression"`

	TrackingURL    string `json:"trackingUrl,omitempty"`
	AMRPCAddress   string `json:"amRPCAddress,omitempty"`
	AMNodeLabel    string `json:"amNodeLabelExpression"`
	Unmanaged      bool   `json:"unmanagedApplication"`
	LogAggregation string `json:"logAggregationStatus"`

	StartedTime  int64    `json:"startedTime"` // the submission
	LaunchTime   int64    `json:"launchTime"`
	FinishedTime int64    `json:"finishedTime"`
	ElapsedMs    int64    `json:"elapsedTime"`
	Timeouts     Timeouts `json:"timeouts"`

	AllocatedMB       int64 `json:"allocatedMB"`
	AllocatedVCores   int64 `json:"allocatedVCores"`
	RunningContainers int   `json:"runningContainers"`
	MemorySeconds     int64 `json:"memorySeconds"`
	VCoreSeconds      int64 `json:"vcoreSeconds"`

	PreemptedMemorySeconds int64 `json:"preemptedMemorySeconds"`
	PreemptedVCoreSeconds  int64 `json:"preemptedVcoreSeconds"`

	// Hidden means that Hadoop's ACLs do not let the caller view the application. Its times
	// then read 0, and ElapsedMs and the amounts that it holds -1. Hadoop only.
	Hidden bool `json:"hidden,omitempty"`
	// Waiting is set while a container is asked for and not placed. If the application is
	// Hidden, that is known only of its ApplicationMaster. Hadoop only: rmserver sets WaitReason.
	Waiting bool `json:"waiting,omitempty"`

	// The rest is rmserver only.

	EndReason EndReason `json:"endReason,omitempty"`
	// ExitCode is that of the lowest-numbered instance that failed, and 0 if
	// none did. A signal counts as 128 plus its number. It is nil until the
	// application ends, and stays nil if no process gave one.
	ExitCode *int `json:"exitCode,omitempty"`
	// ExitCodeOfMaster says that ExitCode is that of an ApplicationMaster, and not of a plain command.
	ExitCodeOfMaster bool `json:"exitCodeOfMaster,omitempty"`
	// GraceSeconds is nil if the server's grace period applies.
	GraceSeconds *float64 `json:"graceSeconds,omitempty"`
	// WaitReason is set while a container is asked for and not placed.
	WaitReason Reason `json:"waitReason,omitempty"`
	// SubmitsApplications says that it may have children, which have its [ChildTag].
	SubmitsApplications bool `json:"submitsApplications,omitempty"`
	// ManagedBy lists, by Terraform resource, the settings that it manages. See [Managed].
	ManagedBy map[string][]string `json:"managedBy,omitempty"`
}

// ErrHidden is wrapped by the error for a part of an application that is [App.Hidden].
var ErrHidden error = Errorf(CodeForbidden, "", "hidden from this user by Hadoop's ACLs")

// SortNewestFirst sorts applications by the time of their submission or, if one of those is hidden, by their ids.
func SortNewestFirst(apps []App) {
	anyHidden := slices.ContainsFunc(apps, func(app App) bool { return app.Hidden })
	slices.SortFunc(apps, func(a, b App) int {
		if !anyHidden && a.StartedTime != b.StartedTime {
			return cmp.Compare(b.StartedTime, a.StartedTime)
		}
		idA, _ := ParseAppID(a.ID) // both come from a server
		idB, _ := ParseAppID(b.ID)
		return idB.Compare(idA)
	})
}

// AppFilter selects applications. Zero values select all.
type AppFilter struct {
	States      []AppState
	FinalStatus FinalStatus
	User        string
	Queue       string // a path, which includes the queues below it on rmserver, or a leaf's name
	Name        string
	Types       []string // any of them
	Tags        []string // any of them

	// Bounds are inclusive.
	StartedFrom, StartedUntil   time.Time
	FinishedFrom, FinishedUntil time.Time

	Limit int
}

// Query returns the filter as the parameters of GET /apps.
func (f AppFilter) Query() url.Values {
	q := url.Values{}
	set := func(key, value string) {
		if value != "" {
			q.Set(key, value)
		}
	}
	states := make([]string, len(f.States))
	for i, s := range f.States {
		states[i] = string(s)
	}
	set("states", strings.Join(states, ","))
	set("finalStatus", string(f.FinalStatus))
	set("user", f.User)
	set("queue", f.Queue)
	set("name", f.Name)
	set("applicationTypes", strings.Join(f.Types, ","))
	set("applicationTags", strings.Join(f.Tags, ","))
	for key, t := range map[string]time.Time{
		"startedTimeBegin": f.StartedFrom, "startedTimeEnd": f.StartedUntil,
		"finishedTimeBegin": f.FinishedFrom, "finishedTimeEnd": f.FinishedUntil,
	} {
		if !t.IsZero() {
			q.Set(key, strconv.FormatInt(t.UnixMilli(), 10))
		}
	}
	if f.Limit > 0 {
		q.Set("limit", strconv.Itoa(f.Limit))
	}
	return q
}

// Attempt is one try at running an application.
type Attempt struct {
	Number       int    `json:"id"`
	ID           string `json:"appAttemptId"`
	State        string `json:"appAttemptState"`
	StartTime    int64  `json:"startTime"`
	FinishedTime int64  `json:"finishedTime"`
	ContainerID  string `json:"containerId"` // of the master, or of the first instance
	NodeID       string `json:"nodeId"`
	LogsLink     string `json:"logsLink"`
	// Diagnostics says why the attempt ended. rmserver only.
	Diagnostics string `json:"diagnostics,omitempty"`

	// Host, RPCPort and TrackingURL are what a Hadoop ApplicationMaster has registered. rmserver only.
	Host        string `json:"host,omitempty"`
	RPCPort     int    `json:"rpcPort,omitempty"`
	TrackingURL string `json:"trackingUrl,omitempty"`
}

// Container is a share of one node, and the process that runs in it.
type Container struct {
	ID              string `json:"containerId"`
	State           string `json:"containerState"` // NEW, RUNNING or COMPLETE
	NodeID          string `json:"nodeId"`
	AllocatedMB     int64  `json:"allocatedMB"`
	AllocatedVCores int64  `json:"allocatedVCores"`
	Priority        int32  `json:"priority"`
	StartedTime     int64  `json:"startedTime"` // the allocation
	FinishedTime    int64  `json:"finishedTime"`
	// ExitStatus is the exit code, or one of Hadoop's negative statuses.
	ExitStatus  int    `json:"containerExitStatus"`
	Diagnostics string `json:"diagnosticsInfo,omitempty"`
	LogURL      string `json:"logUrl"`

	// The rest is rmserver only.

	Instance    int   `json:"instance,omitempty"`    // of a plain command, from 1
	LaunchTime  int64 `json:"launchTime,omitempty"`  // when the process started
	PreemptTime int64 `json:"preemptTime,omitempty"` // when it will be preempted, if it was warned
}

// Hadoop's statuses for a container that gave no exit code of its own.
const (
	ExitAborted    = -100 // released, never launched, or lost with its node
	ExitPreempted  = -102
	ExitOverMemory = -104 // killed for using more memory than it was given
	ExitStopped    = -105 // stopped by its ApplicationMaster, over Hadoop's RPC
	ExitOverDisk   = -109 // killed for using more disk than it may, or for filling the disk
)

// The logs that are kept of every container.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// LogSizeHeader carries a log's whole length, counted from its first byte even
// if that is no longer kept, and LogOffsetHeader where the body starts in it.
const (
	LogSizeHeader   = "X-Log-Size"
	LogOffsetHeader = "X-Log-Offset"
)

// LogChunk is a part of a container's log. rmserver only.
type LogChunk struct {
	Data   []byte `json:"data"`
	Offset int64  `json:"offset"` // of Data in the log
	Size   int64  `json:"size"`   // of the whole log so far
}
