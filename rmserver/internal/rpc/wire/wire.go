// Package wire encodes Go structs as protocol buffers, version 2.
//
// Each field of a message has a tag with its number, and may have options:
//
//	CallID int32   `pb:"3,zigzag"`
//	Class  *string `pb:"4,name=exceptionClassName"`
//
// The Go type gives the rest. A plain field is always written. A pointer is optional, and so
// is a []byte, which is left out while it is nil. Any other slice repeats. A struct is a
// message, and a named int32 is an enum. The package knows no defaults: an absent field
// is zero, and only a pointer tells the two apart.
//
// A field's Go name is its name in the protocol, apart from case and underscores, unless the
// option name gives that. Only tests read the name, to hold a struct to its descriptor.
//
// A malformed tag or an unsupported type is a bug, and panics.
package wire

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field describes one field of a message.
type Field struct {
	Number protowire.Number
	Name   string
	// Type is that of one value, without the field's slice or pointer.
	Type                       reflect.Type
	Optional, Repeated, Zigzag bool

	index    int
	wireType protowire.Type
}

var fieldsByType sync.Map // of reflect.Type to []Field

// Fields describes the fields of a struct type. Callers must not change the result.
func Fields(message reflect.Type) []Field {
	if fields, ok := fieldsByType.Load(message); ok {
		return fields.([]Field)
	}
	fields := make([]Field, message.NumField())
	for i := range fields {
		field, err := describe(message.Field(i))
		if err != nil {
			panic(fmt.Sprintf("wire: %v.%s: %v", message, message.Field(i).Name, err))
		}
		fields[i] = field
	}
	fieldsByType.Store(message, fields)
	return fields
}

func describe(sf reflect.StructField) (Field, error) {
	tag := strings.Split(sf.Tag.Get("pb"), ",")
	number, err := strconv.ParseInt(tag[0], 10, 32)
	if err != nil || !protowire.Number(number).IsValid() {
		return Field{}, fmt.Errorf("the tag %q has no field number", sf.Tag)
	}
	f := Field{Number: protowire.Number(number), Name: sf.Name, Type: sf.Type, index: sf.Index[0]}
	for _, option := range tag[1:] {
		name, isName := strings.CutPrefix(option, "name=")
		switch {
		case isName:
			f.Name = name
		case option == "zigzag":
			f.Zigzag = true
		default:
			return Field{}, fmt.Errorf("the option %q is unknown", option)
		}
	}
	if f.Type.Kind() == reflect.Slice && !isBytes(f.Type) {
		f.Repeated, f.Type = true, f.Type.Elem()
	}
	if f.Type.Kind() == reflect.Pointer {
		f.Optional, f.Type = !f.Repeated, f.Type.Elem()
	}
	switch kind := f.Type.Kind(); {
	case kind == reflect.Bool, kind == reflect.Int32, kind == reflect.Int64, kind == reflect.Uint32, kind == reflect.Uint64:
		f.wireType = protowire.VarintType
	case kind == reflect.Float32:
		f.wireType = protowire.Fixed32Type
	case kind == reflect.Float64:
		f.wireType = protowire.Fixed64Type
	case kind == reflect.String, kind == reflect.Struct:
		f.wireType = protowire.BytesType
	case isBytes(f.Type):
		f.wireType, f.Optional = protowire.BytesType, !f.Repeated
	default:
		return Field{}, fmt.Errorf("the type %v is not supported", sf.Type)
	}
	return f, nil
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}
