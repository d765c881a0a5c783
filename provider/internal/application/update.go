package application

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const resumedRemedy = "The next apply waits for this application again. To run the job anew, apply with -replace and the resource's address. " +
	`To go on without it, set wait_for = "accepted".`

// Update stores what was planned, as Terraform demands, and warns of what
// turned out otherwise. The next refresh records that.
func (r *ApplicationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var plan, prior Model
	memo := tfutil.LoadPrivate[privateState](ctx, req.Private, diags)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	limited, cancel := tfutil.WithOptionalTimeout(ctx, plan.timeout("update"))
	defer cancel()

	id := prior.ID.ValueString()
	queue, expiry := prior.EffectiveQueue, prior.ExpiryTime
	if !prior.ended() && plan.changesServer(&prior) {
		if app, live := r.Conn.liveApp(limited, id, diags); live {
			queue, expiry = r.change(limited, app, &plan, &prior, &memo, diags)
		}
		if diags.HasError() {
			diags.Append(tfutil.SavePrivate(ctx, resp.Private, memo)...)
			return // the state stays, and the next refresh finds the changes that were made
		}
	}
	if managed := plan.managed(); !prior.ended() && (memo.Imported || !slices.Equal(managed.Settings, prior.managed().Settings)) {
		r.Conn.reportManaged(ctx, id, managed)
	}
	if plan.EffectiveQueue.IsUnknown() {
		plan.EffectiveQueue = queue
	}
	if plan.ExpiryTime.IsUnknown() {
		plan.ExpiryTime, plan.LifetimeSource = expiry, types.StringNull()
	}
	if plan.State.IsUnknown() {
		plan.outcomeModel = prior.outcomeModel
		secrets := configuredSecrets(ctx, req.Config, diags)
		memo.Waiting = !r.resumeWait(ctx, limited, &plan, redactor{secrets, memo.HasSecrets || len(secrets) > 0}, diags)
	}
	memo.Imported = false
	diags.Append(resp.State.Set(ctx, &plan)...)
	diags.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), id)...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, memo)...)
}

// change brings a live application in line with the plan, and returns its queue and deadline.
func (r *ApplicationResource) change(ctx context.Context, app api.App, plan, prior *Model, memo *privateState, diags *diag.Diagnostics) (types.String, tfutil.Timestamp) {
	queue, expiry := app.Queue, deadlineOf(app)
	// The move goes first, because the new queue's limits decide on the rest.
	if asksForChange(plan.Queue, prior.Queue) {
		at, target := path.Root("queue"), memo.Queue.asActual(plan.Queue.ValueString())
		got, err := r.Conn.Move(ctx, app.ID, target)
		if err != nil {
			diags.Append(changeFailed(app.ID, at, err))
			return tfutil.StringOrNull(queue), expiry.timestamp()
		}
		if !namesQueue(target, got) {
			diags.Append(r.Conn.notAsAsked(ctx, app.ID, at, target, got))
		}
		queue, memo.Queue = got, requestedVsActual[string]{plan.Queue.ValueString(), got}
	}
	if asksForChange(plan.Priority, prior.Priority) {
		at, want := path.Root("priority"), plan.Priority.ValueInt32()
		got, err := r.Conn.SetPriority(ctx, app.ID, want)
		if err != nil {
			diags.Append(changeFailed(app.ID, at, err))
			return tfutil.StringOrNull(queue), expiry.timestamp()
		}
		if got != want {
			diags.Append(r.Conn.notAsAsked(ctx, app.ID, at, want, got))
		}
		memo.Priority = requestedVsActual[int32]{want, got}
	}
	// The grace period goes before the timeouts, any of which may end the application.
	if !r.Conn.setGracePeriod(ctx, app.ID, &plan.limitsModel, &prior.limitsModel, diags) {
		return tfutil.StringOrNull(queue), expiry.timestamp()
	}
	if asksForChange(plan.Lifetime, prior.Lifetime) {
		want := deadlineAfter(time.UnixMilli(app.StartedTime), plan.Lifetime)
		expiry = r.Conn.setDeadline(ctx, app, want, path.Root("lifetime"), diags)
		if !diags.HasError() {
			memo.Deadline = requestedVsActual[deadline]{want, expiry}
		}
	}
	if !diags.HasError() {
		r.Conn.setClocks(ctx, app.ID, plan.editedClocks(&prior.limitsModel), diags)
	}
	return tfutil.StringOrNull(queue), expiry.timestamp()
}

// resumeWait waits within limited for an application that an earlier apply
// submitted, records its outcome in m, and reports whether wait_for is met.
func (r *ApplicationResource) resumeWait(ctx, limited context.Context, m *Model, c redactor, diags *diag.Diagnostics) bool {
	id, g := m.ID.ValueString(), goal(m.WaitFor.ValueString())
	if m.ended() && (g == goalAccepted || m.FinalStatus.ValueString() == string(api.StatusSucceeded)) {
		return true // which holds even if the server has forgotten it since
	}
	app, err := r.Conn.awaitGoal(limited, id, g)
	if app.ID != "" {
		m.outcomeModel = outcomeOf(app)
	}
	switch {
	case err == nil && g.metBy(app):
		return true
	case ctx.Err() != nil:
		diags.Append(interrupted(id, g))
	default:
		summary, paragraphs := r.unmet(ctx, m, c, app, err, "update")
		diags.AddError(summary, strings.Join(append(paragraphs, resumedRemedy), "\n\n"))
	}
	return false
}
