package scheduler

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

var unlimited = resource.Unlimited()

// RoundUp returns the size of the container that a request gets.
func (s *Scheduler) RoundUp(size resource.Vector) resource.Vector {
	return size.RoundUpTo(s.minAllocation)
}

// need returns size as it is compared with limits and free resources. If only memory
// counts, the other resources are so far below zero that they fit anywhere.
func (s *Scheduler) need(size resource.Vector) resource.Vector {
	return enforced(size, s.conf.MemoryOnly)
}

func enforced(size resource.Vector, memoryOnly bool) resource.Vector {
	if memoryOnly {
		for t := resource.Memory + 1; t < resource.NumTypes; t++ {
			size[t] = -resource.Infinite
		}
	}
	return size
}

// lacking returns the resource to report when size has been refused: the first
// that does not fit in available, or else the last.
func lacking(size, available resource.Vector) resource.Type {
	if t, over := size.Exceeds(available); over {
		return t
	}
	return resource.NumTypes - 1
}

// shortfall gives the numbers of the resource in which size does not fit beside used.
func shortfall(size, used, limit resource.Vector) api.Shortfall {
	return shortfallOf(lacking(size, limit.Sub(used)), size, used, limit)
}

func shortfallOf(t resource.Type, size, used, limit resource.Vector) api.Shortfall {
	return api.Shortfall{Resource: t.Name(), Asked: size[t], Used: used[t], Limit: limit[t]}
}

// formatShortfall writes the numbers of a shortfall with their unit.
func formatShortfall(s api.Shortfall) (asked, used, limit string) {
	unit := s.Resource // which may also be applications or nodes
	for t := range resource.NumTypes {
		if t.Name() == s.Resource {
			unit = t.Unit()
		}
	}
	format := func(n int64) string {
		if n == 1 {
			return "1 " + strings.TrimSuffix(unit, "s")
		}
		return fmt.Sprintf("%d %s", n, unit)
	}
	return format(s.Asked), format(s.Used), format(s.Limit)
}
