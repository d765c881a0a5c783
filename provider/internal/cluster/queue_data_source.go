package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type queueModel struct {
	Path     string       `tfsdk:"path"`
	Name     string       `tfsdk:"name"`
	State    types.String `tfsdk:"state"`
	Children []string     `tfsdk:"children"`

	Guaranteed sizeModel  `tfsdk:"guaranteed"`
	Maximum    sizeModel  `tfsdk:"maximum"`
	Used       sizeModel  `tfsdk:"used"`
	Headroom   *sizeModel `tfsdk:"headroom"`
	Pending    *sizeModel `tfsdk:"pending"`

	GuaranteedPercent float64 `tfsdk:"guaranteed_percent"`
	MaximumPercent    float64 `tfsdk:"maximum_percent"`
	UsedPercent       float64 `tfsdk:"used_percent"`

	Applications int             `tfsdk:"applications"`
	Containers   containerCounts `tfsdk:"containers"`

	MaxLifetime     tfutil.Duration `tfsdk:"max_lifetime"`
	DefaultLifetime tfutil.Duration `tfsdk:"default_lifetime"`
}

// NewQueueDataSource returns the data source yarn_queue.
func NewQueueDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[queueModel]{
		Name:   "queue",
		Schema: queueSchema(),
		Read:   readQueue,
	})
}

func queueSchema() schema.Schema {
	lifetime := func(what string) schema.Attribute {
		return tfutil.ComputedDuration("The " + what + " in force, inheritance included: a duration or `unlimited`. Null for a parent.")
	}
	return schema.Schema{
		MarkdownDescription: "Reads what a queue is guaranteed, holds and could still get, as of the moment of the read. " +
			"The figures are the scheduler's own, for unlabelled nodes, and a parent's include the queues below it.",
		Attributes: map[string]schema.Attribute{
			"path": schema.StringAttribute{
				MarkdownDescription: "The queue's full path, such as `root.etl`.",
				Required:            true,
				Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateQueuePath)},
			},
			"name": tfutil.ComputedString("The queue's own name."),
			"state": tfutil.ComputedString("`RUNNING`, `STOPPED`, or `DRAINING` for a stopped queue that still has applications. " +
				"Null for `root` on Hadoop."),
			"children": tfutil.ComputedStrings("The paths of the queues directly below it, sorted. Empty for a leaf."),

			"guaranteed": computedSize("What its capacity comes to on the present nodes."),
			"maximum":    computedSize("What its maximum capacity comes to."),
			"used":       computedSize("What its containers hold, reservations included."),
			"headroom": computedSize("What it could be given now: the least of the room under its own maximum, under those above it, " +
				"and on the nodes that are not reserved. Null on Hadoop."),
			"pending": computedSize("What its applications ask for and do not have."),

			"guaranteed_percent": tfutil.ComputedFloat64("`guaranteed` as a percentage of the cluster."),
			"maximum_percent":    tfutil.ComputedFloat64("`maximum` as a percentage of the cluster."),
			"used_percent":       tfutil.ComputedFloat64("`used` as a percentage of the cluster."),

			"applications":     tfutil.ComputedInt64("The number of applications in it, waiting or running."),
			"containers":       computedContainerCounts(),
			"max_lifetime":     lifetime("longest lifetime"),
			"default_lifetime": lifetime("default lifetime"),
		},
	}
}

func readQueue(ctx context.Context, c *conn.Connection, m *queueModel) diag.Diagnostics {
	const failure = "Cannot read yarn_queue"
	root, err := c.Queues(ctx)
	if err != nil {
		return tfutil.APIErrors(failure, err)
	}
	q := root.Find(m.Path)
	if q == nil {
		return tfutil.APIErrors(failure, fmt.Errorf("the server has no queue %q; check the path, "+
			"or add depends_on if this configuration creates the queue", m.Path))
	}
	*m = queueModel{
		Path: q.Path, Name: q.Name, State: tfutil.StringOrNull(q.State),
		Children: tfutil.MapEach(q.Children.Queue, func(child api.Queue) string { return child.Path }),

		Guaranteed: sizeModel(q.Guaranteed), Maximum: sizeModel(q.Maximum), Used: sizeModel(q.Used),
		Headroom: sizeOrNull(q.Headroom), Pending: sizeOrNull(q.Pending),
		GuaranteedPercent: q.AbsoluteCapacity, MaximumPercent: q.AbsoluteMaxCapacity, UsedPercent: q.AbsoluteUsedCapacity,

		Applications: q.Applications,
		Containers:   containerCounts{int64(q.AllocatedContainers), int64(q.ReservedContainers), int64(q.PendingContainers)},
	}
	slices.Sort(m.Children)
	if len(m.Children) == 0 && q.MaxLifetimeSeconds != 0 { // a parent may have no children yet
		m.MaxLifetime = tfutil.DurationOf(time.Duration(q.MaxLifetimeSeconds) * time.Second)
		m.DefaultLifetime = tfutil.DurationOf(time.Duration(q.DefaultLifetimeSeconds) * time.Second)
	}
	return nil
}
