package application

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// deadline is the end of an application's lifetime, in milliseconds since the Unix epoch.
type deadline int64

const noDeadline deadline = 0

func deadlineAt(t time.Time) deadline {
	if t.IsZero() {
		return noDeadline
	}
	return deadline(t.UnixMilli())
}

// deadlineAfter returns the end of a lifetime, which counts from submission.
func deadlineAfter(submitted time.Time, lifetime tfutil.Duration) deadline {
	if lifetime.Parsed() == 0 {
		return noDeadline
	}
	return deadlineAt(submitted.Add(lifetime.Parsed()))
}

func deadlineIn(t api.Timeout) deadline {
	at, _ := t.Expiry() // the zero time if there is none
	return deadlineAt(at)
}

func deadlineOf(app api.App) deadline { return deadlineIn(app.Timeouts.Of(api.Lifetime)) }

// timestamp is null for [noDeadline].
func (d deadline) timestamp() tfutil.Timestamp { return tfutil.TimestampOfMillis(int64(d)) }

// lifetime is the reverse of [deadlineAfter].
func (d deadline) lifetime(submitted time.Time) tfutil.Duration {
	if d == noDeadline {
		return tfutil.DurationOf(0)
	}
	return tfutil.DurationOf(time.UnixMilli(int64(d)).Sub(submitted))
}

// within reports whether d comes no later than limit.
func (d deadline) within(limit deadline) bool {
	return limit == noDeadline || (d != noDeadline && d <= limit)
}

func (d deadline) String() string {
	if d == noDeadline {
		return tfutil.Unlimited
	}
	return d.timestamp().ValueString()
}

// warnIfPassed is the only part of a plan that reads the clock.
func (d deadline) warnIfPassed(id string, at path.Path, diags *diag.Diagnostics) {
	if ago := time.Since(time.UnixMilli(int64(d))); d != noDeadline && ago >= 0 {
		diags.AddAttributeWarning(at, "The new deadline has already passed",
			fmt.Sprintf("The deadline of %s would be %s, which was %s ago. Applying this plan ends the application, "+
				"or is refused if that is before its submission.\n\nA lifetime counts from submission, not from now.", id, d,
				api.FormatDuration(ago.Round(time.Second))))
	}
}

// setDeadline moves the deadline of app, which was live when it was read, and
// returns the deadline in force. If that has passed, it returns once the
// application has ended. at is the attribute that asks for it.
func (c *Connection) setDeadline(
	ctx context.Context, app api.App, requested deadline, at path.Path, diags *diag.Diagnostics,
) deadline {
	setting := api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.Unlimited}
	if requested != noDeadline {
		setting.ExpiryTime = api.FormatInstant(time.UnixMilli(int64(requested)))
	}
	reply, err := c.SetTimeout(ctx, app.ID, setting)
	if err != nil {
		diags.Append(changeFailed(app.ID, at, err))
		return deadlineOf(app)
	}
	actual := deadlineIn(reply)
	if actual != requested {
		diags.Append(c.notAsRequested(ctx, app.ID, at, requested, actual))
		reply.RemainingSeconds = -1 // if the application has ended, this change is not the cause
	}
	c.reportTimeout(ctx, app.ID, reply, at, diags)
	return actual
}

// reportTimeout reports what came of a new timeout. If that has passed, by the
// server's clock, it returns once the application has ended.
func (c *Connection) reportTimeout(ctx context.Context, id string, reply api.Timeout, at path.Path, diags *diag.Diagnostics) {
	if reply.Warning != "" {
		diags.AddAttributeWarning(at, "The new deadline is not confirmed everywhere", id+": "+reply.Warning)
	}
	actual := deadlineIn(reply)
	if actual == noDeadline || reply.RemainingSeconds != 0 {
		return
	}
	detail := "has been ended"
	if err := c.startWait(id, waitLimit{}).untilEnded(ctx); err != nil {
		detail = "is being ended"
	}
	diags.AddAttributeWarning(at, "The new deadline ended the application",
		fmt.Sprintf("The deadline %s has passed, so %s %s. The next refresh records its outcome.", actual, id, detail))
}
