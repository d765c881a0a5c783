package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// readJSON decodes a user's request. An unknown field is refused, because a
// misspelled deadline must not become no deadline.
func readJSON(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return decodeJSON(body, into, true)
}

// readLenientJSON decodes the request of an agent or an ApplicationMaster. It ignores
// unknown fields, so that these may be newer than the server.
func readLenientJSON(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return decodeJSON(body, into, false)
}

// readBody returns the whole of a body. One that declares too much is refused unread.
func readBody(r *http.Request) (body []byte, err error) {
	if r.ContentLength <= maxBodyBytes {
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, api.Errorf(api.CodeRequestTimeout, "body", "it did not arrive within the limit of %s for a request; send it again",
			api.FormatDuration(requestTimeout))
	case err != nil:
		return nil, invalid("body", "it broke off (%v); send it again", err)
	case max(r.ContentLength, int64(len(body))) > maxBodyBytes:
		return nil, api.Errorf(api.CodeBodyTooLarge, "body",
			"it is larger than the limit of %d MiB; name large files as local resources, or let the command fetch them",
			maxBodyBytes>>20)
	}
	return body, nil
}

func decodeJSON(body []byte, into any, strict bool) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case !utf8.Valid(body): // the decoder would replace the bytes without an error
		return invalid("body", "it is not UTF-8; convert it, and encode binary files as text")
	case len(body) == 0:
		return invalid("body", "it is empty; send a JSON object")
	case string(body) == "null": // the decoder would accept it for any type
		return invalid("body", "expected an object, but found a JSON null")
	}
	if err := checkNesting(body); err != nil {
		return err
	}
	d := json.NewDecoder(bytes.NewReader(body))
	if strict {
		d.DisallowUnknownFields()
	}
	err := d.Decode(into)
	if err == nil {
		if d.InputOffset() < int64(len(body)) {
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

// checkNesting refuses JSON that is nested too deeply, before a decoder recurses into it.
func checkNesting(body []byte) error {
	depth, quoted := 0, false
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
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil
}
