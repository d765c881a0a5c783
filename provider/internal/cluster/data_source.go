// Package cluster reads the state of the cluster (yarn_cluster, yarn_nodes, yarn_queue, yarn_queue_wait_time
// and yarn_scheduler_activities), and manages yarn_heartbeat_policy.
package cluster

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type clusterModel struct {
	ID            string           `tfsdk:"id"`
	StartedAt     tfutil.Timestamp `tfsdk:"started_at"`
	State         string           `tfsdk:"state"`
	HAState       string           `tfsdk:"ha_state"`
	Version       string           `tfsdk:"version"`
	HadoopVersion string           `tfsdk:"hadoop_version"`
	Features      []string         `tfsdk:"features"`

	Total     sizeModel `tfsdk:"total"`
	Allocated sizeModel `tfsdk:"allocated"`
	Available sizeModel `tfsdk:"available"`
	Reserved  sizeModel `tfsdk:"reserved"`
	Pending   sizeModel `tfsdk:"pending"`

	Applications applicationCounts `tfsdk:"applications"`
	Containers   containerCounts   `tfsdk:"containers"`
	Nodes        nodeCounts        `tfsdk:"nodes"`

	Backlog   types.Int64           `tfsdk:"backlog"`
	Heartbeat *heartbeatStatusModel `tfsdk:"heartbeat"`
}

type applicationCounts struct {
	Submitted int64 `tfsdk:"submitted"`
	Pending   int64 `tfsdk:"pending"`
	Running   int64 `tfsdk:"running"`
	Completed int64 `tfsdk:"completed"`
	Failed    int64 `tfsdk:"failed"`
	Killed    int64 `tfsdk:"killed"`

	CompletedWithFailure types.Int64 `tfsdk:"completed_with_failure"`
}

type containerCounts struct {
	Allocated int64 `tfsdk:"allocated"`
	Reserved  int64 `tfsdk:"reserved"`
	Pending   int64 `tfsdk:"pending"`
}

type nodeCounts struct {
	Total    int64 `tfsdk:"total"`
	Active   int64 `tfsdk:"active"`
	Lost     int64 `tfsdk:"lost"`
	Draining int64 `tfsdk:"draining"`
	Drained  int64 `tfsdk:"drained"`
}

type heartbeatStatusModel struct {
	NodeIntervalMs   int64           `tfsdk:"node_interval_ms"`
	MasterIntervalMs int64           `tfsdk:"master_interval_ms"`
	NodeRatio        float64         `tfsdk:"node_ratio"`
	MasterRatio      float64         `tfsdk:"master_ratio"`
	HeldBack         int64           `tfsdk:"held_back"`
	Offenders        []offenderModel `tfsdk:"offenders"`
}

type offenderModel struct {
	Kind     string `tfsdk:"kind"`
	ID       string `tfsdk:"id"`
	HeldBack int64  `tfsdk:"held_back"`
}

// NewDataSource returns the data source yarn_cluster.
func NewDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[clusterModel]{
		Name:   "cluster",
		Schema: clusterSchema(),
		Read:   readCluster,
	})
}

func clusterSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Describes the resource manager, what the cluster has and uses, and how busy its scheduler is, as of " +
			"the moment of the read.",
		Attributes: map[string]schema.Attribute{
			"id": tfutil.ComputedString("The timestamp in new application ids. " +
				"It changes when the resource manager restarts or fails over."),
			"started_at":     tfutil.ComputedTimestamp("When the resource manager started, in RFC 3339."),
			"state":          tfutil.ComputedString("The resource manager's state, such as `STARTED`."),
			"ha_state":       tfutil.ComputedString("`ACTIVE`, since a standby passes the read on."),
			"version":        tfutil.ComputedString("The resource manager's version."),
			"hadoop_version": tfutil.ComputedString("The release of Hadoop; for rmserver, the one whose API it serves."),
			"features": tfutil.ComputedStrings("What the server adds to Hadoop's API, such as `diagnosis` and `wait-times`. " +
				"Empty on Hadoop."),

			"total":     computedSize("What the active nodes have, and what containers still hold on draining or unhealthy ones."),
			"allocated": computedSize("What containers hold."),
			"available": computedSize("What is free."),
			"reserved":  computedSize("What is reserved for containers that do not fit yet."),
			"pending":   computedSize("What applications ask for and do not have."),

			"applications": tfutil.ComputedObject("Counts of applications.", map[string]schema.Attribute{
				"submitted": tfutil.ComputedInt64("All that were submitted."),
				"pending":   tfutil.ComputedInt64("Those that have not started."),
				"running":   tfutil.ComputedInt64("Those that run."),
				"completed": tfutil.ComputedInt64("Those that ended in the state `FINISHED`, with success or not."),
				"failed":    tfutil.ComputedInt64("Those that ended in the state `FAILED`, as when a master dies or a node is lost."),
				"killed":    tfutil.ComputedInt64("Those that ended in the state `KILLED`."),
				"completed_with_failure": tfutil.ComputedInt64("The part of `completed` that did not succeed, such as a command " +
					"that exited with an error. Null on Hadoop."),
			}),
			"containers": computedContainerCounts(),
			"nodes": tfutil.ComputedObject("Counts of nodes. `yarn_nodes` lists them.", map[string]schema.Attribute{
				"total":    tfutil.ComputedInt64("All that the server knows."),
				"active":   tfutil.ComputedInt64("Those that take containers."),
				"lost":     tfutil.ComputedInt64("Those that fell silent."),
				"draining": tfutil.ComputedInt64("Those that take no new containers and still hold some."),
				"drained":  tfutil.ComputedInt64("Those that take none and hold none."),
			}),

			"backlog": tfutil.ComputedInt64("The number of events that wait for the scheduler. Null on Hadoop before 3.4."),
			"heartbeat": tfutil.ComputedObject("The `yarn_heartbeat_policy` at work. Null on Hadoop.", map[string]schema.Attribute{
				"node_interval_ms":   tfutil.ComputedInt64("The interval that a node would be advised now."),
				"master_interval_ms": tfutil.ComputedInt64("The interval that an average master would be advised now."),
				"node_ratio": tfutil.ComputedFloat64("The ratio in force for nodes, which differs from the policy's in " +
					"automatic mode."),
				"master_ratio": tfutil.ComputedFloat64("The ratio in force for masters."),
				"held_back":    tfutil.ComputedInt64("The heartbeats that were refused as too early, since the server started."),
				"offenders": tfutil.ComputedObjects("The present callers that ignored the advice most often, at most 100.",
					map[string]schema.Attribute{
						"kind":      tfutil.ComputedString("`node` or `master`."),
						"id":        tfutil.ComputedString("The node's name, or the id of the master's attempt."),
						"held_back": tfutil.ComputedInt64("How many of its heartbeats were refused."),
					}),
			}),
		},
	}
}

func computedContainerCounts() schema.Attribute {
	return tfutil.ComputedObject("Counts of containers.", map[string]schema.Attribute{
		"allocated": tfutil.ComputedInt64("Those that have a place on a node."),
		"reserved":  tfutil.ComputedInt64("Those that a node is held for."),
		"pending":   tfutil.ComputedInt64("Those that are asked for and not placed."),
	})
}

func readCluster(ctx context.Context, c *conn.Connection, m *clusterModel) diag.Diagnostics {
	const failure = "Cannot read yarn_cluster"
	info, err := c.Info(ctx)
	if err != nil {
		return tfutil.APIErrors(failure, err)
	}
	metrics, err := c.Metrics(ctx)
	if err != nil {
		return tfutil.APIErrors(failure, err)
	}
	*m = clusterModel{
		ID: strconv.FormatInt(info.ID, 10), StartedAt: tfutil.TimestampOfMillis(info.StartedOn),
		State: info.State, HAState: info.HAState, Version: info.Version, HadoopVersion: info.HadoopVersion,
		Features: tfutil.MapEach(info.Features, func(f api.Feature) string { return string(f) }),

		Total:     sizeModel{metrics.TotalMB, metrics.TotalVCores},
		Allocated: sizeModel{metrics.AllocatedMB, metrics.AllocatedVCores},
		Available: sizeModel{metrics.AvailableMB, metrics.AvailableVCores},
		Reserved:  sizeModel{metrics.ReservedMB, metrics.ReservedVCores},
		Pending:   sizeModel{metrics.PendingMB, metrics.PendingVCores},

		Applications: applicationCounts{
			metrics.AppsSubmitted, metrics.AppsPending, metrics.AppsRunning, metrics.AppsCompleted, metrics.AppsFailed, metrics.AppsKilled,
			tfutil.Int64OrNull(metrics.AppsCompletedWithFailure),
		},
		Containers: containerCounts{metrics.ContainersAllocated, metrics.ContainersReserved, metrics.ContainersPending},
		Nodes: nodeCounts{
			metrics.TotalNodes, metrics.ActiveNodes, metrics.LostNodes, metrics.DecommissioningNodes, metrics.DecommissionedNodes,
		},
		Backlog: tfutil.Int64OrNull(metrics.Backlog),
	}
	hasHeartbeatPolicy, err := c.Supports(ctx, api.FeatureHeartbeatControl)
	if err != nil {
		return tfutil.APIErrors(failure, err)
	}
	if !hasHeartbeatPolicy {
		return nil
	}
	h, err := c.HeartbeatStatus(ctx)
	if err != nil {
		return tfutil.APIErrors(failure, err)
	}
	m.Backlog = types.Int64Value(h.Backlog) // read at the same moment as the intervals
	m.Heartbeat = &heartbeatStatusModel{
		NodeIntervalMs: h.NodeIntervalMs, MasterIntervalMs: h.MasterIntervalMs,
		NodeRatio: h.NodeRatio, MasterRatio: h.MasterRatio, HeldBack: h.HeldBack,
		Offenders: tfutil.MapEach(h.Offenders, func(o api.Offender) offenderModel { return offenderModel(o) }),
	}
	return nil
}
