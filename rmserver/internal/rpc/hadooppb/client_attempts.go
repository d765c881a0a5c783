package hadooppb

// AttemptRequest is any request that only names an attempt.
type AttemptRequest struct {
	ApplicationAttemptID ApplicationAttemptID `pb:"1"`
}

// YarnApplicationAttemptState is where an attempt is in its life.
type YarnApplicationAttemptState int32

var attemptStates = enum[YarnApplicationAttemptState, string]{
	3: "SCHEDULED", 5: "ALLOCATED", 6: "LAUNCHED", 7: "FAILED", 8: "RUNNING", 10: "FINISHED", 11: "KILLED",
}

// NewYarnApplicationAttemptState converts the state of an api.Attempt.
func NewYarnApplicationAttemptState(state string) YarnApplicationAttemptState {
	return attemptStates.number(state)
}

// GetApplicationAttemptReportResponse has the report on one attempt.
type GetApplicationAttemptReportResponse struct {
	ApplicationAttemptReport ApplicationAttemptReport `pb:"1"`
}

// GetApplicationAttemptsResponse has the attempts of an application.
type GetApplicationAttemptsResponse struct {
	ApplicationAttempts []ApplicationAttemptReport `pb:"1"`
}

// ApplicationAttemptReport is the report on an attempt.
type ApplicationAttemptReport struct {
	ApplicationAttemptID        ApplicationAttemptID        `pb:"1"`
	Host                        string                      `pb:"2"`
	RPCPort                     int32                       `pb:"3"`
	TrackingURL                 string                      `pb:"4"`
	Diagnostics                 string                      `pb:"5"`
	YarnApplicationAttemptState YarnApplicationAttemptState `pb:"6"`
	AMContainerID               *ContainerID                `pb:"7"`
	OriginalTrackingURL         string                      `pb:"8"`
	StartTime                   int64                       `pb:"9"`
	FinishTime                  int64                       `pb:"10"`
}

// GetContainerReportRequest names a container.
type GetContainerReportRequest struct {
	ContainerID ContainerID `pb:"1"`
}

// GetContainerReportResponse has the report on one container.
type GetContainerReportResponse struct {
	ContainerReport ContainerReport `pb:"1"`
}

// GetContainersResponse has the containers of an attempt that have not ended.
type GetContainersResponse struct {
	Containers []ContainerReport `pb:"1"`
}

// ContainerReport is the report on a container.
type ContainerReport struct {
	ContainerID         ContainerID    `pb:"1"`
	Resource            Resource       `pb:"2"`
	NodeID              NodeID         `pb:"3"`
	Priority            Priority       `pb:"4"`
	CreationTime        int64          `pb:"5"`
	FinishTime          int64          `pb:"6"`
	DiagnosticsInfo     *string        `pb:"7"`
	LogURL              string         `pb:"8"`
	ContainerExitStatus int32          `pb:"9"`
	ContainerState      ContainerState `pb:"10"`
	NodeHTTPAddress     string         `pb:"11"`
}

// SignalContainerRequest sends a signal to a container's process.
type SignalContainerRequest struct {
	ContainerID ContainerID            `pb:"1"`
	Command     SignalContainerCommand `pb:"2"`
}

// SignalContainerCommand stands for a signal.
type SignalContainerCommand int32

var signalCommands = enum[SignalContainerCommand, string]{1: "OUTPUT_THREAD_DUMP", 2: "GRACEFUL_SHUTDOWN", 3: "FORCEFUL_SHUTDOWN"}

// API returns the name that the command has over REST.
func (c SignalContainerCommand) API() string { return signalCommands.name(c) }
