package application

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This file is the attribute lifetime of yarn_application. See [lifetimeTimeout].

// submitLifetime submits "unlimited" too, because that overrides the queue's default.
func submitLifetime(m *resourceModel, s *api.Submission) {
	if tfutil.IsSet(m.Lifetime) {
		s.Timeouts.Timeout = append(s.Timeouts.Timeout, lifetimeTimeout.setting(m.Lifetime))
	}
}

func lifetimeNeeds(m *resourceModel) []requirement {
	return []requirement{
		{tfutil.IsSet(m.Lifetime), api.FeatureSubmitTimeouts, "Submitting with a lifetime"},
		{tfutil.IsUnlimited(m.Lifetime.ValueString()), api.FeatureRemoveTimeout, "An unlimited lifetime"},
	}
}

// readBackLifetime leaves null a lifetime that the application has from its queue, or whose start is hidden.
func readBackLifetime(m *resourceModel, from submitted) {
	requested := slices.ContainsFunc(from.Timeouts.Timeout, func(t api.TimeoutSetting) bool { return t.Type == api.Lifetime })
	if d := deadlineOf(from.app); requested || (d != noDeadline && !from.app.Hidden && lifetimeSourceOf(from.app).IsNull()) {
		m.Lifetime = d.lifetime(time.UnixMilli(from.app.StartedTime))
	}
}

// lifetimeSourceOf returns the queue that gave an application its lifetime, or null.
func lifetimeSourceOf(app api.App) types.String {
	return tfutil.StringOrNull(app.Timeouts.Of(api.Lifetime).FromQueue)
}

func observeLifetimeDrift(m *resourceModel, app api.App, private privateState) {
	if !app.Hidden {
		m.Lifetime = private.Deadline.asRequested(deadlineOf(app)).lifetime(time.UnixMilli(app.StartedTime))
	}
}

func updateLifetime(ctx context.Context, u *update) {
	if u.app.Hidden {
		u.diags.AddAttributeError(lifetimeTimeout.path(), hiddenSubmitTimeSummary, hiddenSubmitTime(u.app.ID))
		return
	}
	requested := deadlineAfter(time.UnixMilli(u.app.StartedTime), u.plan.Lifetime)
	u.deadline = u.conn.setDeadline(ctx, u.app, requested, lifetimeTimeout.path(), u.diags)
	if !u.diags.HasError() {
		u.private.Deadline = requestedVsActual[deadline]{requested, u.deadline}
	}
}

// planDeadline plans the expiry_time of a live application whose lifetime may have been edited.
func (c *Connection) planDeadline(ctx context.Context, plan, prior *resourceModel, diags *diag.Diagnostics) {
	id, at := prior.ID.ValueString(), lifetimeTimeout.path()
	switch {
	case plan.Lifetime.Equal(prior.Lifetime):
	case plan.Lifetime.IsNull():
		if tfutil.IsSet(prior.ExpiryTime) {
			remedy := fmt.Sprintf("To remove the deadline, set lifetime = %q.", tfutil.Unlimited)
			if c.IsHadoop(ctx) {
				remedy = "Hadoop cannot remove a deadline. To move it, set a longer lifetime."
			}
			diags.AddWarning("The deadline stays",
				fmt.Sprintf("Without lifetime, Terraform leaves the deadline of %s alone, so it still ends at %s.\n\n%s",
					id, prior.ExpiryTime.ValueString(), remedy))
		}
	case plan.Lifetime.IsUnknown() || prior.SubmitTime.IsNull():
		plan.ExpiryTime, plan.LifetimeSource = tfutil.UnknownTimestamp(), types.StringUnknown()
	default:
		requested := deadlineAfter(prior.SubmitTime.Parsed(), plan.Lifetime)
		if requested == noDeadline {
			diags.Append(c.Require(ctx, api.FeatureRemoveTimeout, at, "Removing a deadline")...)
		}
		requested.warnIfPassed(id, at, diags)
		plan.ExpiryTime, plan.LifetimeSource = requested.timestamp(), types.StringNull()
	}
}

// warnOfQueueLimit warns of a lifetime that the application's queue does not allow
// at present. That is no error, since the same apply may raise the maximum. A queue
// that does not exist gets no warning, since the same apply usually creates it.
// prior is the zero value for a new application.
func (c *Connection) warnOfQueueLimit(ctx context.Context, plan, prior *resourceModel, diags *diag.Diagnostics) {
	edited := asksForChange(plan.Lifetime, prior.Lifetime)
	moved := tfutil.IsSet(prior.SubmitTime) && asksForChange(plan.Queue, prior.Queue)
	if !c.Known() || plan.Lifetime.IsUnknown() || plan.Queue.IsUnknown() || !edited && !moved {
		return
	}
	text := plan.Lifetime.ValueString()
	if plan.Lifetime.IsNull() { // a move keeps the deadline that the application has
		text = tfutil.Unlimited
		if tfutil.IsSet(prior.ExpiryTime) {
			text = api.FormatDuration(prior.ExpiryTime.Parsed().Sub(prior.SubmitTime.Parsed()))
		}
	}
	name := cmp.Or(plan.EffectiveQueue.ValueString(), plan.Queue.ValueString())
	if name == "" {
		return // the mappings will choose
	}
	q := c.leafAtPlan(ctx, name)
	if q == nil || q.MaxLifetimeSeconds <= 0 {
		return
	}
	limit := time.Duration(q.MaxLifetimeSeconds) * time.Second
	if asked, _ := api.ParseDuration(text); asked <= limit && !tfutil.IsUnlimited(text) {
		return
	}
	outcome := "The apply will fail unless it raises max_lifetime first."
	switch {
	case moved && (!tfutil.IsSet(prior.ExpiryTime) || prior.ExpiryTime.Parsed().Sub(prior.SubmitTime.Parsed()) > limit):
		outcome = "The move will be refused unless the apply raises max_lifetime first. Set a lifetime that the queue allows."
	case c.IsHadoop(ctx):
		outcome = "Hadoop will shorten it to that, unless the apply raises max_lifetime first."
	}
	diags.AddAttributeWarning(lifetimeTimeout.path(), "The lifetime is above the queue's maximum",
		fmt.Sprintf("The lifetime is %s, and queue %s allows %s.\n\n%s", text, q.Path, api.FormatDuration(limit), outcome))
}
