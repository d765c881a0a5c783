package queue

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// attributesFrom reads a function's argument as Terraform reads a resource's block
// of the given type. A function cannot declare that type, since its objects have
// no optional attributes, and Terraform would drop a misspelled one unseen.
func attributesFrom(ctx context.Context, argument attr.Value, to attr.Type) (tfutil.Attributes, error) {
	raw, err := argument.ToTerraformValue(ctx)
	if err == nil {
		raw, err = convertValue(raw, to.TerraformType(ctx), path.Empty())
	}
	if err != nil {
		return nil, err
	}
	object, err := to.ValueFromTerraform(ctx, raw)
	return tfutil.AttributesOf(object), err
}

// convertValue gives a known value the type to.
func convertValue(v tftypes.Value, to tftypes.Type, at path.Path) (tftypes.Value, error) {
	if v.IsNull() {
		return tftypes.NewValue(to, nil), nil
	}
	var members map[string]tftypes.Value
	switch t := to.(type) {
	case tftypes.List:
		return convertElements(v, to, t.ElementType, at)
	case tftypes.Set:
		return convertElements(v, to, t.ElementType, at)
	case tftypes.Map, tftypes.Object:
		if v.As(&members) != nil {
			return v, wrongType(at, "an object or a map")
		}
		return convertMembers(members, to, at)
	}
	return convertPrimitive(v, to, at)
}

func convertElements(v tftypes.Value, to, element tftypes.Type, at path.Path) (tftypes.Value, error) {
	var given []tftypes.Value
	if v.As(&given) != nil {
		return v, wrongType(at, "a list")
	}
	_, isSet := to.(tftypes.Set)
	elements := []tftypes.Value{}
	for i, e := range given {
		converted, err := convertValue(e, element, at.AtListIndex(i))
		if err != nil {
			return v, err
		}
		if !isSet || !slices.ContainsFunc(elements, converted.Equal) {
			elements = append(elements, converted)
		}
	}
	return tftypes.NewValue(to, elements), nil
}

func convertMembers(given map[string]tftypes.Value, to tftypes.Type, at path.Path) (v tftypes.Value, err error) {
	object, _ := to.(tftypes.Object)
	members := map[string]tftypes.Value{}
	for name, t := range object.AttributeTypes {
		members[name] = tftypes.NewValue(t, nil)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if m, isMap := to.(tftypes.Map); isMap {
			members[name], err = convertValue(given[name], m.ElementType, at.AtMapKey(name))
		} else if t, ok := object.AttributeTypes[name]; ok {
			members[name], err = convertValue(given[name], t, at.AtName(name))
		} else {
			known := slices.Sorted(maps.Keys(object.AttributeTypes))
			err = fmt.Errorf("there is no attribute %s; choose among %s", at.AtName(name), strings.Join(known, ", "))
		}
		if err != nil {
			return v, err
		}
	}
	return tftypes.NewValue(to, members), nil
}

func convertPrimitive(v tftypes.Value, to tftypes.Type, at path.Path) (tftypes.Value, error) {
	var (
		text   string
		number big.Float
		truth  bool
	)
	isPrimitive := true
	switch {
	case v.Type().Equal(to):
		return v, nil
	case v.As(&number) == nil:
		text = number.Text('f', -1)
	case v.As(&truth) == nil:
		text = strconv.FormatBool(truth)
	default:
		isPrimitive = v.As(&text) == nil
	}
	switch {
	case to.Equal(tftypes.Number):
		if parsed, ok := new(big.Float).SetString(text); ok && !parsed.IsInf() {
			return tftypes.NewValue(to, parsed), nil
		}
		return v, wrongType(at, "a number")
	case to.Equal(tftypes.Bool):
		if text == "true" || text == "false" {
			return tftypes.NewValue(to, text == "true"), nil
		}
		return v, wrongType(at, "true or false")
	case isPrimitive:
		return tftypes.NewValue(to, text), nil
	}
	return v, wrongType(at, "a string")
}

func wrongType(at path.Path, want string) error {
	if at.Equal(path.Empty()) {
		return fmt.Errorf("give %s", want)
	}
	return fmt.Errorf("%s must be %s", at, want)
}
