package hadoopjson

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// Attempt is an attempt as a list shows it.
type Attempt struct {
	api.Attempt
	NodeHTTPAddress     string `json:"nodeHttpAddress"`
	Blacklisted         string `json:"blacklistedNodes"`
	BlacklistedBySystem string `json:"nodesBlacklistedBySystem"`
	ExportPorts         string `json:"exportPorts"`
}

// NewAttempt returns an attempt for a list.
func NewAttempt(attempt api.Attempt, origin Origin) Attempt {
	out := Attempt{Attempt: attempt}
	if attempt.ContainerID != "" {
		out.LogsLink = origin.logURL(attempt.ContainerID)
		out.NodeHTTPAddress = origin.Host
	}
	return out
}

// AttemptDetail is an attempt that is read by itself. Hadoop names its fields differently then.
type AttemptDetail struct {
	ID                  string `json:"appAttemptId"`
	State               string `json:"appAttemptState"`
	Diagnostics         string `json:"diagnosticsInfo"`
	StartedTime         int64  `json:"startedTime"`
	FinishedTime        int64  `json:"finishedTime"`
	AMContainerID       string `json:"amContainerId,omitempty"`
	Host                string `json:"host"`
	RPCPort             int    `json:"rpcPort"`
	TrackingURL         string `json:"trackingUrl"`
	OriginalTrackingURL string `json:"originalTrackingUrl"`
}

// NewAttemptDetail returns an attempt of the given application.
func NewAttemptDetail(app api.AppID, attempt api.Attempt, origin Origin) AttemptDetail {
	out := AttemptDetail{
		ID: attempt.ID, State: attempt.State, Diagnostics: attempt.Diagnostics,
		StartedTime: attempt.StartTime, FinishedTime: attempt.FinishedTime,
		AMContainerID: attempt.ContainerID, Host: notAvailable, RPCPort: cmp.Or(attempt.RPCPort, -1),
		TrackingURL:         cmp.Or(attempt.TrackingURL, origin.trackingURL(app.String())),
		OriginalTrackingURL: cmp.Or(attempt.TrackingURL, notAvailable),
	}
	if attempt.ContainerID != "" {
		out.Host = cmp.Or(attempt.Host, attempt.NodeID)
	}
	return out
}

// Container is the report on a container.
type Container struct {
	api.Container
	AssignedNodeID  string      `json:"assignedNodeId"`
	ElapsedMs       int64       `json:"elapsedTime"`
	NodeHTTPAddress string      `json:"nodeHttpAddress"`
	Allocated       ResourceMap `json:"allocatedResources"`
	ExposedPorts    string      `json:"exposedPorts"`
}

// NewContainer returns a container in Hadoop's shape.
func NewContainer(ctr service.Container, origin Origin) Container {
	out := Container{
		Container:       ctr.Container,
		AssignedNodeID:  ctr.NodeID,
		ElapsedMs:       ctr.ElapsedMs,
		NodeHTTPAddress: origin.URL(""),
		Allocated:       newResourceMap(ctr.AllocatedMB, ctr.AllocatedVCores),
	}
	out.LogURL = origin.logURL(ctr.ID)
	return out
}
