package scheduler

import (
	"math"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// vast is more than any cluster has, yet safe to add to and subtract from.
const vast = math.MaxInt64 / 4

var unbounded = api.Size{MemoryMB: vast, VCores: vast}

func add(a, b api.Size) api.Size {
	return api.Size{MemoryMB: a.MemoryMB + b.MemoryMB, VCores: a.VCores + b.VCores}
}

func sub(a, b api.Size) api.Size { return add(a, times(b, -1)) }

func times(a api.Size, n int) api.Size {
	return api.Size{MemoryMB: a.MemoryMB * int64(n), VCores: a.VCores * int64(n)}
}

func least(a, b api.Size) api.Size {
	return api.Size{MemoryMB: min(a.MemoryMB, b.MemoryMB), VCores: min(a.VCores, b.VCores)}
}

func most(a, b api.Size) api.Size {
	return api.Size{MemoryMB: max(a.MemoryMB, b.MemoryMB), VCores: max(a.VCores, b.VCores)}
}

func atLeastZero(a api.Size) api.Size { return most(a, api.Size{}) }

// slack absorbs the error of floating point before rounding, so that 30% of 10 is 3.
const slack = 1e-6

func roundDown(x float64) int64 { return int64(min(math.Floor(x+slack), vast)) }
func roundUp(x float64) int64   { return int64(min(math.Ceil(x-slack), vast)) }

func scale(a api.Size, by float64, round func(float64) int64) api.Size {
	return api.Size{MemoryMB: round(float64(a.MemoryMB) * by), VCores: round(float64(a.VCores) * by)}
}

// toMultiple rounds each amount to a multiple of unit's.
func toMultiple(a, unit api.Size, round func(float64) int64) api.Size {
	return api.Size{
		MemoryMB: round(float64(a.MemoryMB)/float64(unit.MemoryMB)) * unit.MemoryMB,
		VCores:   round(float64(a.VCores)/float64(unit.VCores)) * unit.VCores,
	}
}

// RoundUp returns the size of the container that a request gets.
func (s *Scheduler) RoundUp(size api.Size) api.Size {
	// In whole numbers: the slack of [roundUp] would make a small request under a vast minimum 0.
	up := func(n, unit int64) int64 { return (n + unit - 1) / unit * unit }
	unit := s.conf.MinAllocation
	return api.Size{MemoryMB: up(size.MemoryMB, unit.MemoryMB), VCores: up(size.VCores, unit.VCores)}
}

// need returns size in the form that [fits] takes: without the vcores, if they do not count.
func (s *Scheduler) need(size api.Size) api.Size {
	if s.conf.MemoryOnly {
		size.VCores = -vast
	}
	return size
}

func fits(need, room api.Size) bool {
	return need.MemoryMB <= room.MemoryMB && need.VCores <= room.VCores
}

// shortfall gives the numbers of the resource in which size does not fit beside used.
func shortfall(size, used, limit api.Size) api.Shortfall {
	return numbers(used.MemoryMB+size.MemoryMB > limit.MemoryMB, size, used, limit)
}

func numbers(memory bool, size, used, limit api.Size) api.Shortfall {
	if memory {
		return api.Shortfall{Resource: api.ResourceMemory, Asked: size.MemoryMB, Used: used.MemoryMB, Limit: limit.MemoryMB}
	}
	return api.Shortfall{Resource: api.ResourceVCores, Asked: size.VCores, Used: used.VCores, Limit: limit.VCores}
}
