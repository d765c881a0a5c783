//go:build all

package rpc

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

func TestMessagesAgreeWithHadoopsDescriptors(t *testing.T) {
	enums := enumValuesInSource(t)
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c := &comparison{t: t, files: dumpDescriptors(t, version), enums: enums, newest: version == slices.Max(hadoop.Versions)}
			c.header(reflect.TypeFor[ipc.RequestHeader](), "RpcRequestHeaderProto", received)
			c.header(reflect.TypeFor[ipc.MethodHeader](), "RequestHeaderProto", received)
			c.header(reflect.TypeFor[ipc.ResponseHeader](), "RpcResponseHeaderProto", sent)
			c.header(reflect.TypeFor[ipc.SASLMessage](), "RpcSaslProto", sent)
			for _, m := range new(server).methods() {
				c.method(m)
			}
		})
	}
}

func dumpDescriptors(t *testing.T, version string) *protoregistry.Files {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "descriptors")
	java, err := hadoop.RunSource(t.Context(), version, "testdata/DumpDescriptors.java", path)
	check(err)
	java.Stderr = t.Output()
	check(java.Run())
	data, err := os.ReadFile(path)
	check(err)
	var set descriptorpb.FileDescriptorSet
	check(proto.Unmarshal(data, &set))
	files, err := protodesc.NewFiles(&set)
	check(err)
	return files
}

type direction int

const (
	received direction = iota
	sent
)

// comparison holds our structs to the descriptors of one release.
type comparison struct {
	t     *testing.T
	files *protoregistry.Files
	enums map[string]map[int]string
	// newest must have all of our methods, fields and values. An older release may lack some.
	newest bool
	seen   []visit
}

type visit struct {
	ours      reflect.Type
	theirs    protoreflect.FullName
	direction direction
}

func (c *comparison) firstVisit(v visit) bool {
	if slices.Contains(c.seen, v) {
		return false
	}
	c.seen = append(c.seen, v)
	return true
}

func (c *comparison) find(name string) protoreflect.Descriptor {
	found, err := c.files.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		c.t.Fatalf("%s: %v", name, err)
	}
	return found
}

func (c *comparison) missing(format string, args ...any) {
	if c.newest {
		c.t.Errorf(format, args...)
	}
}

func (c *comparison) header(ours reflect.Type, name string, d direction) {
	c.message(ours, c.find("hadoop.common."+name).(protoreflect.MessageDescriptor), d)
}

func (c *comparison) method(m method) {
	service := c.find("hadoop.yarn." + protocolName(m.protocol) + "Service").(protoreflect.ServiceDescriptor)
	theirs := service.Methods().ByName(protoreflect.Name(m.name))
	if theirs == nil {
		c.missing("%s has no method %s", service.Name(), m.name)
		return
	}
	c.message(m.request, theirs.Input(), received)
	c.message(m.response, theirs.Output(), sent)
}

func (c *comparison) message(ours reflect.Type, theirs protoreflect.MessageDescriptor, d direction) {
	if !c.firstVisit(visit{ours, theirs.FullName(), d}) {
		return
	}
	fields := wire.Fields(ours)
	for _, f := range fields {
		if field := theirs.Fields().ByNumber(f.Number); field != nil {
			c.field(ours.String()+"."+f.Name, f, field, d)
		} else {
			c.missing("%v.%s: %s has no field %d", ours, f.Name, theirs.Name(), f.Number)
		}
	}
	for i := range theirs.RequiredNumbers().Len() {
		number := theirs.RequiredNumbers().Get(i)
		if d == sent && !slices.ContainsFunc(fields, func(f wire.Field) bool { return f.Number == number }) {
			c.t.Errorf("%v lacks the required %s", ours, theirs.Fields().ByNumber(number).FullName())
		}
	}
}

func (c *comparison) field(name string, ours wire.Field, theirs protoreflect.FieldDescriptor, d direction) {
	switch {
	case plain(ours.Name) != plain(string(theirs.Name())):
		c.t.Errorf("%s: field %d is %s", name, ours.Number, theirs.FullName())
	case kindOf(ours) != theirs.Kind() || ours.Repeated != theirs.IsList():
		c.t.Errorf("%s: %s is %v %v", name, theirs.FullName(), theirs.Cardinality(), theirs.Kind())
	case d == received && !ours.Optional && theirs.Kind() == protoreflect.BoolKind && theirs.HasDefault() && theirs.Default().Bool():
		c.t.Errorf("%s must be a pointer, because it is true if absent", name)
	case theirs.Kind() == protoreflect.MessageKind:
		c.message(ours.Type, theirs.Message(), d)
	case theirs.Kind() == protoreflect.EnumKind && ours.Type.PkgPath() != reflect.TypeFor[ipc.Status]().PkgPath():
		c.enum(ours.Type, theirs.Enum())
	}
}

// enum compares the last word of each value's name, since both sides put prefixes of their own in front.
func (c *comparison) enum(ours reflect.Type, theirs protoreflect.EnumDescriptor) {
	if !c.firstVisit(visit{ours: ours, theirs: theirs.FullName()}) {
		return
	}
	for number, name := range c.enums[ours.Name()] {
		value := theirs.Values().ByNumber(protoreflect.EnumNumber(number))
		if value == nil {
			c.missing("%v: %s has no value %d", ours, theirs.Name(), number)
			continue
		}
		words := strings.Split(string(value.Name()), "_")
		if !strings.Contains(plain(name), plain(words[len(words)-1])) {
			c.t.Errorf("%v: %d is %s, not %s", ours, number, value.Name(), name)
		}
	}
}

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func kindOf(f wire.Field) protoreflect.Kind {
	switch kind := f.Type.Kind(); {
	case kind == reflect.Int32 && f.Type.PkgPath() != "":
		return protoreflect.EnumKind
	case kind == reflect.Int32 && f.Zigzag:
		return protoreflect.Sint32Kind
	case kind == reflect.Int64 && f.Zigzag:
		return protoreflect.Sint64Kind
	}
	return map[reflect.Kind]protoreflect.Kind{
		reflect.Bool: protoreflect.BoolKind, reflect.Int32: protoreflect.Int32Kind, reflect.Int64: protoreflect.Int64Kind,
		reflect.Uint32: protoreflect.Uint32Kind, reflect.Uint64: protoreflect.Uint64Kind,
		reflect.Float32: protoreflect.FloatKind, reflect.Float64: protoreflect.DoubleKind,
		reflect.String: protoreflect.StringKind, reflect.Slice: protoreflect.BytesKind, reflect.Struct: protoreflect.MessageKind,
	}[f.Type.Kind()]
}

// enumValuesInSource returns the names of each enum's numbers in package hadooppb, which reflection does not see.
// They are constants, as in `const Name Type = 1`, or rows of a table, as in `enum[Type, api.State]{1: api.StateNew}`.
func enumValuesInSource(t *testing.T) map[string]map[int]string {
	t.Helper()
	apiConstants := map[string]string{}
	for _, node := range parseDir(t, "../../api") {
		if constant, ok := node.(*ast.ValueSpec); ok && len(constant.Values) == 1 {
			apiConstants["api."+constant.Names[0].Name] = types.ExprString(constant.Values[0])
		}
	}
	enums := map[string]map[int]string{}
	add := func(enum, number, name ast.Expr) {
		if n, err := strconv.Atoi(types.ExprString(number)); err == nil {
			key, text := types.ExprString(enum), types.ExprString(name)
			if enums[key] == nil {
				enums[key] = map[int]string{}
			}
			enums[key][n] = cmp.Or(apiConstants[text], text)
		}
	}
	for _, node := range parseDir(t, "hadooppb") {
		if constant, ok := node.(*ast.ValueSpec); ok && constant.Type != nil && len(constant.Values) == 1 {
			add(constant.Type, constant.Values[0], constant.Names[0])
		}
		if table, ok := node.(*ast.CompositeLit); ok && table.Type != nil && strings.HasPrefix(types.ExprString(table.Type), "enum[") {
			for _, row := range table.Elts {
				add(table.Type.(*ast.IndexListExpr).Indices[0], row.(*ast.KeyValueExpr).Key, row.(*ast.KeyValueExpr).Value)
			}
		}
	}
	if len(enums) == 0 {
		t.Fatal("no enum was found")
	}
	return enums
}

func parseDir(t *testing.T, dir string) (nodes []ast.Node) {
	t.Helper()
	paths, _ := filepath.Glob(dir + "/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		nodes = slices.AppendSeq(nodes, ast.Preorder(file))
	}
	return nodes
}
