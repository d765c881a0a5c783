package application

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func (r *ApplicationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m Model
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if validateAdoptionKey(m.AdoptionKey.ValueString()) != nil {
		m.AdoptionKey = types.StringNull() // the attribute's validator says why
	}
	if err := m.Validate(); err != nil {
		resp.Diagnostics.Append(SubmissionError("Invalid application", err))
	}
}

// Validate makes the server's own checks on as much as is known.
func (m *Model) Validate() error {
	s := m.request(api.AppID{}.String(), tfutil.MapEntries(m.Secrets))
	s.GraceSeconds = nil // the attribute's validator says what is wrong with it
	if !tfutil.IsSet(m.Command) {
		s.Launch.Commands.Command = "true"
	}
	return s.Validate()
}

// ModifyPlan works from the prior state alone. Terraform plans again during the
// apply and must get the same values, whatever the application did meanwhile.
func (r *ApplicationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	memo := tfutil.LoadPrivate[privateState](ctx, req.Private, diags)
	if !memo.Waiting && !memo.Forgotten && req.Plan.Raw.Equal(req.State.Raw) {
		return // as for most applications in most plans, and decoding them is costly
	}
	var plan, prior Model
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if diags.HasError() {
		return
	}
	if req.State.Raw.IsNull() {
		diags.Append(r.requireFeatures(ctx, &plan, len(configuredSecrets(ctx, req.Config, diags)) > 0)...)
		r.Conn.warnOfQueueLimit(ctx, &plan, &prior, diags)
		return
	}
	diags.Append(req.State.Get(ctx, &prior)...)
	if diags.HasError() {
		return
	}
	resp.RequiresReplace = plan.launchChanges(ctx, &prior, memo)
	if len(resp.RequiresReplace) > 0 {
		return // Terraform plans the new application in a call of its own
	}
	if memo.Forgotten && plan.Rerun.ValueString() != rerunNever {
		// Terraform replaces a resource only for an attribute that changes.
		resp.RequiresReplace.Append(path.Root("id"))
		diags.Append(resp.Plan.SetAttribute(ctx, path.Root("id"), types.StringUnknown())...)
		return
	}
	diags.Append(r.Conn.requireLimits(ctx, &plan.limitsModel)...)
	if diags.HasError() {
		return
	}

	if !plan.Triggers.Equal(prior.Triggers) && memo.Imported {
		diags.AddAttributeWarning(path.Root("triggers"), "The triggers are only recorded",
			fmt.Sprintf("The server does not know the triggers of the imported %s, so this plan does not run the job again. "+
				"Their next change does.", prior.ID.ValueString()))
	}

	if !prior.knowsLaunch() {
		diags.AddAttributeWarning(path.Root("command"), "The launch settings are only recorded",
			fmt.Sprintf("Hadoop does not say what the imported %s runs, so this plan takes the command, its environment, files and size "+
				"on trust and does not run the job again. Their next change does.", prior.ID.ValueString()))
	}

	plan.carryOver(&prior)
	switch {
	case !prior.ended():
		plan.planMove(&prior, memo)
		r.planDeadline(ctx, &plan, &prior, diags)
		r.Conn.warnOfQueueLimit(ctx, &plan, &prior, diags)
		r.Conn.warnOfSpentLimits(ctx, prior.ID.ValueString(), plan.editedClocks(&prior.limitsModel), diags)
	case plan.changesServer(&prior):
		diags.Append(alreadyEnded(prior.ID.ValueString()))
	}
	// An unknown outcome is what tells Update to wait. Otherwise the outcome is
	// left as it was read, so that the diff shows only what the edit changes.
	if memo.Waiting || (!prior.ended() && !plan.WaitFor.Equal(prior.WaitFor)) {
		unknown := types.StringUnknown()
		plan.outcomeModel = outcomeModel{State: unknown, FinalStatus: unknown, EndReason: unknown, ExitCode: types.Int64Unknown()}
	}
	diags.Append(resp.Plan.Set(ctx, &plan)...)
}

// requireFeatures refuses a submission that the server would not honour in full.
func (r *ApplicationResource) requireFeatures(ctx context.Context, m *Model, hasSecrets bool) diag.Diagnostics {
	for _, need := range []struct {
		applies         bool
		feature         api.Feature
		attribute, what string
	}{
		{!m.IsMaster() && !m.Master.IsUnknown(), api.FeaturePlainCommands, "command", "Running a plain command"},
		{m.IsMaster(), api.FeatureMasters, "master", "Running a master"},
		{len(m.localResources()) > 0, api.FeatureLocalResources, "master", "Fetching local resources"},
		{tfutil.IsSet(m.Lifetime), api.FeatureSubmitTimeouts, "lifetime", "Submitting with a lifetime"},
		{tfutil.IsUnlimited(m.Lifetime.ValueString()), api.FeatureRemoveTimeout, "lifetime", "An unlimited lifetime"},
		{tfutil.IsSet(m.Locality), api.FeatureLocality, "locality", "Preferring nodes or racks"},
		{hasSecrets, api.FeatureSecrets, "secret_environment_wo", "Keeping variables secret"},
	} {
		if !need.applies {
			continue
		}
		if diags := r.Conn.Require(ctx, need.feature, path.Root(need.attribute), need.what); diags.HasError() {
			return diags
		}
	}
	diags := r.Conn.requireLimits(ctx, &m.limitsModel)
	if r.Conn.Known() && !diags.HasError() {
		if err := r.Conn.CheckSubmission(ctx, m.request(api.AppID{}.String(), nil)); err != nil {
			diags.Append(SubmissionError(conn.NotSupported, err))
		}
	}
	return diags
}

// carryOver starts the plan of an update from what the state has: every
// computed attribute, and the spelling of what has not changed in meaning.
func (m *Model) carryOver(prior *Model) {
	m.ID, m.EffectiveQueue, m.SubmitTime, m.ExpiryTime = prior.ID, prior.EffectiveQueue, prior.SubmitTime, prior.ExpiryTime
	m.LifetimeSource, m.outcomeModel = prior.LifetimeSource, prior.outcomeModel
	if tfutil.IsSet(m.Tags) && tfutil.IsSet(prior.Tags) {
		m.Tags = prior.Tags
	}
	if in := prior.EffectiveQueue.ValueString(); tfutil.IsSet(m.Queue) && tfutil.IsSet(prior.Queue) &&
		namesQueue(m.Queue.ValueString(), in) && namesQueue(prior.Queue.ValueString(), in) {
		m.Queue = prior.Queue
	}
}

// asksForChange reports whether an attribute that null leaves unmanaged has a new value.
func asksForChange(planned, prior attr.Value) bool { return !planned.IsNull() && !planned.Equal(prior) }

func (m *Model) changesServer(prior *Model) bool {
	return asksForChange(m.Queue, prior.Queue) || asksForChange(m.Priority, prior.Priority) || asksForChange(m.Lifetime, prior.Lifetime) ||
		m.limitsModel != prior.limitsModel
}

func (m *Model) planMove(prior *Model, memo privateState) {
	if !asksForChange(m.Queue, prior.Queue) {
		return
	}
	m.EffectiveQueue = types.StringUnknown() // only the server can resolve a leaf's name
	if target := memo.Queue.asActual(m.Queue.ValueString()); tfutil.IsSet(m.Queue) && strings.HasPrefix(target, api.RootQueue+".") {
		m.EffectiveQueue = types.StringValue(target)
	}
}

func (r *ApplicationResource) planDeadline(ctx context.Context, plan, prior *Model, diags *diag.Diagnostics) {
	id, at := prior.ID.ValueString(), path.Root("lifetime")
	switch {
	case plan.Lifetime.Equal(prior.Lifetime):
	case plan.Lifetime.IsNull():
		if tfutil.IsSet(prior.ExpiryTime) {
			diags.AddWarning("The deadline stays",
				fmt.Sprintf("Without lifetime, Terraform leaves the deadline of %s alone, so it still ends at %s.\n\n"+
					"To remove the deadline, set lifetime = %q.", id, prior.ExpiryTime.ValueString(), tfutil.Unlimited))
		}
	case plan.Lifetime.IsUnknown() || prior.SubmitTime.IsNull():
		plan.ExpiryTime, plan.LifetimeSource = tfutil.UnknownTimestamp(), types.StringUnknown()
	default:
		want := deadlineAfter(prior.SubmitTime.Parsed(), plan.Lifetime)
		if want == noDeadline {
			diags.Append(r.Conn.Require(ctx, api.FeatureRemoveTimeout, at, "Removing a deadline")...)
		}
		want.warnIfPassed(id, at, diags)
		plan.ExpiryTime, plan.LifetimeSource = want.timestamp(), types.StringNull()
	}
}
