package wire_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

// These are messages of descriptor.proto, which is proto2 too, so the library can judge their encoding.
type (
	option struct {
		Name     []namePart `pb:"2"`
		Text     *string    `pb:"3"`
		Positive uint64     `pb:"4"`
		Negative int64      `pb:"5"`
		Double   float64    `pb:"6"`
		Bytes    []byte     `pb:"7"`
	}
	namePart struct {
		Part        string `pb:"1"`
		IsExtension bool   `pb:"2"`
	}
	location struct {
		Path []int32 `pb:"1"` // which the library packs
	}
)

type everything struct {
	Zigzag   int32       `pb:"1,zigzag"`
	Long     *int64      `pb:"2,zigzag"`
	Float    float32     `pb:"3"`
	Unsigned []uint32    `pb:"4"`
	Child    *everything `pb:"5"`
	Options  []*option   `pb:"6"`
	Blobs    [][]byte    `pb:"7"`
	Plain    namePart    `pb:"8"`
	Wide     []option    `pb:"9"`
}

func TestEncodingIsThatOfTheLibrary(t *testing.T) {
	ours := option{Name: []namePart{{"é", true}, {}}, Text: new(""), Positive: math.MaxUint64, Negative: -37, Double: 0.3, Bytes: []byte{}}
	want, err := proto.Marshal(&descriptorpb.UninterpretedOption{
		Name: []*descriptorpb.UninterpretedOption_NamePart{
			{NamePart: new("é"), IsExtension: new(true)}, {NamePart: new(""), IsExtension: new(false)},
		},
		IdentifierValue: new(""), PositiveIntValue: &ours.Positive, NegativeIntValue: &ours.Negative, DoubleValue: &ours.Double,
		StringValue: []byte{},
	})
	if got := wire.Marshal(ours); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x (%v)", got, want, err)
	}
	var decoded option
	if err := wire.Unmarshal(want, &decoded); err != nil || !reflect.DeepEqual(decoded, ours) {
		t.Errorf("decoded %+v (%v), want %+v", decoded, err, ours)
	}
}

func TestPackedValuesAreReadAndUnknownFieldsSkipped(t *testing.T) {
	path := []int32{3, -1, 70_001}
	data, _ := proto.Marshal(&descriptorpb.SourceCodeInfo_Location{Path: path, Span: []int32{1}, LeadingComments: new("unknown")})
	var got location
	if err := wire.Unmarshal(data, &got); err != nil || !cmp.Equal(got.Path, path) {
		t.Errorf("got %v (%v), want %v", got.Path, err, path)
	}
}

func TestZigzagAndAbsentFields(t *testing.T) {
	got := wire.Marshal(&struct {
		ID    int32   `pb:"3,zigzag"`
		Text  *string `pb:"4"`
		Bytes []byte  `pb:"5"`
	}{ID: -33})
	if want := []byte{3 << 3, 65}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMalformedAndHostileMessagesAreRefused(t *testing.T) {
	var deep []byte
	for range 71 {
		deep = protowire.AppendBytes([]byte{5<<3 | 2}, deep)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"cut short":     {[]byte{8<<3 | 2, 5, 1}, "unexpected EOF"},
		"another type":  {[]byte{8<<3 | 2, 2, 1 << 3, 1}, "Plain: Part: its wire type"},
		"a group":       {[]byte{15<<3 | 3, 15<<3 | 4}, "group"},
		"deep":          {deep, wire.ErrTooComplex.Error()},
		"empty structs": {bytes.Repeat([]byte{9<<3 | 2, 0}, 100_003), wire.ErrTooComplex.Error()},
	} {
		if err := wire.Unmarshal(c.data, new(everything)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(wire.Marshal(everything{
		Zigzag: -3, Long: new(int64(math.MinInt64)), Float: 1.5, Unsigned: []uint32{0, math.MaxUint32},
		Child: &everything{}, Options: []*option{{Bytes: []byte("x")}}, Blobs: [][]byte{{}, {1}}, Wide: []option{{}},
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second everything
		if wire.Unmarshal(data, &first) != nil {
			return
		}
		encoded := wire.Marshal(first)
		err := wire.Unmarshal(encoded, &second)
		if !errors.Is(err, wire.ErrTooComplex) && (err != nil || !bytes.Equal(wire.Marshal(second), encoded)) {
			t.Errorf("%+v came back as %+v (%v)", first, second, err)
		}
	})
}
