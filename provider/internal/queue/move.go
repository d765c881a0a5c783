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

// move takes an application of a renamed leaf to that leaf's successor.
type move struct {
	app      api.App
	from, to string
}

func (m move) describeRefusal(refusal error) string {
	return fmt.Sprintf("%s: %v", applicationLines(m.from, []api.App{m.app})[0], tfutil.WithoutField(refusal))
}

// moves returns one for every application of a renamed leaf, whoever submitted it, in the order to make them.
func (w writer) moves(ctx context.Context, stored storedConf) ([]move, error) {
	successors := w.change.successors(stored)
	if busy, err := w.inUse(ctx, slices.Collect(maps.Keys(successors))); err != nil || len(busy) == 0 {
		return nil, err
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
	var moves []move
	for _, app := range inOrderOfService(apps) {
		if leaf := leaves.Lookup(app.Queue); leaf != nil && successors[*leaf] != "" {
			moves = append(moves, move{app, *leaf, successors[*leaf]})
		}
	}
	return moves, err
}

// moveApplications makes the moves. One that is refused does not hold up the others.
func (w writer) moveApplications(ctx context.Context, stored storedConf) error {
	moves, err := w.moves(ctx, stored)
	if err != nil {
		return err
	}
	var refused []string
	for _, m := range moves {
		switch _, err := w.conn.Move(ctx, m.app.ID, m.to); {
		case err == nil || api.CodeOf(err) == api.CodeNotFound: // the server forgets only applications that have ended
		case tfutil.IsRefusal(err):
			refused = append(refused, m.describeRefusal(err))
		default:
			return err
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return checkErrorf("The renamed queue refuses applications",
		"The new queue is in place, and has every application but these:\n%s\n\n"+
			"None was killed. They stay in the old queue, which is stopped and gives them no more containers. "+
			"Change the new queue so that it takes them, or let them end, and apply again.", bulletedRefusals(refused))
}

func bulletedRefusals(refused []string) string {
	if more := len(refused) - maxListedApps; more > 0 {
		refused = append(refused[:maxListedApps], fmt.Sprintf("and %d more", more))
	}
	return bulleted(refused)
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
