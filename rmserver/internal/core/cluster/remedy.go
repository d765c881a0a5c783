package cluster

import (
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// Remedies returns a function that finds what would end an application's wait, if an actor were to do it.
// The function takes long and works on a copy, so call it once the cluster is free to change again.
func (c *Cluster) Remedies(now int64, by Actor, id api.AppID) func() []api.Remedy {
	a := c.apps[id]
	if a == nil || len(a.pending) == 0 {
		return func() []api.Remedy { return nil }
	}
	if c.schedulerPaused() {
		r := api.Remedy{Kind: api.RemedyFreeSpace, Text: "Tell the cluster's operator that " + c.space.Report + "."}
		return func() []api.Remedy { return []api.Remedy{r} }
	}
	return c.sched.Advisor(now, a.sched, c.choices(now, by, a)).Remedies
}

func (c *Cluster) choices(now int64, by Actor, a *app) scheduler.Choices {
	choices := scheduler.Choices{AsksNext: func(id api.AppID) int { return c.apps[id].instancesAfterFirst() }}
	for _, q := range c.conf.Queues() {
		if q.Path != a.Queue && by.checkSubmit(q) == nil && c.checkMove(now, a, q) == nil {
			choices.Queues = append(choices.Queues, q.Path)
		}
	}
	// A mapping may send the copy to another queue.
	if q, err := c.conf.Place(by.User, by.Groups, a.Queue); err == nil && q.Path == a.Queue {
		choices.Resubmit = by.checkSubmit(q) == nil && c.checkQueueAccepts(q.Path, a.spec, false) == nil
	}
	f := c.sched.Diagnose(a.sched)
	for sn := range f.NodesOutOfService {
		n := c.nodes[sn.Name()]
		choices.Nodes = append(choices.Nodes, n.remedy())
		if n.mayRecover() && f.Reason == api.ReasonNoNodes {
			choices.Wait = "Wait for an unhealthy node to recover."
		}
	}
	return choices
}

// instancesAfterFirst counts those that a plain command asks for only once its attempt has a container.
func (a *app) instancesAfterFirst() int {
	if a.spec.Master || a.attempt().Containers > 0 {
		return 0
	}
	return a.unplaced() - 1
}

// remedy says what brings a node back into service.
func (n *node) remedy() api.Remedy {
	var text string
	switch {
	case n.Lost != 0 || n.away:
		text = fmt.Sprintf("Start or reconnect the agent of node %s", n.Name)
	case n.healthReport != "":
		text = fmt.Sprintf("Fix what node %s reports", n.Name)
	default:
		return api.Remedy{Kind: api.RemedyResumeNode, Node: n.Name}
	}
	if n.Draining {
		text += ", and return it to service"
	}
	return api.Remedy{Kind: api.RemedyRepairNode, Node: n.Name, Text: text + "."}
}
