// Package waittime accounts for the time spent waiting for containers (YARN-4314).
//
// A [Meter] holds totals up to the last change, and what has been pending since.
// So it is exact at any later time without being touched: work that still waits
// counts, and a meter that was stored with its last change loses nothing in a
// restart. The package reads no clock; times are milliseconds since the epoch.
package waittime

import (
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// maxSizes bounds a meter. Sizes after these are summed under the zero size.
const maxSizes = 64

// Meter sums pending containers × time, by size.
type Meter []record.Wait

// Pending is a number of containers of one size. AMs are the first of their attempts.
type Pending struct {
	Size            record.Size
	AMs, Containers int64
}

// Negated returns the change that undoes p.
func (p Pending) Negated() Pending { return Pending{p.Size, -p.AMs, -p.Containers} }

// Add returns the meter after a change, at now, in what is pending. It may reuse m.
func (m Meter) Add(now int64, change Pending) Meter {
	find := func(size record.Size) int {
		return slices.IndexFunc(m, func(w record.Wait) bool { return w.Size == size })
	}
	i := find(change.Size)
	if i < 0 && len(m) >= maxSizes {
		change.Size = record.Size{}
		i = find(change.Size)
	}
	if i < 0 {
		i = len(m)
		m = append(m, record.Wait{Size: change.Size})
	}
	w := &m[i]
	w.AMMs, w.ContainerMs = totals(*w, now)
	w.AMs += change.AMs
	w.Containers += change.Containers
	w.Since = now
	return m
}

func totals(w record.Wait, now int64) (amMs, containerMs int64) {
	elapsed := max(now-w.Since, 0) // the clock may have been set back
	return w.AMMs + w.AMs*elapsed, addCapped(w.ContainerMs, w.Containers, elapsed)
}

// addCapped returns sum + n × ms, or the largest number if that is more. An ApplicationMaster
// may ask for so many containers that its queue's total would otherwise turn negative within hours.
func addCapped(sum, n, ms int64) int64 {
	if ms > 0 && n > (math.MaxInt64-max(sum, 0))/ms {
		return math.MaxInt64
	}
	return sum + n*ms
}

// Sum returns what the meters read at now, together.
func Sum(now int64, meters ...Meter) api.Wait {
	sum := api.Wait{BySize: []api.SizeWait{}}
	for _, m := range meters {
		for _, w := range m {
			i, found := slices.BinarySearchFunc(sum.BySize, w.Size.Vector(), compareSize)
			if !found {
				sum.BySize = slices.Insert(sum.BySize, i, api.SizeWait{Size: w.Size.Wire()})
			}
			am, containers := totals(w, now)
			sum.AMWaitMs += am
			sum.ContainerWaitMs = addCapped(sum.ContainerWaitMs, containers, 1)
			sum.BySize[i].AMWaitMs += am
			sum.BySize[i].ContainerWaitMs = addCapped(sum.BySize[i].ContainerWaitMs, containers, 1)
		}
	}
	return sum
}

func compareSize(w api.SizeWait, size resource.Vector) int {
	have := resource.FromSize(w.Size)
	return slices.Compare(have[:], size[:])
}
