package hadooppb

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// The messages of ContainerManagementProtocol.

// StartContainersRequest starts containers that have been granted.
type StartContainersRequest struct {
	StartContainerRequest []StartContainerRequest `pb:"1"`
}

// StartContainerRequest starts one. Only its token names it.
type StartContainerRequest struct {
	ContainerLaunchContext ContainerLaunchContext `pb:"1"`
	ContainerToken         Token                  `pb:"2"`
}

// StartContainersResponse says which were started.
type StartContainersResponse struct {
	ServicesMetaData  []StringBytesMap        `pb:"1"`
	SucceededRequests []ContainerID           `pb:"2"`
	FailedRequests    []ContainerExceptionMap `pb:"3"`
}

// ContainerExceptionMap is the failure of a request about one of several containers.
type ContainerExceptionMap struct {
	ContainerID ContainerID         `pb:"1"`
	Exception   SerializedException `pb:"2"`
}

// SerializedException is an exception that the client throws.
type SerializedException struct {
	Message   string `pb:"1"`
	ClassName string `pb:"3"`
}

// StopContainersRequest stops containers.
type StopContainersRequest struct {
	ContainerID []ContainerID `pb:"1"`
}

// StopContainersResponse says which are being stopped.
type StopContainersResponse struct {
	SucceededRequests []ContainerID           `pb:"1"`
	FailedRequests    []ContainerExceptionMap `pb:"2"`
}

// GetContainerStatusesRequest asks about containers.
type GetContainerStatusesRequest struct {
	ContainerID []ContainerID `pb:"1"`
}

// GetContainerStatusesResponse has a status or a failure for each.
type GetContainerStatusesResponse struct {
	Status         []ContainerStatus       `pb:"1"`
	FailedRequests []ContainerExceptionMap `pb:"2"`
}

// ContainerStatus says whether a container runs, or how it ended.
type ContainerStatus struct {
	ContainerID ContainerID    `pb:"1"`
	State       ContainerState `pb:"2"`
	Diagnostics string         `pb:"3"`
	ExitStatus  int32          `pb:"4"`
	Capability  Resource       `pb:"5"`
}

// NewContainerStatus converts the report on a container.
func NewContainerStatus(id api.ContainerID, ctr *api.Container) ContainerStatus {
	const notEnded = -1000
	status := ContainerStatus{
		ContainerID: NewContainerID(id), State: NewContainerState(ctr.State), Diagnostics: ctr.Diagnostics, ExitStatus: notEnded,
		Capability: NewResource(api.Size{MemoryMB: ctr.AllocatedMB, VCores: ctr.AllocatedVCores}),
	}
	if ctr.FinishedTime != 0 {
		status.ExitStatus = int32(ctr.ExitStatus)
	}
	return status
}

// NewCompletedStatus converts the event of a container's end.
func NewCompletedStatus(id api.ContainerID, e *api.Event) ContainerStatus {
	return ContainerStatus{
		ContainerID: NewContainerID(id), State: NewContainerState("COMPLETE"), Diagnostics: e.Diagnostics,
		ExitStatus: int32(e.ExitStatus), Capability: NewResource(e.Size),
	}
}
