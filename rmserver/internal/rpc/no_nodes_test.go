package rpc_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func (c yarnClient) largestContainer() hadooppb.Resource {
	c.t.Helper()
	var fresh hadooppb.GetNewApplicationResponse
	c.call("getNewApplication", &hadooppb.Empty{}, &fresh)
	return fresh.MaximumCapability
}

func TestJobIsTakenBeforeAnyNodeHasJoined(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newYarnClient(t, s, "ana")
	if got := ana.largestContainer(); got.Memory < 8192 || got.VirtualCores < 4 {
		t.Errorf("the largest container is %+v, want room for a framework's job", got)
	}
	id := ana.submit(func(c *submissionContext) { c.Resource.Memory = 1408 })
	rmtest.Eventually(t, "the job waits for a node", func() bool {
		app, err := s.Client.App(t.Context(), id.API().String())
		return err == nil && app.WaitReason == api.ReasonNoNodes
	})
}

func TestLargestContainerIsTheConfiguredOneWhileEveryNodeIsDrained(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	configureQueues(t, s, api.Entries{"root.maximum-allocation-mb": "23552", "root.default.maximum-allocation-mb": "11264"})
	ana := newYarnClient(t, s, "ana")
	m := startAppMaster(t, s, "ana")
	if got := ana.largestContainer().Memory; got != 8192 {
		t.Errorf("a launcher is told %d MB, want the node's 8192", got)
	}

	nodes, err := s.Client.Nodes(t.Context())
	m.check(err)
	_, err = s.Client.SetNodeState(t.Context(), nodes[0].ID, api.NodeDraining)
	m.check(err)
	if got := ana.largestContainer().Memory; got != 23552 {
		t.Errorf("a launcher is told %d MB, want the cluster's 23552", got)
	}
	if got := m.register(hadooppb.RegisterApplicationMasterRequest{}).MaximumCapability.Memory; got != 11264 {
		t.Errorf("a master is told %d MB, want its queue's 11264", got)
	}
}
