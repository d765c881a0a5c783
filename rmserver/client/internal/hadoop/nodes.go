package hadoop

import (
	"context"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Nodes leaves out the ids that a gateway has encrypted: they differ in every reply, and name no node to Hadoop.
func (b *Backend) Nodes(ctx context.Context) ([]api.Node, error) {
	nodes, err := b.rest.Nodes(ctx)
	for i := range nodes {
		if isHiddenByGateway(nodes[i]) {
			nodes[i].ID = ""
		}
	}
	return nodes, err
}

// isHiddenByGateway recognizes Knox's rewriting. Hadoop itself names the host of every node.
func isHiddenByGateway(n api.Node) bool { return n.HostName == "" }

// gatewayHidesNodes reports whether the nodes' addresses are known to be hidden.
func (b *Backend) gatewayHidesNodes(ctx context.Context) bool {
	nodes, _ := b.rest.Nodes(ctx) // it only chooses the words of another error
	return slices.ContainsFunc(nodes, isHiddenByGateway)
}
