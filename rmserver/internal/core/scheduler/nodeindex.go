package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// nodeIndex finds a node for a container without looking at most of the others.
// It is a tournament tree over the available nodes: those that are not reserved and
// can still take a container of the minimum size.
type nodeIndex struct {
	nodes   []*Node
	tree    []bounds // 1 is the root; the nodes' own entries fill the second half
	minimum resource.Vector
}

// bounds holds the largest amounts among some available nodes, and zero if there are none.
type bounds struct {
	free, total resource.Vector
	features    Features // that at least one of the nodes has
}

func (b *bounds) empty() bool { return b.total[resource.Memory] == 0 }

// merge sets b to cover its two children, and reports whether that changed it. It works
// in place, since it runs for every level of the tree at each allocation and release.
func (b *bounds) merge(left, right *bounds) (changed bool) {
	features := left.features | right.features
	changed = features != b.features
	b.features = features
	for t := range resource.NumTypes {
		free, total := max(left.free[t], right.free[t]), max(left.total[t], right.total[t])
		changed = changed || free != b.free[t] || total != b.total[t]
		b.free[t], b.total[t] = free, total
	}
	return changed
}

func (x *nodeIndex) anyAvailable() bool { return !x.tree[1].empty() }

// mostFree returns, of each resource, the most that any available node has free.
func (x *nodeIndex) mostFree() resource.Vector { return x.tree[1].free }

func (x *nodeIndex) available(n *Node) bool { return n.reservation == nil && x.minimum.FitsIn(n.free) }

func (x *nodeIndex) rebuild(minimum resource.Vector) {
	width := 1
	for width < len(x.nodes) {
		width *= 2
	}
	x.tree, x.minimum = make([]bounds, 2*width), minimum
	for slot := range x.nodes {
		x.update(slot)
	}
}

func (x *nodeIndex) add(n *Node) {
	n.slot = len(x.nodes)
	x.nodes = append(x.nodes, n)
	if len(x.nodes) > len(x.tree)/2 {
		x.rebuild(x.minimum)
	}
	x.update(n.slot)
}

func (x *nodeIndex) remove(n *Node) {
	last := len(x.nodes) - 1
	x.nodes[n.slot] = x.nodes[last]
	x.nodes[n.slot].slot = n.slot
	x.nodes = slices.Delete(x.nodes, last, last+1)
	x.update(n.slot)
	x.update(last)
}

// update must follow every change to the node in a slot.
func (x *nodeIndex) update(slot int) {
	i := len(x.tree)/2 + slot
	x.tree[i] = bounds{}
	if slot < len(x.nodes) && x.available(x.nodes[slot]) {
		n := x.nodes[slot]
		x.tree[i] = bounds{n.free, n.spec.Size, ^n.spec.Lacks}
	}
	for i > 1 && x.tree[i/2].merge(&x.tree[i], &x.tree[i^1]) {
		i /= 2
	}
}

// nodeQuery is what a node must have. The zero value matches every available node.
type nodeQuery struct {
	free, total resource.Vector
	features    Features
	accept      func(*Node) bool // nil accepts all
}

// find returns an available node that matches, or nil. It prefers the most free
// memory, which spreads work over the nodes.
func (x *nodeIndex) find(q *nodeQuery) *Node { return x.search(1, q) }

// freeNode returns an available node that would take the ask now, whatever its locations, or nil.
func (a *Ask) freeNode() *Node {
	return a.share.partition.index.find(&nodeQuery{free: a.need(), features: a.app.needs, accept: a.allows})
}

func (x *nodeIndex) search(i int, q *nodeQuery) *Node {
	if b := &x.tree[i]; b.empty() || !q.free.FitsIn(b.free) || !q.total.FitsIn(b.total) || q.features&^b.features != 0 {
		return nil
	}
	if i >= len(x.tree)/2 {
		if n := x.nodes[i-len(x.tree)/2]; q.accept == nil || q.accept(n) {
			return n
		}
		return nil
	}
	first := 2 * i
	if x.tree[first+1].free[resource.Memory] > x.tree[first].free[resource.Memory] {
		first++
	}
	if n := x.search(first, q); n != nil {
		return n
	}
	return x.search(first^1, q)
}
