//go:build all

package faults

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestANodesRelayFollowsAFailover(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), rmtest.Options{NoNode: true})
	c.AddAgent("n1", api.Size{})
	active, _ := c.AwaitActive()
	nodes, err := c.Client.Nodes(t.Context())
	check(t, err)
	credential, err := c.Client.PutHadoopCredential(t.Context(), "test", api.HadoopCredentialRequest{})
	check(t, err)
	token := api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password}
	answers := func() bool {
		rpc, err := rpctest.Connect(t.Context(), nodes[0].Address, token, rpctest.Options{})
		if err != nil {
			return false
		}
		defer rpc.Close()
		return rpc.Call(rpctest.ClientProtocol, "getClusterMetrics", &hadooppb.Empty{}, nil) == nil
	}

	rig.Eventually(t, "the first server answers through the node", answers)
	active.Stop()
	rig.Eventually(t, "the second server answers at the same address", answers)
}
