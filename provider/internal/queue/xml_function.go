package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

const schedulerXMLName = "capacity_scheduler_xml"

// schedulerXMLFunction is provider::yarn::capacity_scheduler_xml. It goes through
// the models of the resources, so the file holds the keys that they would store.
type schedulerXMLFunction struct{}

// NewXMLFunction returns the function capacity_scheduler_xml.
func NewXMLFunction() function.Function { return schedulerXMLFunction{} }

func (schedulerXMLFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = schedulerXMLName
}

func (schedulerXMLFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Renders a queue tree as Hadoop's capacity-scheduler.xml",
		MarkdownDescription: "Returns the text of `capacity-scheduler.xml` for the attributes of a `yarn_queue_tree` and, " +
			"optionally, of `yarn_scheduler_settings`. It suits a Hadoop that keeps its queues in that file, which is the " +
			"default, and it needs no server.",
		Parameters: []function.Parameter{function.DynamicParameter{
			Name: "tree",
			MarkdownDescription: "An object with `queues` and any of `parent_settings`, `mappings` and `mappings_override`, " +
				"as in a `yarn_queue_tree` under `root`. The resource itself will do.",
		}},
		VariadicParameter: function.DynamicParameter{
			Name: "settings",
			MarkdownDescription: "At most one object with attributes of `yarn_scheduler_settings`, other than those that " +
				"need rmserver. For none, leave it out or pass `{}`: OpenTofu 1.11 cannot pass `null`.",
			AllowNullValue: true,
		},
		Return: function.StringReturn{},
	}
}

func (schedulerXMLFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var tree types.Dynamic
	var settings []types.Dynamic
	resp.Error = req.Arguments.Get(ctx, &tree, &settings)
	if resp.Error != nil {
		return
	}
	if len(settings) > 1 {
		resp.Error = function.NewArgumentFuncError(2, "Give at most one object of settings; merge() joins several")
		return
	}
	var err error
	global := queueconf.Properties{}
	if len(settings) == 1 && !settings[0].IsNull() && !settings[0].IsUnderlyingValueNull() {
		global, err = settingsForFile(ctx, settings[0].UnderlyingValue())
		if err != nil {
			resp.Error = argumentError(1, err)
			return
		}
	}
	keys, err := treeForFile(ctx, tree.UnderlyingValue(), global)
	if err != nil {
		resp.Error = argumentError(0, err)
		return
	}
	text, err := queueconf.RenderXML(keys)
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, text)
}

// argumentError leaves the last full stop to Terraform.
func argumentError(position int64, err error) *function.FuncError {
	return function.NewArgumentFuncError(position, strings.TrimSuffix(err.Error(), "."))
}

func settingsForFile(ctx context.Context, argument attr.Value) (queueconf.Properties, error) {
	values, err := attributesFrom(ctx, argument, schedulerModel{}.schema().Type())
	if err != nil {
		return nil, err
	}
	for _, a := range schedulerSettings.attributes {
		if a.Needs != "" && tfutil.IsSet(values[a.Name]) {
			return nil, fmt.Errorf("%s needs rmserver; for Hadoop leave it out, and set what Hadoop has of it in yarn-site.xml",
				a.Name)
		}
	}
	d, diags := schedulerModel{}.desired(ctx, values)
	return d.properties(), errorOf(diags)
}

// treeForFile returns a tree's keys by their full names, with the global ones. It checks them
// as a running Hadoop would, since nothing else does until Hadoop fails to start from the file.
func treeForFile(ctx context.Context, argument attr.Value, global queueconf.Properties) (queueconf.Properties, error) {
	values, err := attributesFrom(ctx, argument, treeModel{}.schema().Type())
	switch {
	case err != nil:
		return nil, err
	case len(treeEntries(values)) == 0:
		return nil, errors.New(`queues is missing or empty; write it as { queues = { "root.default" = { capacity = "100%" } } }`)
	case parentIn(values) != api.RootQueue:
		return nil, fmt.Errorf("the file holds every queue, so parent cannot be %s; list the queues from root down", parentIn(values))
	}
	d, diags := treeModel{}.desired(ctx, values)
	for _, queue := range d.queues() {
		_, name := api.SplitQueuePath(queue)
		if tfutil.AttributesOf(treeEntries(values)[queue]) == nil {
			return nil, fmt.Errorf("the queue %s is null; give it an object, or leave it out", queue)
		}
		if err := api.ValidateQueueName(name); err != nil {
			return nil, err
		}
	}
	keys := d.properties()
	maps.Copy(keys, global)
	hadoop := queueconf.HadoopOf(api.ClusterInfo{}, keys)
	if !diags.HasError() {
		diags = checkValuesOnHadoop(hadoop, d)
	}
	if !diags.HasError() {
		diags = tfutil.MapEach(hadoop.Check(keys, api.RootQueue), d.diagnostic)
	}
	return keys, errorOf(diags)
}

// errorOf joins the errors among diags, and is nil if there are none.
func errorOf(diags diag.Diagnostics) error {
	return errors.Join(tfutil.MapEach(diags.Errors(), func(d diag.Diagnostic) error {
		return errors.New(d.Summary() + ": " + d.Detail())
	})...)
}
