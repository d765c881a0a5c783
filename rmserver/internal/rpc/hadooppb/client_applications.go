package hadooppb

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// NotAvailable is Hadoop's word for a text that is missing.
const NotAvailable = "N/A"

// Empty is any request or response that has no fields.
type Empty struct{}

// ApplicationRequest is any request that only names an application.
type ApplicationRequest struct {
	ApplicationID ApplicationID `pb:"1"`
}

// YarnApplicationState is where an application is in its life.
type YarnApplicationState int32

var applicationStates = enum[YarnApplicationState, api.AppState]{
	1: api.AppNew, 2: api.AppNewSaving, 3: api.AppSubmitted, 4: api.AppAccepted,
	5: api.AppRunning, 6: api.AppFinished, 7: api.AppFailed, 8: api.AppKilled,
}

// NewYarnApplicationState converts a state.
func NewYarnApplicationState(s api.AppState) YarnApplicationState { return applicationStates.number(s) }

// API converts the state.
func (s YarnApplicationState) API() api.AppState { return applicationStates.name(s) }

// LogAggregationStatus says whether an application's logs have been collected from the nodes.
type LogAggregationStatus int32

// LogAggregationDisabled is the only status on rmserver, where logs stay on their nodes.
const LogAggregationDisabled LogAggregationStatus = 1

// GetApplicationReportResponse has the report on one application.
type GetApplicationReportResponse struct {
	ApplicationReport ApplicationReport `pb:"1"`
}

// ApplicationReport is the report on an application.
type ApplicationReport struct {
	ApplicationID               ApplicationID                  `pb:"1"`
	User                        string                         `pb:"2"`
	Queue                       string                         `pb:"3"`
	Name                        string                         `pb:"4"`
	Host                        string                         `pb:"5"`
	RPCPort                     int32                          `pb:"6"`
	YarnApplicationState        YarnApplicationState           `pb:"8"`
	TrackingURL                 string                         `pb:"9"`
	Diagnostics                 string                         `pb:"10"`
	StartTime                   int64                          `pb:"11"`
	FinishTime                  int64                          `pb:"12"`
	FinalApplicationStatus      FinalApplicationStatus         `pb:"13"`
	AppResourceUsage            ApplicationResourceUsageReport `pb:"14"`
	OriginalTrackingURL         string                         `pb:"15"`
	CurrentApplicationAttemptID ApplicationAttemptID           `pb:"16"`
	Progress                    float32                        `pb:"17"` // from 0 to 1
	ApplicationType             string                         `pb:"18"`
	ApplicationTags             []string                       `pb:"20"`
	LogAggregationStatus        LogAggregationStatus           `pb:"21"`
	Priority                    Priority                       `pb:"23"`
	AppNodeLabelExpression      string                         `pb:"24"`
	AMNodeLabelExpression       string                         `pb:"25"`
	AppTimeouts                 []AppTimeoutsMap               `pb:"26"`
	LaunchTime                  int64                          `pb:"27"`
	SubmitTime                  int64                          `pb:"28"`
}

// ApplicationResourceUsageReport is what an application holds, and has used.
type ApplicationResourceUsageReport struct {
	NumUsedContainers                    int32           `pb:"1"`
	NumReservedContainers                int32           `pb:"2"`
	UsedResources                        Resource        `pb:"3"`
	ReservedResources                    Resource        `pb:"4"`
	NeededResources                      Resource        `pb:"5"` // the sum of those two
	MemorySeconds                        int64           `pb:"6"`
	VCoreSeconds                         int64           `pb:"7"`
	QueueUsagePercentage                 float32         `pb:"8"`
	ClusterUsagePercentage               float32         `pb:"9"`
	PreemptedMemorySeconds               int64           `pb:"10"`
	PreemptedVCoreSeconds                int64           `pb:"11"`
	ApplicationResourceUsageMap          []StringLongMap `pb:"12"`
	ApplicationPreemptedResourceUsageMap []StringLongMap `pb:"13"`
}

// StringLongMap is one entry of a map.
type StringLongMap struct {
	Key   string `pb:"1"`
	Value int64  `pb:"2"`
}

// NewResourceMap returns an amount of each resource.
func NewResourceMap(memory, vcores int64) []StringLongMap {
	return []StringLongMap{{MemoryResource, memory}, {VCoresResource, vcores}}
}

// GetApplicationsRequest selects applications. A list selects those that match any of its items, and all if it is empty.
type GetApplicationsRequest struct {
	ApplicationTypes  []string                 `pb:"1"`
	ApplicationStates []YarnApplicationState   `pb:"2"`
	Users             []string                 `pb:"3"`
	Queues            []string                 `pb:"4"`
	Limit             *int64                   `pb:"5"`
	StartBegin        int64                    `pb:"6"`
	StartEnd          *int64                   `pb:"7"`
	FinishBegin       int64                    `pb:"8"`
	FinishEnd         *int64                   `pb:"9"`
	ApplicationTags   []string                 `pb:"10"`
	Scope             ApplicationsRequestScope `pb:"11"`
	Name              string                   `pb:"12"`
}

// ApplicationsRequestScope says whose applications are wanted.
type ApplicationsRequestScope int32

// OwnApplications are the caller's. The other scopes select all, because every user may view every report.
const OwnApplications ApplicationsRequestScope = 2

// GetApplicationsResponse has the selected applications.
type GetApplicationsResponse struct {
	Applications []ApplicationReport `pb:"1"`
}

// KillApplicationRequest ends an application. A client repeats it until the kill is complete.
type KillApplicationRequest struct {
	ApplicationID ApplicationID `pb:"1"`
	Diagnostics   string        `pb:"2"`
}

// KillApplicationResponse says whether the application has ended.
type KillApplicationResponse struct {
	IsKillCompleted bool `pb:"1"`
}

// MoveApplicationAcrossQueuesRequest puts an application in another queue.
type MoveApplicationAcrossQueuesRequest struct {
	ApplicationID ApplicationID `pb:"1"`
	TargetQueue   string        `pb:"2"`
}

// UpdateApplicationPriorityRequest changes an application's priority.
type UpdateApplicationPriorityRequest struct {
	ApplicationID       ApplicationID `pb:"1"`
	ApplicationPriority Priority      `pb:"2"`
}

// UpdateApplicationPriorityResponse has the priority that is in force.
type UpdateApplicationPriorityResponse struct {
	ApplicationPriority Priority `pb:"1"`
}
