package application

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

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

func parsedAppID(id string) api.AppID {
	parsed, _ := api.ParseAppID(id) // it comes from the server
	return parsed
}

// adoptable returns the applications with a key's tag. Anyone can set a tag, so the
// holder of a personal token is offered only their own.
func (c *Connection) adoptable(ctx context.Context, keyTag string) ([]api.App, error) {
	apps, err := c.Apps(ctx, api.AppFilter{Tags: []string{keyTag}})
	if len(apps) == 0 {
		return nil, err
	}
	knowsCaller, err := c.Supports(ctx, api.FeatureCaller)
	if err != nil {
		return nil, err
	}
	if !knowsCaller {
		return apps, nil
	}
	caller, err := c.Caller(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(apps, func(app api.App) bool { return caller.TokenID != "" && app.User != caller.User }), nil
}

// findOrphan returns the application that an earlier apply submitted for m and did not get to record.
func (r *applicationResource) findOrphan(ctx context.Context, m *resourceModel, diags *diag.Diagnostics) (api.App, bool) {
	if !tfutil.IsSet(m.AdoptionKey) {
		return api.App{}, false
	}
	at, key, ledger := path.Root("adoption_key"), m.keyTag(), &r.Conn.adoptions
	if !ledger.reserve(key) {
		diags.AddAttributeError(at, "The adoption key is used twice",
			fmt.Sprintf("Another yarn_application of this apply has the key %s, and one could take the other's application.\n\n"+
				"Give each its own key, for example by including each.key or count.index.", m.AdoptionKey))
		return api.App{}, false
	}
	apps, err := r.Conn.adoptable(ctx, key)
	if err != nil {
		diags.Append(tfutil.APIErrorAt(at, "Cannot look for an application to adopt", err))
	}
	if len(apps) == 0 {
		return api.App{}, false
	}
	app := slices.MaxFunc(apps, func(a, b api.App) int { return parsedAppID(a.ID).Compare(parsedAppID(b.ID)) })
	id := parsedAppID(app.ID)
	if !m.isJobOf(app) {
		if !app.State.Ended() && !ledger.wasReleased(key, id) {
			diags.AddAttributeWarning(at, "The earlier "+app.ID+" is still live",
				fmt.Sprintf("%s has the key %s but other launch settings or triggers, so a new application is submitted beside it.\n\n"+
					"Unless this apply replaces it, no state may hold it: kill it if it is not wanted.", app.ID, m.AdoptionKey))
		}
		return api.App{}, false
	}
	if !app.State.Ended() || endReason(app) != api.EndKilled {
		return app, ledger.adopt(key, id)
	}
	if !ledger.wasReleased(key, id) {
		diags.AddAttributeWarning(at, "The job of "+app.ID+" runs again",
			fmt.Sprintf("%s has the key %s, but it was killed, as a destroy would have done, so a new application is submitted. "+
				"Whatever it did before the kill may be done twice.", app.ID, m.AdoptionKey))
	}
	return api.App{}, false
}

// adopt gives an orphan the settings that can change in place, which may have been edited since its submission.
func (r *applicationResource) adopt(ctx context.Context, m *resourceModel, app api.App, diags *diag.Diagnostics) privateState {
	// The id is in the summary, because Terraform shows only one of the warnings that share theirs.
	diags.AddAttributeWarning(path.Root("adoption_key"), "Adopted "+app.ID,
		fmt.Sprintf("%s was submitted at %s with the key %s and is %s, so nothing was submitted now.\n\n"+
			"To run the job anew, change triggers.",
			app.ID, tfutil.TimestampOfMillis(app.StartedTime).ValueString(), m.AdoptionKey, app.State))
	var private privateState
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
	r.Conn.updateInPlace(ctx, app, m, &found, &private, diags)
	return private
}

func adoptedBeforeDestroy(id string) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The job of "+id+" was not run anew",
		fmt.Sprintf("This apply adopted %s by its key before it came to destroy the resource that held it, as happens under "+
			"create_before_destroy. The application is left as it is.\n\nTo run the job anew, change triggers.", id))
}
