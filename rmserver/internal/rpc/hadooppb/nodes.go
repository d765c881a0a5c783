package hadooppb

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NodeState is where a node is in its life.
type NodeState int32

var nodeStates = enum[NodeState, api.NodeState]{
	1: "NEW", 2: api.NodeRunning, 3: api.NodeAway, 4: api.NodeDrained, 5: api.NodeLost, 6: "REBOOTED", 7: api.NodeDraining, 8: "SHUTDOWN",
}

// API converts the state.
func (s NodeState) API() api.NodeState { return nodeStates.name(s) }

// NodeUpdateType says why an ApplicationMaster is told of a node.
type NodeUpdateType int32

// The reasons to tell of a node.
const (
	NodeUsable          NodeUpdateType = 0
	NodeUnusable        NodeUpdateType = 1
	NodeDecommissioning NodeUpdateType = 2
)

// NodeReport is the report on a node.
type NodeReport struct {
	NodeID               NodeID          `pb:"1"`
	HTTPAddress          string          `pb:"2"`
	RackName             string          `pb:"3"`
	Used                 Resource        `pb:"4"`
	Capability           Resource        `pb:"5"`
	NumContainers        int32           `pb:"6"`
	NodeState            NodeState       `pb:"7"`
	HealthReport         string          `pb:"8"`
	LastHealthReportTime int64           `pb:"9"`
	NodeLabels           []string        `pb:"10"`
	NodeUpdateType       *NodeUpdateType `pb:"14"`
}

// NewNodeReport converts a report. A node that has no address goes by its name.
func NewNodeReport(node *api.Node) NodeReport {
	id := NewNodeID(cmp.Or(node.Address, node.ID))
	return NodeReport{
		NodeID:               id,
		HTTPAddress:          id.String(),
		RackName:             node.Rack,
		Used:                 NewResource(api.Size(node.Used)),
		Capability:           NewResource(api.Size(node.Total)),
		NumContainers:        int32(node.Containers),
		NodeState:            nodeStates.number(node.State),
		HealthReport:         node.HealthReport,
		LastHealthReportTime: node.LastHealthUpdate,
		NodeLabels:           node.Labels,
	}
}
