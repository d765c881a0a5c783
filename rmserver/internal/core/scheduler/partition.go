package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// partition is the nodes that carry one label. Every limit is computed for each
// partition apart, so each has its own tree of shares.
type partition struct {
	label       string
	total, free api.Size
	held        api.Size // the part of free that is on reserved nodes
	index       nodeIndex
	racks       map[string][]*Node
	shapes      []shape  // the sizes that its nodes come in
	shares      []*share // in the order of Scheduler.queues
	memoryOnly  bool
	stale       bool // guarantees and maximums must be computed again
}

type shape struct {
	size  api.Size
	nodes int
}

func newPartition(label string) *partition {
	return &partition{label: label, racks: map[string][]*Node{}}
}

func (p *partition) root() *share { return p.shares[0] }

func (p *partition) unused() bool {
	r := p.root()
	return len(p.index.nodes) == 0 && r.allocated.count == 0 && r.pending.count == 0
}

func (p *partition) join(n *Node) {
	n.partition = p
	p.index.add(n)
	p.racks[n.spec.Rack] = append(p.racks[n.spec.Rack], n)
	p.count(n, 1)
}

func (p *partition) leave(n *Node) {
	n.partition = nil
	p.index.remove(n)
	rack := slices.DeleteFunc(p.racks[n.spec.Rack], func(other *Node) bool { return other == n })
	if p.racks[n.spec.Rack] = rack; len(rack) == 0 {
		delete(p.racks, n.spec.Rack)
	}
	p.count(n, -1)
}

func (p *partition) count(n *Node, sign int) {
	p.total, p.free, p.stale = add(p.total, times(n.spec.Size, sign)), add(p.free, times(n.free(), sign)), true
	i := slices.IndexFunc(p.shapes, func(s shape) bool { return s.size == n.spec.Size })
	if i < 0 {
		i, p.shapes = len(p.shapes), append(p.shapes, shape{size: n.spec.Size})
	}
	if p.shapes[i].nodes += sign; p.shapes[i].nodes == 0 {
		p.shapes = slices.Delete(p.shapes, i, i+1)
	}
}

// couldHold reports whether some node, once empty, has room for need.
func (p *partition) couldHold(need api.Size) bool {
	return slices.ContainsFunc(p.shapes, func(s shape) bool { return fits(need, s.size) })
}

// nearestShape returns the size of the node that comes closest to holding size:
// of those with enough memory the one with most vcores, or else the one with most memory.
func (p *partition) nearestShape(size api.Size) api.Size {
	var best api.Size
	for _, s := range p.shapes {
		if best.MemoryMB < size.MemoryMB && s.size.MemoryMB > best.MemoryMB ||
			s.size.MemoryMB >= size.MemoryMB && s.size.VCores > best.VCores {
			best = s.size
		}
	}
	return best
}

// fraction returns the part of the partition that size is, in the resource of
// which it is the largest part, and whether that is memory.
func (p *partition) fraction(size api.Size) (part float64, memory bool) {
	return p.dominant(float64(size.MemoryMB), float64(size.VCores))
}

func (p *partition) dominant(memoryMB, vcores float64) (part float64, memory bool) {
	m, v := memoryMB/float64(max(p.total.MemoryMB, 1)), vcores/float64(max(p.total.VCores, 1))
	if p.memoryOnly || m >= v {
		return m, true
	}
	return v, false
}

func (p *partition) part(size api.Size) float64 {
	part, _ := p.fraction(size)
	return part
}

// larger and smaller choose between whole sizes, as Hadoop's calculators do.
func (p *partition) larger(a, b api.Size) api.Size {
	if p.part(a) >= p.part(b) {
		return a
	}
	return b
}

func (p *partition) smaller(a, b api.Size) api.Size {
	if p.part(a) <= p.part(b) {
		return a
	}
	return b
}

// over gives the numbers of a limit that counts the dominant resource of measured.
func (p *partition) over(measured, size, used, limit api.Size) api.Shortfall {
	_, memory := p.fraction(measured)
	return numbers(memory, size, used, scale(p.total, p.part(limit), roundDown))
}
