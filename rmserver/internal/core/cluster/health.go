package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

const (
	// maxHealthReport bounds what a node can make the server keep about its health.
	maxHealthReport = 1024
	// maxNamedNodes bounds the nodes in a diagnosis.
	maxNamedNodes = 3
)

// More nodes can end a wait for these reasons.
var capacityReasons = []api.Reason{
	api.ReasonClusterFull, api.ReasonQueueMaxCapacity, api.ReasonNoRoomForWorkers, api.ReasonAMDeadlock,
	api.ReasonNoIsolation, api.ReasonNoNodeAddress, api.ReasonNoJava, api.ReasonNodesExcluded,
}

func clip(text string, limit int) string { return text[:min(len(text), limit)] }

// updateHealth takes a node's health from its heartbeat. A node that could not start a container is unhealthy
// until its next heartbeat, whatever it says. Otherwise the container would come straight back to it.
func (c *Cluster) updateHealth(n *node, beat api.NodeHeartbeat) {
	report := clip(beat.HealthReport, maxHealthReport)
	if slices.ContainsFunc(beat.Containers, func(r api.ContainerReport) bool { return r.StoppedBy == api.StopNodeFault }) {
		report = cmp.Or(report, "It could not start a container")
	}
	if report != n.healthReport {
		n.healthReport = report
		c.syncNode(n)
	}
}

// mayRecover reports whether only the node's own report keeps it out of service.
func (n *node) mayRecover() bool { return n.state() == api.NodeAway && !n.away }

// absence says why a node is out of service.
func (n *node) absence() string {
	switch state := n.state(); {
	case state == api.NodeDraining:
		return "is draining"
	case state == api.NodeDrained:
		return "is drained"
	case state == api.NodeLost:
		return "was declared lost"
	case n.away:
		return "has no agent connected"
	}
	return "is UNHEALTHY: " + n.healthReport
}

// explain puts a finding into words, and names the nodes that the application could use if they were in service.
func (c *Cluster) explain(f scheduler.Finding) api.Diagnosis {
	d := f.Explain()
	noNodes := d.Reason == api.ReasonNoNodes
	if !noNodes && !slices.Contains(capacityReasons, d.Reason) {
		return d
	}
	named := 0
	for sn := range f.NodesOutOfService {
		n := c.nodes[sn.Name()]
		d.WaitingHelps = d.WaitingHelps || noNodes && n.mayRecover()
		named++
		if named <= maxNamedNodes {
			d.Message += fmt.Sprintf(" Node %s %s.", n.Name, n.absence())
		}
	}
	if named > maxNamedNodes {
		d.Message += " More nodes are out of service."
	}
	return d
}
