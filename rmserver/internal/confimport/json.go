package confimport

import "strings"

// JSON returns the same as [Module.HCL] in Terraform's JSON syntax, for [encoding/json].
func (m *Module) JSON(imports bool) map[string]any {
	resources, blocks := map[string]any{}, []any{}
	for _, r := range m.resources {
		resources[r.kind] = map[string]any{r.name: jsonValue(r.body)}
		blocks = append(blocks, map[string]string{"to": r.kind + "." + r.name, "id": r.id})
	}
	file := map[string]any{"resource": resources}
	if imports {
		file["import"] = blocks
	}
	if len(m.Notes) > 0 {
		file["//"] = m.Notes
	}
	return file
}

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

func jsonValue(value any) any {
	switch v := value.(type) {
	case string:
		return templateEscaper.Replace(v)
	case []any:
		elements := make([]any, len(v))
		for i, element := range v {
			elements[i] = jsonValue(element)
		}
		return elements
	case object:
		fields := map[string]any{}
		for _, f := range v {
			if f.name != "" {
				fields[templateEscaper.Replace(f.name)] = jsonValue(f.value)
			}
		}
		return fields
	}
	return value
}
