package queueconf

import (
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// totalTolerance is how far Hadoop lets percentages miss 100, so that thirds can be written.
const totalTolerance = 0.05

// Sibling is one queue's capacity on one partition.
type Sibling struct {
	Path     string
	Capacity api.Capacity
}

// Siblings are the children of one parent. Unless [Hadoop.MixesModes], Hadoop requires
// after every change that their capacities have one mode, and that percentages total 100.
type Siblings []Sibling

// Example returns the last sibling whose capacity uses mode. A capacity of 0% has no mode.
func (s Siblings) Example(mode api.CapacityMode) (Sibling, bool) {
	for _, sibling := range slices.Backward(s) {
		c := sibling.Capacity
		if c != (api.Capacity{}) && (c.Memory.Mode == mode || c.VCores.Mode == mode) {
			return sibling, true
		}
	}
	return Sibling{}, false
}

func (s Siblings) uses(mode api.CapacityMode) bool {
	_, ok := s.Example(mode)
	return ok
}

// MixModes reports whether the capacities are not all percentages, all weights or all sizes.
func (s Siblings) MixModes() bool {
	percent, weight, absolute := s.uses(api.Percent), s.uses(api.Weight), s.uses(api.Absolute)
	return percent && weight || percent && absolute || weight && absolute
}

// Total sums the percentages, of the resource that has more of them.
func (s Siblings) Total() float64 {
	var memory, vcores Claims
	for _, sibling := range s {
		memory.Add(sibling.Capacity.Memory)
		vcores.Add(sibling.Capacity.VCores)
	}
	return math.Round(max(memory[api.Percent], vcores[api.Percent])*1e6) / 1e6
}

// Above100 reports whether the percentages total too much.
func (s Siblings) Above100() bool { return s.Total() > 100+totalTolerance }

// Below100 reports whether the capacities are all percentages and total too little.
// mayTotalZero says that a total of 0% passes too, as it does under [KeyAllowZeroSum]
// or a parent whose own capacity is 0%.
func (s Siblings) Below100(mayTotalZero bool) bool {
	if s.uses(api.Weight) || s.uses(api.Absolute) {
		return false
	}
	total := s.Total()
	return total < 100-totalTolerance && (total > totalTolerance || !mayTotalZero)
}
