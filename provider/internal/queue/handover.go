package queue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// This file hands work over from the queues that a tree removes to those that it adds: it creates
// the new ones, and moves the applications of those that are renamed. The removal is then that of any queue.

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

// moveApplications moves every application of a renamed leaf to its successor, whoever submitted it.
// One that is refused does not hold up the others.
func (w writer) moveApplications(ctx context.Context, stored storedConf) error {
	successors := w.change.successors(stored)
	if busy, err := w.inUse(ctx, slices.Collect(maps.Keys(successors))); err != nil || len(busy) == 0 {
		return err
	}
	// Hadoop 3.3 reports a queue by the name that it was submitted to, which its successor may share.
	var leaves queueconf.Index[string]
	targets := slices.Collect(maps.Values(successors))
	for _, leaf := range stored.tree.Leaves() {
		if !slices.Contains(targets, leaf) {
			leaves.Add(leaf, &leaf)
		}
	}
	apps, err := w.conn.Apps(ctx, api.AppFilter{States: statesInQueue})
	if err != nil {
		return err
	}
	var refused []string
	for _, app := range inOrderOfService(apps) {
		leaf := leaves.Lookup(app.Queue)
		if leaf == nil || successors[*leaf] == "" {
			continue
		}
		switch _, err := w.conn.Move(ctx, app.ID, successors[*leaf]); {
		case err == nil || api.CodeOf(err) == api.CodeNotFound: // the server forgets only applications that have ended
		case tfutil.IsRefusal(err):
			refused = append(refused, fmt.Sprintf("%s: %v", applicationLines(*leaf, []api.App{app})[0], tfutil.WithoutField(err)))
		default:
			return err
		}
	}
	return movesRefused(refused)
}

// movesRefused is nil if there is no refusal.
func movesRefused(refused []string) error {
	if len(refused) == 0 {
		return nil
	}
	if len(refused) > maxListedApps {
		refused = append(refused[:maxListedApps], fmt.Sprintf("and %d more", len(refused)-maxListedApps))
	}
	return checkErrorf("The renamed queue refuses applications",
		"The new queue is in place, and has every application but these:\n%s\n\n"+
			"None was killed. They stay in the old queue, which is stopped, has no guarantee and starts none that waits. "+
			"Change the new queue so that it takes them, or let them end, and apply again.", bulleted(refused))
}

// inOrderOfService sorts a list that has the newest first, so that no application overtakes another by being moved sooner.
func inOrderOfService(apps []api.App) []api.App {
	waits := func(app api.App) int {
		if app.State == api.AppRunning || app.LaunchTime > 0 {
			return 0
		}
		return 1
	}
	slices.Reverse(apps)
	slices.SortStableFunc(apps, func(a, b api.App) int {
		return cmp.Or(cmp.Compare(waits(a), waits(b)), cmp.Compare(b.Priority, a.Priority))
	})
	return apps
}
