package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// partition is the nodes that carry one label. Every limit is computed for each
// partition separately, so each has its own tree of shares.
type partition struct {
	label        string
	total, free  resource.Vector
	reservedFree resource.Vector // the part of free that is on reserved nodes
	index        nodeIndex
	racks        map[string][]*Node
	nodeSizes    []nodeSize
	shares       []*share // in the order of Scheduler.queues
	memoryOnly   bool
	stale        bool // guarantees and maximums must be computed again
}

// nodeSize counts a partition's nodes of one size.
type nodeSize struct {
	size  resource.Vector
	count int
}

func newPartition(label string) *partition {
	return &partition{label: label, racks: map[string][]*Node{}}
}

func (p *partition) root() *share { return p.shares[0] }

func (p *partition) unused() bool {
	r := p.root()
	return len(p.index.nodes) == 0 && r.allocated.count == 0 && r.pending.count == 0
}

func (p *partition) addNode(n *Node) {
	n.partition = p
	p.index.add(n)
	p.racks[n.spec.Rack] = append(p.racks[n.spec.Rack], n)
	p.countNode(n, 1)
}

func (p *partition) removeNode(n *Node) {
	n.partition = nil
	p.index.remove(n)
	rack := n.spec.Rack
	p.racks[rack] = slices.DeleteFunc(p.racks[rack], func(other *Node) bool { return other == n })
	if len(p.racks[rack]) == 0 {
		delete(p.racks, rack)
	}
	p.countNode(n, -1)
}

func (p *partition) countNode(n *Node, sign int) {
	p.total.Accumulate(n.spec.Size, sign)
	p.free.Accumulate(n.free, sign)
	p.stale = true
	i := slices.IndexFunc(p.nodeSizes, func(s nodeSize) bool { return s.size == n.spec.Size })
	if i < 0 {
		i = len(p.nodeSizes)
		p.nodeSizes = append(p.nodeSizes, nodeSize{size: n.spec.Size})
	}
	p.nodeSizes[i].count += sign
	if p.nodeSizes[i].count == 0 {
		p.nodeSizes = slices.Delete(p.nodeSizes, i, i+1)
	}
}

// unreservedFree returns what is free on the nodes that are not reserved.
func (p *partition) unreservedFree() resource.Vector { return p.free.Sub(p.reservedFree) }

// couldHold reports whether need would fit on some node, once that is empty.
func (p *partition) couldHold(need resource.Vector) bool {
	return slices.ContainsFunc(p.nodeSizes, func(s nodeSize) bool { return need.FitsIn(s.size) })
}

// closestNodeSize returns the size of the node that comes closest to holding size: of
// those with enough memory the one with most vcores, or else the one with most memory.
func (p *partition) closestNodeSize(size resource.Vector) resource.Vector {
	const memory, vcores = resource.Memory, resource.VCores
	var best resource.Vector
	for _, s := range p.nodeSizes {
		if best[memory] < size[memory] && s.size[memory] > best[memory] ||
			s.size[memory] >= size[memory] && s.size[vcores] > best[vcores] {
			best = s.size
		}
	}
	return best
}

// enforces reports whether a resource limits anything. One that does not is only reported.
func (p *partition) enforces(t resource.Type) bool { return t == resource.Memory || !p.memoryOnly }

// dominant returns the largest fraction of the partition that amounts has of any
// enforced resource, and which resource that is.
func (p *partition) dominant(amounts resource.Fractional) (float64, resource.Type) {
	var largest float64
	var dominant resource.Type
	for t := range resource.NumTypes {
		fraction := amounts[t] / float64(max(p.total[t], 1))
		if t == 0 || fraction > largest && p.enforces(t) {
			largest, dominant = fraction, t
		}
	}
	return largest, dominant
}

// fraction returns the fraction of the partition that size is, in its dominant resource.
func (p *partition) fraction(size resource.Vector) float64 {
	fraction, _ := p.dominant(size.Fractional())
	return fraction
}

// larger and smaller choose one of two whole vectors by their dominant resources, as Hadoop's calculators do.
func (p *partition) larger(a, b resource.Vector) resource.Vector {
	if p.fraction(a) >= p.fraction(b) {
		return a
	}
	return b
}

func (p *partition) smaller(a, b resource.Vector) resource.Vector {
	if p.fraction(a) <= p.fraction(b) {
		return a
	}
	return b
}

// dominantShortfall gives the numbers of a limit that counts the dominant resource of measured.
func (p *partition) dominantShortfall(measured, size, used, limit resource.Vector) api.Shortfall {
	_, t := p.dominant(measured.Fractional())
	return shortfallOf(t, size, used, p.total.Scale(p.fraction(limit), resource.Floor))
}
