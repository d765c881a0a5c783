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
	nodeKinds    []nodeKind
	reservedBy   map[string]int // how many nodes are reserved for each user
	shares       []*share       // in the order of Scheduler.queues
	memoryOnly   bool
	stale        bool // guarantees and maximums must be computed again
}

// nodeKind counts a partition's nodes that are alike.
type nodeKind struct {
	size  resource.Vector
	lacks Features
	count int
}

func (k nodeKind) accepts(app *App) bool { return app.needs&k.lacks == 0 }

func newPartition(label string) *partition {
	return &partition{label: label, racks: map[string][]*Node{}, reservedBy: map[string]int{}}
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
	i := slices.IndexFunc(p.nodeKinds, func(k nodeKind) bool { return k.size == n.spec.Size && k.lacks == n.spec.Lacks })
	if i < 0 {
		i = len(p.nodeKinds)
		p.nodeKinds = append(p.nodeKinds, nodeKind{size: n.spec.Size, lacks: n.spec.Lacks})
	}
	p.nodeKinds[i].count += sign
	if p.nodeKinds[i].count == 0 {
		p.nodeKinds = slices.Delete(p.nodeKinds, i, i+1)
	}
}

// unreservedFree returns what is free on the nodes that are not reserved.
func (p *partition) unreservedFree() resource.Vector { return p.free.Sub(p.reservedFree) }

// couldHold reports whether some node would take an ask, once that node is empty.
func (p *partition) couldHold(ask *Ask) bool {
	need := ask.need()
	if ask.excludesAny() {
		return slices.ContainsFunc(p.index.nodes, func(n *Node) bool { return ask.mayUse(n) && need.FitsIn(n.spec.Size) })
	}
	return slices.ContainsFunc(p.nodeKinds, func(k nodeKind) bool { return k.accepts(ask.app) && need.FitsIn(k.size) })
}

// countNodesFor counts the nodes that take an application's containers.
func (p *partition) countNodesFor(app *App) (count int) {
	for _, k := range p.nodeKinds {
		if k.accepts(app) {
			count += k.count
		}
	}
	return count
}

// allLack reports whether no node has a feature.
func (p *partition) allLack(feature Features) bool {
	return !slices.ContainsFunc(p.nodeKinds, func(k nodeKind) bool { return k.lacks&feature == 0 })
}

// closestNodeSize returns the size of the node that comes closest to holding an ask: of
// those with enough memory the one with most vcores, or else the one with most memory.
func (p *partition) closestNodeSize(ask *Ask) resource.Vector {
	const memory, vcores = resource.Memory, resource.VCores
	var best resource.Vector
	size := ask.spec.Size
	for _, k := range p.nodeKinds {
		closer := best[memory] < size[memory] && k.size[memory] > best[memory] ||
			k.size[memory] >= size[memory] && k.size[vcores] > best[vcores]
		if closer && k.accepts(ask.app) {
			best = k.size
		}
	}
	return best
}

// enforces reports whether a resource limits anything. One that does not is only reported.
func (p *partition) enforces(t resource.Type) bool { return t == resource.Memory || !p.memoryOnly }

// dominant returns the largest fraction of the partition that amounts has of any
// enforced resource, and which resource that is.
func (p *partition) dominant(amounts resource.Fractional) (float64, resource.Type) {
	return p.dominantOf(amounts, p.total)
}

// dominantOf is [partition.dominant] for another total.
func (p *partition) dominantOf(amounts resource.Fractional, total resource.Vector) (float64, resource.Type) {
	var largest float64
	var dominant resource.Type
	for t := range resource.NumTypes {
		fraction := amounts[t] / float64(max(total[t], 1))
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
