package cluster

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

type queueWaitModel struct {
	Queue string `tfsdk:"queue"`
	Path  string `tfsdk:"path"`
	tfutil.WaitTimes

	WindowSeconds int64       `tfsdk:"window_seconds"`
	WindowCount   types.Int64 `tfsdk:"window_count"`
	P50Ms         types.Int64 `tfsdk:"p50_ms"`
	P95Ms         types.Int64 `tfsdk:"p95_ms"`
	P99Ms         types.Int64 `tfsdk:"p99_ms"`

	Oldest  *waiterModel     `tfsdk:"oldest_waiter"`
	Waiters map[string]int64 `tfsdk:"waiters_by_reason"`
}

type waiterModel struct {
	ApplicationID types.String `tfsdk:"application_id"`
	WaitMs        types.Int64  `tfsdk:"wait_ms"`
}

// NewQueueWaitTimeDataSource returns the data source yarn_queue_wait_time.
func NewQueueWaitTimeDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[queueWaitModel]{
		Name:   "queue_wait_time",
		Schema: queueWaitSchema(),
		Read:   readQueueWait,
	})
}

func queueWaitSchema() schema.Schema {
	percentile := func(which string) schema.Attribute {
		return tfutil.ComputedInt64("The " + which + " of the waits that `window_count` counts, in milliseconds. " +
			"Null if there are none.")
	}
	return schema.Schema{
		MarkdownDescription: "Reads how long applications wait in a queue and in all below it (YARN-4314): totals since the " +
			"queue was made, percentiles over a recent window, and who waits now. A wait that is still going on counts up to the " +
			"moment of the read, so a stuck application shows at once.\n\n" +
			"Hadoop does not count waits. There the percentiles are of the time from submission to the master's launch, or until now " +
			"for a job that has not started, among the applications that it remembers; the totals, `by_size` and " +
			"`waiters_by_reason` are null. The read fails if Hadoop's ACLs hide applications of the queue from the provider's user.",
		Attributes: tfutil.WithWaitTimes(map[string]schema.Attribute{
			"queue": schema.StringAttribute{
				MarkdownDescription: "The queue, by path or unique name. `root` covers the whole cluster.",
				Required:            true,
				Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateQueueReference)},
			},
			"path":           tfutil.ComputedString("The queue's full path."),
			"window_seconds": tfutil.ComputedInt64("How far back `window_count` and the percentiles look."),
			"window_count": tfutil.ComputedInt64("The number of waits for an attempt's first container that ended within the " +
				"window or are still going on."),
			"p50_ms": percentile("median"),
			"p95_ms": percentile("95th percentile"),
			"p99_ms": percentile("99th percentile"),
			"oldest_waiter": tfutil.ComputedObject("The application that has waited longest of those that wait now. "+
				"Null if none does.", map[string]schema.Attribute{
				"application_id": tfutil.ComputedString("Its id."),
				"wait_ms": tfutil.ComputedInt64("Milliseconds that it has had a container pending without a break. " +
					"On Hadoop it is null for a `master` that runs, which is named only if no other waits."),
			}),
			"waiters_by_reason": schema.MapAttribute{
				MarkdownDescription: "How many applications wait now, by the `reason` of `yarn_application_diagnosis`.",
				Computed:            true,
				ElementType:         types.Int64Type,
			},
		}),
	}
}

func readQueueWait(ctx context.Context, c *conn.Connection, m *queueWaitModel) diag.Diagnostics {
	w, err := c.QueueWait(ctx, m.Queue)
	if err != nil {
		return tfutil.APIErrors("Cannot read yarn_queue_wait_time", err)
	}
	*m = queueWaitModel{
		Queue: m.Queue, Path: w.Path, WaitTimes: tfutil.WaitTimesOf(w.Wait),
		WindowSeconds: w.WindowSeconds, WindowCount: tfutil.Int64OrNull(w.Count),
		P50Ms: tfutil.Int64OrNull(w.P50Ms), P95Ms: tfutil.Int64OrNull(w.P95Ms), P99Ms: tfutil.Int64OrNull(w.P99Ms),
	}
	if w.AMWaitMs < 0 {
		m.BySize = nil
	} else {
		m.Waiters = map[string]int64{}
	}
	if w.Oldest != nil {
		m.Oldest = &waiterModel{tfutil.StringOrNull(w.Oldest.ApplicationID), tfutil.Int64OrNull(w.Oldest.WaitMs)}
	}
	for reason, n := range w.Waiters {
		m.Waiters[string(reason)] = n
	}
	return nil
}
