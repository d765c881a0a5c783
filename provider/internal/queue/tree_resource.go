package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// NewTreeResource returns the resource yarn_queue_tree.
func NewTreeResource() resource.Resource {
	return &configResource{name: "queue_tree", what: "the queue tree", identity: treeIdentity, model: treeModel{}}
}

var treeIdentity = tfutil.Identity{Attribute: "parent", Description: "the full path of the tree's parent, such as root"}

// treeModel is yarn_queue_tree.
type treeModel struct{}

var (
	treeQueuesPath = path.Root("queues")
	treeParentPath = path.Root("parent_settings")
)

func (treeModel) schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Every queue under one parent, at any depth. The whole tree is checked at plan time and written " +
			"in one request, so percentages can move between siblings while applications run.\n\n" +
			"Creating a tree adopts the queues that it lists, and is refused if the parent has others. From then on a queue " +
			"that is not listed is removed, so do not put a `yarn_queue` or another tree under the same parent. The tree " +
			"owns every setting that has an attribute: one that is left out is cleared on the server.\n\n" +
			"To remove a queue, the tree stops it, waits for its applications to end, and then removes it and rebalances its " +
			"siblings in one request; no application is killed. To rename a queue, set `renamed_from`. " +
			"Destroying a tree under `root` leaves `root.default` with the whole cluster.",
		Attributes: mappingSettings.schema(map[string]schema.Attribute{
			"parent": parentAttribute("The full path of the queue that the tree is under, which must exist. " +
				"Defaults to `root`. A change replaces the tree."),
			"queues": schema.MapNestedAttribute{
				MarkdownDescription: "The queues by full path, such as `root.etl.nightly`. Every queue between one of them " +
					"and `parent` must be listed too. The percentages of siblings total at most 100; on Hadoop they total " +
					"exactly 100 and cannot be mixed with weights or sizes.",
				Required:   true,
				Validators: []validator.Map{mapvalidator.SizeAtLeast(1), mapvalidator.NoNullValues()},
				NestedObject: schema.NestedAttributeObject{Attributes: queueSettings.schema(map[string]schema.Attribute{
					"path":               schema.StringAttribute{MarkdownDescription: queuePathDoc, Computed: true},
					renamedFromAttribute: renamedFromSchema(),
				})},
			},
			"parent_settings": schema.SingleNestedAttribute{
				MarkdownDescription: "The parent's own settings, such as a `max_lifetime` for the whole tree. Without this " +
					"attribute they are left alone; leave it out if a `yarn_queue` manages the parent.",
				Optional:   true,
				Attributes: parentSettings.schema(map[string]schema.Attribute{}),
			},
			"id": schema.StringAttribute{MarkdownDescription: "The same as `parent`.", Computed: true},
		}),
		Blocks: map[string]schema.Block{"timeouts": drainTimeouts()},
	}
}

func treeEntries(values tfutil.Attributes) tfutil.Attributes {
	queues, _ := values["queues"].(types.Map)
	return queues.Elements()
}

// setTreeEntries replaces the attribute queues. It takes the type from the present value, which may be null.
func setTreeEntries(ctx context.Context, values, entries tfutil.Attributes) {
	queues, _ := values["queues"].(types.Map)
	values["queues"] = types.MapValueMust(queues.ElementType(ctx), entries)
}

func (treeModel) desired(ctx context.Context, values tfutil.Attributes) (desiredConf, diag.Diagnostics) {
	var diags diag.Diagnostics
	d := desiredConf{
		treeParent: parentIn(values),
		sections:   map[string]section{},
		unknown:    values["parent"].IsUnknown() || values["queues"].IsUnknown(),
	}
	add := func(scope string, table *settingTable, at path.Path, values tfutil.Attributes) section {
		s, errs := table.write(ctx, at, values)
		diags.Append(errs...)
		d.sections[scope] = s
		return s
	}
	entries := treeEntries(values)
	for _, queue := range slices.Sorted(maps.Keys(entries)) {
		s := section{table: queueSettings}
		if entry := tfutil.AttributesOf(entries[queue]); entry != nil {
			s = add(queue, queueSettings, treeQueuesPath.AtMapKey(queue), entry)
		}
		s.declared = true
		d.sections[queue] = s
	}
	if d.treeParent == "" { // not known yet
		return d, diags
	}
	renamed, errs := readRenames(d.treeParent, entries)
	d.renames = renamed
	diags.Append(errs...)
	if own := tfutil.AttributesOf(values["parent_settings"]); own != nil && !d.sections[d.treeParent].declared {
		add(d.treeParent, parentSettings, treeParentPath, own)
	}
	if d.treeParent == api.RootQueue {
		add(queueconf.Global, mappingSettings, path.Empty(), values)
	}
	for _, a := range mappingSettings.attributes {
		if d.treeParent != api.RootQueue && tfutil.IsSet(values[a.Name]) {
			diags.Append(tfutil.InvalidValue(path.Root(a.Name), fmt.Errorf(
				"mappings hold for the whole cluster, so only a tree under root can set them, and this one is under %s",
				d.treeParent)))
		}
	}
	if !diags.HasError() && len(entries) > 0 {
		diags.Append(checkTree(d, treeIsKnown(ctx, values))...)
	}
	return d, diags
}

func treeIsKnown(ctx context.Context, values tfutil.Attributes) bool {
	return !values["parent"].IsUnknown() && tfutil.IsFullyKnown(ctx, values["queues"]) &&
		tfutil.IsFullyKnown(ctx, values["parent_settings"])
}

func (treeModel) plan(ctx context.Context, conn *Connection, values, prior tfutil.Attributes) diag.Diagnostics {
	var diags diag.Diagnostics
	values["id"] = values["parent"]
	mappingSettings.keepSpellings(ctx, values, prior)
	if own := tfutil.AttributesOf(values["parent_settings"]); own != nil {
		parentSettings.keepSpellings(ctx, own, tfutil.AttributesOf(prior["parent_settings"]))
		diags.Append(parentSettings.require(ctx, conn, treeParentPath, own)...)
		values["parent_settings"] = tfutil.ObjectOf(ctx, own)
	}
	if values["queues"].IsUnknown() {
		return diags
	}

	entries, priorEntries := treeEntries(values), treeEntries(prior)
	for _, queue := range slices.Sorted(maps.Keys(entries)) {
		at := treeQueuesPath.AtMapKey(queue)
		// Only a new name is checked, so that a queue with an odd one can be imported and removed.
		if _, name := api.SplitQueuePath(queue); priorEntries[queue] == nil {
			if err := api.ValidateQueueName(name); err != nil {
				diags.Append(tfutil.InvalidValue(at, err))
			}
		}
		if entry := tfutil.AttributesOf(entries[queue]); entry != nil {
			entry["path"] = types.StringValue(queue)
			queueSettings.keepSpellings(ctx, entry, tfutil.AttributesOf(priorEntries[queue]))
			diags.Append(queueSettings.require(ctx, conn, at, entry)...)
			entries[queue] = tfutil.ObjectOf(ctx, entry)
		}
	}
	setTreeEntries(ctx, values, entries)
	return diags
}

func (treeModel) observe(ctx context.Context, stored storedConf, values tfutil.Attributes, imported bool) bool {
	parent := tfutil.StringOf(values["id"])
	if !stored.tree.Has(parent) {
		return false
	}
	values["parent"] = values["id"]

	entries, priorEntries := tfutil.Attributes{}, treeEntries(values)
	for _, queue := range stored.tree.Descendants(parent) {
		prior := tfutil.AttributesOf(priorEntries[queue])
		if prior == nil && !imported {
			prior = tfutil.Attributes{} // someone else made it, and its other keys stay theirs
		}
		entry := queueSettings.read(ctx, stored.keys[queue], prior)
		entry["path"] = types.StringValue(queue)
		entry[renamedFromAttribute] = tfutil.StringOrNull(tfutil.StringOf(prior[renamedFromAttribute])) // no server stores it
		entries[queue] = tfutil.ObjectOf(ctx, entry)
	}
	setTreeEntries(ctx, values, entries)

	prior := tfutil.AttributesOf(values["parent_settings"])
	own := parentSettings.read(ctx, stored.keys[parent], prior)
	if prior != nil || (imported && slices.ContainsFunc(slices.Collect(maps.Values(own)), tfutil.IsSet)) {
		values["parent_settings"] = tfutil.ObjectOf(ctx, own)
	}
	if parent == api.RootQueue {
		maps.Copy(values, mappingSettings.read(ctx, stored.keys[queueconf.Global], values))
	}
	return true
}
