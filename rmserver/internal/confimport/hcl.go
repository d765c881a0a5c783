package confimport

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// An object's fields keep their order. A value is a string, a float64, a bool, an
// object, or a []any of these.
type object []field

// A field without a name is only its comments.
type field struct {
	name     string
	quoted   bool // the name is the user's, not an attribute's
	value    any
	comments []string
}

func (o object) isEmpty() bool {
	return !slices.ContainsFunc(o, func(f field) bool { return f.name != "" })
}

// hclValue returns an attribute's value in the types that a [field] holds.
func hclValue(value any) any {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case []string:
		set := make([]any, len(v))
		for i, name := range v {
			set[i] = name
		}
		return set
	case queueconf.Principals:
		lists := object{}
		if len(v.Users) > 0 {
			lists = append(lists, field{name: "users", value: hclValue(v.Users)})
		}
		if len(v.Groups) > 0 {
			lists = append(lists, field{name: "groups", value: hclValue(v.Groups)})
		}
		return lists
	case []queueconf.MappingRule:
		rules := make([]any, len(v))
		for i, rule := range v {
			who := field{name: "user", value: rule.User}
			if rule.Group != "" {
				who = field{name: "group", value: rule.Group}
			}
			rules[i] = object{who, {name: "queue", value: rule.Queue}}
		}
		return rules
	}
	return value
}

// HCL returns the resources as terraform fmt would write them. With imports, each
// has the block that adopts what a cluster already has.
func (m *Module) HCL(imports bool) []byte {
	var b bytes.Buffer
	for i, r := range m.resources {
		if i > 0 {
			b.WriteString("\n")
		}
		if imports {
			fmt.Fprintf(&b, "import {\nto = %s.%s\nid = %q\n}\n\n", r.kind, r.name, r.id)
		}
		fmt.Fprintf(&b, "resource %q %q {\n", r.kind, r.name)
		writeFields(&b, r.body, true)
		b.WriteString("}\n")
	}
	return hclwrite.Format(b.Bytes())
}

// writeFields writes a line or more for each field. If spaced, blank lines surround the fields that take several.
func writeFields(b *bytes.Buffer, o object, spaced bool) {
	for i, f := range o {
		if spaced && i > 0 && (!isShort(f.value) || !isShort(o[i-1].value)) {
			b.WriteString("\n")
		}
		for _, comment := range f.comments {
			b.WriteString("# " + strings.Join(strings.Fields(comment), " ") + "\n")
		}
		if f.name != "" {
			writeField(b, f)
			b.WriteString("\n")
		}
	}
}

func writeField(b *bytes.Buffer, f field) {
	if f.quoted {
		f.name = quote(f.name)
	}
	b.WriteString(f.name + " = ")
	writeValue(b, f.value)
}

func writeValue(b *bytes.Buffer, value any) {
	switch v := value.(type) {
	case string:
		b.WriteString(quote(v))
	case float64:
		b.WriteString(strconv.FormatFloat(v, 'f', -1, 64))
	case bool:
		b.WriteString(strconv.FormatBool(v))
	case []any:
		before, between, after := "[\n", ",\n", ",\n]"
		if isShort(v) {
			before, between, after = "[", ", ", "]"
		}
		b.WriteString(before)
		for i, element := range v {
			if i > 0 {
				b.WriteString(between)
			}
			writeValue(b, element)
		}
		b.WriteString(after)
	case object:
		if !isShort(v) {
			b.WriteString("{\n")
			writeFields(b, v, false)
			b.WriteString("}")
			return
		}
		b.WriteString("{")
		for i, f := range v {
			if i > 0 {
				b.WriteString(", ")
			}
			writeField(b, f)
		}
		b.WriteString("}")
	}
}

// isShort reports whether a value reads well on one line.
func isShort(value any) bool { return widthOf(value) <= 64 }

// widthOf estimates the length of a value on one line. It is very large for one that needs several.
func widthOf(value any) (width int) {
	const endless = 1000
	switch v := value.(type) {
	case string:
		return min(len(v)+2, 64)
	case []any:
		for _, element := range v {
			if _, nested := element.(object); nested {
				return endless
			}
			width += widthOf(element) + 2
		}
	case object:
		for _, f := range v {
			if _, nested := f.value.(object); nested || len(f.comments) > 0 {
				return endless
			}
			width += len(f.name) + widthOf(f.value) + 5
		}
	default:
		return 4
	}
	return width
}

// quote returns text as a string in which Terraform expands nothing.
func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }
