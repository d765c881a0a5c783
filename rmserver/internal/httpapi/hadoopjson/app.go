package hadoopjson

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// App is the report on an application.
type App struct {
	api.App
	// These hide the embedded fields of the same names, so that they can be left out.
	OptionalTimeouts    *api.Timeouts `json:"timeouts,omitempty"`
	OptionalNodeLabel   *string       `json:"appNodeLabelExpression,omitempty"`
	OptionalAMNodeLabel *string       `json:"amNodeLabelExpression,omitempty"`

	ClusterID         int64  `json:"clusterId"`
	TrackingUI        string `json:"trackingUI"`
	AMContainerLogs   string `json:"amContainerLogs,omitempty"`
	AMHostHTTPAddress string `json:"amHostHttpAddress,omitempty"`
	MasterNodeID      string `json:"masterNodeId"`

	ReservedMB       int64             `json:"reservedMB"`
	ReservedVCores   int64             `json:"reservedVCores"`
	QueueUsage       float64           `json:"queueUsagePercentage"`
	ClusterUsage     float64           `json:"clusterUsagePercentage"`
	ResourceSeconds  ResourceMap       `json:"resourceSecondsMap"`
	ResourceInfo     ResourceUsage     `json:"resourceInfo,omitzero"`
	ResourceRequests []ResourceRequest `json:"resourceRequests,omitempty"`

	PreemptedMB      int64       `json:"preemptedResourceMB"`
	PreemptedVCores  int64       `json:"preemptedResourceVCores"`
	PreemptedWorkers int         `json:"numNonAMContainerPreempted"`
	PreemptedMasters int         `json:"numAMContainerPreempted"`
	PreemptedSeconds ResourceMap `json:"preemptedResourceSecondsMap"`
}

// ResourceRequest is containers of one kind that an application still asks for.
type ResourceRequest struct {
	ID            int64         `json:"allocationRequestId"`
	Priority      int32         `json:"priority"`
	Capability    api.Resource  `json:"capability"`
	Containers    int64         `json:"numContainers"`
	NodeLabel     string        `json:"nodeLabelExpression"`
	ResourceName  string        `json:"resourceName"`
	RelaxLocality bool          `json:"relaxLocality"`
	ExecutionType ExecutionType `json:"executionTypeRequest"`
}

// ExecutionType is always GUARANTEED: rmserver has no opportunistic containers.
type ExecutionType struct {
	Type    string `json:"executionType"`
	Enforce bool   `json:"enforceExecutionType"`
}

// AppField is the JSON name of a field of [App] that a caller can ask to have left out.
type AppField string

const (
	fieldResourceRequests AppField = "resourceRequests"
	fieldTimeouts         AppField = "timeouts"
	fieldNodeLabel        AppField = "appNodeLabelExpression"
	fieldAMNodeLabel      AppField = "amNodeLabelExpression"
	fieldResourceInfo     AppField = "resourceInfo"
)

// OptionalAppFields are the values of Hadoop's parameter deSelects.
var OptionalAppFields = []AppField{fieldResourceRequests, fieldTimeouts, fieldNodeLabel, fieldAMNodeLabel, fieldResourceInfo}

// NewApp returns an application without the deselected fields.
func NewApp(app *service.App, origin Origin, deselected []AppField) *App {
	out := &App{
		App:          app.App,
		ClusterID:    app.AppID.Cluster,
		TrackingUI:   "UNASSIGNED",
		MasterNodeID: app.AMNode,

		ReservedMB: app.Reserved.MemoryMB, ReservedVCores: app.Reserved.VCores,
		QueueUsage: app.QueuePercent, ClusterUsage: app.ClusterPercent,
		ResourceSeconds: newResourceMap(app.MemorySeconds, app.VCoreSeconds),

		PreemptedMB: app.Preempted.MemoryMB, PreemptedVCores: app.Preempted.VCores,
		PreemptedWorkers: app.PreemptedWorkers, PreemptedMasters: app.PreemptedMasters,
		PreemptedSeconds: newResourceMap(app.PreemptedMemorySeconds, app.PreemptedVCoreSeconds),
	}
	if app.TrackingURL == "" {
		out.TrackingURL = origin.trackingURL(app.ID)
	} else {
		out.TrackingUI = "ApplicationMaster"
	}
	if app.AMContainer != (api.ContainerID{}) {
		out.AMHostHTTPAddress = origin.Host
		out.AMContainerLogs = origin.logURL(app.AMContainer.String())
	}
	finished := app.FinishedTime != 0
	if finished {
		out.TrackingUI = "History"
		out.ReservedMB, out.ReservedVCores = -1, -1
	}

	selected := func(field AppField) bool { return !slices.Contains(deselected, field) }
	if selected(fieldTimeouts) {
		out.OptionalTimeouts = &out.Timeouts
	}
	if selected(fieldNodeLabel) {
		out.OptionalNodeLabel = &out.NodeLabel
	}
	if selected(fieldAMNodeLabel) {
		out.OptionalAMNodeLabel = &out.AMNodeLabel
	}
	if selected(fieldResourceRequests) {
		out.ResourceRequests = newResourceRequests(app.Requests)
	}
	if selected(fieldResourceInfo) && !finished {
		out.ResourceInfo.Partitions = []PartitionUsage{{
			Partition: app.NodeLabel,
			Used:      api.Resource(app.Allocated), Reserved: api.Resource(app.Reserved), Pending: api.Resource(app.Pending),
		}}
	}
	return out
}

func newResourceRequests(requests []service.ResourceRequest) []ResourceRequest {
	out := make([]ResourceRequest, len(requests))
	for i, r := range requests {
		out[i] = ResourceRequest{
			ID: r.ID, Priority: r.Priority, Capability: api.Resource(r.Size), Containers: r.Containers, NodeLabel: r.Label,
			ResourceName: "*", RelaxLocality: true, ExecutionType: ExecutionType{Type: "GUARANTEED"},
		}
	}
	return out
}

// AppStatistics counts applications by state and type.
type AppStatistics struct {
	Items []AppCount `json:"statItem"`
}

// AppCount is one item of [AppStatistics].
type AppCount struct {
	State api.AppState `json:"state"`
	Type  string       `json:"type"`
	Count int          `json:"count"`
}

// NewAppStatistics returns the counts in Hadoop's shape.
func NewAppStatistics(counts []service.AppCount) AppStatistics {
	var out AppStatistics
	for _, count := range counts {
		out.Items = append(out.Items, AppCount(count))
	}
	return out
}
