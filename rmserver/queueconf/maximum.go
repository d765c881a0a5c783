package queueconf

import (
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// MaximumWith returns the value of a [KeyMaxCapacity] in which one resource, named as in an [api.Shortfall], has
// another amount. The other resource keeps its own, unless the maximum is a single percentage for both.
func MaximumWith(maximum api.Capacity, resource string, amount api.Amount) string {
	switch {
	case maximum.Memory == maximum.VCores && maximum.Memory.Mode == api.Percent:
		maximum = api.Capacity{Memory: amount, VCores: amount}
	case resource == api.ResourceVCores:
		maximum.VCores = amount
	default:
		maximum.Memory = amount
	}
	// Beside an absolute amount, a resource without a limit is left out.
	switch {
	case maximum.Memory.Mode == api.Absolute && maximum.VCores == fullAmount:
		return fmt.Sprintf("[memory=%s]", maximum.Memory)
	case maximum.VCores.Mode == api.Absolute && maximum.Memory == fullAmount:
		return fmt.Sprintf("[vcores=%s]", maximum.VCores)
	}
	return maximum.ConfValue()
}
