package queue

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// terraformType is the Terraform side of a [queueconf.ValueType].
type terraformType struct {
	typ    attr.Type
	schema func(description string) schema.Attribute
	// toGo takes a value that is fully known and not null.
	toGo   func(attr.Value) any
	fromGo func(any) attr.Value
}

var terraformTypes = map[queueconf.ValueType]terraformType{
	queueconf.TypeString: {
		typ:    types.StringType,
		schema: optionalString,
		toGo:   func(v attr.Value) any { return tfutil.StringOf(v) },
		fromGo: func(v any) attr.Value { return types.StringValue(v.(string)) },
	},
	queueconf.TypeBool: {
		typ: types.BoolType,
		schema: func(description string) schema.Attribute {
			return schema.BoolAttribute{MarkdownDescription: description, Optional: true}
		},
		toGo:   func(v attr.Value) any { return v.(types.Bool).ValueBool() },
		fromGo: func(v any) attr.Value { return types.BoolValue(v.(bool)) },
	},
	queueconf.TypeInteger: {
		typ: types.Int64Type,
		schema: func(description string) schema.Attribute {
			return schema.Int64Attribute{MarkdownDescription: description, Optional: true}
		},
		toGo:   func(v attr.Value) any { return v.(types.Int64).ValueInt64() },
		fromGo: func(v any) attr.Value { return types.Int64Value(v.(int64)) },
	},
	queueconf.TypeNumber: {
		typ: types.Float64Type,
		schema: func(description string) schema.Attribute {
			return schema.Float64Attribute{MarkdownDescription: description, Optional: true}
		},
		toGo:   func(v attr.Value) any { return v.(types.Float64).ValueFloat64() },
		fromGo: func(v any) attr.Value { return types.Float64Value(v.(float64)) },
	},
	queueconf.TypeStringSet: {
		typ:    stringSetType,
		schema: optionalStringSet,
		toGo:   func(v attr.Value) any { return tfutil.MapEach(v.(types.Set).Elements(), tfutil.StringOf) },
		fromGo: stringSetFromGo,
	},
	queueconf.TypeACL:      {typ: aclType, schema: aclSchema, toGo: aclToGo, fromGo: aclFromGo},
	queueconf.TypeMappings: {typ: mappingsType, schema: mappingsSchema, toGo: mappingsToGo, fromGo: mappingsFromGo},
}

func optionalString(description string) schema.Attribute {
	return schema.StringAttribute{MarkdownDescription: description, Optional: true}
}

var stringSetType = types.SetType{ElemType: types.StringType}

func optionalStringSet(description string) schema.Attribute {
	return schema.SetAttribute{MarkdownDescription: description, Optional: true, ElementType: types.StringType}
}

func stringSetFromGo(v any) attr.Value {
	return types.SetValueMust(types.StringType, tfutil.MapEach(v.([]string), func(s string) attr.Value {
		return types.StringValue(s)
	}))
}

var aclType = types.ObjectType{AttrTypes: map[string]attr.Type{"users": stringSetType, "groups": stringSetType}}

func aclSchema(description string) schema.Attribute {
	return schema.SingleNestedAttribute{MarkdownDescription: description, Optional: true, Attributes: map[string]schema.Attribute{
		"users":  optionalStringSet("The names of users, or `[\"*\"]` for everyone."),
		"groups": optionalStringSet("The names of groups, whose members are admitted."),
	}}
}

func aclToGo(v attr.Value) any {
	values := tfutil.AttributesOf(v)
	return queueconf.Principals{
		Users:  tfutil.SetMembers(values["users"].(types.Set)),
		Groups: tfutil.SetMembers(values["groups"].(types.Set)),
	}
}

func aclFromGo(v any) attr.Value {
	acl := v.(queueconf.Principals)
	return types.ObjectValueMust(aclType.AttrTypes, tfutil.Attributes{
		"users": tfutil.SetOrNull(acl.Users), "groups": tfutil.SetOrNull(acl.Groups),
	})
}

var (
	mappingType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"user": types.StringType, "group": types.StringType, "queue": types.StringType,
	}}
	mappingsType = types.ListType{ElemType: mappingType}
)

func mappingsSchema(description string) schema.Attribute {
	rule := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"user":  optionalString("The user that the rule is for, or `%user` for everyone. Give this or `group`."),
		"group": optionalString("The group whose members the rule is for."),
		// Not Required, or the framework would refuse a rule that is unknown as a whole.
		"queue": optionalString("Must be given: a leaf of the tree, by path or unique name. " +
			"`%user` stands for the user's name, as in `root.users.%user`."),
	}}
	return schema.ListNestedAttribute{MarkdownDescription: description, Optional: true, NestedObject: rule}
}

func mappingsToGo(v attr.Value) any {
	return tfutil.MapEach(v.(types.List).Elements(), func(element attr.Value) queueconf.MappingRule {
		values := tfutil.AttributesOf(element)
		return queueconf.MappingRule{
			User: tfutil.StringOf(values["user"]), Group: tfutil.StringOf(values["group"]), Queue: tfutil.StringOf(values["queue"]),
		}
	})
}

func mappingsFromGo(v any) attr.Value {
	return types.ListValueMust(mappingType, tfutil.MapEach(v.([]queueconf.MappingRule), func(r queueconf.MappingRule) attr.Value {
		return types.ObjectValueMust(mappingType.AttrTypes, tfutil.Attributes{
			"user": tfutil.StringOrNull(r.User), "group": tfutil.StringOrNull(r.Group), "queue": types.StringValue(r.Queue),
		})
	}))
}
