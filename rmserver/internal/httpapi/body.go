package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// readJSON decodes a user's request. An unknown field is refused, because a
// misspelled deadline must not become no deadline.
func readJSON(r *http.Request, into any) error {
	body, err := bodyOf(r)
	if err != nil {
		return err
	}
	return decodeJSON(body, into, true)
}

// readLenientJSON decodes the request of an agent or an ApplicationMaster. It ignores
// unknown fields, so that these may be newer than the server.
func readLenientJSON(r *http.Request, into any) error {
	body, err := bodyOf(r)
	if err != nil {
		return err
	}
	return decodeJSON(body, into, false)
}

// readAll returns a copy of a body, and leaves its position as it is.
func readAll(body *io.SectionReader) ([]byte, error) {
	data := make([]byte, body.Size())
	_, err := io.ReadFull(io.NewSectionReader(body, 0, body.Size()), data)
	return data, err
}

// checkJSON refuses what the decoder would take in silence, or at too high a cost. It returns
// the part of the body that is the value.
func checkJSON(body *io.SectionReader) (*io.SectionReader, error) {
	data, err := readAll(body)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) { // it may be UTF-16
		data = textfile.Decode(data)
		body = sectionOf(data)
	}
	data = bytes.TrimLeftFunc(bytes.TrimPrefix(data, []byte("\ufeff")), unicode.IsSpace)
	start := body.Size() - int64(len(data))
	data = bytes.TrimSpace(data)
	switch {
	case !utf8.Valid(data): // the decoder would replace the bytes without an error
		return nil, invalid("body", "it is not UTF-8; convert it, and encode binary files as text")
	case len(data) == 0:
		return nil, invalid("body", "it is empty; send a JSON object")
	case string(data) == "null": // the decoder would accept it for any type
		return nil, invalid("body", "expected an object, but found a JSON null")
	}
	return io.NewSectionReader(body, start, int64(len(data))), checkShape(data)
}

// decodeJSON reads the body twice, so that the check's copy is gone before the decoder makes its own.
func decodeJSON(body *io.SectionReader, into any, strict bool) error {
	value, err := checkJSON(body)
	if err != nil {
		return err
	}
	d := json.NewDecoder(value)
	if strict {
		d.DisallowUnknownFields()
	}
	err = d.Decode(into)
	if err == nil {
		if d.InputOffset() < value.Size() {
			return invalid("body", "text follows the JSON value at byte %d; send one object", d.InputOffset())
		}
		return nil
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid(fieldPath(e.Field), "expected %s, but found a JSON %s", describeType(e.Type), e.Value)
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return invalid("body", "it is not JSON: %v at byte %d", e, e.Offset)
	}
	// encoding/json has no type for this error.
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return invalid(strings.Trim(name, `"`), "no such field is known here; check its spelling and its place")
	}
	return invalid("body", "it is not whole JSON: %v", err)
}

// fieldPath drops the names of embedded structs, which the decoder counts as steps.
func fieldPath(path string) string {
	steps := slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return step == "" || unicode.IsUpper(rune(step[0])) })
	if len(steps) == 0 {
		return "body"
	}
	return strings.Join(steps, ".")
}

func describeType(t reflect.Type) string {
	kind := t.Kind()
	switch {
	case t == reflect.TypeFor[api.Entries]():
		return `a map written as {"entry":[{"key":"NAME","value":"text"}]}`
	case t == reflect.TypeFor[api.LocalResources]():
		return `a map written as {"entry":[{"key":"job.jar",` +
			`"value":{"resource":"file:///opt/job.jar","type":"FILE","visibility":"APPLICATION"}}]}`
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Float64:
		return "a number"
	case kind == reflect.Struct, kind == reflect.Map:
		return "an object"
	}
	return "a whole number of at most " + strconv.Itoa(t.Bits()) + " bits"
}

// checkShape refuses JSON that is nested too deeply, or has too many values, before it is
// decoded. An item of a list can take a hundred times more memory than text.
func checkShape(body []byte) error {
	depth, values, quoted := 0, 1, false
	var items [maxNesting + 1]int // of the open list or object at each depth
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			if depth > maxNesting {
				return invalid("body", "its nesting passes the limit of %d levels at byte %d; no request needs as many", maxNesting, i)
			}
			values++
			items[depth] = 1
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		case c == ',':
			values++
			items[depth]++
			if items[depth] > maxListItems {
				return invalid("body", "a list passes the limit of %d items at byte %d; divide it among several requests", maxListItems, i)
			}
		}
		if values > maxValues {
			return invalid("body", "it passes the limit of %d values at byte %d; divide it among several requests", maxValues, i)
		}
	}
	return nil
}
