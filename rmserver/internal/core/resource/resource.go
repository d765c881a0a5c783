// Package resource is the core's arithmetic on memory and vcores.
//
// A [Vector] is an array with one element for each [Type], so it is comparable and
// can be a map key. It is neither sent nor stored: convert at the edge, with
// [FromSize] and [Vector.Size] for the wire, and with package record for the store.
package resource

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Type is one kind of resource, and an index into a [Vector].
type Type int

// The types of resources.
const (
	Memory Type = iota // in MB
	VCores

	NumTypes
)

var types = [NumTypes]struct{ name, unit string }{
	Memory: {api.ResourceMemory, "MB"},
	VCores: {api.ResourceVCores, "vcores"},
}

// Name returns the name of t in an [api.Shortfall].
func (t Type) Name() string { return types[t].name }

// Unit returns the word that follows an amount of t in a message.
func (t Type) Unit() string { return types[t].unit }

// FromSize converts from the wire.
func FromSize(s api.Size) Vector { return Vector{Memory: s.MemoryMB, VCores: s.VCores} }

// Size converts for the wire.
func (v Vector) Size() api.Size { return api.Size{MemoryMB: v[Memory], VCores: v[VCores]} }

// String describes v for a message.
func (v Vector) String() string { return v.Size().String() }

// In returns the part of a queue's capacity that is about t.
func (t Type) In(c api.Capacity) api.Amount {
	return [NumTypes]api.Amount{Memory: c.Memory, VCores: c.VCores}[t]
}
