package queue

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// confPreview warns of what a [confWriter] would meet. It gives no error, since
// the same apply may change the cluster first.
type confPreview struct {
	confWriter
	// replaces is the id of the resource that is destroyed to make way for this one, if any.
	replaces string
	// partial says that some planned values are unknown.
	partial bool
}

func (p confPreview) diagnostics(ctx context.Context) diag.Diagnostics {
	if p.change.after.unknown {
		return nil
	}
	metrics, err := p.conn.Metrics(ctx)
	busy := err == nil && metrics.AppsRunning+metrics.AppsPending > 0
	// What stands in the way of a destroy is mostly what the same apply destroys first.
	judged := !p.partial && !p.change.destroys()
	atPlan, err := p.conn.confAtPlan(ctx)
	if err != nil {
		return nil
	}
	stored := splitConf(atPlan.SchedulerConf, p.change.after)
	var diags diag.Diagnostics
	if _, err := p.conn.ServerInfo(ctx); err == nil && judged {
		diags = aclView{stored, p.change.after, p.conn.IsHadoop(ctx)}.warnings()
	}
	replaced := p.replaced(stored)
	start := stored.with(api.ConfUpdate{Remove: replaced})
	if p.change.missingParent(start) != "" {
		return diags
	}
	update := p.change.request(start)
	impact := confImpact{before: stored, after: start.with(update), removed: append(replaced, update.Remove...), shapeOnly: p.partial}
	diags.Append(impact.scheduleWarnings(ctx, p.conn)...)
	if busy {
		diags.Append(impact.warnings(ctx, p.conn)...)
	}
	if judged {
		// The server cannot try out a queue while its namesake is there.
		diags.Append(p.objections(ctx, start, !slices.ContainsFunc(p.change.after.queues(), func(queue string) bool {
			return slices.Contains(replaced, queue)
		}))...)
	}
	return diags
}

// replaced returns the queues that go with the resource that this one replaces.
func (p confPreview) replaced(stored storedConf) []string {
	switch {
	case !stored.has(p.replaces):
		return nil
	case p.change.adopts():
		return slices.Clone(stored.children[p.replaces])
	}
	return []string{p.replaces}
}

// objections returns what the provider has against the change and, with askServer, what a dry run has.
func (p confPreview) objections(ctx context.Context, stored storedConf, askServer bool) (diags diag.Diagnostics) {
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
	if err != nil && api.CodeOf(err) != api.CodeQueueInUse { // which confImpact tells in full
		diags.AddWarning("The change would be refused as the cluster is now", tfutil.Sentence(err.Error()))
	}
	outcome.Warnings = slices.DeleteFunc(outcome.Warnings, func(w api.ConfWarning) bool {
		_, key := stored.locate(w.Key)
		return isACLKey(key) // which aclView tells in full
	})
	return append(diags, p.warnings(outcome)...)
}
