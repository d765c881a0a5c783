package tfutil

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// WaitTimes holds the attributes that the wait times of an application and of a queue have in common.
type WaitTimes struct {
	AMWaitMs        types.Int64     `tfsdk:"am_wait_ms"`
	ContainerWaitMs types.Int64     `tfsdk:"container_wait_ms"`
	BySize          []sizeWaitTimes `tfsdk:"by_size"`
}

type sizeWaitTimes struct {
	MemoryMB        int64       `tfsdk:"memory_mb"`
	VCores          int64       `tfsdk:"vcores"`
	AMWaitMs        types.Int64 `tfsdk:"am_wait_ms"`
	ContainerWaitMs types.Int64 `tfsdk:"container_wait_ms"`
}

// WaitTimesOf converts a server's report. What the server cannot know is null.
func WaitTimesOf(w api.Wait) WaitTimes {
	f := WaitTimes{Int64OrNull(w.AMWaitMs), Int64OrNull(w.ContainerWaitMs), make([]sizeWaitTimes, len(w.BySize))}
	if len(w.BySize) == 0 && w.ContainerWaitMs < 0 {
		f.BySize = nil
	}
	for i, s := range w.BySize {
		f.BySize[i] = sizeWaitTimes{s.Size.MemoryMB, s.Size.VCores, Int64OrNull(s.AMWaitMs), Int64OrNull(s.ContainerWaitMs)}
	}
	return f
}

// WithWaitTimes adds the attributes of [WaitTimes] to others.
func WithWaitTimes(others map[string]schema.Attribute) map[string]schema.Attribute {
	others["am_wait_ms"] = ComputedInt64("Milliseconds from the start of an attempt to the allocation of its first container, " +
		"which holds the master or the first instance. Time held back by a limit counts. Null if it cannot be known. " +
		"On Hadoop it is an upper bound, from the submission to the launch, and is known only for the first attempt.")
	others["container_wait_ms"] = ComputedInt64("Milliseconds that all other containers were pending, added up: three that wait " +
		"for 10 s add 30 s. Null if it cannot be known, as on Hadoop.")
	others["by_size"] = schema.ListNestedAttribute{
		MarkdownDescription: "Both figures by the size of the container, smallest first. Null on Hadoop.",
		Computed:            true,
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"memory_mb":         ComputedInt64("The container's memory, in megabytes."),
			"vcores":            ComputedInt64("The container's virtual cores."),
			"am_wait_ms":        ComputedInt64("The part of `am_wait_ms` that was for this size."),
			"container_wait_ms": ComputedInt64("The part of `container_wait_ms` that was for this size."),
		}},
	}
	return others
}
