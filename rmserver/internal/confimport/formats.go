package confimport

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// readXML reads Hadoop's configuration format.
func readXML(text string) ([]queueconf.FileProperty, error) {
	return queueconf.XMLReader{Strict: true}.Read(text)
}

// readLines reads Ambari's export, which has a key=value on each line and no escapes.
func readLines(text string) ([]queueconf.FileProperty, error) {
	var properties []queueconf.FileProperty
	for i, line := range strings.Split(text, "\n") {
		if start := strings.TrimSpace(line); start == "" || start[0] == '#' || start[0] == '!' {
			continue
		}
		key, value, ok := strings.Cut(line, "=")
		if !ok {
			return nil, queueconf.FileErrorf(i+1, "%.60q is neither XML nor key=value; remove the line, or begin it with #", line)
		}
		// After "key =", a space could be padding, or say that what follows is groups.
		if names := strings.TrimSpace(value); strings.HasSuffix(key, " ") && isACL(strings.TrimSpace(key)) &&
			strings.HasPrefix(value, " ") && names != "" && names != "*" {
			return nil, queueconf.FileErrorf(i+1, "the space after = may be padding or mean \"no users\"; "+
				"write key=%s for users first, or key= %[1]s for groups alone", names)
		}
		properties = append(properties, queueconf.FileProperty{Name: key, Value: value, Line: i + 1})
	}
	return properties, nil
}

// readJSON reads a saved reply of scheduler-conf.
func readJSON(text string) ([]queueconf.FileProperty, error) {
	var reply struct{ Property []json.RawMessage }
	if err := json.Unmarshal([]byte(text), &reply); err != nil || reply.Property == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, queueconf.FileErrorf(lineAt(text, int(syntax.Offset)), "the JSON is broken: %v; save the reply again", err)
		}
		return nil, queueconf.FileErrorf(1, `the JSON has no list named "property"; save the reply of /ws/v1/cluster/scheduler-conf`)
	}
	properties := make([]queueconf.FileProperty, len(reply.Property))
	line, rest := 1, text
	for i, raw := range reply.Property {
		before, _, _ := strings.Cut(rest, string(raw))
		line += strings.Count(before, "\n")
		rest = rest[len(before):]
		var p struct{ Name, Value string }
		if err := json.Unmarshal(raw, &p); err != nil {
			return nil, queueconf.FileErrorf(line, `%.60s is not a property; write it as {"name": "...", "value": "..."}`, raw)
		}
		properties[i] = queueconf.FileProperty{Name: p.Name, Value: p.Value, Line: line}
	}
	return properties, nil
}
