package queue

import (
	"cmp"
	"context"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This file creates the queues that a tree adds before those that it removes are drained.

// createFirst stores the [change.interim] state if the change renames a queue, or
// if a new queue would otherwise wait for an old one to drain. It returns the change that is left.
func (w writer) createFirst(ctx context.Context) (change, error) {
	if w.change.after.treeParent == "" || !slices.ContainsFunc(w.change.before.queues(), w.change.removes) {
		return w.change, nil
	}
	stored, err := w.read(ctx)
	if err != nil {
		return change{}, err
	}
	first, needed, err := w.firstStep(ctx, stored)
	if err != nil || !needed {
		return w.change, err
	}
	// Nothing is written for a change that would be refused in the end.
	if _, err := w.dryRun(ctx, stored, w.change.request(stored)); err != nil && api.CodeOf(err) != api.CodeQueueInUse {
		return change{}, err
	}
	if err := w.checkMoves(ctx, stored); err != nil {
		return change{}, err
	}
	_, err = writer{conn: w.conn, change: first}.store(ctx)
	switch {
	case api.CodeOf(err) != api.CodeInvalid:
		return change{before: first.after, after: w.change.after}, err
	case len(w.change.successors(stored)) == 0:
		return w.change, nil // the new queues have to wait
	}
	return change{}, cannotStartRename(err)
}

// firstStep returns the change that leads to the interim state, and whether there is a need for it.
func (w writer) firstStep(ctx context.Context, stored storedConf) (first change, needed bool, err error) {
	update, successors := w.change.request(stored), w.change.successors(stored)
	if len(successors) == 0 && !w.change.addsQueues() {
		return change{}, false, nil
	}
	if err := cmp.Or(w.change.checkUnmanaged(stored, update), w.change.checkMappings(stored, update)); err != nil {
		return change{}, false, err
	}
	draining, err := w.inUse(ctx, slices.DeleteFunc(stored.tree.Leaves(), func(leaf string) bool {
		return !w.change.removes(leaf) || successors[leaf] != ""
	}))
	first = change{before: w.change.before, after: w.change.interim(stored, draining)}
	return first, len(successors)+len(draining) > 0, err
}

func cannotStartRename(refusal error) error {
	return checkErrorf("The rename cannot start",
		"%s\n\nNothing was changed. During a rename the old queue exists beside the new ones. "+
			"If it is in the way of another change, make that change in a later apply.", tfutil.Sentence(refusal.Error()))
}
