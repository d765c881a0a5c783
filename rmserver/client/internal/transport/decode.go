package transport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Decode reads a reply as a T. Hadoop's JSON is made from XML bindings, by a
// framework that differs between releases. So an empty object may be "", a list
// of one may be its element, and a number or a boolean may be a string, or the
// reverse. A reply that fits T as it stands, as rmserver's do, is read only once.
func Decode[T any](data []byte) (T, error) {
	var out T
	err := json.Unmarshal(data, &out)
	if err == nil || !json.Valid(data) {
		return out, err
	}
	var tree any
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&tree); err != nil {
		return out, err
	}
	data, err = json.Marshal(reshape(tree, reflect.TypeFor[T]()))
	if err != nil {
		return out, err
	}
	var fresh T
	err = json.Unmarshal(data, &fresh)
	return fresh, err
}

// reshape returns v in the form that t is decoded from. What has no such form
// stays as it is, for the decoder to refuse.
func reshape(v any, t reflect.Type) any {
	if v == nil || t == reflect.TypeFor[json.RawMessage]() {
		return v
	}
	switch kind := t.Kind(); {
	case kind == reflect.Interface:
		return v
	case kind == reflect.Pointer:
		return reshape(v, t.Elem())
	case kind == reflect.String:
		switch v.(type) {
		case json.Number, bool:
			return fmt.Sprint(v)
		}
		return v
	case v == "":
		return nil
	case t == reflect.TypeFor[api.Entries]():
		return reshapeEntries(v)
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return reshapeList(v, t.Elem())
	case kind == reflect.Struct, kind == reflect.Map:
		object, _ := v.(map[string]any)
		for key, value := range object {
			if member := memberType(t, key); member != nil {
				object[key] = reshape(value, member)
			}
		}
		return v
	case kind == reflect.Bool:
		if v == "true" || v == "false" {
			return v == "true"
		}
		return v
	case kind <= reflect.Float64:
		return reshapeNumber(v)
	}
	return v
}

func reshapeList(v any, element reflect.Type) []any {
	list, ok := v.([]any)
	if object, isObject := v.(map[string]any); !ok && (!isObject || len(object) > 0) {
		list = []any{v}
	}
	for i := range list {
		list[i] = reshape(list[i], element)
	}
	return list
}

// reshapeEntries also drops unknown fields, which [api.Entries] refuses for the sake of requests.
func reshapeEntries(v any) any {
	type entry struct {
		Key   string `json:"key"`
		Value string `json:"value"`
	}
	data, err := json.Marshal(v)
	if err != nil {
		return v
	}
	entries, err := Decode[struct {
		Entry []entry `json:"entry"`
	}](data)
	if err != nil {
		return v
	}
	return entries
}

func reshapeNumber(v any) any {
	text, ok := v.(string)
	if !ok {
		return v
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return v
	}
	// Hadoop writes "NaN" or "INF" for a percentage of a total that is zero.
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	if !json.Valid([]byte(text)) {
		return v
	}
	return json.Number(text)
}

// memberType is the type that a struct or a map decodes key into, or nil.
func memberType(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	return fieldsOf(t)[strings.ToLower(key)]
}

var structFields sync.Map // the cache of fieldsOf

// fieldsOf maps a struct's JSON names, in lower case, to their types.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if known, ok := structFields.Load(t); ok {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for _, f := range reflect.VisibleFields(t) {
		tag := strings.Split(f.Tag.Get("json"), ",")
		if f.IsExported() && (!f.Anonymous || tag[0] != "") && !slices.Contains(tag[1:], "string") {
			fields[strings.ToLower(cmp.Or(tag[0], f.Name))] = f.Type
		}
	}
	structFields.Store(t, fields)
	return fields
}

// onlyLists reports whether t is a struct of nothing but lists, which Hadoop may leave out when they are empty.
func onlyLists(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for _, field := range fieldsOf(t) {
		if field.Kind() != reflect.Slice {
			return false
		}
	}
	return true
}
