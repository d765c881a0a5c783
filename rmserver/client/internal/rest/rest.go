// Package rest calls the routes of the ResourceManager REST API and returns their replies unchanged.
//
// That is all that rmserver needs, so [Backend] is the client's back end for it. The back end
// for Hadoop builds on the same calls. Package client documents what each method means.
package rest

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Backend makes one request for each call.
type Backend struct{ conn *transport.Conn }

// New returns the back end that sends its requests over conn.
func New(conn *transport.Conn) Backend { return Backend{conn} }

// Nodes lists the nodes.
func (b Backend) Nodes(ctx context.Context) ([]api.Node, error) {
	reply, err := transport.Get[struct{ Node api.List[api.Node] }](ctx, b.conn, "/nodes", nil, "nodes")
	return reply.Node, err
}

// Capabilities returns those of the rmserver that info describes.
func (Backend) Capabilities(_ context.Context, info api.ClusterInfo) (api.Capabilities, error) {
	features := map[api.Feature]api.Capability{api.FeatureFrameworks: {
		Support: api.SupportAbsent,
		Reason: "Spark, Flink and MapReduce speak Hadoop's RPC, which the server has off, as it does by default beyond loopback. " +
			"On a network that you trust, start it with --hadoop-rpc. If it does not know that flag, upgrade it.",
	}}
	unlisted := []api.Feature{
		api.FeatureCaller, api.FeatureNodeDrain, api.FeatureTokens, api.FeatureBackup,
		api.FeatureQueues, api.FeaturePriorities, api.FeatureNodeLabels,
	}
	for _, f := range append(unlisted, info.Features...) {
		features[f] = api.Capability{Support: api.SupportNative}
	}
	return api.Capabilities{Kind: api.ServerRmserver, Version: info.Version, Info: info, Features: features}, nil
}
