package queue

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NewResource returns the resource yarn_queue.
func NewResource() resource.Resource {
	return &configResource{name: "queue", what: "the queue", identity: queueIdentity, model: queueModel{}}
}

var queueIdentity = tfutil.Identity{Attribute: "path", Description: "the full path of a queue below root, such as root.etl"}

// queueModel is yarn_queue.
type queueModel struct{}

func (queueModel) schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "One queue, beside siblings that something else manages. It suits weights and sizes. " +
			"Hadoop requires percentages to total 100 after every change, so there they need `yarn_queue_tree`.\n\n" +
			"The resource owns every setting that has an attribute: one that is left out is cleared on the server. " +
			"Destroying it stops the queue, waits for its applications to end, and removes it; no application is killed. " +
			"If it was the last queue, `root.default` takes its place.",
		Attributes: queueSettings.schema(map[string]schema.Attribute{
			"name": schema.StringAttribute{
				MarkdownDescription: "The queue's own name: letters, digits, `-` and `_`. " +
					"A change replaces the queue; see [Renaming](#renaming).",
				Required:      true,
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"parent": parentAttribute("The full path of the queue above it. Defaults to `root`. A change replaces the queue."),
			"path":   schema.StringAttribute{MarkdownDescription: queuePathDoc, Computed: true},
			"id":     schema.StringAttribute{MarkdownDescription: "The same as `path`.", Computed: true},
		}),
		Blocks: map[string]schema.Block{"timeouts": drainTimeouts()},
	}
}

const queuePathDoc = "The queue's full path, known at plan. " +
	"Give it to an application's `queue`, so that the queue is made first and removed last."

func parentAttribute(doc string) schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: doc,
		Optional:            true,
		Computed:            true,
		Default:             stringdefault.StaticString(api.RootQueue),
		Validators:          []validator.String{tfutil.CheckedBy(tfutil.ValidateQueuePath)},
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

func drainTimeouts() schema.Block {
	limit := func(doc string) schema.Attribute {
		return schema.StringAttribute{
			MarkdownDescription: fmt.Sprintf("%s Defaults to `%s`.", doc, api.FormatDuration(defaultTimeout)),
			CustomType:          tfutil.DurationType{},
			Optional:            true,
		}
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "How long Terraform waits, each as a duration or `unlimited`. If a queue that is being removed " +
			"still has applications by then, the error names them, the queue stays stopped, " +
			"and another apply resumes the wait.",
		Attributes: map[string]schema.Attribute{
			"create": limit("The limit for creating."),
			"update": limit("The limit for a change in place, which in a tree includes the wait for removed queues to drain."),
			"delete": limit("The limit for a destroy or replacement, which includes the wait for the queues to drain."),
		},
	}
}

// parentIn returns the parent attribute, which a configuration may leave to its default.
func parentIn(values tfutil.Attributes) string {
	if values["parent"].IsNull() {
		return api.RootQueue
	}
	return tfutil.StringOf(values["parent"])
}

func (queueModel) desired(ctx context.Context, values tfutil.Attributes) (desiredConf, diag.Diagnostics) {
	own, diags := queueSettings.write(ctx, path.Empty(), values)
	own.declared = true
	d := desiredConf{
		sections: map[string]section{parentIn(values) + "." + tfutil.StringOf(values["name"]): own},
		unknown:  values["parent"].IsUnknown() || !tfutil.IsSet(values["name"]),
	}
	if !d.unknown {
		diags.Append(checkBelow(d, parentIn(values), true)...)
	}
	return d, diags
}

func (queueModel) plan(ctx context.Context, conn *Connection, values, prior tfutil.Attributes) diag.Diagnostics {
	queue := types.StringUnknown()
	if tfutil.IsSet(values["parent"]) && tfutil.IsSet(values["name"]) {
		queue = types.StringValue(tfutil.StringOf(values["parent"]) + "." + tfutil.StringOf(values["name"]))
	}
	values["path"], values["id"] = queue, queue
	queueSettings.keepSpellings(ctx, values, prior)

	diags := queueSettings.require(ctx, conn, path.Empty(), values)
	// Only a new name is checked, so that a queue with an odd one can be imported and removed.
	if tfutil.IsSet(values["name"]) && !values["name"].Equal(prior["name"]) {
		if err := api.ValidateQueueName(tfutil.StringOf(values["name"])); err != nil {
			diags.Append(tfutil.InvalidValue(path.Root("name"), err))
		}
	}
	return diags
}

func (queueModel) observe(ctx context.Context, stored storedConf, values tfutil.Attributes, imported bool) bool {
	queue, prior := tfutil.StringOf(values["id"]), values
	if queue == api.RootQueue || !stored.tree.Has(queue) {
		return false
	}
	if imported {
		prior = nil
	}
	maps.Copy(values, queueSettings.read(ctx, stored.keys[queue], prior))
	parent, name := api.SplitQueuePath(queue)
	values["parent"], values["name"], values["path"] = types.StringValue(parent), types.StringValue(name), types.StringValue(queue)
	return true
}
