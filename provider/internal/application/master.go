package application

import (
	"cmp"
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This file is the block master, which declares that the command is an ApplicationMaster.

// masterMeaning is the block's [attribute.meaning].
type masterMeaning struct {
	declared       bool
	localResources api.LocalResources
}

type localResourceModel struct {
	URL        types.String `tfsdk:"url"`
	Type       types.String `tfsdk:"type"`
	Visibility types.String `tfsdk:"visibility"`
	Size       types.Int64  `tfsdk:"size"`
	Timestamp  types.Int64  `tfsdk:"timestamp"`
	Pattern    types.String `tfsdk:"pattern"`
}

func masterAttributes() map[string]schema.Attribute {
	choice := func(description string, values ...string) schema.Attribute {
		return schema.StringAttribute{
			MarkdownDescription: description,
			Optional:            true,
			Validators:          []validator.String{stringvalidator.OneOf(values...)},
		}
	}
	number := func(description string) schema.Attribute {
		return schema.Int64Attribute{
			MarkdownDescription: description,
			Optional:            true,
			Validators:          []validator.Int64{int64validator.AtLeast(0)},
		}
	}
	return map[string]schema.Attribute{"local_resources": schema.MapNestedAttribute{
		MarkdownDescription: "Files and archives that the node fetches before it starts the master, by their path in its " +
			"working directory.",
		Optional:   true,
		Validators: []validator.Map{mapvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{
				MarkdownDescription: "Where the node fetches it from: `file:///`, `http://` or `https://`, and on Hadoop any of its " +
					"file systems, such as `hdfs:///`.",
				Required: true,
			},
			"type": choice("`FILE` (the default), `ARCHIVE`, which is unpacked into a directory, "+
				"or `PATTERN`, a jar that is kept beside some of its entries.",
				string(api.ResourceFile), string(api.ResourceArchive), string(api.ResourcePattern)),
			"visibility": choice("Who may share a node's copy: `APPLICATION` (the default), `PRIVATE` for the user's applications, "+
				"or `PUBLIC`.",
				string(api.VisibilityApplication), string(api.VisibilityPrivate), string(api.VisibilityPublic)),
			"size": number("Its size in bytes, which Hadoop uses to keep its cache small."),
			"timestamp": number("Its modification time in milliseconds since 1970, as `hdfs dfs -stat %Y` prints it. " +
				"A file that has another is not used. Hadoop requires it."),
			"pattern": schema.StringAttribute{
				MarkdownDescription: "For `PATTERN`, a regular expression for the entries of the jar to unpack.",
				Optional:            true,
			},
		}},
	}}
}

var masterType = sync.OnceValue(func() types.ObjectType {
	return objectTypeOf(masterAttributes())
})

func (m *resourceModel) isMaster() bool { return len(m.Master.Elements()) > 0 }

// localResources gives each unknown attribute a valid value, so that the rest can be validated.
func (m *resourceModel) localResources() api.LocalResources {
	if !m.isMaster() {
		return nil
	}
	master, _ := m.Master.Elements()[0].(types.Object)
	entries, _ := master.Attributes()["local_resources"].(types.Map)
	var resources api.LocalResources
	for name, entry := range entries.Elements() {
		object, _ := entry.(types.Object)
		if !tfutil.IsSet(object) {
			continue
		}
		text := func(key, ifUnknown string) string {
			if v := object.Attributes()[key].(types.String); !v.IsUnknown() {
				return v.ValueString()
			}
			return ifUnknown
		}
		number := func(key string) int64 {
			if v := object.Attributes()[key].(types.Int64); !v.IsUnknown() {
				return v.ValueInt64()
			}
			return 1
		}
		if resources == nil {
			resources = api.LocalResources{}
		}
		resources[name] = api.LocalResource{
			URL:        text("url", "file:///unknown"),
			Type:       cmp.Or(api.ResourceType(text("type", string(api.ResourcePattern))), api.ResourceFile),
			Visibility: cmp.Or(api.Visibility(text("visibility", "")), api.VisibilityApplication),
			Size:       number("size"), Timestamp: number("timestamp"), Pattern: text("pattern", ""),
		}
	}
	return resources
}

// masterBlockOf is the reverse of [resourceModel.localResources]. It leaves defaults null.
func masterBlockOf(resources api.LocalResources) types.List {
	var entries map[string]localResourceModel
	for name, r := range resources {
		entry := localResourceModel{URL: types.StringValue(r.URL), Pattern: tfutil.StringOrNull(r.Pattern)}
		if r.Type != api.ResourceFile {
			entry.Type = tfutil.StringOrNull(r.Type)
		}
		if r.Visibility != api.VisibilityApplication {
			entry.Visibility = tfutil.StringOrNull(r.Visibility)
		}
		if r.Size != 0 {
			entry.Size = types.Int64Value(r.Size)
		}
		if r.Timestamp != 0 {
			entry.Timestamp = types.Int64Value(r.Timestamp)
		}
		if entries == nil {
			entries = map[string]localResourceModel{}
		}
		entries[name] = entry
	}
	attrTypes := masterType().AttrTypes
	entryType := attrTypes["local_resources"].(types.MapType).ElemType
	value, _ := types.MapValueFrom(context.Background(), entryType, entries) // the model matches the schema
	block := types.ObjectValueMust(attrTypes, tfutil.Attributes{"local_resources": value})
	return types.ListValueMust(masterType(), []attr.Value{block})
}
