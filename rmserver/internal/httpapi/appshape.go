package httpapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// appShape is an application with all the fields that Hadoop sends.
type appShape struct {
	api.App
	ClusterID         int64  `json:"clusterId"`
	TrackingUI        string `json:"trackingUI"`
	AMContainerLogs   string `json:"amContainerLogs,omitempty"`
	AMHostHTTPAddress string `json:"amHostHttpAddress,omitempty"`
	MasterNodeID      string `json:"masterNodeId"`

	ReservedMB       int64    `json:"reservedMB"`
	ReservedVCores   int64    `json:"reservedVCores"`
	QueueUsage       float64  `json:"queueUsagePercentage"`
	ClusterUsage     float64  `json:"clusterUsagePercentage"`
	ResourceSeconds  object   `json:"resourceSecondsMap"`
	ResourceInfo     object   `json:"resourceInfo,omitempty"`
	ResourceRequests []object `json:"resourceRequests,omitempty"`

	PreemptedMB      int64  `json:"preemptedResourceMB"`
	PreemptedVCores  int64  `json:"preemptedResourceVCores"`
	PreemptedWorkers int    `json:"numNonAMContainerPreempted"`
	PreemptedMasters int    `json:"numAMContainerPreempted"`
	PreemptedSeconds object `json:"preemptedResourceSecondsMap"`
}

// usageShape is what a queue, a user or an application holds in one partition.
type usageShape struct {
	Partition   string       `json:"partitionName"`
	Used        api.Resource `json:"used"`
	Reserved    api.Resource `json:"reserved"`
	Pending     api.Resource `json:"pending"`
	AMUsed      api.Resource `json:"amUsed"`
	AMLimit     api.Resource `json:"amLimit"`
	UserAMLimit api.Resource `json:"userAmLimit"`
}

func usages(list ...usageShape) object { return object{"resourceUsagesByPartition": list} }

// amountEntries writes two amounts as Hadoop's map of resources.
func amountEntries(memory, vcores int64) object {
	return object{"entry": []object{{"key": "memory-mb", "value": memory}, {"key": "vcores", "value": vcores}}}
}

func finalStatus(a *record.App) api.FinalStatus {
	if a.Finished == 0 {
		return api.StatusUndefined
	}
	return api.FinalStatus(a.Outcome.Status)
}

func logLink(r *http.Request, id api.ContainerID) string {
	return link(r, "/containers/"+id.String()+"/logs/"+api.Stdout)
}

func wireApp(r *http.Request, m moment) *appShape {
	out := &appShape{
		App: api.App{
			ID: m.ID.String(), User: m.User, Name: m.Name, Queue: m.Queue, Type: m.Type, Tags: strings.Join(m.Tags, ","),
			State: cluster.State(&m.App), FinalStatus: finalStatus(&m.App), Progress: 100 * m.Progress,
			Priority: m.Priority, NodeLabel: m.Label, WaitReason: m.Waiting.Reason,
			StartedTime: m.Submitted, LaunchTime: m.Launched, FinishedTime: m.Finished,
			ElapsedMs: max(cmp.Or(m.Finished, m.now)-m.Submitted, 0),
			Timeouts:  wireTimeouts(&m.App, m.now), GraceSeconds: asSeconds(m.GraceMs),
			AllocatedMB: m.Allocated.MemoryMB, AllocatedVCores: m.Allocated.VCores, RunningContainers: m.Containers,
			MemorySeconds: m.Used.MemoryMB / 1000, VCoreSeconds: m.Used.VCores / 1000,
			PreemptedMemorySeconds: m.PreemptedUse.MemoryMB / 1000, PreemptedVCoreSeconds: m.PreemptedUse.VCores / 1000,
			AMNodeLabel: m.Label, LogAggregation: "DISABLED", ManagedBy: m.Managed,
		},
		ClusterID: m.ID.Cluster, TrackingUI: "UNASSIGNED",
		ReservedMB: m.Reserved.MemoryMB, ReservedVCores: m.Reserved.VCores, QueueUsage: 100 * m.OfQueue, ClusterUsage: 100 * m.OfCluster,
		ResourceSeconds: amountEntries(m.Used.MemoryMB/1000, m.Used.VCores/1000),
		PreemptedMB:     m.Preempted.MemoryMB, PreemptedVCores: m.Preempted.VCores,
		PreemptedWorkers: m.PreemptedWorkers, PreemptedMasters: m.PreemptedMasters,
		PreemptedSeconds: amountEntries(m.PreemptedUse.MemoryMB/1000, m.PreemptedUse.VCores/1000),
	}
	out.TrackingURL = origin(r) + "/cluster/app/" + out.ID // the web UI answers at Hadoop's address
	if last := m.Attempts[len(m.Attempts)-1]; last.Containers > 0 {
		first := api.ContainerID{Attempt: api.AttemptID{App: m.ID, Seq: len(m.Attempts)}, Seq: 1}
		out.MasterNodeID, out.AMHostHTTPAddress, out.AMContainerLogs = last.Node, r.Host, logLink(r, first)
	}
	if m.Outcome != nil {
		out.Diagnostics = m.Outcome.Diagnostics
	} else if w := m.Waiting; w.Reason != "" {
		out.Diagnostics = string(w.Reason) + ": " + w.Message + " " + w.Remedy
	}
	if m.Finished == 0 {
		out.ResourceInfo = usages(usageShape{
			Partition: m.Label, Used: api.Resource(m.Allocated), Reserved: api.Resource(m.Reserved), Pending: api.Resource(m.Pending),
		})
		out.ResourceRequests = resourceRequests(m)
		return out
	}
	out.EndReason, out.ExitCode, out.Progress = api.EndReason(m.Outcome.Reason), m.ExitCode, 100
	out.TrackingUI = "History"
	out.AllocatedMB, out.AllocatedVCores, out.ReservedMB, out.ReservedVCores, out.RunningContainers = -1, -1, -1, -1, -1
	return out
}

// ownRequestID is Hadoop's id of the request for an application's first container.
// Here it also covers the other instances of a plain command.
const ownRequestID = -1

// resourceRequests lists what a live application asks for and does not have.
func resourceRequests(m moment) (requests []object) {
	add := func(id int64, priority int32, size record.Size, label string, count int64) {
		if count > 0 {
			requests = append(requests, object{
				"allocationRequestId": id, "priority": priority, "capability": api.Resource(size), "numContainers": count,
				"nodeLabelExpression": label, "resourceName": "*", "relaxLocality": true,
				"executionTypeRequest": object{"executionType": "GUARANTEED", "enforceExecutionType": false},
			})
		}
	}
	asks := m.Attempts[len(m.Attempts)-1].Asks
	if len(asks) == 0 {
		add(ownRequestID, 0, m.Size, m.Label, m.Pending.MemoryMB/m.Size.MemoryMB)
	}
	for _, ask := range asks {
		add(ask.ID, ask.Priority, ask.Size, ask.Label, int64(ask.Total-ask.Granted))
	}
	return requests
}
