package queue

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// NewList returns the list resource yarn_queue.
func NewList() list.ListResource { return &queueList{} }

// queueList finds queues for terraform query.
type queueList struct{ conn.Resource[*Connection] }

var _ list.ListResourceWithConfigure = (*queueList)(nil)

func (*queueList) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_queue"
}

func (*queueList) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Lists the queues below a parent, sorted by path, each as an import of `yarn_queue` would read it.",
		Attributes: map[string]schema.Attribute{
			"parent": schema.StringAttribute{
				MarkdownDescription: "The full path of the queue to look below, which is not listed itself. Defaults to `root`.",
				Optional:            true,
				Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateQueuePath)},
			},
			"recursive": schema.BoolAttribute{
				MarkdownDescription: "Lists the queues at every depth, rather than only the children of `parent`. Defaults to true.",
				Optional:            true,
			},
		},
	}
}

func (l *queueList) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	stored, queues := l.find(ctx, tfutil.GetAttributes(ctx, req.Config, &diags), &diags)
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	if req.Limit > 0 && req.Limit < int64(len(queues)) {
		queues = queues[:req.Limit]
	}
	stream.Results = func(push func(list.ListResult) bool) {
		for _, queue := range queues {
			if !push(listedQueue(ctx, req, stored, queue)) {
				return
			}
		}
	}
}

// find returns the paths that the filter selects, and the configuration that has them.
func (l *queueList) find(ctx context.Context, filter tfutil.Attributes, diags *diag.Diagnostics) (storedConf, []string) {
	if !l.Conn.Ready(diags) || diags.HasError() {
		return storedConf{}, nil
	}
	stored, err := l.Conn.confAtPlan(ctx)
	if err != nil {
		diags.Append(l.Conn.readDiagnostic(ctx, "Cannot list the queues", err))
		return storedConf{}, nil
	}
	parent := parentIn(filter)
	if !stored.tree.Has(parent) {
		diags.AddAttributeError(path.Root("parent"), "Cannot list the queues",
			fmt.Sprintf("The server has no queue %s.\n\nCheck the path, or leave parent out to list every queue.", parent))
	}
	queues := stored.tree.Descendants(parent)
	if filter["recursive"].Equal(types.BoolValue(false)) {
		queues = stored.tree[parent]
	}
	return stored, slices.Sorted(slices.Values(queues))
}

func listedQueue(ctx context.Context, req list.ListRequest, stored storedConf, queue string) list.ListResult {
	result, id := req.NewListResult(ctx), types.StringValue(queue)
	result.DisplayName = queue
	result.Diagnostics.Append(queueIdentity.Set(ctx, result.Identity, id)...)
	if req.IncludeResource {
		result.Diagnostics.Append(result.Resource.SetAttribute(ctx, path.Root("id"), id)...)
		if values := tfutil.GetAttributes(ctx, result.Resource, &result.Diagnostics); values != nil {
			queueModel{}.observe(ctx, stored, values, true)
			tfutil.SetAttributes(ctx, result.Resource, values, &result.Diagnostics)
		}
	}
	return result
}
