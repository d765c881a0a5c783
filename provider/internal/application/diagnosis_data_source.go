package application

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type diagnosisModel struct {
	ApplicationID string         `tfsdk:"application_id"`
	Problem       types.String   `tfsdk:"problem"`
	Queue         *string        `tfsdk:"queue"`
	Message       *string        `tfsdk:"message"`
	Reason        types.String   `tfsdk:"reason"`
	Resource      types.String   `tfsdk:"resource"`
	Asked         types.Int64    `tfsdk:"asked"`
	Used          types.Int64    `tfsdk:"used"`
	Limit         types.Int64    `tfsdk:"limit"`
	Setting       types.String   `tfsdk:"setting"`
	Remedy        types.String   `tfsdk:"remedy"`
	Remedies      []remedyModel  `tfsdk:"remedies"`
	WaitingHelps  types.Bool     `tfsdk:"waiting_helps"`
	Position      types.Int64    `tfsdk:"position"`
	Blockers      []blockerModel `tfsdk:"blockers"`
}

type blockerModel struct {
	ApplicationID    string           `tfsdk:"application_id"`
	Name             string           `tfsdk:"name"`
	User             string           `tfsdk:"user"`
	Queue            string           `tfsdk:"queue"`
	MemoryMB         int64            `tfsdk:"memory_mb"`
	VCores           int64            `tfsdk:"vcores"`
	ReservedMemoryMB int64            `tfsdk:"reserved_memory_mb"`
	ReservedVCores   int64            `tfsdk:"reserved_vcores"`
	ExpiryTime       tfutil.Timestamp `tfsdk:"expiry_time"`
}

// NewDiagnosisDataSource returns the data source yarn_application_diagnosis.
func NewDiagnosisDataSource() datasource.DataSource {
	return conn.NewDataSource(conn.DataSource[diagnosisModel]{
		Name:   "application_diagnosis",
		Schema: diagnosisSchema(),
		Needs:  api.FeatureDiagnosis,
		Read:   readDiagnosis,
	})
}

func diagnosisSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Says why an application is waiting, as of the moment of the read: the cause, the numbers behind it, " +
			"what would help, and who holds what it needs. When nothing waits, only `queue` and `message` have values, " +
			"and `remedies` and `blockers` are empty.",
		Attributes: map[string]schema.Attribute{
			"application_id": applicationIDInput(),
			"problem":        tfutil.ComputedString(conn.ProblemDescription),
			"queue":          tfutil.ComputedString("The path of the application's queue."),
			"message":        tfutil.ComputedString("One sentence with the cause and its numbers."),
			"reason": tfutil.ComputedString("The first that applies of `NO_STORE_SPACE`, `NO_NODES`, `NO_MATCHING_LABEL`, " +
				"`TOO_LARGE_FOR_ANY_NODE`, `NO_ISOLATION`, `NO_NODE_ADDRESS`, `NO_JAVA`, `NODES_EXCLUDED`, " +
				"`MAX_PARALLEL_APPS`, `AM_DEADLOCK`, `AM_LIMIT`, `QUEUE_MAX_CAPACITY`, `USER_LIMIT`, " +
				"`NO_ROOM_FOR_WORKERS`, `CLUSTER_FULL` and `LOCALITY_DELAY`. " +
				"Later releases may add reasons. Null when nothing waits."),
			"resource": tfutil.ComputedString("What is short, and the unit of `asked`, `used` and `limit`: `memory_mb`, `vcores`, " +
				"`applications` or `nodes`. Null if the reason has no numbers."),
			"asked": tfutil.ComputedInt64("How much the application asks for."),
			"used":  tfutil.ComputedInt64("How much of the limit is in use. Null if Hadoop does not say."),
			"limit": tfutil.ComputedInt64("The limit that holds the application back."),
			"setting": tfutil.ComputedString("The full key of the scheduler setting that holds the application back, or else of one " +
				"that a remedy changes. Null if there is none."),
			"remedy":        tfutil.ComputedString("The `text` of all `remedies`, in one string."),
			"remedies":      remediesAttribute(),
			"waiting_helps": tfutil.ComputedBool("False if the application would still wait once all that can end by itself has ended."),
			"position": tfutil.ComputedInt64("Its place among the applications that wait in the queue, from 1. " +
				"On Hadoop, null in a queue with the fair ordering policy."),
			"blockers": schema.ListNestedAttribute{
				MarkdownDescription: "The applications that hold what it needs: at most ten, the largest first.",
				Computed:            true,
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"application_id": tfutil.ComputedString("The holder's id."),
					"name":           tfutil.ComputedString("Its name."),
					"user":           tfutil.ComputedString("The user who owns it."),
					"queue":          tfutil.ComputedString("The path of its queue."),
					"memory_mb":      tfutil.ComputedInt64("The memory that it holds or has reserved, in megabytes."),
					"vcores":         tfutil.ComputedInt64("The virtual cores that it holds or has reserved."),
					"reserved_memory_mb": tfutil.ComputedInt64("The part of `memory_mb` that is only reserved, " +
						"for containers that have not started."),
					"reserved_vcores": tfutil.ComputedInt64("The part of `vcores` that is only reserved."),
					"expiry_time": tfutil.ComputedTimestamp("Its deadline in RFC 3339, by which it gives all that back. " +
						"Null if it has none."),
				}},
			},
		},
	}
}

func readDiagnosis(ctx context.Context, c *conn.Connection, m *diagnosisModel) (diags diag.Diagnostics) {
	diagnosis, err := c.Diagnosis(ctx, m.ApplicationID)
	if err != nil {
		m.Problem, diags = c.ReadFailed(m.ApplicationID, err)
		return diags
	}
	*m = diagnosisModel{
		ApplicationID: m.ApplicationID, Queue: &diagnosis.Queue, Message: &diagnosis.Message,
		Reason: tfutil.StringOrNull(diagnosis.Reason), Setting: tfutil.StringOrNull(diagnosis.Setting),
		Remedy:   tfutil.StringOrNull(diagnosis.Remedy),
		Remedies: make([]remedyModel, len(diagnosis.Remedies)),
		Blockers: make([]blockerModel, len(diagnosis.Blockers)),
	}
	if diagnosis.Reason != "" {
		m.WaitingHelps = types.BoolValue(diagnosis.WaitingHelps)
	}
	if diagnosis.Position > 0 {
		m.Position = types.Int64Value(int64(diagnosis.Position))
	}
	if s := diagnosis.Shortfall; s != nil {
		m.Resource = tfutil.StringOrNull(s.Resource)
		m.Asked = tfutil.Int64OrNull(s.Asked)
		m.Used = tfutil.Int64OrNull(s.Used)
		m.Limit = tfutil.Int64OrNull(s.Limit)
	}
	for i, r := range diagnosis.Remedies {
		m.Remedies[i] = remedyModelOf(r)
	}
	for i, b := range diagnosis.Blockers {
		expiry := deadlineIn(api.Timeout{ExpiryTime: b.ExpiryTime}).timestamp()
		m.Blockers[i] = blockerModel{
			ApplicationID: b.ApplicationID, Name: b.Name, User: b.User, Queue: b.Queue, ExpiryTime: expiry,
			MemoryMB: b.Held.MemoryMB, VCores: b.Held.VCores,
			ReservedMemoryMB: b.Reserved.MemoryMB, ReservedVCores: b.Reserved.VCores,
		}
	}
	return nil
}
