package application

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// timeouts has a row for each [api.TimeoutType]. It gives each its attribute in yarn_application, in a
// schedule's application and in the data source. A new type is a row here and a field of [limitsModel].
var timeouts = []timeout{
	lifetimeTimeout,
	{
		kind: api.QueueTime,
		name: "queue_timeout",
		doc: "How long after its submission the application may wait for its first container. It then ends as `QUEUE_TIME`. " +
			"Changed in place; taking it out, or `unlimited`, lifts the limit.",
		scheduleDoc:   "How long after its submission a run may wait for its first container. It then ends as `QUEUE_TIME`.",
		dataSourceDoc: "How long it may wait for its first container, such as `1h30m`. Null if there is no limit.",
		feature:       api.FeatureQueueRunTimeouts,
		limit:         func(l *limitsModel) *tfutil.Duration { return &l.QueueTimeout },
		elapsedMs: func(app api.App) int64 {
			if app.LaunchTime > 0 || app.RunningContainers != 0 {
				return 0
			}
			return app.ElapsedMs
		},
	},
	{
		kind: api.RunTime,
		name: "run_timeout",
		doc: "How long the application may run from the start of its first process, through every attempt. " +
			"It then ends as `RUN_TIME`. Changed in place; taking it out, or `unlimited`, lifts the limit.",
		scheduleDoc: "How long a run may take from the start of its first process, through every attempt. " +
			"It then ends as `RUN_TIME`.",
		dataSourceDoc: "How long it may run from the start of its first process. Null if there is no limit.",
		feature:       api.FeatureQueueRunTimeouts,
		limit:         func(l *limitsModel) *tfutil.Duration { return &l.RunTimeout },
		elapsedMs: func(app api.App) int64 {
			if app.LaunchTime <= 0 {
				return 0
			}
			return app.StartedTime + app.ElapsedMs - app.LaunchTime
		},
	},
}

// lifetimeTimeout is the one timeout that Hadoop has too, and the one that yarn_application_timeout sets.
// Unlike the others, servers keep it as a [deadline] and a queue may supply or shorten it.
var lifetimeTimeout = timeout{
	kind: api.Lifetime,
	name: "lifetime",
	doc: "How long after its submission the resource manager ends the application, time in the queue included: " +
		"`90s`, `1h30m`, `2d`, `1.5h`, `PT2M`, or `unlimited`. Changing it moves the deadline of the same application. " +
		"If it is null, the application starts with the queue's default and Terraform leaves its deadline alone.",
	scheduleDoc: "How long after its submission the resource manager ends a run, time in the queue included, or `unlimited`. " +
		"Defaults to the queue's default.",
}

// limitsModel holds the limits that rmserver adds to a lifetime. No queue supplies a default
// for these, so taking one out of the configuration takes it off the application.
type limitsModel struct {
	QueueTimeout tfutil.Duration `tfsdk:"queue_timeout"`
	RunTimeout   tfutil.Duration `tfsdk:"run_timeout"`
	// GracePeriod is not a [tfutil.Duration], because it may be zero.
	GracePeriod types.String `tfsdk:"grace_period"`
}

// timeout is a row of [timeouts].
type timeout struct {
	kind             api.TimeoutType
	name             string
	doc, scheduleDoc string

	// The rest is for a phase timeout: one that limits a part of the application's life, as all but the lifetime do.

	dataSourceDoc string
	feature       api.Feature
	// limit returns the timeout's field.
	limit func(l *limitsModel) *tfutil.Duration
	// elapsedMs returns how long a live application has been in the phase, and 0 if it is not in it.
	elapsedMs func(app api.App) int64
}

// phaseTimeouts are the [timeouts] other than the lifetime.
var phaseTimeouts = slices.DeleteFunc(slices.Clone(timeouts), func(t timeout) bool { return t.kind == api.Lifetime })

func (t timeout) path() path.Path { return path.Root(t.name) }

// attribute returns the timeout's row of [inPlaceAttributes].
func (t timeout) attribute() attribute {
	a := attribute{name: t.name, doc: t.doc, scheduleDoc: t.scheduleDoc, schema: optionalDuration, managedAs: string(t.kind)}
	if t.kind == api.Lifetime {
		a.wireField = "timeouts" // a refusal of any timeout is shown at the lifetime, the only one that a queue limits
		a.submit, a.readBack, a.needs = submitLifetime, readBackLifetime, lifetimeNeeds
		a.observeDrift, a.update = observeLifetimeDrift, updateLifetime
		return a
	}
	a.nullClears, a.feature = true, t.feature
	a.submit, a.readBack = t.submit, t.readBack
	a.observeDrift, a.update = t.observeDrift, t.update
	return a
}

// setting asks for a timeout of the given length. Null is unlimited too.
func (t timeout) setting(length tfutil.Duration) api.TimeoutSetting {
	if limit := length.Parsed(); limit > 0 {
		return api.TimeoutSetting{Type: t.kind, TotalSeconds: new(limit.Seconds())}
	}
	return api.TimeoutSetting{Type: t.kind, ExpiryTime: api.Unlimited}
}

func (t timeout) submit(m *resourceModel, s *api.Submission) {
	if limit := *t.limit(&m.limitsModel); limit.Parsed() > 0 {
		s.Timeouts.Timeout = append(s.Timeouts.Timeout, t.setting(limit))
	}
}

func (t timeout) readBack(m *resourceModel, from submitted) {
	*t.limit(&m.limitsModel) = lengthOf(from.app.Timeouts.Of(t.kind))
}

func (t timeout) observeDrift(m *resourceModel, app api.App, _ privateState) {
	configured, actual := t.limit(&m.limitsModel), lengthOf(app.Timeouts.Of(t.kind)).Parsed()
	if configured.Parsed() != actual {
		*configured = tfutil.DurationOf(actual)
	}
}

func (t timeout) update(ctx context.Context, u *update) {
	limit := *t.limit(&u.plan.limitsModel)
	reply, err := u.conn.SetTimeout(ctx, u.app.ID, t.setting(limit))
	if err != nil {
		u.diags.Append(changeFailed(u.app.ID, t.path(), err))
		return
	}
	if requested, actual := limit.Parsed(), lengthOf(reply).Parsed(); actual != requested {
		u.diags.Append(u.conn.notAsRequested(ctx, u.app.ID, t.path(),
			tfutil.DurationOf(requested).ValueString(), tfutil.DurationOf(actual).ValueString()))
		return
	}
	u.conn.reportTimeout(ctx, u.app.ID, reply, t.path(), u.diags)
}

// lengthOf returns the limit of a phase timeout, and null if it has none.
func lengthOf(t api.Timeout) tfutil.Duration {
	if t.TotalSeconds == nil {
		return tfutil.Duration{}
	}
	return tfutil.DurationOf(fromWireSeconds(*t.TotalSeconds))
}

func fromWireSeconds(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond
}

// limitsOf leaves null what the application does not have.
func limitsOf(app api.App) limitsModel {
	l := limitsModel{GracePeriod: gracePeriodOf(app)}
	for _, t := range phaseTimeouts {
		*t.limit(&l) = lengthOf(app.Timeouts.Of(t.kind))
	}
	return l
}

// warnOfElapsedTimeouts warns of each new phase timeout that the application has already used up.
func (c *Connection) warnOfElapsedTimeouts(ctx context.Context, plan, prior *resourceModel, diags *diag.Diagnostics) {
	edited := slices.DeleteFunc(slices.Clone(phaseTimeouts), func(t timeout) bool {
		return t.limit(&plan.limitsModel).Equal(*t.limit(&prior.limitsModel))
	})
	if !c.Known() || len(edited) == 0 {
		return
	}
	id := prior.ID.ValueString()
	app, err := c.App(ctx, id)
	if err != nil || app.State.Ended() {
		return // the apply reports that
	}
	for _, t := range edited {
		elapsed := time.Duration(t.elapsedMs(app)) * time.Millisecond
		if limit := t.limit(&plan.limitsModel).Parsed(); limit > 0 && elapsed >= limit {
			diags.AddAttributeWarning(t.path(), "The new limit has already passed",
				fmt.Sprintf("%s has used %s of the %s that %s would allow. Applying this plan ends the application.",
					id, api.FormatDuration(elapsed), api.FormatDuration(limit), t.name))
		}
	}
}
