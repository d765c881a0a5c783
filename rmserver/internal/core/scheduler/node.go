package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"

// NodeSpec describes a node.
type NodeSpec struct {
	Host, Rack, Label string
	Size              resource.Vector
	// Unschedulable takes the node out of its partition. Its containers still count
	// against their queues.
	Unschedulable bool
	// Lacks keeps the applications that need one of these features off the node.
	Lacks Features
	// The problems say why it lacks a feature, and IsolationPending that this one ends by itself.
	IsolationProblem, AddressProblem, JavaProblem string
	IsolationPending                              bool
}

// Node is a machine that holds containers.
type Node struct {
	name        string
	spec        NodeSpec
	used        resource.Vector
	free        resource.Vector // never negative, though a node that has shrunk may use more than its size
	ams         amUsage
	reservation *Ask       // keeps every other ask off the node
	partition   *partition // nil while the node is unschedulable
	slot        int        // in the partition's index
}

// Name returns the node's name.
func (n *Node) Name() string { return n.name }

// Used returns what the node's containers hold.
func (n *Node) Used() resource.Vector { return n.used }

// Free returns what the node's containers leave.
func (n *Node) Free() resource.Vector { return n.free }

// ReservedFor returns the application that the node is reserved for, or nil.
func (n *Node) ReservedFor() *App {
	if n.reservation == nil {
		return nil
	}
	return n.reservation.app
}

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
	n.spec, n.free = spec, spec.Size.Remaining(n.used)
	if spec.Unschedulable {
		s.outOfService.insert(n)
	} else {
		s.partition(spec.Label).addNode(n)
	}
	return n
}

// RemoveNode forgets a node that holds no container.
func (s *Scheduler) RemoveNode(n *Node) {
	s.withdraw(n)
	delete(s.nodes, n.name)
}

// withdraw takes a node out of its partition, or off the list of those out of service.
func (s *Scheduler) withdraw(n *Node) {
	if n.reservation != nil {
		s.unreserve(n)
	}
	if n.partition != nil {
		n.partition.removeNode(n)
	} else if n.spec.Unschedulable {
		s.outOfService.remove(n)
	}
}

// addUsed counts a container on the node or, with a sign of -1, takes it off.
func (n *Node) addUsed(size resource.Vector, sign int) {
	before := n.free
	n.used.Accumulate(size, sign)
	n.free = n.spec.Size.Remaining(n.used)
	p := n.partition
	if p == nil {
		return
	}
	change := n.free.Sub(before)
	p.free.Accumulate(change, 1)
	if n.reservation != nil {
		p.reservedFree.Accumulate(change, 1)
	}
	p.index.update(n.slot)
}
