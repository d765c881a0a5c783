package wire

import (
	"math"
	"reflect"

	"google.golang.org/protobuf/encoding/protowire"
)

// Marshal encodes a struct, or a pointer to one. A nil pointer is the empty message.
func Marshal(message any) []byte { return appendMessage(nil, reflect.ValueOf(message)) }

// AppendDelimited appends a message after its length.
func AppendDelimited(b []byte, message any) []byte { return protowire.AppendBytes(b, Marshal(message)) }

func appendMessage(b []byte, message reflect.Value) []byte {
	message = reflect.Indirect(message)
	if !message.IsValid() {
		return b
	}
	for _, f := range Fields(message.Type()) {
		switch v := message.Field(f.index); {
		case f.Repeated:
			for i := range v.Len() {
				b = appendValue(b, f, reflect.Indirect(v.Index(i)))
			}
		case !f.Optional || !v.IsNil():
			b = appendValue(b, f, reflect.Indirect(v))
		}
	}
	return b
}

func appendValue(b []byte, f Field, v reflect.Value) []byte {
	b = protowire.AppendTag(b, f.Number, f.wireType)
	switch f.Type.Kind() {
	case reflect.Bool:
		return protowire.AppendVarint(b, protowire.EncodeBool(v.Bool()))
	case reflect.Int32, reflect.Int64:
		if f.Zigzag {
			return protowire.AppendVarint(b, protowire.EncodeZigZag(v.Int()))
		}
		return protowire.AppendVarint(b, uint64(v.Int()))
	case reflect.Uint32, reflect.Uint64:
		return protowire.AppendVarint(b, v.Uint())
	case reflect.Float32:
		return protowire.AppendFixed32(b, math.Float32bits(float32(v.Float())))
	case reflect.Float64:
		return protowire.AppendFixed64(b, math.Float64bits(v.Float()))
	case reflect.String:
		return protowire.AppendString(b, v.String())
	case reflect.Slice:
		return protowire.AppendBytes(b, v.Bytes())
	default:
		return protowire.AppendBytes(b, appendMessage(nil, v))
	}
}
