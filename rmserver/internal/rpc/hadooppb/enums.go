package hadooppb

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// enum lists the values of one of Hadoop's enums, each at its number.
type enum[Number ~int32, Name ~string] []Name

// number returns 0 for a name that the enum lacks.
func (e enum[Number, Name]) number(name Name) Number { return Number(max(slices.Index(e, name), 0)) }

// name returns "" for a number that the enum lacks.
func (e enum[Number, Name]) name(number Number) Name {
	if number < 0 || int(number) >= len(e) {
		return ""
	}
	return e[number]
}

// FinalApplicationStatus is an application's outcome.
type FinalApplicationStatus int32

var finalStatuses = enum[FinalApplicationStatus, api.FinalStatus]{
	0: api.StatusUndefined, 1: api.StatusSucceeded, 2: api.StatusFailed, 3: api.StatusKilled, 4: "ENDED",
}

// NewFinalApplicationStatus converts a status.
func NewFinalApplicationStatus(s api.FinalStatus) FinalApplicationStatus {
	return finalStatuses.number(s)
}

// API converts the status.
func (s FinalApplicationStatus) API() api.FinalStatus { return finalStatuses.name(s) }

// ContainerState is where a container is in its life.
type ContainerState int32

var containerStates = enum[ContainerState, string]{1: "NEW", 2: "RUNNING", 3: "COMPLETE"}

// NewContainerState converts the state of an [api.Container].
func NewContainerState(state string) ContainerState { return containerStates.number(state) }

// ExecutionType says whether a container's resources are set aside for it.
type ExecutionType int32

// The execution types. rmserver grants only the first.
const (
	Guaranteed    ExecutionType = 1
	Opportunistic ExecutionType = 2
)
