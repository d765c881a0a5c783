package application

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/supervisor"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Terraform does not tell Create whether it replaces something, and an ended
// application cannot be marked as destroyed. So Create looks at the newest
// application with the key, and adopts it unless there is evidence that another
// run is meant:
//
//   - its job tag differs: the launch settings or the triggers were edited;
//   - this apply has destroyed it, or a later one: -replace, or a taint;
//   - it was killed, which is what a destroy leaves of a live application.
//
// A submission claims the key's tag. If another apply has submitted since the
// look, the claim is refused, and Create looks again under the same rules.

const cannotAdoptSummary = "Cannot look for an application to adopt"

func parsedAppID(id string) api.AppID {
	parsed, _ := api.ParseAppID(id) // it comes from the server
	return parsed
}

// adoptOrSubmit returns the id of an application that exists or, with an error, may exist. It returns "" if the state must hold none.
func (r *applicationResource) adoptOrSubmit(
	ctx context.Context, m *resourceModel, secrets map[string]string, private *privateState, diags *diag.Diagnostics,
) (id string, adopted bool) {
	submit := func(claim *api.TagClaim, diags *diag.Diagnostics) (id string, adopted, claimLost bool) {
		if m.framework() != nil {
			return r.adoptOrLaunch(ctx, m, claim, private, diags)
		}
		id, claimLost = r.submit(ctx, m, secrets, claim, diags)
		return id, false, claimLost
	}
	if !tfutil.IsSet(m.AdoptionKey) {
		id, adopted, _ = submit(nil, diags)
		return id, adopted
	}
	at, key := path.Root("adoption_key"), m.keyTag()
	if !r.Conn.adoptions.reserve(key) {
		diags.AddAttributeError(at, "The adoption key is used twice",
			fmt.Sprintf("Another yarn_application of this apply has the key %s, and one could take the other's application.\n\n"+
				"Give each its own key, for example by including each.key or count.index.", m.AdoptionKey))
		return "", false
	}
	var lost *api.TagClaim
	for {
		newest, claim, err := r.Conn.lookUpKey(ctx, key)
		var apps []api.App
		if err == nil {
			apps, err = r.Conn.submittedWith(ctx, newest)
		}
		switch {
		case err != nil:
			diags.Append(tfutil.APIErrorAt(at, cannotAdoptSummary, err))
			return "", false
		case lost != nil && lost.Check(parsedAppID(newest.ID)) == nil:
			diags.AddAttributeError(at, "Another apply took the adoption key",
				fmt.Sprintf("Another apply submitted a job with the key %s at the same time, and it has already been forgotten or rejected. "+
					"Nothing was submitted now.\n\nIf the job has not run, apply again.", m.AdoptionKey))
			return "", false
		}
		var ifSubmitted diag.Diagnostics
		if newest.ID != "" && r.isOrphan(m, apps[0], &ifSubmitted) {
			diags.Append(adoptedByKey(m, apps[0]))
			return r.adoptFirst(ctx, m, apps, private, diags), true
		}
		id, adopted, claimLost := submit(claim, &ifSubmitted)
		if !claimLost {
			diags.Append(ifSubmitted...)
			return id, adopted
		}
		lost = claim
	}
}

// lookUpKey returns the newest application with a key's tag, or the zero one, and the claim that fails if
// another follows it. The claim is nil for a server that takes none.
//
// Anyone can set a tag, so the holder of a personal token is offered only their own applications.
// Hadoop lists those that it rejected, which do not count.
func (c *Connection) lookUpKey(ctx context.Context, keyTag string) (newest api.App, claim *api.TagClaim, err error) {
	capabilities, err := c.Capabilities(ctx)
	if err != nil {
		return api.App{}, nil, err
	}
	apps, err := c.Apps(ctx, api.AppFilter{Tags: []string{keyTag}})
	if err != nil {
		return api.App{}, nil, err
	}
	var caller api.Caller
	if len(apps) > 0 && capabilities.Native(api.FeatureCaller) {
		caller, err = c.Caller(ctx)
		if err != nil {
			return api.App{}, nil, err
		}
	}
	counts := func(app api.App) bool {
		return app.EndReason != api.EndRejected && (caller.TokenID == "" || app.User == caller.User)
	}
	if i := slices.IndexFunc(apps, counts); i >= 0 {
		newest = apps[i]
	}
	if capabilities.Has(api.FeatureTagClaims) {
		claim = &api.TagClaim{Tag: keyTag, After: newest.ID}
	}
	return newest, claim, nil
}

// submittedWith returns app and whatever else its launcher has submitted, the oldest first.
// Each job of a program has the key, and only the first is the resource's.
func (c *Connection) submittedWith(ctx context.Context, app api.App) ([]api.App, error) {
	tag := supervisor.TagOf(app)
	if tag == "" {
		return []api.App{app}, nil
	}
	apps, err := supervisor.AppsTagged(ctx, c.Client, app.User, tag)
	apps = slices.DeleteFunc(apps, func(other api.App) bool { return other.EndReason == api.EndRejected })
	if len(apps) == 0 { // it has just been forgotten
		apps = []api.App{app}
	}
	return apps, err
}

// isOrphan reports whether app, the newest job with the key, is one that another apply submitted for m.
// If not, it may warn of what a new submission means.
func (r *applicationResource) isOrphan(m *resourceModel, app api.App, diags *diag.Diagnostics) bool {
	at, key, ledger := path.Root("adoption_key"), m.keyTag(), &r.Conn.adoptions
	id := parsedAppID(app.ID)
	if !m.isJobOf(app) {
		if !app.State.Ended() && !ledger.wasReleased(key, id) {
			diags.AddAttributeWarning(at, "The earlier "+app.ID+" is still live",
				fmt.Sprintf("%s has the key %s but other launch settings or triggers, so a new application is submitted beside it.\n\n"+
					"Unless this apply replaces it, no state may hold it: kill it if it is not wanted.", app.ID, m.AdoptionKey))
		}
		return false
	}
	if !app.State.Ended() || endReason(app) != api.EndKilled {
		return ledger.adopt(key, id)
	}
	if !ledger.wasReleased(key, id) {
		diags.AddAttributeWarning(at, "The job of "+app.ID+" runs again",
			fmt.Sprintf("%s has the key %s, but it was killed, as a destroy would have done, so a new application is submitted. "+
				"Whatever it did before the kill may be done twice.", app.ID, m.AdoptionKey))
	}
	return false
}

// adoptFirst adopts the first of the applications that were submitted together, and kills the others.
// It returns "" if the state must not hold the job yet.
func (r *applicationResource) adoptFirst(
	ctx context.Context, m *resourceModel, apps []api.App, private *privateState, diags *diag.Diagnostics,
) (id string) {
	*private = r.adopt(ctx, m, apps[0], diags)
	if diags.HasError() {
		r.Conn.killAll(ctx, m, apps[1:])
		return "" // so that the next apply adopts it again; a tainted one would be replaced
	}
	if len(apps) > 1 {
		r.Conn.killLaterApps(ctx, m, apps, diags)
	}
	return apps[0].ID
}

// adopt gives an orphan the settings that can change in place, which may have been edited since its submission.
func (r *applicationResource) adopt(ctx context.Context, m *resourceModel, app api.App, diags *diag.Diagnostics) privateState {
	private := privateState{StagingDir: stagingDirOf(app)}
	if m.runsProgram() {
		diags.Append(programNotResumed(app.ID))
	}
	if app.State.Ended() {
		return private
	}
	// If the orphan was submitted to the same queue and is in another, a mapping put it there. That is not drift.
	if s, err := r.Conn.Submission(ctx, app.ID); err == nil && s.Queue == m.Queue.ValueString() {
		private.Queue = requestedVsActual[string]{s.Queue, app.Queue}
	}
	found := *m
	found.observeDrift(app, private)
	if tfutil.SameDuration(found.Lifetime.ValueString(), m.Lifetime.ValueString()) {
		found.Lifetime = m.Lifetime
	}
	_, expiry := r.Conn.updateInPlace(ctx, app, m, &found, &private, diags)
	if diags.HasError() && m.framework() != nil && tfutil.IsSet(m.Lifetime) && expiry.IsNull() && !r.Conn.submitsWhole(ctx) {
		// Its launch was cut short before the lifetime was set, and no state is going to hold it.
		s := api.Submission{ID: app.ID, Timeouts: m.submission().Timeouts}
		if err := r.Conn.CompleteSubmission(context.WithoutCancel(ctx), s); err != nil {
			diags.Append(tfutil.APIErrorAt(lifetimeTimeout.path(), "Cannot give "+app.ID+" its lifetime", err))
		}
	}
	return private
}

// adoptedByKey has the id in its summary, because Terraform shows only one of the warnings that share theirs.
func adoptedByKey(m *resourceModel, app api.App) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(path.Root("adoption_key"), "Adopted "+app.ID,
		fmt.Sprintf("%s was submitted at %s with the key %s and is %s, so nothing was submitted now.\n\n"+
			"To run the job anew, change triggers.",
			app.ID, tfutil.TimestampOfMillis(app.StartedTime).ValueString(), m.AdoptionKey, app.State))
}

func adoptedBeforeDestroy(id string) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The job of "+id+" was not run anew",
		fmt.Sprintf("This apply adopted %s before it came to destroy the resource that held it, as happens under "+
			"create_before_destroy. The application is left as it is.\n\nTo run the job anew, change triggers.", id))
}
