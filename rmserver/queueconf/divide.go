package queueconf

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Allotment is what a queue's capacity and maximum come to in one resource. It is not
// rounded: 40% of 2 vcores is still a guarantee.
type Allotment struct{ Guarantee, Maximum float64 }

// Claims totals the capacities of siblings in one resource, by [api.CapacityMode].
type Claims [3]float64

// Add counts one sibling's capacity.
func (c *Claims) Add(capacity api.Amount) { c[capacity.Mode] += capacity.Value }

// Division is a parent's [Allotment], divided among its children's [Claims].
type Division struct {
	perUnit [3]float64 // what one unit of each mode is worth
	maximum float64
}

// Divide shares out a parent's allotment. Absolute amounts are taken first, percentages
// apply to what is left, and weights split the rest. Claims that add up to more than
// there is are scaled down.
func (c *Claims) Divide(parent Allotment) Division {
	d := Division{maximum: parent.Maximum}
	left := parent.Guarantee
	if total := c[api.Absolute]; total > 0 {
		d.perUnit[api.Absolute] = min(1, left/total)
		left = max(left-total, 0)
	}
	d.perUnit[api.Percent] = left / max(c[api.Percent], 100)
	if total := c[api.Weight]; total > 0 {
		d.perUnit[api.Weight] = left * max(100-c[api.Percent], 0) / 100 / total
	}
	return d
}

// Allot returns the allotment of one of the children whose capacities were added.
func (d *Division) Allot(capacity, maximum api.Amount) Allotment {
	limit := d.maximum * (maximum.Value / 100)
	if maximum.Mode == api.Absolute {
		limit = min(d.maximum, maximum.Value)
	}
	return Allotment{Guarantee: min(capacity.Value*d.perUnit[capacity.Mode], limit), Maximum: limit}
}

// Allotments is a queue's [Allotment] of each resource of one partition.
type Allotments struct{ MemoryMB, VCores Allotment }

// Divide returns, by path, what the scheduler would allot to each queue of the nodes
// that have a label and together have total. A capacity that cannot be read counts as 0%.
func (p Properties) Divide(label string, total api.Size) map[string]Allotments {
	memory, vcores := float64(total.MemoryMB), float64(total.VCores)
	allotments := map[string]Allotments{api.RootQueue: {Allotment{memory, memory}, Allotment{vcores, vcores}}}
	tree := p.Tree()
	for _, parent := range tree.Subtree(api.RootQueue) {
		var memoryClaims, vcoreClaims Claims
		shares := make([]Share, len(tree[parent]))
		for i, child := range tree[parent] {
			shares[i] = p.share(child, label)
			memoryClaims.Add(shares[i].Capacity.Memory)
			vcoreClaims.Add(shares[i].Capacity.VCores)
		}
		ofMemory := memoryClaims.Divide(allotments[parent].MemoryMB)
		ofVCores := vcoreClaims.Divide(allotments[parent].VCores)
		for i, child := range tree[parent] {
			allotments[child] = Allotments{
				MemoryMB: ofMemory.Allot(shares[i].Capacity.Memory, shares[i].Maximum.Memory),
				VCores:   ofVCores.Allot(shares[i].Capacity.VCores, shares[i].Maximum.VCores),
			}
		}
	}
	return allotments
}

// share returns a queue's capacity and maximum on a label. Both are 0 if it cannot use the label.
func (p Properties) share(path, label string) Share {
	if !p.canUse(path, label) {
		return Share{}
	}
	capacity, _ := api.ParseCapacity(p.Get(path, ForLabel(label, KeyCapacity)))
	maximum, err := ParseMaximum(p.Get(path, ForLabel(label, KeyMaxCapacity)))
	if err != nil {
		maximum = fullCapacity
	}
	return Share{Capacity: capacity, Maximum: maximum}
}

func (p Properties) canUse(path, label string) bool {
	for ; label != "" && IsBelow(path, api.RootQueue); path = Parent(path) {
		if labels := p.Get(path, KeyLabels); labels != "" {
			return strings.Contains(labels, anyLabel) || slices.Contains(SplitList(labels), label)
		}
	}
	return true
}
