package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NodeSpec describes a node.
type NodeSpec struct {
	Rack, Label string
	Size        api.Size
	// Closed takes the node out of its partition. Its containers still count
	// against their queues.
	Closed bool
}

// Node is a machine that holds containers.
type Node struct {
	name        string
	spec        NodeSpec
	used        api.Size
	reservation *Ask       // closes the node to every other ask
	partition   *partition // nil while the node is closed
	slot        int        // in the partition's index
}

// Name returns the node's name.
func (n *Node) Name() string { return n.name }

// Used returns what the node's containers hold.
func (n *Node) Used() api.Size { return n.used }

// ReservedFor returns the application that the node is held for, or nil.
func (n *Node) ReservedFor() *App {
	if n.reservation == nil {
		return nil
	}
	return n.reservation.app
}

func (n *Node) free() api.Size { return atLeastZero(sub(n.spec.Size, n.used)) }

// SetNode adds a node, or changes the one of that name.
func (s *Scheduler) SetNode(name string, spec NodeSpec) *Node {
	n := s.nodes[name]
	if n == nil {
		n = &Node{name: name}
		s.nodes[name] = n
	} else if n.spec == spec {
		return n
	}
	s.withdraw(n)
	if n.spec = spec; !spec.Closed {
		s.partition(spec.Label).join(n)
	}
	return n
}

// RemoveNode forgets a node that holds no container.
func (s *Scheduler) RemoveNode(n *Node) {
	s.withdraw(n)
	delete(s.nodes, n.name)
}

func (s *Scheduler) withdraw(n *Node) {
	if n.reservation != nil {
		s.unreserve(n)
	}
	if n.partition != nil {
		n.partition.leave(n)
	}
}

// occupy changes what the node's containers hold.
func (n *Node) occupy(by api.Size) {
	before := n.free()
	n.used = add(n.used, by)
	if p := n.partition; p != nil {
		p.free = add(p.free, sub(n.free(), before))
		if n.reservation != nil {
			p.held = add(p.held, sub(n.free(), before))
		}
		p.index.update(n.slot)
	}
}

// nodeIndex finds a node for a container without looking at most of the others.
// It is a tournament tree over the open nodes: those that are not reserved and
// have room for the smallest container.
type nodeIndex struct {
	nodes    []*Node
	tree     []bounds // 1 is the root; the nodes' own entries fill the second half
	smallest api.Size
}

// bounds holds the largest amounts among some open nodes, and zero if there are none.
type bounds struct{ free, total api.Size }

func (x *nodeIndex) anyOpen() bool { return x.tree[1].total.MemoryMB > 0 }

func (x *nodeIndex) open(n *Node) bool { return n.reservation == nil && fits(x.smallest, n.free()) }

func (x *nodeIndex) rebuild(smallest api.Size) {
	width := 1
	for width < len(x.nodes) {
		width *= 2
	}
	x.tree, x.smallest = make([]bounds, 2*width), smallest
	for slot := range x.nodes {
		x.update(slot)
	}
}

func (x *nodeIndex) add(n *Node) {
	n.slot, x.nodes = len(x.nodes), append(x.nodes, n)
	if len(x.nodes) > len(x.tree)/2 {
		x.rebuild(x.smallest)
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

func (x *nodeIndex) update(slot int) {
	var b bounds
	if slot < len(x.nodes) && x.open(x.nodes[slot]) {
		b = bounds{x.nodes[slot].free(), x.nodes[slot].spec.Size}
	}
	for i := len(x.tree)/2 + slot; i > 0 && x.tree[i] != b; i /= 2 {
		x.tree[i] = b
		other := x.tree[i^1]
		b = bounds{most(b.free, other.free), most(b.total, other.total)}
	}
}

// find returns an open node with that much free and that much in all, or nil. It
// leans toward the most free memory, which spreads work over the nodes.
func (x *nodeIndex) find(free, total api.Size) *Node { return x.search(1, free, total) }

func (x *nodeIndex) search(i int, free, total api.Size) *Node {
	if b := &x.tree[i]; b.total.MemoryMB == 0 || !fits(free, b.free) || !fits(total, b.total) {
		return nil
	}
	if i >= len(x.tree)/2 {
		return x.nodes[i-len(x.tree)/2]
	}
	first := 2 * i
	if x.tree[first+1].free.MemoryMB > x.tree[first].free.MemoryMB {
		first++
	}
	if n := x.search(first, free, total); n != nil {
		return n
	}
	return x.search(first^1, free, total)
}
