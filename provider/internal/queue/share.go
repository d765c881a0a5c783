package queue

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// room is memory and vcores before rounding: 40% of 2 vcores is still a guarantee.
type room struct{ memoryMB, vcores float64 }

func roomOf(s api.Size) room { return room{float64(s.MemoryMB), float64(s.VCores)} }

// rounded keeps what String shows, so that two rooms differ only if a reader can see it.
func (r room) rounded() room { return room{math.Round(r.memoryMB), math.Round(r.vcores*100) / 100} }

// lacks reports whether r has less than other of either resource.
func (r room) lacks(other room) bool { return r.memoryMB < other.memoryMB || r.vcores < other.vcores }

func (r room) String() string {
	if r.vcores == 1 {
		return formatNumber(r.memoryMB) + " MB and 1 vcore"
	}
	return fmt.Sprintf("%s MB and %s vcores", formatNumber(r.memoryMB), formatNumber(r.vcores))
}

// queueShare is what a queue's capacity and maximum come to on one partition.
type queueShare struct{ guarantee, maximum room }

// shares works out each queue's share of the nodes that have a label and
// together have total. It follows the scheduler, which reports only on the
// configuration in force.
func (s storedConf) shares(label string, total api.Size) map[string]queueShare {
	prefix := ""
	if label != "" {
		prefix = keyLabels + "." + label + "."
	}
	shares := map[string]queueShare{}
	var divide func(parent string, own queueShare)
	divide = func(parent string, own queueShare) {
		shares[parent] = queueShare{own.guarantee.rounded(), own.maximum.rounded()}
		children := s.children[parent]
		memory, vcores := make([]claim, len(children)), make([]claim, len(children))
		for i, child := range children {
			if !s.canUse(child, label) {
				continue
			}
			capacity, _ := api.ParseCapacity(s.keys[child][prefix+keyCapacity]) // absent is 0%
			limit, err := parseMaxCapacity(s.keys[child][prefix+keyMaxCapacity])
			if err != nil {
				limit = wholeCapacity
			}
			memory[i], vcores[i] = claim{capacity.Memory, limit.Memory}, claim{capacity.VCores, limit.VCores}
		}
		memoryMB, maxMB := settleClaims(memory, own.guarantee.memoryMB, own.maximum.memoryMB)
		cores, maxCores := settleClaims(vcores, own.guarantee.vcores, own.maximum.vcores)
		for i, child := range children {
			divide(child, queueShare{room{memoryMB[i], cores[i]}, room{maxMB[i], maxCores[i]}})
		}
	}
	divide(api.RootQueue, queueShare{roomOf(total), roomOf(total)})
	return shares
}

// claim is what one queue asks of its parent, of one resource.
type claim struct{ capacity, limit api.Amount }

// settleClaims divides a parent's guarantee and maximum among its children.
// Sizes are taken first, percentages apply to what is left, and weights split
// the rest. Claims on more than there is are scaled down.
func settleClaims(claims []claim, guarantee, maximum float64) (guarantees, maximums []float64) {
	claimed := map[api.CapacityMode]float64{}
	for _, c := range claims {
		claimed[c.capacity.Mode] += c.capacity.Value
	}
	left := max(guarantee-claimed[api.Absolute], 0)
	pool := map[api.CapacityMode]float64{
		api.Absolute: guarantee - left,
		api.Percent:  left * min(claimed[api.Percent], 100) / 100,
		api.Weight:   left * max(100-claimed[api.Percent], 0) / 100,
	}
	for _, c := range claims {
		most := maximum * c.limit.Value / 100
		if c.limit.Mode == api.Absolute {
			most = min(maximum, c.limit.Value)
		}
		var least float64
		if c.capacity.Value > 0 {
			least = pool[c.capacity.Mode] * c.capacity.Value / claimed[c.capacity.Mode]
		}
		guarantees, maximums = append(guarantees, min(least, most)), append(maximums, most)
	}
	return guarantees, maximums
}

// canUse reports whether a queue may run containers on the nodes with a label.
func (s storedConf) canUse(queue, label string) bool {
	for ; label != "" && isBelow(queue, api.RootQueue); queue = parentOf(queue) {
		if own, ok := s.keys[queue][keyLabels]; ok {
			return strings.Contains(own, "*") || slices.Contains(splitList(own), label)
		}
	}
	return true
}
