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
	// maxNamedNodes bounds the unhealthy nodes in a diagnosis.
	maxNamedNodes = 3
)

// Another node can end a wait for these reasons: by being one that the container fits, or by adding capacity.
var (
	nodeReasons = []api.Reason{
		api.ReasonNoNodes, api.ReasonNoMatchingLabel, api.ReasonTooLarge, api.ReasonNoIsolation, api.ReasonAMDeadlock,
	}
	capacityReasons = []api.Reason{
		api.ReasonClusterFull, api.ReasonQueueMaxCapacity, api.ReasonNoRoomForWorkers, api.ReasonNoIsolation, api.ReasonAMDeadlock,
	}
)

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

// trackUnhealthy lists a node in c.unhealthy while only its own report keeps it out of service.
func (c *Cluster) trackUnhealthy(n *node) {
	unhealthy := n.state() == api.NodeAway && !n.away
	i, listed := slices.BinarySearchFunc(c.unhealthy, n, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	switch {
	case unhealthy && !listed:
		c.unhealthy = slices.Insert(c.unhealthy, i, n)
	case !unhealthy && listed:
		c.unhealthy = slices.Delete(c.unhealthy, i, i+1)
	}
}

// explain puts a finding into words, and names the unhealthy nodes that the application could otherwise use.
func (c *Cluster) explain(f scheduler.Finding) api.Diagnosis {
	d := f.Explain()
	// With a setting to change, it is the queue that may not use the label.
	lacksNode := d.Setting == "" && !d.WaitingHelps && slices.Contains(nodeReasons, d.Reason)
	lacksCapacity := slices.Contains(capacityReasons, d.Reason)
	if !lacksNode && !lacksCapacity {
		return d
	}
	named := 0
	for _, n := range c.unhealthy {
		if !f.CouldUse(n.sched) {
			continue
		}
		if named == maxNamedNodes {
			d.Message += " More nodes are UNHEALTHY."
			break
		}
		if named == 0 && lacksNode {
			d.Message = "The application waits for a healthy node."
			d.Remedy = "Wait for an unhealthy node to return, fix what it reports, or add a node."
			d.WaitingHelps = true
		}
		d.Message += fmt.Sprintf(" Node %s is UNHEALTHY: %s.", n.Name, n.healthReport)
		named++
	}
	return d
}
