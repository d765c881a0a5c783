package application

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A template is the application of a yarn_schedule: what each of its runs is. It has the launch and
// in-place attributes of yarn_application and goes through the same model, so the two cannot differ
// in a name, a default, a check or a meaning.

// templateAttributes are the rows of [allAttributes] that a template has.
var templateAttributes = slices.DeleteFunc(slices.Concat(launchAttributes, inPlaceAttributes),
	func(a attribute) bool { return a.notInSchedule })

// TemplateSchema returns the attributes of a template.
func TemplateSchema() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for _, a := range templateAttributes {
		declare := a.schema
		if a.scheduleSchema != nil {
			declare = a.scheduleSchema
		}
		attributes[a.name] = declare(cmp.Or(a.scheduleDoc, strings.TrimSuffix(a.doc, replacesDoc)))
	}
	return attributes
}

// Template is the value of an object of [TemplateSchema].
type Template struct{ model *resourceModel }

// NewTemplate reads an object of [TemplateSchema]. If that is null or unknown, every attribute is null.
func NewTemplate(ctx context.Context, object types.Object) Template {
	m, values := nullModel(ctx), object.Attributes()
	for _, a := range templateAttributes {
		switch value := values[a.name]; {
		case value == nil:
		case a.block == nil:
			m.set(a.name, value)
		case tfutil.IsSet(value):
			m.set(a.name, types.ListValueMust(value.Type(ctx), []attr.Value{value}))
		}
	}
	return Template{m}
}

// Submission returns what each run is submitted as, without the secrets.
func (t Template) Submission() api.Submission {
	s := t.model.submission()
	s.Launch = s.Launch.WithUnixScripts()
	return s
}

// KnowsQueue reports whether it is known which queue the template names, if any.
func (t Template) KnowsQueue() bool { return !t.model.Queue.IsUnknown() }

// Validate makes the server's own checks on as much as is known.
func (t Template) Validate() error { return t.model.validate() }

// TemplateValues is the reverse of [Template.Submission]. Submissions that mean the same give equal values.
func TemplateValues(ctx context.Context, s api.Submission) tfutil.Attributes {
	s.Tags.Tag = tfutil.MapEach(s.Tags.Tag, strings.ToLower)
	m := nullModel(ctx)
	m.readBack(submitted{s, unchangedApp(s)})
	// An import takes these two from the application's report, which a template does not have.
	m.Name, m.Lifetime = tfutil.StringOrNull(s.Name), submittedLifetime(s)

	values := tfutil.Attributes{}
	for _, a := range templateAttributes {
		values[a.name] = m.get(a.name)
		if a.block != nil {
			values[a.name] = onlyElement(ctx, values[a.name].(types.List))
		}
	}
	return values
}

// unchangedApp returns the in-place settings of an application that nobody has changed since it was submitted as s.
func unchangedApp(s api.Submission) api.App {
	app := api.App{Queue: s.Queue, GraceSeconds: s.GraceSeconds}
	if s.Priority != nil {
		app.Priority = *s.Priority
	}
	for _, t := range s.Timeouts.Timeout {
		app.Timeouts.Timeout = append(app.Timeouts.Timeout, api.Timeout{Type: t.Type, TotalSeconds: t.TotalSeconds})
	}
	return app
}

// submittedLifetime returns the lifetime that s gives as a total, and null if it gives none.
func submittedLifetime(s api.Submission) tfutil.Duration {
	for _, t := range s.Timeouts.Timeout {
		if t.Type == api.Lifetime {
			_, total, _ := t.Limit("")
			return tfutil.DurationOf(total)
		}
	}
	return tfutil.Duration{}
}

// onlyElement returns the block of an [optionalBlock], or null.
func onlyElement(ctx context.Context, blocks types.List) attr.Value {
	if elements := blocks.Elements(); len(elements) > 0 {
		return elements[0]
	}
	return tfutil.NullOf(ctx, blocks.ElementType(ctx))
}
