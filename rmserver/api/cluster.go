package api

import (
	"fmt"
	"slices"
)

// ClusterInfo describes the server.
type ClusterInfo struct {
	ID            int64  `json:"id"`
	StartedOn     int64  `json:"startedOn"`
	State         string `json:"state"`
	HAState       string `json:"haState"`
	Version       string `json:"resourceManagerVersion"`
	HadoopVersion string `json:"hadoopVersion"` // on rmserver, the release whose shapes it serves

	Features []Feature `json:"features,omitempty"` // rmserver only
	// StoreSpace is zero on Hadoop and on a standby.
	StoreSpace StoreSpace `json:"storeSpace,omitzero"`
}

// Has reports whether the server lists f. [Capabilities] also knows what a client emulates.
func (i ClusterInfo) Has(f Feature) bool { return slices.Contains(i.Features, f) }

// AtLeast reports whether HadoopVersion is the given release or a later one.
// A version that cannot be parsed counts as later.
func (i ClusterInfo) AtLeast(major, minor int) bool {
	var has [2]int
	_, err := fmt.Sscanf(i.HadoopVersion, "%d.%d", &has[0], &has[1])
	return err != nil || slices.Compare(has[:], []int{major, minor}) >= 0
}

// ClusterMetrics counts what the cluster has and does.
type ClusterMetrics struct {
	AppsSubmitted int64 `json:"appsSubmitted"`
	AppsCompleted int64 `json:"appsCompleted"`
	AppsPending   int64 `json:"appsPending"`
	AppsRunning   int64 `json:"appsRunning"`
	AppsFailed    int64 `json:"appsFailed"`
	AppsKilled    int64 `json:"appsKilled"`
	// AppsCompletedWithFailure is the part of AppsCompleted that did not succeed, such as a
	// command that exited with an error. It is -1 on Hadoop, which does not count it.
	AppsCompletedWithFailure int64 `json:"appsCompletedWithFailure"`

	TotalMB     int64 `json:"totalMB"`
	AllocatedMB int64 `json:"allocatedMB"`
	AvailableMB int64 `json:"availableMB"`
	ReservedMB  int64 `json:"reservedMB"`
	PendingMB   int64 `json:"pendingMB"`

	TotalVCores     int64 `json:"totalVirtualCores"`
	AllocatedVCores int64 `json:"allocatedVirtualCores"`
	AvailableVCores int64 `json:"availableVirtualCores"`
	ReservedVCores  int64 `json:"reservedVirtualCores"`
	PendingVCores   int64 `json:"pendingVirtualCores"`

	ContainersAllocated int64 `json:"containersAllocated"`
	ContainersReserved  int64 `json:"containersReserved"`
	ContainersPending   int64 `json:"containersPending"`

	TotalNodes           int64 `json:"totalNodes"`
	ActiveNodes          int64 `json:"activeNodes"`
	UnhealthyNodes       int64 `json:"unhealthyNodes"`
	LostNodes            int64 `json:"lostNodes"`
	DecommissioningNodes int64 `json:"decommissioningNodes"`
	DecommissionedNodes  int64 `json:"decommissionedNodes"`

	// Backlog is the number of events that wait for the scheduler.
	Backlog int64 `json:"schedulerEventQueueSize"`
}

// NodeState is where a node is in its life.
type NodeState string

// The states of a node on rmserver. Hadoop has more.
const (
	NodeRunning  NodeState = "RUNNING"
	NodeDraining NodeState = "DECOMMISSIONING" // takes no new containers
	NodeDrained  NodeState = "DECOMMISSIONED"  // and holds none
	NodeAway     NodeState = "UNHEALTHY"       // is given nothing: its agent is not connected, or reports a fault
	NodeLost     NodeState = "LOST"
)

// Node is the report on a node.
type Node struct {
	ID               string       `json:"id"`
	HostName         string       `json:"nodeHostName"`
	Rack             string       `json:"rack"`
	State            NodeState    `json:"state"`
	Labels           List[string] `json:"nodeLabels,omitempty"`
	Version          string       `json:"version"`
	LastHealthUpdate int64        `json:"lastHealthUpdate"`
	HealthReport     string       `json:"healthReport"`
	Containers       int          `json:"numContainers"`
	Total            Resource     `json:"totalResource"`
	Used             Resource     `json:"usedResource"`
	Available        Resource     `json:"availableResource"`

	// ReservedFor is the application that the node is reserved for. rmserver only.
	ReservedFor string `json:"reservedFor,omitempty"`
	// IsolationProblem is set if the node has no Isolation, and so takes only
	// administrators' applications. On Hadoop both are empty.
	Isolation        Isolation `json:"isolation,omitempty"`
	IsolationProblem string    `json:"isolationProblem,omitempty"`
	// These are as in the node's [NodeRegistration]. rmserver only.
	Address        string `json:"address,omitempty"`
	AddressProblem string `json:"addressProblem,omitempty"`
	JavaHome       string `json:"javaHome,omitempty"`
	JavaProblem    string `json:"javaProblem,omitempty"`
}
