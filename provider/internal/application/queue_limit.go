package application

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// warnOfQueueLimit warns of a lifetime that the application's queue does not allow
// as it stands. That is no error, since the same apply may raise the maximum. Nor is
// a queue that does not exist worth a word: the same apply usually makes it.
// prior is the zero value for a new application.
func (c *Connection) warnOfQueueLimit(ctx context.Context, plan, prior *Model, diags *diag.Diagnostics) {
	edited := asksForChange(plan.Lifetime, prior.Lifetime)
	moved := tfutil.IsSet(prior.SubmitTime) && asksForChange(plan.Queue, prior.Queue)
	if !c.Known() || plan.Lifetime.IsUnknown() || plan.Queue.IsUnknown() || !edited && !moved {
		return
	}
	text := plan.Lifetime.ValueString()
	if plan.Lifetime.IsNull() { // what it has inherited goes with it
		text = tfutil.Unlimited
		if tfutil.IsSet(prior.ExpiryTime) {
			text = api.FormatDuration(prior.ExpiryTime.Parsed().Sub(prior.SubmitTime.Parsed()))
		}
	}
	name := cmp.Or(plan.EffectiveQueue.ValueString(), plan.Queue.ValueString())
	if name == "" {
		return // the mappings will choose
	}
	q := leafNamed(c.queuesAtPlan(ctx), name)
	if q == nil || q.MaxLifetimeSeconds <= 0 {
		return
	}
	limit := time.Duration(q.MaxLifetimeSeconds) * time.Second
	if asked, _ := api.ParseDuration(text); asked <= limit && !tfutil.IsUnlimited(text) {
		return
	}
	outcome := "The apply will fail unless it raises max_lifetime first."
	if c.IsHadoop(ctx) {
		outcome = "Hadoop will shorten it to that, unless the apply raises max_lifetime first."
	}
	if !edited {
		outcome = "A move keeps the deadline, so the application may outlast that. A later change of lifetime must be within it."
	}
	diags.AddAttributeWarning(path.Root("lifetime"), "The lifetime is above the queue's maximum",
		fmt.Sprintf("The lifetime is %s, and queue %s allows %s.\n\n%s", text, q.Path, api.FormatDuration(limit), outcome))
}
