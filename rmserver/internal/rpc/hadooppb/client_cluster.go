package hadooppb

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// GetClusterMetricsResponse counts the nodes.
type GetClusterMetricsResponse struct {
	ClusterMetrics YarnClusterMetrics `pb:"1"`
}

// YarnClusterMetrics counts the nodes by their states.
type YarnClusterMetrics struct {
	// NumNodeManagers counts those that have not left the cluster.
	NumNodeManagers       int32 `pb:"1"`
	NumDecommissionedNMs  int32 `pb:"2"`
	NumActiveNMs          int32 `pb:"3"`
	NumLostNMs            int32 `pb:"4"`
	NumUnhealthyNMs       int32 `pb:"5"`
	NumDecommissioningNMs int32 `pb:"7"`
}

// NewYarnClusterMetrics converts the counts of nodes.
func NewYarnClusterMetrics(m *api.ClusterMetrics) YarnClusterMetrics {
	return YarnClusterMetrics{
		NumNodeManagers:       int32(m.ActiveNodes + m.UnhealthyNodes + m.DecommissioningNodes),
		NumDecommissionedNMs:  int32(m.DecommissionedNodes),
		NumActiveNMs:          int32(m.ActiveNodes),
		NumLostNMs:            int32(m.LostNodes),
		NumUnhealthyNMs:       int32(m.UnhealthyNodes),
		NumDecommissioningNMs: int32(m.DecommissioningNodes),
	}
}

// GetClusterNodesRequest selects the nodes in any of the states, and all if there is none.
type GetClusterNodesRequest struct {
	NodeStates []NodeState `pb:"1"`
}

// GetClusterNodesResponse has the selected nodes.
type GetClusterNodesResponse struct {
	NodeReports []NodeReport `pb:"1"`
}

// GetAllResourceTypeInfoResponse has the resources that the cluster schedules.
type GetAllResourceTypeInfoResponse struct {
	ResourceTypeInfo []ResourceTypeInfo `pb:"1"`
}
