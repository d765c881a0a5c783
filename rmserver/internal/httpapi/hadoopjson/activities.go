package hadoopjson

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// AppActivities is what the scheduler has lately made of one application.
type AppActivities struct {
	ApplicationID string          `json:"applicationId"`
	Timestamp     int64           `json:"timestamp"`
	DateTime      string          `json:"dateTime"`
	Diagnostic    string          `json:"diagnostic,omitempty"`
	Allocations   []AppAllocation `json:"allocations,omitempty"`
	*WaitReason                   // nil unless the application waits
}

// WaitReason says why an application waits. rmserver only.
type WaitReason struct {
	Reason    api.Reason     `json:"reason"`
	Shortfall *api.Shortfall `json:"shortfall"`
}

// AppAllocation is one offer to an application. It holds one request, which holds one node.
type AppAllocation struct {
	NodeID      string              `json:"nodeId"`
	Timestamp   int64               `json:"timestamp"`
	DateTime    string              `json:"dateTime"`
	QueueName   string              `json:"queueName"`
	AppPriority *int32              `json:"appPriority"`
	State       api.AllocationState `json:"allocationState"`
	Diagnostic  string              `json:"diagnostic,omitempty"`
	Children    []RequestActivity   `json:"children"`

	// The rest is rmserver only.

	QueuePath   string         `json:"queuePath"`
	ContainerID string         `json:"updatedContainerId,omitempty"`
	Reason      api.Reason     `json:"reason,omitempty"`
	Shortfall   *api.Shortfall `json:"shortfall,omitempty"`
}

// RequestActivity is the request that an [AppAllocation] tried. Priority and ID are nil if that is unknown.
type RequestActivity struct {
	Priority   *int32              `json:"requestPriority,omitempty"`
	ID         *int64              `json:"allocationRequestId,omitempty"`
	State      api.AllocationState `json:"allocationState"`
	Diagnostic string              `json:"diagnostic,omitempty"`
	Children   []NodeActivity      `json:"children"`
}

// NodeActivity is the node that an [AppAllocation] tried.
type NodeActivity struct {
	NodeID     string              `json:"nodeId"`
	State      api.AllocationState `json:"allocationState"`
	Diagnostic string              `json:"diagnostic,omitempty"`
}

// NewAppActivities returns an application's activities in Hadoop's shape.
func NewAppActivities(id api.AppID, activities service.AppActivities) AppActivities {
	out := AppActivities{
		ApplicationID: id.String(), Timestamp: activities.Timestamp, DateTime: activities.DateTime, Diagnostic: activities.Diagnostic,
	}
	if activities.Reason != "" {
		out.WaitReason = &WaitReason{Reason: activities.Reason, Shortfall: activities.Shortfall}
	}
	for _, offer := range activities.Offers {
		out.Allocations = append(out.Allocations, newAppAllocation(offer, activities.OnlyAMRequest))
	}
	return out
}

func newAppAllocation(offer service.Offer, forAMRequest bool) AppAllocation {
	activity := &offer.Activity
	node := NodeActivity{NodeID: offer.Node, State: activity.State, Diagnostic: activity.Diagnostic}
	request := RequestActivity{State: activity.State, Diagnostic: activity.Diagnostic, Children: []NodeActivity{node}}
	if forAMRequest {
		request.Priority = new(int32(0))
		request.ID = new(int64(service.AMRequestID))
	}
	_, leaf := api.SplitQueuePath(offer.QueuePath)
	return AppAllocation{
		NodeID: offer.Node, Timestamp: offer.Timestamp, DateTime: offer.DateTime, QueueName: leaf, QueuePath: offer.QueuePath,
		AppPriority: activity.AppPriority, State: activity.State, Diagnostic: activity.Diagnostic, Children: []RequestActivity{request},
		ContainerID: offer.ContainerID, Reason: activity.Reason, Shortfall: activity.Shortfall,
	}
}
