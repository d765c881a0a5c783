package httpapi

import (
	"net/http"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// shapesOf is the Hadoop release whose replies ours follow.
const shapesOf = "3.5.0"

func (s *server) info(*http.Request) (any, error) {
	return clusterInfo(s.Manager.Epoch(), "ACTIVE", s.Store.Kind(), s.Version), nil
}

func clusterInfo(epoch int64, haState, store, version string) object {
	return object{"clusterInfo": struct {
		api.ClusterInfo
		StateStore    string `json:"rmStateStoreName"`
		Build         string `json:"resourceManagerBuildVersion"`
		BuiltOn       string `json:"resourceManagerVersionBuiltOn"`
		HadoopBuild   string `json:"hadoopBuildVersion"`
		HadoopBuiltOn string `json:"hadoopVersionBuiltOn"`
		ZooKeeper     string `json:"haZooKeeperConnectionState"`
	}{
		ClusterInfo: api.ClusterInfo{
			ID: epoch, StartedOn: epoch, State: "STARTED", HAState: haState, Version: version, HadoopVersion: shapesOf,
			Features: []api.Feature{
				api.FeaturePlainCommands, api.FeatureSubmitTimeouts, api.FeatureRemoveTimeout, api.FeatureSubmissions,
				api.FeatureLogs, api.FeatureWaitTimes, api.FeatureDiagnosis, api.FeatureLiveActivities, api.FeatureLocality,
				api.FeatureConfVersions, api.FeatureMixedCapacities, api.FeatureLiveSettings, api.FeatureMasters, api.FeatureHeartbeatControl,
				api.FeatureQueueRunTimeouts, api.FeatureGrace, api.FeatureSecrets, api.FeatureSchedules, api.FeatureManaged, api.FeatureLocalResources,
			},
		},
		StateStore: store, Build: "rmserver " + version, HadoopBuild: "rmserver " + version, ZooKeeper: "rmserver does not use ZooKeeper",
	}}
}

// metricsShape adds the fields that Hadoop sends. Those of measured load stay 0:
// rmserver books what containers ask for, and does not sample what they use.
type metricsShape struct {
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

func (s *server) metrics(*http.Request) (any, error) {
	var m api.ClusterMetrics
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { m = c.Metrics() })
	m.Backlog = s.Manager.Backlog()
	return object{"clusterMetrics": metricsShape{
		ClusterMetrics: m, Containers: m.ContainersAllocated, CrossPartition: true,
		Used:     api.Resource{MemoryMB: m.AllocatedMB, VCores: m.AllocatedVCores},
		Total:    api.Resource{MemoryMB: m.TotalMB, VCores: m.TotalVCores},
		Reserved: api.Resource{MemoryMB: m.ReservedMB, VCores: m.ReservedVCores},
	}}, nil
}

// nodeShape adds the fields that Hadoop sends, with the same zeros as [metricsShape].
type nodeShape struct {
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

func wireNode(r *http.Request, n api.Node) nodeShape {
	return nodeShape{
		Node: n, HTTPAddress: r.Host, UsedMB: n.Used.MemoryMB, AvailableMB: n.Available.MemoryMB,
		UsedVCores: n.Used.VCores, AvailableVCores: n.Available.VCores,
	}
}

func (s *server) listNodes(r *http.Request) (any, error) {
	q := queryOf(r)
	states := choices(q, "states", api.NodeRunning, api.NodeDraining, api.NodeDrained, api.NodeAway, api.NodeLost, "NEW", "REBOOTED", "SHUTDOWN")
	var nodes []api.Node
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { nodes = c.Nodes() })
	var list []nodeShape
	for _, n := range nodes {
		if len(states) == 0 || slices.Contains(states, n.State) {
			list = append(list, wireNode(r, n))
		}
	}
	if len(list) == 0 {
		return object{"nodes": object{}}, q.err
	}
	return object{"nodes": object{"node": list}}, q.err
}

func (s *server) getNode(r *http.Request) (any, error) {
	var n api.Node
	var found bool
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { n, found = c.Node(r.PathValue("node")) })
	if !found {
		return nil, cluster.NoSuchNode(r.PathValue("node"))
	}
	return object{"node": wireNode(r, n)}, nil
}

func (s *server) putNodeState(r *http.Request) (any, error) {
	var body struct {
		State api.NodeState `json:"state"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if body.State != api.NodeDraining && body.State != api.NodeRunning {
		return nil, invalid("state", "%q cannot be asked for; give %s to drain the node, or %s", body.State, api.NodeDraining, api.NodeRunning)
	}
	name := r.PathValue("node")
	state, err := audited(s, r, "node.state", nodeSubject(name), cluster.SetNodeDraining(name, body.State == api.NodeDraining))
	return object{"state": state}, err
}

func (s *server) getHeartbeatStatus(*http.Request) (any, error) {
	return object{"heartbeat": s.Manager.HeartbeatStatus()}, nil
}

func (s *server) getPolicy(*http.Request) (any, error) {
	var policy api.HeartbeatPolicy
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { policy = c.Policy() })
	return object{"policy": policy}, nil
}

// putPolicy gives what the body leaves out its default.
func (s *server) putPolicy(r *http.Request) (any, error) {
	body := struct {
		Policy api.HeartbeatPolicy `json:"policy"`
	}{api.DefaultHeartbeatPolicy()}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if err := body.Policy.Validate(); err != nil {
		return nil, err
	}
	_, err := audited(s, r, "policy.set", policySubject(), cluster.SetPolicy(body.Policy))
	return body, err
}
