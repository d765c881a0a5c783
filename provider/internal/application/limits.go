package application

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// limitsModel is what rmserver adds to a lifetime. No queue supplies a default
// for these, so taking one out of the configuration takes it off the application.
type limitsModel struct {
	QueueTimeout tfutil.Duration `tfsdk:"queue_timeout"`
	RunTimeout   tfutil.Duration `tfsdk:"run_timeout"`
	// GracePeriod is no [tfutil.Duration], because it may be zero.
	GracePeriod types.String `tfsdk:"grace_period"`
}

// limitsOf leaves null what the application does not have.
func limitsOf(app api.App) limitsModel {
	var l limitsModel
	for _, c := range l.clocks() {
		if total := app.Timeouts.Of(c.kind).TotalSeconds; total != nil {
			*c.limit = tfutil.DurationOf(fromWireSeconds(*total))
		}
	}
	if app.GraceSeconds != nil {
		l.GracePeriod = types.StringValue(api.FormatDuration(fromWireSeconds(*app.GraceSeconds)))
	}
	return l
}

func fromWireSeconds(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond
}

// limitClock ties a timeout type to its attribute.
type limitClock struct {
	kind  api.TimeoutType
	at    path.Path
	limit *tfutil.Duration
}

func (l *limitsModel) clocks() [2]limitClock {
	return [2]limitClock{
		{api.QueueTime, path.Root("queue_timeout"), &l.QueueTimeout},
		{api.RunTime, path.Root("run_timeout"), &l.RunTimeout},
	}
}

// editedClocks returns the clocks that l sets otherwise than prior did.
func (l *limitsModel) editedClocks(prior *limitsModel) []limitClock {
	var edited []limitClock
	for i, c := range l.clocks() {
		if !c.limit.Equal(*prior.clocks()[i].limit) {
			edited = append(edited, c)
		}
	}
	return edited
}

// totalSetting asks for a timeout of the given length. Null is unlimited too.
func totalSetting(kind api.TimeoutType, total tfutil.Duration) api.TimeoutSetting {
	if limit := total.Parsed(); limit > 0 {
		return api.TimeoutSetting{Type: kind, TotalSeconds: new(limit.Seconds())}
	}
	return api.TimeoutSetting{Type: kind, ExpiryTime: api.Unlimited}
}

// grace returns the grace period, and 0 if it is the server's.
func (l *limitsModel) grace() time.Duration {
	d, _ := api.ParseDuration(l.GracePeriod.ValueString()) // the framework has validated it
	return d
}

func (l *limitsModel) graceSeconds() *float64 {
	if !tfutil.IsSet(l.GracePeriod) {
		return nil
	}
	return new(l.grace().Seconds())
}

func validateGracePeriod(s string) error {
	d, err := api.ParseDuration(s)
	if err == nil && d > api.MaxGrace {
		return fmt.Errorf("%q is longer than %s, the longest grace period; shorten it", s, api.FormatDuration(api.MaxGrace))
	}
	return err
}

func sameGracePeriod(a, b string) bool {
	x, errX := api.ParseDuration(a)
	y, errY := api.ParseDuration(b)
	return errX == nil && errY == nil && x == y
}

// observeLimits records what others did to the limits that are configured.
func (l *limitsModel) observeLimits(app api.App) {
	actual := limitsOf(app)
	for i, c := range l.clocks() {
		if got := actual.clocks()[i].limit.Parsed(); tfutil.IsSet(*c.limit) && c.limit.Parsed() != got {
			*c.limit = tfutil.DurationOf(got)
		}
	}
	if tfutil.IsSet(l.GracePeriod) && !sameGracePeriod(l.GracePeriod.ValueString(), actual.GracePeriod.ValueString()) {
		l.GracePeriod = actual.GracePeriod
	}
}

// requireLimits refuses the limits that the server would not enforce.
func (c *Connection) requireLimits(ctx context.Context, l *limitsModel) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, clock := range l.clocks() {
		if tfutil.IsSet(*clock.limit) {
			diags.Append(c.Require(ctx, api.FeatureQueueRunTimeouts, clock.at, "Setting "+clock.at.String())...)
		}
	}
	if tfutil.IsSet(l.GracePeriod) {
		diags.Append(c.Require(ctx, api.FeatureGrace, path.Root("grace_period"), "Setting grace_period")...)
	}
	return diags
}

// warnOfSpentLimits warns of each new limit that the application has already used up.
func (c *Connection) warnOfSpentLimits(ctx context.Context, id string, edited []limitClock, diags *diag.Diagnostics) {
	if !c.Known() || len(edited) == 0 {
		return
	}
	app, err := c.App(ctx, id)
	if err != nil || app.State.Ended() {
		return // the apply reports that
	}
	for _, clock := range edited {
		var spent time.Duration
		switch launched := app.LaunchTime > 0; {
		case clock.kind == api.QueueTime && !launched && app.RunningContainers == 0:
			spent = time.Duration(app.ElapsedMs) * time.Millisecond
		case clock.kind == api.RunTime && launched:
			spent = time.Duration(app.StartedTime+app.ElapsedMs-app.LaunchTime) * time.Millisecond
		}
		if limit := clock.limit.Parsed(); limit > 0 && spent >= limit {
			diags.AddAttributeWarning(clock.at, "The new limit has already passed",
				fmt.Sprintf("%s has used %s of the %s that %s would allow. Applying this plan ends the application.",
					id, api.FormatDuration(spent), api.FormatDuration(limit), clock.at))
		}
	}
}

// setGracePeriod reports whether the application has the planned grace period.
func (c *Connection) setGracePeriod(ctx context.Context, id string, plan, prior *limitsModel, diags *diag.Diagnostics) bool {
	if plan.GracePeriod.Equal(prior.GracePeriod) {
		return true
	}
	err := c.SetGrace(ctx, id, plan.graceSeconds())
	if err != nil {
		diags.Append(changeFailed(id, path.Root("grace_period"), err))
	}
	return err == nil
}

// setClocks gives a live application new timeouts.
func (c *Connection) setClocks(ctx context.Context, id string, edited []limitClock, diags *diag.Diagnostics) {
	for _, clock := range edited {
		reply, err := c.SetTimeout(ctx, id, totalSetting(clock.kind, *clock.limit))
		if err != nil {
			diags.Append(changeFailed(id, clock.at, err))
			return
		}
		var got time.Duration
		if reply.TotalSeconds != nil {
			got = fromWireSeconds(*reply.TotalSeconds)
		}
		if want := clock.limit.Parsed(); got != want {
			diags.Append(c.notAsAsked(ctx, id, clock.at, tfutil.DurationOf(want).ValueString(), tfutil.DurationOf(got).ValueString()))
			continue
		}
		c.followTimeout(ctx, id, reply, clock.at, diags)
	}
}
