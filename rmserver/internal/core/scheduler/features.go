package scheduler

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Features is a set of the things besides resources that an application may need of a node. A node that
// lacks one still counts toward its partition, and so toward every guarantee and maximum.
type Features uint8

// The features.
const (
	Isolation Features = 1 << iota // every application but an administrator's needs it
	Address                        // for Hadoop's RPC
	Java
	JavaForUsers // lacking where isolation hides the node's Java from all but administrators
)

var featureReasons = map[Features]api.Reason{
	Isolation: api.ReasonNoIsolation, Address: api.ReasonNoNodeAddress, Java: api.ReasonNoJava, JavaForUsers: api.ReasonNoJava,
}

// first returns the one of the features that a diagnosis blames.
func (f Features) first() Features { return 1 << bits.TrailingZeros8(uint8(f)) }

// missingFor returns what an application needs and a node of this spec lacks.
func (spec *NodeSpec) missingFor(app *App) Features { return app.needs & spec.Lacks }

// accepts reports whether a node of this spec takes an application's containers.
func (spec *NodeSpec) accepts(app *App) bool { return spec.missingFor(app) == 0 }

// mayUse reports whether a node is schedulable, and takes the ask's containers if they fit.
func (a *Ask) mayUse(n *Node) bool {
	return n.partition == a.share.partition && n.spec.accepts(a.app) && a.allows(n)
}

// lackingNode returns a node that refuses the ask only for want of features: one that could
// take it now, or else, if it is enough that it could once it is empty, such a one.
func (a *Ask) lackingNode(onceEmpty bool) *Node {
	p := a.share.partition
	if p.countNodesFor(a.app) == len(p.index.nodes) {
		return nil
	}
	lacking := func(n *Node) bool { return !n.spec.accepts(a.app) && a.allows(n) && a.need().FitsIn(n.spec.Size) }
	if n := p.index.find(&nodeQuery{free: a.need(), accept: lacking}); n != nil || !onceEmpty {
		return n
	}
	if i := slices.IndexFunc(p.index.nodes, lacking); i >= 0 {
		return p.index.nodes[i]
	}
	return nil
}

// pendingNode returns a node that will take the ask once its containers have ended, because it then isolates.
func (a *Ask) pendingNode() *Node {
	for _, n := range a.share.partition.index.nodes {
		if n.spec.IsolationPending && n.spec.missingFor(a.app) == Isolation && a.allows(n) && a.need().FitsIn(n.spec.Size) {
			return n
		}
	}
	return nil
}

// lackingNodeVerdict refuses an ask because of what a node lacks.
func lackingNodeVerdict(ask *Ask, n *Node) verdict {
	return verdict{reason: featureReasons[n.spec.missingFor(ask.app).first()], lacking: n}
}

// noNodeVerdict refuses an ask that no node would take, even an empty one.
func noNodeVerdict(ask *Ask) verdict {
	p := ask.share.partition
	var n *Node
	switch {
	case slices.ContainsFunc(p.nodeKinds, func(k nodeKind) bool { return ask.need().FitsIn(k.size) }):
		n = cmp.Or(ask.pendingNode(), ask.lackingNode(true))
		if n == nil {
			return verdict{reason: api.ReasonNodesExcluded, permanent: true}
		}
	case len(p.nodeKinds) > 0 && p.countNodesFor(ask.app) == 0:
		n = p.index.nodes[0]
	default:
		short := shortfall(ask.spec.Size, resource.Vector{}, p.closestNodeSize(ask))
		return verdict{reason: api.ReasonTooLarge, short: short, permanent: true}
	}
	v := lackingNodeVerdict(ask, n)
	v.permanent = true
	return v
}
