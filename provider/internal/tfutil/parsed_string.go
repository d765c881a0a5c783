package tfutil

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// syntax says how a string is read as a T. Its implementations are empty structs.
type syntax[T comparable] interface {
	// name is what messages call such a string.
	name() string
	// parse returns equal values for strings that mean the same.
	parse(string) (T, error)
}

// sameMeaning reports whether a and b are both valid, and spell the same value.
func sameMeaning[T comparable](s syntax[T], a, b string) bool {
	x, errX := s.parse(a)
	y, errY := s.parse(b)
	return errX == nil && errY == nil && x == y
}

// parsedStringType is the Terraform type of a string in the syntax S.
type parsedStringType[T comparable, S syntax[T]] struct {
	basetypes.StringType
	syntax S
}

func (t parsedStringType[T, S]) String() string { return t.syntax.name() }

func (parsedStringType[T, S]) Equal(other attr.Type) bool {
	_, ok := other.(parsedStringType[T, S])
	return ok
}

func (parsedStringType[T, S]) ValueType(context.Context) attr.Value { return parsedString[T, S]{} }

func (parsedStringType[T, S]) ValueFromString(
	_ context.Context, s basetypes.StringValue,
) (basetypes.StringValuable, diag.Diagnostics) {
	return parsedString[T, S]{StringValue: s}, nil
}

func (t parsedStringType[T, S]) ValueFromTerraform(ctx context.Context, in tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, in)
	s, _ := v.(basetypes.StringValue)
	return parsedString[T, S]{StringValue: s}, err
}

// parsedString is a value of a [parsedStringType]. It validates itself, and is
// semantically equal to every other spelling of its value. The zero value is null.
type parsedString[T comparable, S syntax[T]] struct {
	basetypes.StringValue
	syntax S
}

// Parsed returns what the string means, and the zero T if it is null or unknown.
func (v parsedString[T, S]) Parsed() T {
	parsed, _ := v.syntax.parse(v.ValueString()) // the framework has validated it
	return parsed
}

func (parsedString[T, S]) Type(context.Context) attr.Type { return parsedStringType[T, S]{} }

func (v parsedString[T, S]) Equal(other attr.Value) bool {
	o, ok := other.(parsedString[T, S])
	return ok && v.StringValue.Equal(o.StringValue)
}

func (v parsedString[T, S]) StringSemanticEquals(_ context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	o, ok := other.(parsedString[T, S])
	return ok && sameMeaning(v.syntax, v.ValueString(), o.ValueString()), nil
}

func (v parsedString[T, S]) ValidateAttribute(
	_ context.Context, req xattr.ValidateAttributeRequest, resp *xattr.ValidateAttributeResponse,
) {
	if !IsSet(v) {
		return
	}
	if _, err := v.syntax.parse(v.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+v.syntax.name(), Sentence(err.Error()))
	}
}
