package record

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Size is the stored form of a [resource.Vector].
type Size struct {
	MemoryMB int64 `json:"mb"`
	VCores   int64 `json:"vcores"`
}

// SizeOf returns v as it is stored.
func SizeOf(v resource.Vector) Size {
	return Size{MemoryMB: v[resource.Memory], VCores: v[resource.VCores]}
}

// Vector returns s as the core computes with it.
func (s Size) Vector() resource.Vector {
	return resource.Vector{resource.Memory: s.MemoryMB, resource.VCores: s.VCores}
}

// SizeFromWire returns a size from a request as it is stored.
func SizeFromWire(s api.Size) Size { return SizeOf(resource.FromSize(s)) }

// Wire returns s for a reply.
func (s Size) Wire() api.Size { return s.Vector().Size() }
