package rpc

import (
	"context"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
)

func (s *server) getClusterMetrics(ctx context.Context, c *call, _ *hadooppb.Empty) (*hadooppb.GetClusterMetricsResponse, error) {
	metrics, err := s.service.ClusterMetrics(ctx, c.caller)
	return &hadooppb.GetClusterMetricsResponse{ClusterMetrics: hadooppb.NewYarnClusterMetrics(&metrics)}, err
}

func (s *server) getClusterNodes(
	ctx context.Context, c *call, req *hadooppb.GetClusterNodesRequest,
) (*hadooppb.GetClusterNodesResponse, error) {
	var states []api.NodeState
	for _, state := range req.NodeStates {
		if !slices.Contains(states, state.API()) { // each node is compared with every one
			states = append(states, state.API())
		}
	}
	nodes, err := s.service.Nodes(ctx, c.caller, states)
	response := &hadooppb.GetClusterNodesResponse{}
	for i := range nodes {
		response.NodeReports = append(response.NodeReports, hadooppb.NewNodeReport(&nodes[i]))
	}
	return response, err
}

func (s *server) getResourceTypeInfo(context.Context, *call, *hadooppb.Empty) (*hadooppb.GetAllResourceTypeInfoResponse, error) {
	return &hadooppb.GetAllResourceTypeInfoResponse{ResourceTypeInfo: hadooppb.ScheduledResources()}, nil
}
