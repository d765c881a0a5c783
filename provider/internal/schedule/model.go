package schedule

import (
	"context"
	"reflect"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/application"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type scheduleModel struct {
	Name        types.String    `tfsdk:"name"`
	Cron        types.String    `tfsdk:"cron"`
	TimeZone    types.String    `tfsdk:"time_zone"`
	Interval    tfutil.Duration `tfsdk:"interval"`
	Overlap     types.String    `tfsdk:"overlap"`
	MaxLateness tfutil.Duration `tfsdk:"max_lateness"`
	Paused      types.Bool      `tfsdk:"paused"`
	Application types.Object    `tfsdk:"application"` // of [application.TemplateSchema]
}

// schedule builds the request, without the secrets.
func (m *scheduleModel) schedule(ctx context.Context) api.Schedule {
	return api.Schedule{
		Name:          m.Name.ValueString(),
		Cron:          m.Cron.ValueString(),
		TimeZone:      m.TimeZone.ValueString(),
		IntervalMs:    m.Interval.Parsed().Milliseconds(),
		Overlap:       api.Overlap(m.Overlap.ValueString()),
		MaxLatenessMs: m.MaxLateness.Parsed().Milliseconds(),
		Paused:        m.Paused.ValueBool(),
		Application:   application.NewTemplate(ctx, m.Application).Submission(),
	}
}

// respelled returns the prior value of each attribute of the application that the plan m only spells otherwise.
func (m *scheduleModel) respelled(ctx context.Context, prior *scheduleModel) tfutil.Attributes {
	planned, before := m.Application.Attributes(), prior.Application.Attributes()
	sent, sentBefore := m.sentValues(ctx), prior.sentValues(ctx)
	kept := tfutil.Attributes{}
	for _, name := range []string{"command", "files", "tags"} {
		if planned[name] == nil || before[name] == nil || planned[name].IsNull() || before[name].IsNull() {
			continue
		}
		if tfutil.IsFullyKnown(ctx, planned[name]) && sent[name].Equal(sentBefore[name]) {
			kept[name] = before[name]
		}
	}
	if kept["command"] == nil {
		delete(kept, "files") // another command may take other files for scripts
	}
	return kept
}

// sentValues returns the attributes of the application as a server keeps them.
func (m *scheduleModel) sentValues(ctx context.Context) tfutil.Attributes {
	return application.TemplateValues(ctx, application.NewTemplate(ctx, m.Application).Submission())
}

// observe records the server's settings.
func (m *scheduleModel) observe(ctx context.Context, s api.Schedule, diags *diag.Diagnostics) {
	m.Cron, m.TimeZone, m.Interval = tfutil.StringOrNull(s.Cron), tfutil.StringOrNull(s.TimeZone), tfutil.Duration{}
	if s.IntervalMs > 0 {
		m.Interval = tfutil.DurationOf(time.Duration(s.IntervalMs) * time.Millisecond)
	}
	m.Overlap, m.Paused = tfutil.StringOrNull(s.Overlap), types.BoolValue(s.Paused)
	m.MaxLateness = tfutil.DurationOf(time.Duration(s.MaxLatenessMs) * time.Millisecond)

	// An attribute has drifted only if the server has something else than it asks
	// for. The rest keep their spelling, such as an empty map or a tag's capitals.
	actual := application.TemplateValues(ctx, s.Application)
	requested := m.sentValues(ctx)
	for name, prior := range m.Application.Attributes() {
		if actual[name].Equal(requested[name]) {
			actual[name] = prior
		}
	}
	// A server of release 0.1.0 has stored scripts as Windows saved them, and they fail.
	// Without a command in the state, the next apply sends them again.
	if stored := s.Application.Launch; !reflect.DeepEqual(stored, stored.WithUnixScripts()) {
		actual["command"] = types.StringNull()
	}
	var d diag.Diagnostics
	m.Application, d = types.ObjectValue(m.Application.AttributeTypes(ctx), actual)
	diags.Append(d...)
}
