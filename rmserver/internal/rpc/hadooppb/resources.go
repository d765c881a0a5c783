package hadooppb

import (
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Hadoop's names of the two resources that rmserver schedules.
const (
	MemoryResource = "memory-mb"
	VCoresResource = "vcores"
)

// Resource is an amount of memory, in MB, and of vcores.
type Resource struct {
	Memory       int64 `pb:"1"`
	VirtualCores int32 `pb:"2"`
	// ResourceValueMap repeats the two, and adds others such as GPUs. A reply needs none.
	ResourceValueMap []ResourceInformation `pb:"3"`
}

// ResourceInformation is an amount of one resource.
type ResourceInformation struct {
	Key   string `pb:"1"`
	Value int64  `pb:"2"`
}

// NewResource converts a size. It cuts a sum of vcores that Java's int cannot hold.
func NewResource(size api.Size) Resource {
	return Resource{Memory: size.MemoryMB, VirtualCores: int32(min(size.VCores, math.MaxInt32))}
}

// API converts the amount. It refuses one that includes a resource which rmserver does not schedule.
func (r Resource) API() (api.Size, error) {
	for _, other := range r.ResourceValueMap {
		if other.Key != MemoryResource && other.Key != VCoresResource && other.Value != 0 {
			return api.Size{}, unsupported("rmserver schedules memory and vcores, and not %.100q; "+
				"leave it out, and reach the nodes that have it by a node label", other.Key)
		}
	}
	return api.Size{MemoryMB: r.Memory, VCores: int64(r.VirtualCores)}, nil
}

// ResourceTypeInfo describes a resource that the cluster schedules.
type ResourceTypeInfo struct {
	Name  string        `pb:"1"`
	Units string        `pb:"2"`
	Type  ResourceTypes `pb:"3"`
}

// ResourceTypes has one value, 0, for a resource that can be counted.
type ResourceTypes int32

// ScheduledResources returns the resources that rmserver schedules.
func ScheduledResources() []ResourceTypeInfo {
	return []ResourceTypeInfo{{Name: MemoryResource, Units: "Mi"}, {Name: VCoresResource}}
}

// Priority orders applications, higher first, or the asks of one application, lower first.
type Priority struct {
	Priority int32 `pb:"1"`
}

// AnyLocation is the name of the [ResourceRequest] that holds for every node.
const AnyLocation = "*"

// ResourceRequest asks for containers on a host, on a rack or at [AnyLocation].
type ResourceRequest struct {
	Priority     Priority `pb:"1"`
	ResourceName string   `pb:"2"`
	Capability   Resource `pb:"3"`
	// NumContainers is how many are still wanted. It replaces the last number.
	NumContainers        int32                 `pb:"4"`
	RelaxLocality        *bool                 `pb:"5"`
	NodeLabelExpression  *string               `pb:"6"`
	ExecutionTypeRequest *ExecutionTypeRequest `pb:"7"`
	AllocationRequestID  *int64                `pb:"8"`
}

// Relaxed reports whether the containers may be placed at this location, and not only at the narrower ones.
func (r *ResourceRequest) Relaxed() bool { return valueOr(r.RelaxLocality, true) }

// RequestID returns the id that the ApplicationMaster chose, or -1.
func (r *ResourceRequest) RequestID() int64 { return valueOr(r.AllocationRequestID, -1) }

// ExecutionTypeRequest says which kind of container is wanted.
type ExecutionTypeRequest struct {
	ExecutionType        ExecutionType `pb:"1"`
	EnforceExecutionType bool          `pb:"2"`
}

func valueOr[T any](optional *T, fallback T) T {
	if optional == nil {
		return fallback
	}
	return *optional
}

func unsupported(format string, args ...any) error {
	return api.Errorf(api.CodeUnsupported, "", format, args...)
}
