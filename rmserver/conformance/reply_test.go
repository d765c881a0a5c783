//go:build all

package conformance

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// reply is a status and a body, which is decoded if it is JSON.
type reply struct {
	status int
	text   string
	json   any
}

// summary is the status, with the kind of the body unless that is JSON.
func (r reply) summary() []string {
	switch {
	case r.json != nil, r.text == "" && r.status != http.StatusOK:
	case r.text == "":
		return []string{strconv.Itoa(r.status), "empty"}
	default:
		return []string{strconv.Itoa(r.status), "non-JSON"}
	}
	return []string{strconv.Itoa(r.status)}
}

const absent = "absent"

// at returns the value at a path such as apps.app.0.id. In a list, # is the length, and
// any other word selects the first object that has it as a value. A lone object counts
// as a list of one, since types are compared separately.
func (r reply) at(path string) string {
	value := r.json
	for step := range strings.SplitSeq(path, ".") {
		object, isObject := value.(map[string]any)
		if _, err := strconv.Atoi(step); isObject && err != nil && step != "#" {
			value = object[step]
			continue
		}
		list, _ := value.([]any)
		if isObject {
			list = []any{object}
		}
		value = pick(list, step)
	}
	switch v := value.(type) {
	case nil:
		return absent
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 32) // Hadoop computes in single precision
	}
	return fmt.Sprint(value)
}

func pick(list []any, step string) any {
	if step == "#" {
		return len(list)
	}
	for i, item := range list {
		object, _ := item.(map[string]any)
		for _, field := range object {
			if field == step {
				return item
			}
		}
		if strconv.Itoa(i) == step {
			return item
		}
	}
	return nil
}
