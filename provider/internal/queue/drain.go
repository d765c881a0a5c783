package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

var drainBackoff = retry.Backoff{Min: 50 * time.Millisecond, Max: 2 * time.Second}

// drain returns once the stopped queues hold no application, and reports
// whether it had to wait for that. It moves those of a renamed queue, and kills none.
func (w writer) drain(ctx context.Context, stored storedConf, queues []string) (waited bool, err error) {
	err = drainBackoff.Until(ctx, func() (bool, error) {
		busy, err := w.inUse(ctx, queues)
		if err != nil || len(busy) == 0 {
			return true, err
		}
		waited = true
		queues = busy
		w.unlock()
		return false, w.moveApplications(ctx, stored)
	})
	if waited && err != nil && ctx.Err() != nil {
		err = checkErrorf("The queue has not drained",
			"The wait for the applications in %s has ended:\n%s\n\nNone was killed, and new ones are refused. "+
				"Apply again to go on waiting, allow more time in the timeouts block, or move or kill the applications.%s",
			strings.Join(queues, ", "), w.describeApplications(ctx, queues), w.change.renameAdvice(queues[0]))
	}
	return waited, err
}

// renameAdvice is a paragraph on how the applications of a queue that is removed can go to one that takes its place.
// They cannot ask for that themselves, since Terraform changes them only after the resource that they refer to.
func (c change) renameAdvice(queue string) string {
	switch {
	case c.after.treeParent != "" && !c.creates():
		if c.after.renames.newPath(queue) != "" {
			return ""
		}
		if renamed := c.after.finishedRenames.newPath(queue); renamed != "" {
			return fmt.Sprintf("\n\n%s was made after its rename to %s, so %s moves nothing out of it. "+
				"To keep the queue, list it in queues and delete that attribute.", queue, renamed, renamedFromAttribute)
		}
		return fmt.Sprintf("\n\nIf %s is being renamed or merged into another queue, set %s = %[1]q in that queue's entry. "+
			"The apply then moves the applications there.", queue, renamedFromAttribute)
	case c.destroys() && c.before.treeParent == api.RootQueue:
		return "" // nothing can take the place of root
	}
	return "\n\nIf the queue is being renamed, give its resource lifecycle { create_before_destroy = true }. " +
		"The apply then creates the new queue and moves each yarn_application that refers to it, before it removes the old one. " +
		"To move other applications too, use " + renamedFromAttribute + " in a yarn_queue_tree."
}

// checkNewParentsIdle refuses to give children to a leaf that holds applications.
func (w writer) checkNewParentsIdle(ctx context.Context, stored storedConf, update api.ConfUpdate) error {
	var leaves []string
	for _, add := range update.Add {
		if parent := queueconf.Parent(add.Path); stored.tree.IsLeaf(parent) && !stored.props.CreatesChildren(parent) {
			leaves = append(leaves, parent)
		}
	}
	busy, err := w.inUse(ctx, slices.Compact(leaves))
	if len(busy) > 0 {
		return checkErrorf("A leaf in use cannot have children",
			"Only a leaf holds applications, and %s has these:\n%s\n\nWait for them to end or move them, then apply again.",
			strings.Join(busy, ", "), w.describeApplications(ctx, busy))
	}
	return err
}

// inUse returns those of the queues that hold an application.
func (w writer) inUse(ctx context.Context, queues []string) ([]string, error) {
	if len(queues) == 0 {
		return nil, nil
	}
	root, err := w.conn.Queues(ctx)
	return slices.DeleteFunc(slices.Clone(queues), func(queue string) bool {
		q := root.Find(queue)
		return q == nil || q.Applications == 0
	}), err
}

// statesInQueue are those of an application that a queue holds.
var statesInQueue = []api.AppState{api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning}

// describeApplications lists what the queues hold, for an error. It works after ctx has ended.
func (w writer) describeApplications(ctx context.Context, queues []string) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	var lines []string
	root, _ := w.conn.Queues(ctx) // without it, the queues are asked for as they are
	for _, queue := range busyLeaves(&root, queues) {
		apps, err := w.conn.Apps(ctx, api.AppFilter{Queue: queue, States: statesInQueue, Limit: maxListedApps + 1})
		if err != nil {
			lines = append(lines, fmt.Sprintf("those in %s cannot be listed: %v", queue, err))
		}
		lines = append(lines, applicationLines(queue, apps)...)
	}
	return bulleted(lines)
}

// busyLeaves replaces each parent with the leaves below it that hold applications, since Hadoop lists only a leaf's.
func busyLeaves(root *api.Queue, queues []string) (leaves []string) {
	for _, queue := range queues {
		switch q := root.Find(queue); {
		case q == nil || (len(q.Children.Queue) == 0 && q.Applications > 0):
			leaves = append(leaves, queue)
		case q.Applications > 0:
			children := tfutil.MapEach(q.Children.Queue, func(child api.Queue) string { return child.Path })
			leaves = append(leaves, busyLeaves(q, children)...)
		}
	}
	return leaves
}
