package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// settingTable drives the schema, validation, writing and reading of one of queueconf's tables of attributes.
type settingTable struct {
	attributes   queueconf.Attributes
	descriptions map[string]string // by the attribute's name
	// prefix is what the documentation shows before each key.
	prefix string
	// checkProperty refuses keys that do not belong in the properties attribute.
	// Without it the table has no such attribute.
	checkProperty func(key string) error
	propertiesDoc string
}

const propertiesAttribute = "properties"

// attributeOf returns the attribute that key stores, or nil.
func (t *settingTable) attributeOf(key string) *queueconf.Attribute {
	a, _ := t.attributes.Find(key)
	return a
}

// without returns the table less the named attributes, whose keys properties must not hold either.
func (t *settingTable) without(why string, names ...string) *settingTable {
	rest := *t
	rest.attributes = slices.DeleteFunc(slices.Clone(t.attributes), func(a *queueconf.Attribute) bool {
		return slices.Contains(names, a.Name)
	})
	rest.checkProperty = func(key string) error {
		if t.attributeOf(key) != nil && rest.attributeOf(key) == nil {
			return fmt.Errorf("%q cannot be set here: %s", key, why)
		}
		return t.checkProperty(key)
	}
	return &rest
}

// schema adds the table's attributes to own and returns it.
func (t *settingTable) schema(own map[string]schema.Attribute) map[string]schema.Attribute {
	for _, a := range t.attributes {
		description := fmt.Sprintf("%s Stored as `%s%s`.", t.descriptions[a.Name], t.prefix, a.KeyOf("<key>"))
		if a.Needs != "" {
			description += " Needs rmserver."
		}
		if valueType := terraformTypes[a.Type()]; a.IsMap() {
			own[a.Name] = schema.MapAttribute{MarkdownDescription: description, Optional: true, ElementType: valueType.typ}
		} else {
			own[a.Name] = valueType.schema(description)
		}
	}
	if t.checkProperty != nil {
		own[propertiesAttribute] = schema.MapAttribute{
			MarkdownDescription: t.propertiesDoc, Optional: true, ElementType: types.StringType,
		}
	}
	return own
}

// write checks the attributes of the object at the given path and returns the
// section that stores them. Unknown values are left out.
func (t *settingTable) write(ctx context.Context, at path.Path, values tfutil.Attributes) (section, diag.Diagnostics) {
	var diags diag.Diagnostics
	s := section{table: t, keys: keyValues{}, at: at}
	for _, a := range t.attributes {
		keys, err := toKeys(ctx, a, values[a.Name])
		if err != nil {
			diags.Append(tfutil.InvalidValue(at.AtName(a.Name), err))
		}
		maps.Copy(s.keys, keys)
	}
	for key, v := range propertiesOf(values) {
		if err := t.writeProperty(s.keys, key, v); err != nil {
			diags.Append(tfutil.InvalidValue(at.AtName(propertiesAttribute).AtMapKey(key), err))
		}
	}
	return s, diags
}

// writeProperty checks one entry of properties and adds it to keys, which hold the attributes.
func (t *settingTable) writeProperty(keys keyValues, key string, v attr.Value) error {
	if err := t.validateProperty(key, v); err != nil || !tfutil.IsSet(v) {
		return err
	}
	text := tfutil.StringOf(v)
	if a := t.attributeOf(key); a != nil {
		if _, taken := keys[key]; taken {
			return fmt.Errorf("%q is also set by %s; keep one of the two", key, a.Name)
		}
		if normalized, err := a.Normalize(text); err == nil {
			text = normalized
		}
	}
	keys[key] = text
	return nil
}

func (t *settingTable) validateProperty(key string, v attr.Value) error {
	a, text := t.attributeOf(key), tfutil.StringOf(v)
	needsAttribute := a != nil && a.Type() != queueconf.TypeACL // properties may hold an ACL in Hadoop's syntax
	switch {
	case needsAttribute && !v.IsUnknown() && (text == "" || canExpress(a, text)):
		return fmt.Errorf("%q has an attribute of its own; set %s instead", key, a.Name)
	case key == "" || strings.ContainsFunc(key, unicode.IsSpace):
		return fmt.Errorf("%q is not a key; write it without spaces", key)
	case tfutil.IsSet(v) && text == "":
		return errors.New("the server does not store an empty value; remove the key instead")
	}
	return t.checkProperty(key)
}

// isProperty reports whether an import puts a stored key in properties.
func (t *settingTable) isProperty(key, stored string) bool {
	a := t.attributeOf(key)
	return (a == nil || !canExpress(a, stored)) && t.validateProperty(key, types.StringValue(stored)) == nil
}

// read returns the table's attributes as the server stores them, in prior's
// spelling where that means the same. It reads the properties that prior lists;
// a nil prior stands for an import and takes them all.
func (t *settingTable) read(ctx context.Context, stored keyValues, prior tfutil.Attributes) tfutil.Attributes {
	values := tfutil.Attributes{}
	typed, listed := section{table: t}.observe(stored), propertiesOf(prior)
	maps.DeleteFunc(typed, func(key, _ string) bool { return listed[key] != nil && !listed[key].IsNull() })
	for _, a := range t.attributes {
		values[a.Name] = fromKeys(ctx, a, typed)
		if was, ok := prior[a.Name]; ok && storedAlike(ctx, a, was, values[a.Name]) {
			values[a.Name] = was
		}
	}
	if t.checkProperty != nil {
		values[propertiesAttribute] = t.readProperties(stored, prior)
	}
	return values
}

func (t *settingTable) readProperties(stored keyValues, prior tfutil.Attributes) types.Map {
	listed := propertiesOf(prior)
	properties := tfutil.Attributes{}
	for key, was := range listed {
		if was.IsNull() {
			properties[key] = was
		}
	}
	for key, text := range stored {
		if sameProperty(key, text, tfutil.StringOf(listed[key])) && text != "" {
			properties[key] = listed[key]
		} else if was, ok := listed[key]; (ok && !was.IsNull()) || (prior == nil && t.isProperty(key, text)) {
			properties[key] = types.StringValue(text)
		}
	}
	if was, ok := prior[propertiesAttribute]; len(properties) == 0 && (!ok || was.IsNull()) {
		return types.MapNull(types.StringType)
	}
	return types.MapValueMust(types.StringType, properties)
}

// keepSpellings puts prior's value into planned wherever the two are stored
// alike. Terraform allows that in a plan unless one of them is null.
//
// A map of several entries is left as it is written. This may be the plan that
// precedes the apply, after one that had an entry unknown and so showed the
// others as written, and Terraform holds the provider to those.
func (t *settingTable) keepSpellings(ctx context.Context, planned, prior tfutil.Attributes) {
	for _, a := range t.attributes {
		if m, ok := planned[a.Name].(types.Map); ok && len(m.Elements()) > 1 {
			continue
		}
		was, ok := prior[a.Name]
		if ok && tfutil.IsSet(was) && tfutil.IsSet(planned[a.Name]) && storedAlike(ctx, a, was, planned[a.Name]) {
			planned[a.Name] = was
		}
	}
}

// require refuses the attributes that the server would not honour.
func (t *settingTable) require(ctx context.Context, conn *Connection, at path.Path, values tfutil.Attributes) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, a := range t.attributes {
		if a.Needs != "" && tfutil.IsSet(values[a.Name]) {
			diags.Append(conn.Require(ctx, a.Needs, at.AtName(a.Name), "Setting "+a.Name)...)
		}
	}
	return diags
}

func propertiesOf(values tfutil.Attributes) tfutil.Attributes {
	m, _ := values[propertiesAttribute].(types.Map)
	return m.Elements()
}
