package client

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// passPatience is how long to wait for a pass: ten heartbeats at Hadoop's default.
const passPatience = 10 * time.Second

// idleTrace stands for a pass that 3.3.6 records and then fails to show.
const idleTrace = "Hadoop's pass tried no queue, since none has a request that it could serve."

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

func (c *Client) hadoopActivities(ctx context.Context, f api.ActivityFilter) (api.Activities, error) {
	root, err := c.hadoopQueues(ctx)
	if err != nil {
		return api.Activities{}, err
	}
	view := passView{root: &root, application: f.Application}
	if f.Application != "" {
		app, err := c.App(ctx, f.Application)
		if err != nil {
			return api.Activities{}, err
		}
		view.within = append(view.within, app.Queue)
	}
	if f.Queue != "" {
		path, err := resolveQueuePath(&root, f.Queue)
		if err != nil {
			return api.Activities{}, err
		}
		view.within = append(view.within, path)
	}
	pass, err := c.nextPass(ctx, f.Node)
	for i := range pass.Allocations {
		a := &pass.Allocations[i]
		a.Root.Name = api.RootQueue
		a.Root = view.queue(a.Root)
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
func (c *Client) nextPass(ctx context.Context, node string) (api.Activities, error) {
	ask := func() (api.Activities, error) {
		query := url.Values{}
		if node != "" {
			query.Set("nodeId", node)
		}
		pass, err := transport.Get[api.Activities](ctx, c.conn, activitiesRoute, query, "activities")
		if isMute(err) && strings.Contains(err.Error(), "ActivityNode") {
			return api.Activities{NodeID: node, Diagnostic: idleTrace}, nil
		}
		return pass, err
	}
	old, err := ask()
	if err != nil {
		return api.Activities{}, err
	}
	switch {
	case strings.Contains(old.Diagnostic, "Cannot find node"):
		return api.Activities{}, api.Errorf(api.CodeNotFound, "nodeId", "no running node is named %q; give its id as the list of nodes has it", node)
	case old.Diagnostic != "" && old.Diagnostic != idleTrace && !strings.HasPrefix(old.Diagnostic, "waiting for") && !strings.Contains(old.Diagnostic, "available resources"):
		return old, nil // there will be none, as when there is no node
	}
	began := time.Now()
	for pause := 20 * time.Millisecond; time.Since(began) < passPatience; pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-ctx.Done():
			return api.Activities{}, ctx.Err()
		case <-time.After(pause):
		}
		pass, err := ask()
		// One empty pass cannot be told from the next, so the heartbeats get time to bring another.
		isNew := pass.Timestamp != 0 && pass.Timestamp != old.Timestamp ||
			pass.Diagnostic == idleTrace && (old.Diagnostic != idleTrace || time.Since(began) > passPatience/4)
		if err != nil || isNew {
			return pass, err
		}
	}
	return api.Activities{NodeID: node, Diagnostic: fmt.Sprintf(
		"Hadoop recorded no pass within %s; check that its nodes send heartbeats.", api.FormatDuration(passPatience))}, nil
}

// passView turns the entries of Hadoop's pass into rmserver's, and filters them.
type passView struct {
	root        *api.Queue
	within      []string // paths, each of which a queue must be above, at or below
	application string
}

func (v passView) queue(a api.Activity) api.Activity {
	children := a.Children
	a.Children = nil
	for _, child := range children {
		if _, err := api.ParseAppID(child.Name); err == nil {
			if cmp.Or(v.application, child.Name) == child.Name {
				a.Children = append(a.Children, v.judged(foldRequests(child), a.Name))
			}
			continue
		}
		_, name := api.SplitQueuePath(child.Name)
		child.Name = a.Name + "." + name
		if !slices.ContainsFunc(v.within, func(path string) bool { return !isWithinQueue(path, child.Name) && !isWithinQueue(child.Name, path) }) {
			a.Children = append(a.Children, v.queue(child))
		}
	}
	return v.judged(a, a.Name)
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

// judged sets the reason and state of an entry of the given queue, or of an application in it.
func (v passView) judged(a api.Activity, queue string) api.Activity {
	a.Diagnostic = strings.Join(strings.Fields(a.Diagnostic), " ")
	a.Reason = activityReason(a.Diagnostic)
	if q := v.root.Find(queue); a.Reason == api.ReasonQueueMaxCapacity && q != nil && q.Maximum == v.root.Maximum {
		a.Reason = api.ReasonClusterFull // no higher maximum would help
	}
	switch placed := a.State != api.Skipped && a.State != api.Rejected && a.State != "DEFAULT" && a.State != ""; {
	case placed && a.Reason == api.ReasonNothingPending: // of another of its requests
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
