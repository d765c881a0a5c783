package queue

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// preview warns of what would happen if a [writer] ran now. It gives no error, since
// the same apply may change the cluster first. It also tells the plans of applications what the change is.
type preview struct {
	writer
	// replaces is the id of the resource that is destroyed to make way for this one, if any.
	replaces string
	// partial says that some planned values are unknown.
	partial bool
}

func (p preview) diagnostics(ctx context.Context) diag.Diagnostics {
	if p.change.after.unknown || p.partial {
		p.conn.Admission.PlanUnknown()
	}
	if p.change.after.unknown {
		return nil
	}
	metrics, err := p.conn.Metrics(ctx)
	busy := err == nil && metrics.AppsRunning+metrics.AppsPending > 0
	// A destroy is not checked: what would block it is mostly destroyed first by the same apply.
	checkable := !p.partial && !p.change.destroys()
	atPlan, err := p.conn.confAtPlan(ctx)
	if err != nil {
		return nil
	}
	stored := splitConf(atPlan.conf, p.change.after)
	var diags diag.Diagnostics
	caps, err := p.conn.Capabilities(ctx)
	acls := aclView{stored, p.change.after, caps.Kind == api.ServerHadoop}
	if err == nil && checkable {
		diags = acls.warnings()
	}
	replaced := p.replaced(stored)
	start := stored
	if len(replaced) > 0 {
		start = stored.withProperties(stored.props.With(api.ConfUpdate{Remove: replaced}), p.change.after)
	}
	update := p.change.request(start)
	p.conn.Admission.Plan(api.ConfUpdate{Remove: replaced}, update)
	if len(replaced) > 0 || !isEmptyUpdate(update) {
		diags.Append(p.conn.WarnUnlessAdmin(ctx)...)
	}
	if p.change.missingParent(start) != "" {
		return diags
	}
	removed := slices.Concat(replaced, update.Remove)
	effects := impact{
		before:          stored.props,
		after:           start.props.With(update),
		removed:         removed,
		successors:      p.change.successors(start),
		renameAdvice:    p.renameAdvice(removed),
		settingsUnknown: p.partial,
	}
	diags.Append(p.change.renameWarnings(start)...)
	diags.Append(effects.scheduleWarnings(ctx, p.conn)...)
	if busy {
		diags.Append(effects.warnings(ctx, p.conn)...)
	}
	if checkable {
		// The server cannot do a dry run of adding a queue while the one that it replaces has the same path.
		reusesPath := slices.ContainsFunc(p.change.after.queues(), func(queue string) bool {
			return slices.Contains(replaced, queue)
		})
		diags.Append(p.refusalWarnings(ctx, start, acls, !reusesPath)...)
	}
	return diags
}

// renameAdvice returns the advice for each removed queue, if another may be the same under a new name.
func (p preview) renameAdvice(removed []string) map[string]string {
	advice := map[string]string{}
	for _, queue := range removed {
		mayBeRenamed := p.change.addsQueues() || p.change.after.finishedRenames.newPath(queue) != ""
		if mayBeRenamed && !p.change.after.sections[queue].declared {
			advice[queue] = p.change.renameAdvice(queue)
		}
	}
	return advice
}

// replaced returns the queues that go with the resource that this one replaces.
func (p preview) replaced(stored storedConf) []string {
	switch {
	case !stored.tree.Has(p.replaces):
		return nil
	case p.change.adopts():
		return stored.tree[p.replaces]
	}
	return []string{p.replaces}
}

// refusalWarnings warns of what the provider's checks would refuse and, with askServer, of what a dry run finds.
func (p preview) refusalWarnings(ctx context.Context, stored storedConf, acls aclView, askServer bool) (diags diag.Diagnostics) {
	var outcome api.SchedulerConf
	update, err := p.change.update(stored)
	if absent := p.change.checkAbsent(stored); absent != nil {
		err = absent
	}
	if err == nil && !isEmptyUpdate(update) && askServer {
		if lost := p.change.overwritten(stored); len(lost) > 0 {
			diags.AddWarning("Existing settings will be cleared",
				"This resource takes over settings that the server has and the configuration leaves out:\n"+
					bulleted(lost)+"\n\nTo keep them, add them to the configuration.")
		}
		outcome, err = p.dryRun(ctx, stored, update)
	}
	if err != nil && api.CodeOf(err) != api.CodeQueueInUse { // [impact] has warned of that
		diags.AddWarning("The change would be refused as the cluster is now", tfutil.Sentence(err.Error()))
	}
	if refusal, ok := errors.AsType[*checkError](p.checkMoves(ctx, stored)); ok {
		diags.AddWarning(refusal.summary, refusal.detail)
	}
	outcome.Warnings = slices.DeleteFunc(outcome.Warnings, func(w api.ConfWarning) bool {
		return acls.isCancelled(stored.splitKey(w.Key)) // [aclView.warnings] has said so
	})
	return append(diags, p.warnings(stored.conf, outcome)...)
}
