package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const maxDepth = 64

// ErrTooComplex refuses a message that is nested too deeply, or has too many values for its size.
var ErrTooComplex = errors.New("it has too many values, or nests them too deeply")

// Overhead returns how much memory [Unmarshal] may take for a message of the given size, beside the
// text and bytes in it. Without a bound, each two bytes could become a struct of hundreds.
func Overhead(size int) int { return min(16<<10+32*size, 32<<20) }

// Unmarshal decodes data into the struct that message points to, which keeps no reference to data.
// It skips unknown fields, and leaves alone those that data lacks. Text need not be valid UTF-8.
func Unmarshal(data []byte, message any) error {
	d := decoder{memory: Overhead(len(data))}
	return d.message(data, reflect.ValueOf(message).Elem(), maxDepth)
}

// ConsumeDelimited decodes a message that follows its length, and returns the rest of data.
func ConsumeDelimited(data []byte, message any) (rest []byte, err error) {
	encoded, n := protowire.ConsumeBytes(data)
	if n < 0 {
		return nil, protowire.ParseError(n)
	}
	return data[n:], Unmarshal(encoded, message)
}

type decoder struct {
	memory int // that is left
}

func (d *decoder) message(data []byte, message reflect.Value, depth int) error {
	if depth == 0 {
		return ErrTooComplex
	}
	fields := Fields(message.Type())
	for len(data) > 0 {
		number, wireType, n := protowire.ConsumeTag(data)
		if n < 0 {
			return protowire.ParseError(n)
		}
		if wireType == protowire.StartGroupType { // Hadoop has none, and skipping one would recurse
			return fmt.Errorf("field %d is a group", number)
		}
		data = data[n:]
		n = protowire.ConsumeFieldValue(number, wireType, data)
		if n < 0 {
			return protowire.ParseError(n)
		}
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.Number == number }); i >= 0 {
			f := fields[i]
			if err := d.field(f, wireType, data[:n], message.Field(f.index), depth); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		data = data[n:]
	}
	return nil
}

// field decodes one occurrence of a field, which holds any number of values if it is packed.
func (d *decoder) field(f Field, wireType protowire.Type, data []byte, field reflect.Value, depth int) error {
	if wireType == f.wireType {
		return d.value(f, data, field, depth)
	}
	if wireType != protowire.BytesType || !f.Repeated {
		return fmt.Errorf("its wire type is %d, not %d", wireType, f.wireType)
	}
	packed, _ := protowire.ConsumeBytes(data)
	for len(packed) > 0 {
		n := protowire.ConsumeFieldValue(f.Number, f.wireType, packed)
		if n < 0 {
			return protowire.ParseError(n)
		}
		if err := d.value(f, packed[:n], field, depth); err != nil {
			return err
		}
		packed = packed[n:]
	}
	return nil
}

// value decodes data, which is known to be one whole value of the field's wire type.
func (d *decoder) value(f Field, data []byte, field reflect.Value, depth int) error {
	v := d.allocate(f, field)
	if d.memory < 0 {
		return ErrTooComplex
	}
	switch f.wireType {
	case protowire.VarintType:
		n, _ := protowire.ConsumeVarint(data)
		setVarint(v, n, f.Zigzag)
	case protowire.Fixed32Type:
		bits, _ := protowire.ConsumeFixed32(data)
		v.SetFloat(float64(math.Float32frombits(bits)))
	case protowire.Fixed64Type:
		bits, _ := protowire.ConsumeFixed64(data)
		v.SetFloat(math.Float64frombits(bits))
	default:
		content, _ := protowire.ConsumeBytes(data)
		switch v.Kind() {
		case reflect.String:
			v.SetString(string(content))
		case reflect.Slice:
			v.SetBytes(bytes.Clone(content))
		default:
			return d.message(content, v, depth-1)
		}
	}
	return nil
}

// allocate returns where the field's next value goes, and charges for it.
func (d *decoder) allocate(f Field, v reflect.Value) reflect.Value {
	if f.Repeated {
		d.memory -= int(v.Type().Elem().Size())
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		v = v.Index(v.Len() - 1)
		v.SetZero()
	}
	if v.Kind() == reflect.Pointer && v.IsNil() {
		d.memory -= int(f.Type.Size())
		v.Set(reflect.New(f.Type))
	}
	return reflect.Indirect(v)
}

func setVarint(v reflect.Value, n uint64, zigzag bool) {
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(protowire.DecodeBool(n))
	case v.CanUint():
		v.SetUint(n)
	case zigzag:
		v.SetInt(protowire.DecodeZigZag(n))
	default:
		v.SetInt(int64(n))
	}
}
