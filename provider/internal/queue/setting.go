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
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confKeys holds scheduler keys and their values. A queue's keys are named
// without prefix and path, and global keys in full.
type confKeys map[string]string

// setting is one attribute and the scheduler key that stores it. A key with a *
// makes the attribute a map, whose keys stand in the place of the *.
type setting struct {
	name, key string
	kind      settingKind
	doc       string
	// entry checks the keys of a map.
	entry func(string) error
	// needs is what a server must offer to honour the key.
	needs api.Feature
	// onHadoop refuses a stored value that a Hadoop would refuse, misread or ignore.
	onHadoop func(h hadoopTraits, stored string) error
	// alsoProperty lets properties hold the key in the attribute's place.
	alsoProperty bool
}

// settingTable drives the schema, validation, writing and reading of a group of
// settings, so that a new setting is one more row.
type settingTable struct {
	rows []setting
	// prefix is what the manual shows before each key.
	prefix string
	// checkProperty refuses keys that do not belong in the properties attribute.
	// Without it the table has no such attribute.
	checkProperty func(key string) error
	propertiesDoc string
}

const propertiesAttribute = "properties"

func (s *setting) isMap() bool { return strings.Contains(s.key, "*") }

// match reports whether key is s's, and returns what stands for the * in it.
func (s *setting) match(key string) (entry string, ok bool) {
	prefix, suffix, isMap := strings.Cut(s.key, "*")
	if !isMap {
		return "", key == s.key
	}
	entry, hasPrefix := strings.CutPrefix(key, prefix)
	entry, hasSuffix := strings.CutSuffix(entry, suffix)
	return entry, hasPrefix && hasSuffix && entry != ""
}

func (s *setting) keyOf(entry string) string { return strings.Replace(s.key, "*", entry, 1) }

func (s *setting) attrType() attr.Type {
	if s.isMap() {
		return types.MapType{ElemType: s.kind.typ}
	}
	return s.kind.typ
}

// write checks v and returns the keys that store it, without those whose value is unknown.
func (s *setting) write(ctx context.Context, v attr.Value) (confKeys, error) {
	values := tfutil.Attributes{"": v}
	if m, ok := v.(types.Map); ok {
		values = m.Elements()
	}
	keys := confKeys{}
	for _, entry := range slices.Sorted(maps.Keys(values)) {
		if s.isMap() {
			if err := s.entry(entry); err != nil {
				return nil, err
			}
		}
		if value := values[entry]; !value.IsNull() && tfutil.IsFullyKnown(ctx, value) {
			text, err := s.kind.write(value)
			if err != nil && s.isMap() {
				err = fmt.Errorf("for %q: %w", entry, err)
			}
			if err != nil {
				return nil, err
			}
			if text != "" {
				keys[s.keyOf(entry)] = text
			}
		}
	}
	return keys, nil
}

// respell returns a stored value as [setting.write] spells it, and "" if it says
// that nothing is set.
func (s *setting) respell(stored string) (string, error) {
	v, err := s.kind.read(stored)
	if err != nil || v.IsNull() {
		return "", err
	}
	return s.kind.write(v)
}

// expresses reports whether the attribute can stand for a stored value. Only
// properties can hold one that it cannot, such as a Java class for a policy.
func (s *setting) expresses(stored string) bool {
	_, err := s.respell(stored)
	return err == nil
}

// read returns the attribute for keys that have been through [setting.respell].
func (s *setting) read(ctx context.Context, keys confKeys) attr.Value {
	values := tfutil.Attributes{}
	for key, text := range keys {
		if entry, ok := s.match(key); ok {
			values[entry], _ = s.kind.read(text) // respell has read it once
		}
	}
	switch {
	case len(values) == 0:
		return tfutil.NullOf(ctx, s.attrType())
	case s.isMap():
		return types.MapValueMust(s.kind.typ, values)
	}
	return values[""]
}

// same reports whether a and b are stored alike.
func (s *setting) same(ctx context.Context, a, b attr.Value) bool {
	x, errX := s.write(ctx, a)
	y, errY := s.write(ctx, b)
	return errX == nil && errY == nil && maps.Equal(x, y) && tfutil.IsFullyKnown(ctx, a) && tfutil.IsFullyKnown(ctx, b)
}

// row returns the setting that key stores, or nil.
func (t *settingTable) row(key string) *setting {
	for i := range t.rows {
		if _, ok := t.rows[i].match(key); ok {
			return &t.rows[i]
		}
	}
	return nil
}

// without returns the table less the named attributes, whose keys properties must not hold either.
func (t *settingTable) without(why string, names ...string) *settingTable {
	less := *t
	less.rows = slices.DeleteFunc(slices.Clone(t.rows), func(s setting) bool { return slices.Contains(names, s.name) })
	less.checkProperty = func(key string) error {
		if t.row(key) != nil && less.row(key) == nil {
			return fmt.Errorf("%q cannot be set here: %s", key, why)
		}
		return t.checkProperty(key)
	}
	return &less
}

// schema adds the table's attributes to own and returns it.
func (t *settingTable) schema(own map[string]schema.Attribute) map[string]schema.Attribute {
	for _, s := range t.rows {
		doc := fmt.Sprintf("%s Stored as `%s%s`.", s.doc, t.prefix, s.keyOf("<key>"))
		if s.needs != "" {
			doc += " Needs rmserver."
		}
		if s.isMap() {
			own[s.name] = schema.MapAttribute{MarkdownDescription: doc, Optional: true, ElementType: s.kind.typ}
		} else {
			own[s.name] = s.kind.attribute(doc)
		}
	}
	if t.checkProperty != nil {
		own[propertiesAttribute] = schema.MapAttribute{MarkdownDescription: t.propertiesDoc, Optional: true, ElementType: types.StringType}
	}
	return own
}

// write checks the attributes of the object at the given path and returns the
// section that stores them. Unknown values are left out.
func (t *settingTable) write(ctx context.Context, at path.Path, values tfutil.Attributes) (section, diag.Diagnostics) {
	var diags diag.Diagnostics
	out := section{table: t, keys: confKeys{}, at: at}
	for _, s := range t.rows {
		keys, err := s.write(ctx, values[s.name])
		if err != nil {
			diags.Append(tfutil.InvalidValue(at.AtName(s.name), err))
		}
		maps.Copy(out.keys, keys)
	}
	for key, v := range propertiesOf(values) {
		text, err := tfutil.StringOf(v), t.validateProperty(key, v)
		if s := t.row(key); s != nil && err == nil && tfutil.IsSet(v) {
			if s.expresses(text) {
				text, _ = s.respell(text)
			}
			if _, taken := out.keys[key]; taken {
				err = fmt.Errorf("%q is also set by %s; keep one of the two", key, s.name)
			}
		}
		if err != nil {
			diags.Append(tfutil.InvalidValue(at.AtName(propertiesAttribute).AtMapKey(key), err))
		} else if tfutil.IsSet(v) {
			out.keys[key] = text
		}
	}
	return out, diags
}

func (t *settingTable) validateProperty(key string, v attr.Value) error {
	switch s := t.row(key); {
	case s != nil && !s.alsoProperty && !v.IsUnknown() && (tfutil.StringOf(v) == "" || s.expresses(tfutil.StringOf(v))):
		return fmt.Errorf("%q has an attribute of its own; set %s instead", key, s.name)
	case key == "" || strings.ContainsFunc(key, unicode.IsSpace):
		return fmt.Errorf("%q is not a key; write it without spaces", key)
	case tfutil.IsSet(v) && tfutil.StringOf(v) == "":
		return errors.New("the server does not store an empty value; remove the key instead")
	}
	return t.checkProperty(key)
}

// isProperty reports whether an import puts a stored key in properties.
func (t *settingTable) isProperty(key, stored string) bool {
	s := t.row(key)
	return (s == nil || !s.expresses(stored)) && t.validateProperty(key, types.StringValue(stored)) == nil
}

// read returns the table's attributes as the server stores them, in prior's
// spelling where that means the same. It reads the properties that prior lists;
// a nil prior stands for an import and takes them all.
func (t *settingTable) read(ctx context.Context, stored confKeys, prior tfutil.Attributes) tfutil.Attributes {
	values := tfutil.Attributes{}
	typed, listed := section{table: t}.observe(stored), propertiesOf(prior)
	maps.DeleteFunc(typed, func(key, _ string) bool { return listed[key] != nil && !listed[key].IsNull() })
	for _, s := range t.rows {
		values[s.name] = s.read(ctx, typed)
		if was, ok := prior[s.name]; ok && s.same(ctx, was, values[s.name]) {
			values[s.name] = was
		}
	}
	if t.checkProperty == nil {
		return values
	}
	properties := tfutil.Attributes{}
	for key, was := range listed {
		if was.IsNull() {
			properties[key] = was
		}
	}
	for key, text := range stored {
		v := types.StringValue(text)
		if sameProperty(key, text, tfutil.StringOf(listed[key])) && text != "" {
			properties[key] = listed[key]
		} else if was, ok := listed[key]; (ok && !was.IsNull()) || (prior == nil && t.isProperty(key, text)) {
			properties[key] = v
		}
	}
	values[propertiesAttribute] = types.MapValueMust(types.StringType, properties)
	if was, ok := prior[propertiesAttribute]; len(properties) == 0 && (!ok || was.IsNull()) {
		values[propertiesAttribute] = types.MapNull(types.StringType)
	}
	return values
}

// keepSpellings puts prior's value into planned wherever the two are stored
// alike. Terraform allows that in a plan unless one of them is null.
//
// A map of several entries is left as it is written. This may be the plan that
// precedes the apply, after one that had an entry unknown and so showed the
// others as written, and Terraform holds the provider to those.
func (t *settingTable) keepSpellings(ctx context.Context, planned, prior tfutil.Attributes) {
	for _, s := range t.rows {
		if m, ok := planned[s.name].(types.Map); ok && len(m.Elements()) > 1 {
			continue
		}
		if was, ok := prior[s.name]; ok && tfutil.IsSet(was) && tfutil.IsSet(planned[s.name]) && s.same(ctx, was, planned[s.name]) {
			planned[s.name] = was
		}
	}
}

// require refuses the attributes that the server would not honour.
func (t *settingTable) require(ctx context.Context, conn *Connection, at path.Path, values tfutil.Attributes) (diags diag.Diagnostics) {
	for _, s := range t.rows {
		if s.needs != "" && tfutil.IsSet(values[s.name]) {
			diags.Append(conn.Require(ctx, s.needs, at.AtName(s.name), "Setting "+s.name)...)
		}
	}
	return diags
}

// sameProperty reports whether two values of a key mean the same. Only an ACL,
// which is a list of users, a space and a list of groups, has several spellings.
func sameProperty(key, a, b string) bool {
	if !strings.HasPrefix(key, "acl_") || a == "" || b == "" {
		return a == b
	}
	sorted := func(text string) string {
		acl := api.ParseACL(text)
		slices.Sort(acl.Users)
		slices.Sort(acl.Groups)
		return acl.String()
	}
	return sorted(a) == sorted(b)
}

func propertiesOf(values tfutil.Attributes) tfutil.Attributes {
	m, _ := values[propertiesAttribute].(types.Map)
	return m.Elements()
}
