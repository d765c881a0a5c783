package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// namesFunction is provider::yarn::check_names.
//
// Terraform converts the value of an attribute to the schema's type before a provider sees it, and
// drops the names that the type lacks. Only a dynamic attribute keeps them, but the provider could
// add no computed value to that, such as a queue's path, and keep no secret in it out of the state.
// A function's argument can be dynamic at no such cost.
type namesFunction struct{ resources []func() resource.Resource }

func (p *yarnProvider) newNamesFunction() function.Function {
	return namesFunction{p.Resources(context.Background())}
}

func (namesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "check_names"
}

func (namesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Refuses a misspelled name inside an attribute",
		MarkdownDescription: "Returns its value unchanged, and fails if that holds a name, at any depth, which the attribute does " +
			"not have. Terraform would drop such a name without a word.\n\n" +
			"If a part of the value is sensitive or ephemeral, Terraform treats the whole result as such. " +
			"So add `secret_environment_wo` to the result, with `merge`.",
		Parameters: []function.Parameter{
			function.StringParameter{
				Name: "attribute",
				MarkdownDescription: "The type of a resource and one of its attributes, as in `yarn_queue_tree.queues`, " +
					"`yarn_schedule.application` or `yarn_application.master.local_resources`.",
			},
			function.DynamicParameter{
				Name:                "value",
				MarkdownDescription: "The value for that attribute. Parts of it may be unknown until apply.",
				AllowNullValue:      true,
				AllowUnknownValues:  true,
			},
		},
		Return: function.DynamicReturn{},
	}
}

func (f namesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var attribute string
	var value types.Dynamic
	resp.Error = req.Arguments.Get(ctx, &attribute, &value)
	if resp.Error != nil {
		return
	}
	wanted := f.typeOf(ctx, attribute)
	if wanted == nil {
		resp.Error = function.NewArgumentFuncError(0,
			fmt.Sprintf("%q is no attribute of a resource; write it as yarn_queue_tree.queues", attribute))
		return
	}
	raw, err := value.ToTerraformValue(ctx)
	if err == nil {
		err = checkNames(raw, wanted, path.Root(attribute))
	}
	if err != nil {
		resp.Error = function.NewArgumentFuncError(1, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, value)
}

// typeOf returns the type of an attribute such as yarn_queue_tree.queues, or nil if there is none.
func (f namesFunction) typeOf(ctx context.Context, attribute string) (t tftypes.Type) {
	steps := strings.Split(attribute, ".")
	for _, newResource := range f.resources {
		var metadata resource.MetadataResponse
		newResource().Metadata(ctx, resource.MetadataRequest{ProviderTypeName: "yarn"}, &metadata)
		if metadata.TypeName == steps[0] {
			var described resource.SchemaResponse
			newResource().Schema(ctx, resource.SchemaRequest{}, &described)
			t = described.Schema.Type().TerraformType(ctx)
		}
	}
	for _, name := range steps[1:] {
		if blocks, ok := t.(tftypes.List); ok {
			t = blocks.ElementType
		}
		object, _ := t.(tftypes.Object)
		t = object.AttributeTypes[name]
	}
	return t
}

// checkNames reports every name in v that the wanted type lacks. Terraform itself refuses a value of the wrong kind.
func checkNames(v tftypes.Value, wanted tftypes.Type, at path.Path) error {
	var (
		elements []tftypes.Value
		members  map[string]tftypes.Value
		errs     []error
	)
	switch t := wanted.(type) {
	case tftypes.List:
		_ = v.As(&elements) // an unknown value has none, and is checked once it is known
		for i, element := range elements {
			errs = append(errs, checkNames(element, t.ElementType, at.AtListIndex(i)))
		}
	case tftypes.Map:
		_ = v.As(&members)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			errs = append(errs, checkNames(members[key], t.ElementType, at.AtMapKey(key)))
		}
	case tftypes.Object:
		_ = v.As(&members)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if inner, known := t.AttributeTypes[name]; known {
				errs = append(errs, checkNames(members[name], inner, at.AtName(name)))
			} else {
				errs = append(errs, fmt.Errorf("%s has no attribute %s; the nearest is %s", at, name, nearestName(t, name)))
			}
		}
	}
	return errors.Join(errs...)
}

func nearestName(object tftypes.Object, name string) string {
	return slices.MinFunc(slices.Sorted(maps.Keys(object.AttributeTypes)), func(a, b string) int {
		return levenshtein.Distance(name, a, nil) - levenshtein.Distance(name, b, nil)
	})
}
