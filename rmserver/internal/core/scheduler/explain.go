package scheduler

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Explain puts the finding into words. It leaves out the blockers and the remedies.
func (f Finding) Explain() api.Diagnosis {
	app := f.ask.app
	d := api.Diagnosis{
		Reason: f.Reason, Message: f.message(), Setting: f.setting(),
		WaitingHelps: f.waitingHelps(), Position: app.queue.waiting.rank(app) + 1,
	}
	if f.v.short != (api.Shortfall{}) {
		d.Shortfall = &f.v.short
	}
	switch {
	case d.WaitingHelps, f.v.permanent:
	case f.blockedByParents():
		d.Message += " What it needs is held by its parent, " + app.parent.String() + ", which it cannot outlive."
	default:
		d.Message += " The limit is filled by applications that wait for containers which they can never get, so they will not end."
	}
	return d
}

// waitingHelps is false if the application would still wait once all that can end by itself has ended.
func (f Finding) waitingHelps() bool {
	switch {
	case f.Reason == api.ReasonNoIsolation && f.ask.pendingNode() != nil:
		return true
	case f.Reason == api.ReasonAMDeadlock && !f.v.blockedByOwnAM:
		return slices.ContainsFunc(f.blockingAMs(), func(b Blocker) bool { return b.App != f.ask.app && b.App.am.PreemptAt != 0 })
	case f.v.permanent, f.blockedByParents():
		return false
	case f.Reason == api.ReasonMaxParallelApps:
		return !f.stuckAppsFillLimit()
	default:
		return !f.v.perUser || !f.s.deadlockedAMsFillLimit(f.ask)
	}
}

// blamesMaximum reports whether the obstacle is the maximum of the queue f.v.at.
func (f Finding) blamesMaximum() bool {
	reasons := []api.Reason{api.ReasonQueueMaxCapacity, api.ReasonAMDeadlock, api.ReasonNoRoomForWorkers}
	return f.v.at != nil && slices.Contains(reasons, f.Reason)
}

// setting returns the key of the setting that holds the application back, or "".
func (f Finding) setting() string {
	app, leaf, label := f.ask.app, f.ask.app.queue.conf, f.ask.spec.Label
	switch {
	case f.v.reason == api.ReasonCannotAccessNode:
		return leaf.Key(queueconf.KeyLabels)
	case f.Reason == api.ReasonLocalityDelay:
		return queueconf.KeyNodeLocalityDelay
	case f.Reason == api.ReasonMaxParallelApps && f.v.parallelLimit.queue == nil:
		return f.s.conf.UserParallelKey(app.user)
	case f.Reason == api.ReasonMaxParallelApps:
		return f.v.parallelLimit.queue.conf.Key(queueconf.KeyMaxParallelApps)
	case f.blamesMaximum():
		return f.v.at.queue.conf.LabelKey(label, queueconf.KeyMaxCapacity)
	case f.Reason != api.ReasonAMLimit && f.Reason != api.ReasonUserLimit:
		return ""
	case f.v.setting == byMinUserLimitPercent:
		return leaf.Key(queueconf.KeyMinUserLimitPercent)
	case f.v.setting == byUserWeight:
		return leaf.Key("user-settings." + app.user + ".weight")
	case f.v.setting == byAMPercent:
		return leaf.LabelKey(label, queueconf.KeyAMPercent)
	default:
		return leaf.Key(queueconf.KeyUserLimitFactor)
	}
}

func (f Finding) message() string {
	switch f.Reason {
	case api.ReasonNoNodes, api.ReasonNoMatchingLabel, api.ReasonTooLarge:
		return f.explainNodes()
	case api.ReasonMaxParallelApps:
		return f.explainParallelLimit()
	case api.ReasonAMLimit, api.ReasonUserLimit:
		return f.explainUserOrAMLimit()
	case api.ReasonNoIsolation, api.ReasonNoNodeAddress, api.ReasonNoJava:
		return f.explainFeatures()
	case api.ReasonNodesExcluded:
		return f.explainExclusion()
	case api.ReasonAMDeadlock:
		return f.explainDeadlock()
	case api.ReasonNoRoomForWorkers:
		return f.explainNoRoomForWorkers()
	case api.ReasonQueueMaxCapacity:
		return f.explainMaximum()
	case api.ReasonLocalityDelay:
		return fmt.Sprintf("The application asks for %v, and waits for the nodes or racks that it names, which are too full.",
			f.ask.spec.Size)
	default:
		return f.explainClusterFull()
	}
}

func (f Finding) explainNodes() string {
	size, label := f.ask.spec.Size, f.ask.spec.Label
	asked, _, limit := formatShortfall(f.v.short)
	switch {
	case f.v.reason == api.ReasonNoNodes && len(f.s.nodes) > f.s.outOfService.len():
		return fmt.Sprintf("The application asks for %v, but no node that could take it is in service.", size)
	case f.v.reason == api.ReasonNoNodes:
		return fmt.Sprintf("The application asks for %v, but the cluster has no node that takes containers.", size)
	case f.v.reason == api.ReasonTooLarge:
		return fmt.Sprintf("The application asks for %s in one container, but the largest node that it could use has %s.", asked, limit)
	case f.v.reason == api.ReasonCannotAccessNode:
		return fmt.Sprintf("The application asks for %v on a node labelled %q, which queue %s may not use.",
			size, label, f.ask.app.queue.conf.Path)
	case label == "":
		return fmt.Sprintf("The application asks for %v on a node without a label, but every node has one.", size)
	default:
		return fmt.Sprintf("The application asks for %v on a node labelled %q, but no node has that label.", size, label)
	}
}

func (f Finding) explainParallelLimit() string {
	who := fmt.Sprintf("user %q", f.ask.app.user)
	if q := f.v.parallelLimit.queue; q != nil {
		who = "queue " + q.conf.Path
	}
	_, _, limit := formatShortfall(f.v.short)
	return fmt.Sprintf("The application asks to start, but %s may run %s at a time and runs %d.", who, limit, f.v.short.Used)
}

func (f Finding) explainUserOrAMLimit() string {
	app, leaf := f.ask.app, f.ask.app.queue.conf
	asked, used, limit := formatShortfall(f.v.short)
	switch {
	case f.Reason == api.ReasonUserLimit:
		return fmt.Sprintf("The application asks for %s, but user %q holds %s in queue %s and is served only up to %s.",
			asked, app.user, used, leaf.Path, limit)
	case f.v.perUser:
		return fmt.Sprintf("The ApplicationMaster asks for %s, but the AMs of user %q hold %s in queue %s and may hold %s "+
			"(AM resource limit exceeded).", asked, app.user, used, leaf.Path, limit)
	default:
		return fmt.Sprintf("The ApplicationMaster asks for %s, but AMs hold %s in queue %s and may hold %s "+
			"(AM resource limit exceeded).", asked, used, leaf.Path, limit)
	}
}

func (f Finding) explainMaximum() string {
	capped := f.v.at.queue.conf.Path
	asked, used, limit := formatShortfall(f.v.short)
	switch {
	case f.v.reason == api.ReasonBehindEarlier:
		return fmt.Sprintf("The application is behind one that asks for %s, and queue %s uses %s of its maximum of %s.",
			asked, capped, used, limit)
	case f.v.reason == api.ReasonRoomWithheld:
		return fmt.Sprintf("The application asks for %s, but %s of %s is used or kept for an earlier request "+
			"that waits under the maximum of queue %s.", asked, used, limit, capped)
	case f.v.permanent:
		return fmt.Sprintf("The application asks for %s in one container, more than the maximum of queue %s, which is %s.",
			asked, capped, limit)
	default:
		return fmt.Sprintf("The application asks for %s, but queue %s uses %s of its maximum of %s.", asked, capped, used, limit)
	}
}

func (f Finding) explainClusterFull() string {
	asked, used, limit := formatShortfall(f.v.short)
	nodes := "the cluster uses"
	switch label := f.ask.spec.Label; {
	case label != "":
		nodes = fmt.Sprintf("the nodes labelled %q use", label)
	case len(f.s.partitions) > 1:
		nodes = "the nodes without a label use"
	}
	message := fmt.Sprintf("The application asks for %s, but %s %s of %s", asked, nodes, used, limit)
	reserved := slices.IndexFunc(f.s.reserved.items, func(n *Node) bool {
		return f.ask.mayUse(n) && f.s.need(f.ask.spec.Size).FitsIn(n.free)
	})
	switch {
	case len(f.ask.reservations) > 0:
		return fmt.Sprintf("%s; node %s is reserved for it.", message, f.ask.reservations[0].name)
	case f.v.short.Used+f.v.short.Asked > f.v.short.Limit:
		return message + "."
	case reserved >= 0:
		n := f.s.reserved.items[reserved]
		return fmt.Sprintf("%s, and node %s, where it would fit, is reserved for a container of %v.", message, n.name, n.reservation.app.id)
	default:
		return message + ", and no single node has enough free resources."
	}
}
