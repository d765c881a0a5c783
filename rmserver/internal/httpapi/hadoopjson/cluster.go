package hadoopjson

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// ClusterInfo describes the server.
type ClusterInfo struct {
	api.ClusterInfo
	StateStore    string `json:"rmStateStoreName"`
	Build         string `json:"resourceManagerBuildVersion"`
	BuiltOn       string `json:"resourceManagerVersionBuiltOn"`
	HadoopBuild   string `json:"hadoopBuildVersion"`
	HadoopBuiltOn string `json:"hadoopVersionBuiltOn"`
	ZooKeeper     string `json:"haZooKeeperConnectionState"`
}

// NewClusterInfo returns a server's description in Hadoop's shape.
func NewClusterInfo(info service.Info) ClusterInfo {
	build := "rmserver " + info.Version
	return ClusterInfo{
		ClusterInfo: info.ClusterInfo, StateStore: info.Store, Build: build, HadoopBuild: build,
		ZooKeeper: "rmserver does not use ZooKeeper",
	}
}

// ClusterMetrics counts what the cluster has and does. The fields for measured load stay 0:
// rmserver accounts for what containers ask for, and does not sample what they use.
type ClusterMetrics struct {
	api.ClusterMetrics
	Used           api.Resource `json:"totalUsedResourcesAcrossPartition"`
	Total          api.Resource `json:"totalClusterResourcesAcrossPartition"`
	Reserved       api.Resource `json:"totalReservedResourcesAcrossPartition"`
	Containers     int64        `json:"totalAllocatedContainersAcrossPartition"`
	CrossPartition bool         `json:"crossPartitionMetricsAvailable"`

	UtilizedMB            int `json:"utilizedMB"`
	UtilizedVCores        int `json:"utilizedVirtualCores"`
	UtilizedMBPercent     int `json:"utilizedMBPercent"`
	UtilizedVCoresPercent int `json:"utilizedVirtualCoresPercent"`
	BusyPercent           int `json:"rmSchedulerBusyPercent"`
	AssignedPerSecond     int `json:"containerAssignedPerSecond"`
	RebootedNodes         int `json:"rebootedNodes"`
	ShutdownNodes         int `json:"shutdownNodes"`
	EventQueueSize        int `json:"rmEventQueueSize"`
}

// NewClusterMetrics returns the counts in Hadoop's shape.
func NewClusterMetrics(m api.ClusterMetrics) ClusterMetrics {
	return ClusterMetrics{
		ClusterMetrics: m,
		Used:           api.Resource{MemoryMB: m.AllocatedMB, VCores: m.AllocatedVCores},
		Total:          api.Resource{MemoryMB: m.TotalMB, VCores: m.TotalVCores},
		Reserved:       api.Resource{MemoryMB: m.ReservedMB, VCores: m.ReservedVCores},
		Containers:     m.ContainersAllocated,
		CrossPartition: true,
	}
}

// Node is the report on a node. As in [ClusterMetrics], the fields for measured load stay 0.
type Node struct {
	api.Node
	HTTPAddress     string `json:"nodeHTTPAddress"`
	UsedMB          int64  `json:"usedMemoryMB"`
	AvailableMB     int64  `json:"availMemoryMB"`
	UsedVCores      int64  `json:"usedVirtualCores"`
	AvailableVCores int64  `json:"availableVirtualCores"`

	MemoryUtilization float64  `json:"memUtilization"`
	CPUUtilization    float64  `json:"cpuUtilization"`
	Opportunistic     int      `json:"numRunningOpportContainers"`
	OpportunisticGB   int      `json:"usedMemoryOpportGB"`
	OpportunisticCPU  int      `json:"usedVirtualCoresOpport"`
	Queued            int      `json:"numQueuedContainers"`
	AllocationTags    struct{} `json:"allocationTags"`
	Attributes        struct{} `json:"nodeAttributesInfo"`
	Utilization       struct {
		NodePhysicalMB       int     `json:"nodePhysicalMemoryMB"`
		NodeVirtualMB        int     `json:"nodeVirtualMemoryMB"`
		NodeCPU              float64 `json:"nodeCPUUsage"`
		ContainersPhysicalMB int     `json:"aggregatedContainersPhysicalMemoryMB"`
		ContainersVirtualMB  int     `json:"aggregatedContainersVirtualMemoryMB"`
		ContainersCPU        float64 `json:"containersCPUUsage"`
	} `json:"resourceUtilization"`
}

// NewNode returns a node in Hadoop's shape.
func NewNode(node api.Node, origin Origin) Node {
	return Node{
		Node: node, HTTPAddress: origin.Host,
		UsedMB: node.Used.MemoryMB, AvailableMB: node.Available.MemoryMB,
		UsedVCores: node.Used.VCores, AvailableVCores: node.Available.VCores,
	}
}
