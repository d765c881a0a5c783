package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// A node that cannot keep users' containers apart takes only those of administrators.
// It still counts toward its partition, and so toward every guarantee and maximum.

// accepts reports whether a node of this spec takes an application's containers.
func (spec *NodeSpec) accepts(app *App) bool { return app.admin || !spec.AdminOnly }

// mayUse reports whether a node is schedulable, and takes the ask's containers if they fit.
func (a *Ask) mayUse(n *Node) bool { return n.partition == a.share.partition && n.spec.accepts(a.app) }

// closedNode returns a node that refuses the ask only for want of isolation: one that could
// take it now, or else, if it is enough that it could once it is empty, such a one.
func (a *Ask) closedNode(onceEmpty bool) *Node {
	p := a.share.partition
	if a.app.admin || !slices.ContainsFunc(p.nodeKinds, func(k nodeKind) bool { return k.adminOnly }) {
		return nil
	}
	closed := func(n *Node) bool { return n.spec.AdminOnly && a.need().FitsIn(n.spec.Size) }
	if n := p.index.find(&nodeQuery{free: a.need(), accept: closed}); n != nil || !onceEmpty {
		return n
	}
	if i := slices.IndexFunc(p.index.nodes, closed); i >= 0 {
		return p.index.nodes[i]
	}
	return nil
}

// pendingNode returns a node that is large enough for the ask, and will isolate once its containers have ended.
func (a *Ask) pendingNode() *Node {
	for _, n := range a.share.partition.index.nodes {
		if n.spec.AdminOnly && n.spec.IsolationPending && a.need().FitsIn(n.spec.Size) {
			return n
		}
	}
	return nil
}

// noNodeVerdict refuses an ask that no node would take, even an empty one.
func noNodeVerdict(ask *Ask) verdict {
	p := ask.share.partition
	largeEnough := func(k nodeKind) bool { return ask.need().FitsIn(k.size) }
	if slices.ContainsFunc(p.nodeKinds, largeEnough) || len(p.nodeKinds) > 0 && p.countNodesFor(ask.app) == 0 {
		return verdict{reason: api.ReasonNoIsolation, permanent: true}
	}
	short := shortfall(ask.spec.Size, resource.Vector{}, p.closestNodeSize(ask))
	return verdict{reason: api.ReasonTooLarge, short: short, permanent: true}
}

func (f Finding) explainNoIsolation() string {
	p := f.ask.share.partition
	n := cmp.Or(f.ask.pendingNode(), f.ask.closedNode(true), p.index.nodes[0])
	others := "no node that isolates has that much free"
	switch {
	case p.countNodesFor(f.ask.app) == 0:
		others = "no node that it could use isolates users' containers from each other"
	case f.v.permanent:
		others = "no node that isolates is large enough"
	}
	return fmt.Sprintf("The application asks for %v, but %s. Node %s takes only administrators' applications: %s.",
		f.ask.spec.Size, others, n.name, n.spec.IsolationProblem)
}
