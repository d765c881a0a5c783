package scheduler

// CouldUse reports whether the waiting container would fit on a node, if that were schedulable and empty.
func (f Finding) CouldUse(n *Node) bool {
	return n.spec.Label == f.ask.spec.Label && n.spec.accepts(f.ask.app) && f.s.need(f.ask.spec.Size).FitsIn(n.spec.Size)
}
