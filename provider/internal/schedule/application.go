package schedule

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/application"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A schedule's application is a part of a yarn_application. It borrows that
// resource's attributes and goes through its model, so the two cannot differ in
// a name, a default, a check or a meaning.

const secretsAttribute = "secret_environment_wo"

var applicationSchema = sync.OnceValue(func() schema.Schema {
	var resp resource.SchemaResponse
	(&application.ApplicationResource{}).Schema(context.Background(), resource.SchemaRequest{}, &resp)
	return resp.Schema
})

// borrowedAttributes has a description for each attribute whose own speaks of one application's life.
var borrowedAttributes = map[string]string{
	"type": "", "command": "", "environment": "", "files": "", "instances": "", "memory_mb": "", "vcores": "",
	"max_attempts": "", "tags": "", "node_label": "", "locality": "", "secret_environment_wo_version": "",

	secretsAttribute: "Further environment variables, which appear in no plan, state, log or reply of the server. " +
		"Terraform cannot see a change to them: raise `secret_environment_wo_version` to send new values. Needs Terraform 1.11.",
	"queue":    "A leaf queue, by its path or its unique name. If it is null, the queue mappings choose for each run.",
	"priority": "Higher goes first within the queue. Defaults to the queue's default.",
	"lifetime": "How long after its submission the resource manager ends a run, time in the queue included, or `unlimited`. " +
		"Defaults to the queue's default.",
	"queue_timeout": "How long after its submission a run may wait for its first container. It then ends as `QUEUE_TIME`.",
	"run_timeout":   "How long a run may take from the start of its first process, through every attempt. It then ends as `RUN_TIME`.",
	"grace_period":  "How long the command has to save its work, from SIGTERM to SIGKILL: `0s` to `1h`. Defaults to the server's.",
}

func runAttributes() map[string]schema.Attribute {
	attrs := map[string]schema.Attribute{
		"name": schema.StringAttribute{
			MarkdownDescription: "The name that lists show for each run. Defaults to the schedule's.",
			Optional:            true,
			Validators:          applicationSchema().Attributes["name"].(schema.StringAttribute).Validators,
		},
		// yarn_application has a block for this, which an attribute cannot hold.
		"master": schema.SingleNestedAttribute{
			MarkdownDescription: "`master = {}` declares that the command is an application master, as the block `master {}` of `yarn_application` does.",
			Optional:            true,
			Attributes:          application.MasterAttributes(),
		},
	}
	for name, description := range borrowedAttributes {
		a := applicationSchema().Attributes[name]
		if description == "" {
			description = strings.TrimSuffix(a.GetMarkdownDescription(), application.SubmitsAnew)
		}
		attrs[name] = described(a, description)
	}
	return attrs
}

func described(attribute schema.Attribute, description string) schema.Attribute {
	switch a := attribute.(type) {
	case schema.StringAttribute:
		a.MarkdownDescription = description
		return a
	case schema.Int32Attribute:
		a.MarkdownDescription = description
		return a
	case schema.Int64Attribute:
		a.MarkdownDescription = description
		return a
	case schema.MapAttribute:
		a.MarkdownDescription = description
		return a
	case schema.SetAttribute:
		a.MarkdownDescription = description
		return a
	case schema.SingleNestedAttribute:
		a.MarkdownDescription = description
		return a
	}
	return attribute
}

func applicationTypes() map[string]attr.Type {
	return applicationSchema().Type().(types.ObjectType).AttrTypes
}

// asApplication returns the yarn_application that has a run's attributes, and null in all others.
func asApplication(ctx context.Context, run tfutil.Attributes, diags *diag.Diagnostics) *application.Model {
	attrTypes, values := applicationTypes(), tfutil.Attributes{}
	for name, t := range attrTypes {
		values[name] = tfutil.NullOf(ctx, t)
	}
	none := values["master"]
	maps.Copy(values, run)
	values["master"] = none
	if run["master"] != nil && tfutil.IsSet(run["master"]) {
		values["master"] = types.ListValueMust(application.MasterType(), []attr.Value{run["master"]})
	}
	var m application.Model
	object, d := types.ObjectValue(attrTypes, values)
	diags.Append(d...)
	if !d.HasError() {
		diags.Append(object.As(ctx, &m, basetypes.ObjectAsOptions{})...)
	}
	return &m
}

// runOf returns the attributes of a run that is submitted as s. Submissions that
// mean the same give equal attributes.
func runOf(ctx context.Context, s api.Submission, diags *diag.Diagnostics) tfutil.Attributes {
	// adopt reads from the application what can change after its submission. Here nothing has.
	app := api.App{Queue: s.Queue, GraceSeconds: s.GraceSeconds}
	if s.Priority != nil {
		app.Priority = *s.Priority
	}
	var lifetime tfutil.Duration
	for _, t := range s.Timeouts.Timeout {
		if _, total, _ := t.Limit(""); t.Type == api.Lifetime {
			lifetime = tfutil.DurationOf(total)
		} else {
			app.Timeouts.Timeout = append(app.Timeouts.Timeout, api.Timeout{Type: t.Type, TotalSeconds: t.TotalSeconds})
		}
	}
	s.Tags.Tag = tfutil.MapEach(s.Tags.Tag, strings.ToLower)
	m := asApplication(ctx, nil, diags)
	m.FromSubmission(ctx, s, app)
	m.Name, m.Lifetime = tfutil.StringOrNull(s.Name), lifetime

	object, d := types.ObjectValueFrom(ctx, applicationTypes(), m)
	diags.Append(d...)
	all := object.Attributes()
	run := tfutil.Attributes{"name": m.Name, "master": types.ObjectNull(application.MasterType().AttrTypes)}
	if m.IsMaster() {
		run["master"] = m.Master.Elements()[0]
	}
	for name := range borrowedAttributes {
		run[name] = all[name]
	}
	return run
}
