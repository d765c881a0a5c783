package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// passTimeout is how long to wait for a pass: ten heartbeats at Hadoop's default.
const passTimeout = 10 * time.Second

// nothingTriedDiagnostic replaces a pass that tried no queue: Hadoop 3.3.6 records it, and then fails with a 500 when it is read.
const nothingTriedDiagnostic = "Hadoop's pass tried no queue, since none has a request that it could serve."

// activityReasons gives the code for each of Hadoop's sentences, by a fragment of it. The first that fits wins.
var activityReasons = []struct {
	fragment string
	reason   api.Reason
}{
	{"not need more resource", api.ReasonNothingPending},
	{"off-switch request is null", api.ReasonNothingPending},
	{"user max-capacity", api.ReasonUserLimit},
	{"max-capacity", api.ReasonQueueMaxCapacity},
	{"enough headroom", api.ReasonQueueMaxCapacity},
	{"respect FIFO", api.ReasonBehindEarlier},
	{"has been reserved", api.ReasonNodeReserved},
	{"total resource is insufficient", api.ReasonNodeTooSmall},
	{"sufficient resource", api.ReasonNodeTooFull},
	{"resource is insufficient", api.ReasonNodeTooFull},
	{"reservation algo", api.ReasonNodeTooFull},
	{"to be unreserved", api.ReasonNodeTooFull},
	{"locality", api.ReasonLocalityDelay},
	{"off-switch delay", api.ReasonLocalityDelay},
	{"partition", api.ReasonCannotAccessNode},
	{"Exclusivity", api.ReasonCannotAccessNode},
	{"blacklisted", api.ReasonCannotAccessNode},
	{"has been removed", api.ReasonCannotAccessNode},
}

func activityReason(diagnostic string) api.Reason {
	for _, r := range activityReasons {
		if strings.Contains(diagnostic, r.fragment) {
			return r.reason
		}
	}
	return ""
}

// Activities waits for Hadoop's next pass, and gives it rmserver's names, states and reasons.
func (b *Backend) Activities(ctx context.Context, f api.ActivityFilter) (api.Activities, error) {
	if err := b.requireOfScheduler(ctx, api.FeatureLiveActivities, ""); err != nil {
		return api.Activities{}, err
	}
	root, err := b.Queues(ctx)
	if err != nil {
		return api.Activities{}, err
	}
	converter := passConverter{root: &root, application: f.Application}
	if f.Application != "" {
		app, err := b.App(ctx, f.Application)
		if err != nil {
			return api.Activities{}, err
		}
		converter.within = append(converter.within, app.Queue)
	}
	if f.Queue != "" {
		queue, err := queueconf.IndexReport(&root).Resolve(f.Queue)
		if err != nil {
			return api.Activities{}, err
		}
		converter.within = append(converter.within, queue.Path)
	}
	pass, err := b.nextPass(ctx, f.Node)
	for i := range pass.Allocations {
		a := &pass.Allocations[i]
		a.Root.Name = api.RootQueue
		a.Root = converter.queue(a.Root)
		if _, err := api.ParseContainerID(a.ContainerID); err != nil { // a placeholder, before the container has an id
			a.ContainerID = ""
		}
		if a.State == "DEFAULT" {
			a.State = api.Skipped
		}
	}
	return pass, err
}

// nextPass returns a pass that ends after the call begins. Each request has Hadoop
// record the next pass, and is answered with the last one recorded, however old.
func (b *Backend) nextPass(ctx context.Context, node string) (api.Activities, error) {
	old, err := b.lastPass(ctx, node)
	if err != nil {
		return api.Activities{}, err
	}
	switch {
	case strings.Contains(old.Diagnostic, "Cannot find node"):
		return api.Activities{}, api.Errorf(api.CodeNotFound, "nodeId",
			"no running node is named %q; give its id as the list of nodes has it", node)
	case !expectsPass(old.Diagnostic):
		return old, nil
	}
	began := time.Now()
	for range (retry.Backoff{Min: 20 * time.Millisecond, Max: 250 * time.Millisecond}).Attempts(ctx) {
		pass, err := b.lastPass(ctx, node)
		// One idle pass cannot be told from the next, so the heartbeats get time to bring another.
		isNew := pass.Timestamp != 0 && pass.Timestamp != old.Timestamp ||
			pass.Diagnostic == nothingTriedDiagnostic && (old.Diagnostic != nothingTriedDiagnostic || time.Since(began) > passTimeout/4)
		if err != nil || isNew {
			return pass, err
		}
		if time.Since(began) > passTimeout {
			return api.Activities{NodeID: node, Diagnostic: fmt.Sprintf(
				"Hadoop recorded no pass within %s; check that its nodes send heartbeats.", api.FormatDuration(passTimeout))}, nil
		}
	}
	return api.Activities{}, ctx.Err()
}

func (b *Backend) lastPass(ctx context.Context, node string) (api.Activities, error) {
	pass, err := b.rest.Activities(ctx, api.ActivityFilter{Node: node})
	if isOpaque5xx(err) && strings.Contains(err.Error(), "ActivityNode") {
		return api.Activities{NodeID: node, Diagnostic: nothingTriedDiagnostic}, nil
	}
	return pass, err
}

// expectsPass is false for a diagnostic which says that no pass will come, as when there is no node.
func expectsPass(diagnostic string) bool {
	return diagnostic == "" || diagnostic == nothingTriedDiagnostic ||
		strings.HasPrefix(diagnostic, "waiting for") || strings.Contains(diagnostic, "available resources")
}

// passConverter turns the entries of Hadoop's pass into rmserver's, and filters them.
type passConverter struct {
	root        *api.Queue
	within      []string // paths, each of which a queue must be above, at or below
	application string
}

func (c passConverter) queue(a api.Activity) api.Activity {
	children := a.Children
	a.Children = nil
	for _, child := range children {
		if _, err := api.ParseAppID(child.Name); err == nil {
			if cmp.Or(c.application, child.Name) == child.Name {
				a.Children = append(a.Children, c.withReason(foldRequests(child), a.Name))
			}
			continue
		}
		_, name := api.SplitQueuePath(child.Name)
		child.Name = a.Name + "." + name
		unrelated := func(path string) bool {
			return !queueconf.IsWithin(path, child.Name) && !queueconf.IsWithin(child.Name, path)
		}
		if !slices.ContainsFunc(c.within, unrelated) {
			a.Children = append(a.Children, c.queue(child))
		}
	}
	return c.withReason(a, a.Name)
}

// foldRequests gives an application the cause that Hadoop records below it, under
// a request and a node. Of several, a refusal says more than a request that is met.
func foldRequests(a api.Activity) api.Activity {
	for _, child := range a.Children {
		below, own := foldRequests(child).Diagnostic, activityReason(a.Diagnostic)
		if below != "" && (own == "" || own == api.ReasonNothingPending) {
			a.Diagnostic = below
		}
	}
	a.Children = nil
	return a
}

// withReason sets the reason and state of an entry of the given queue, or of an application in it.
func (c passConverter) withReason(a api.Activity, queue string) api.Activity {
	a.Diagnostic = strings.Join(strings.Fields(a.Diagnostic), " ")
	a.Reason = activityReason(a.Diagnostic)
	if q := c.root.Find(queue); a.Reason == api.ReasonQueueMaxCapacity && q != nil && q.Maximum == c.root.Maximum {
		a.Reason = api.ReasonClusterFull // no higher maximum would help
	}
	switch placed := a.State != api.Skipped && a.State != api.Rejected && a.State != "DEFAULT" && a.State != ""; {
	case placed && a.Reason == api.ReasonNothingPending: // that reason belongs to another of its requests
		a.State, a.Reason, a.Diagnostic = api.Accepted, "", ""
	case placed:
		a.State = api.Accepted
	case a.Reason == "" && a.State == api.Rejected:
	case a.Reason == "", a.Reason == api.ReasonNothingPending, a.Reason == api.ReasonBehindEarlier:
		a.State = api.Skipped
	default:
		a.State = api.Rejected
	}
	return a
}
