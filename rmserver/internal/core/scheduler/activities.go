package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// Filter narrows activities. Zero values select all.
type Filter struct {
	Node  string
	Queue string // a full path
	App   api.AppID
}

// Activities traces a pass over one node, and adds the recent placements. Without
// a node in the filter it takes the one that would be tried next, in the partition
// that the filter's application waits for. app is that application, if it is live.
func (s *Scheduler) Activities(now int64, f Filter, app *App) api.Activities {
	var out api.Activities
	n := s.nodes[f.Node]
	if f.Node == "" {
		n = s.nextNode(app)
	}
	switch {
	case n == nil && f.Node == "":
		out.Diagnostic = "No node takes containers; start one with rmserver node"
	case n == nil:
		out.NodeID, out.Diagnostic = f.Node, "No node has this name"
	case n.partition == nil:
		out.NodeID, out.Diagnostic = f.Node, "The node is draining, away or lost, and is offered to nobody"
	default:
		out = s.trace(now, n, f)
	}
	out.Recent = s.Recent(f)
	return out
}

// Recent returns the remembered placements that match, oldest first.
func (s *Scheduler) Recent(f Filter) []api.Activities {
	var recent []api.Activities
	for _, p := range s.recent.all() {
		if f.Node != "" && p.node != f.Node {
			continue
		}
		if root, ok := activityTree(p.steps, f); ok {
			pass := newPass(p.at, p.node, p.available)
			pass.Allocations = api.List[api.Allocation]{{Partition: p.label, State: p.state, Root: root}}
			if p.state != api.Reserved {
				pass.Allocations[0].ContainerID = p.container.String()
			}
			recent = append(recent, pass)
		}
	}
	return recent
}

func newPass(at int64, node string, available resource.Vector) api.Activities {
	return api.Activities{NodeID: node, Timestamp: at, DateTime: DateTime(at), Available: new(available.Size())}
}

// DateTime writes a timestamp as Hadoop's activities do.
func DateTime(at int64) string { return time.UnixMilli(at).UTC().Format(time.UnixDate) }

func (s *Scheduler) nextNode(app *App) *Node {
	partitions := s.partitions
	if app != nil && len(app.asks) > 0 {
		partitions = append([]*partition{app.asks[0].share.partition}, partitions...)
	}
	for _, p := range partitions {
		if n := p.index.find(&nodeQuery{}); n != nil {
			return n
		}
		if len(p.index.nodes) > 0 {
			return p.index.nodes[0]
		}
	}
	return nil
}

func (s *Scheduler) trace(now int64, n *Node, f Filter) api.Activities {
	pass := newPass(now, n.name, n.free)
	show := func(state api.AllocationState, steps []step) {
		if root, ok := activityTree(steps, f); ok {
			pass.Allocations = append(pass.Allocations, api.Allocation{Partition: n.spec.Label, State: state, Root: root})
		}
	}
	if ask := n.reservation; ask != nil {
		short := shortfall(ask.spec.Size, n.used, n.spec.Size)
		show(api.Reserved, pathTo(ask, verdict{reason: api.ReasonNodeTooFull, short: short}))
	}
	// Whatever could be placed has been, so this walk shows only refusals.
	w := walk{s: s, p: n.partition, exhaustive: true, only: n}
	w.run()
	show(api.Skipped, w.steps)
	return pass
}

// activityTree nests the steps under the first, and reports whether any matches the filter.
func activityTree(steps []step, f Filter) (api.Activity, bool) {
	first := steps[0]
	if first.queue == "" {
		return first.activity(), f.App == (api.AppID{}) || f.App == first.app
	}
	within := func(path, ancestor string) bool { return strings.HasPrefix(path+".", ancestor+".") }
	selected := f.Queue == "" || within(first.queue, f.Queue)
	if !selected && !within(f.Queue, first.queue) {
		return api.Activity{}, false
	}

	a := first.activity()
	rest := steps[1:]
	if len(rest) > 0 && rest[0].queue == "" && f.App == (api.AppID{}) {
		rest = collapse(rest)
	}
	for len(rest) > 0 {
		end := 1
		for end < len(rest) && rest[end].depth > rest[0].depth {
			end++
		}
		if child, ok := activityTree(rest[:end], f); ok {
			a.Children = append(a.Children, child)
		}
		rest = rest[end:]
	}
	return a, len(a.Children) > 0 || selected && f.App == (api.AppID{})
}

// collapse merges a leaf's identical refusals into the first of them, where
// there are too many to be worth reading one by one.
func collapse(apps []step) []step {
	const readable = 5
	cause := func(st step) step {
		return step{reason: st.reason, short: st.short, limitingQueue: st.limitingQueue}
	}
	counts := map[step]int{}
	for _, st := range apps {
		counts[cause(st)] += st.count
	}
	var kept []step
	for _, st := range apps {
		n := counts[cause(st)]
		if n == 0 {
			continue // merged into an earlier step
		}
		if n > readable {
			st.count = n
			counts[cause(st)] = 0
		}
		kept = append(kept, st)
	}
	return slices.Clip(kept)
}

func (st step) activity() api.Activity {
	a := api.Activity{Name: st.queue, State: api.Accepted}
	subject := "Queue"
	if st.queue == "" {
		a.Name, a.AppPriority, subject = st.app.String(), &st.priority, "Application"
	}
	if st.count > 1 {
		a.Count = st.count
	}
	switch st.reason {
	case "":
		return a
	case reasonSeeChildren:
		a.State, a.Diagnostic = api.Skipped, "Nothing in the queue could use the node"
		return a
	case api.ReasonNothingPending, api.ReasonLocalityDelay, api.ReasonBehindEarlier:
		a.State = api.Skipped
	default:
		a.State = api.Rejected
	}
	a.Reason, a.Diagnostic = st.reason, subject+" "+st.explanation()
	if st.short != (api.Shortfall{}) {
		a.Shortfall = &st.short
	}
	return a
}

// explanation finishes a sentence that begins with the queue or the application.
func (st step) explanation() string {
	asked, used, limit := formatShortfall(st.short)
	switch st.reason {
	case api.ReasonNothingPending:
		return "does not need more resources"
	case api.ReasonLocalityDelay:
		return "is waiting for node-locality-delay"
	case api.ReasonCannotAccessNode:
		return "cannot access this node, because of the node's label"
	case api.ReasonQueueMaxCapacity:
		if st.queue != "" {
			return fmt.Sprintf("is at its maximum-capacity: it uses %s of %s", used, limit)
		}
		return fmt.Sprintf("would go over maximum-capacity of %s: it asks for %s, and the queue uses %s of %s",
			st.limitingQueue, asked, used, limit)
	case api.ReasonUserLimit:
		return fmt.Sprintf("is over user limit: its user holds %s, and the limit is %s", used, limit)
	case api.ReasonAMLimit:
		return fmt.Sprintf("would go over the AM limit: its AM asks for %s, and AMs hold %s of %s", asked, used, limit)
	case api.ReasonMaxParallelApps:
		return fmt.Sprintf("is held by max-parallel-apps: %s of %s may run", used, limit)
	case api.ReasonTooLarge:
		return fmt.Sprintf("fits no node: it asks for %s, and the largest has %s", asked, limit)
	case api.ReasonNoIsolation:
		return "is not an administrator's, and the node does not isolate users' containers"
	case api.ReasonNoNodeAddress:
		return "speaks Hadoop's RPC, and the node does not listen for it"
	case api.ReasonNoJava:
		return "needs Java, and the node has none"
	case api.ReasonNodesExcluded:
		return "has an ApplicationMaster that has blacklisted the node, or insists on others"
	case api.ReasonAMDeadlock:
		return "does not fit beside ApplicationMasters that wait for containers which they can never get"
	case api.ReasonNoRoomForWorkers:
		return "would leave no room for a worker beside the ApplicationMasters"
	case api.ReasonNodeTooSmall:
		return fmt.Sprintf("does not fit this node: it asks for %s, and the node has %s in all", asked, limit)
	case api.ReasonNodeTooFull:
		return fmt.Sprintf("finds too few free resources: it asks for %s, and the node uses %s of %s", asked, used, limit)
	case api.ReasonNodeReserved:
		return "finds the node reserved for another container"
	case api.ReasonBehindEarlier:
		return fmt.Sprintf("is behind one that waits for %s under the maximum of %s", asked, st.limitingQueue)
	case api.ReasonRoomWithheld:
		return fmt.Sprintf("asks for %s, but what is free is withheld for an earlier request under the maximum of %s",
			asked, st.limitingQueue)
	default:
		return "finds no node with enough free resources"
	}
}
