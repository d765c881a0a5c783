package scheduler

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Explain puts the finding into words. It leaves out the blockers.
func (f Finding) Explain() api.Diagnosis {
	app := f.ask.app
	d := api.Diagnosis{Reason: f.Reason, WaitingHelps: !f.v.permanent, Position: app.queue.waiting.rank(app) + 1}
	if f.v.short != (api.Shortfall{}) {
		d.Shortfall = &f.v.short
	}
	switch f.Reason {
	case api.ReasonNoNodes, api.ReasonNoMatchingLabel, api.ReasonTooLarge:
		f.explainNodes(&d)
	case api.ReasonMaxParallelApps:
		f.explainParallelLimit(&d)
		if d.WaitingHelps && f.stuckAppsFillLimit() {
			explainStuckBlockers(&d)
		}
	case api.ReasonAMLimit, api.ReasonUserLimit:
		f.explainUserOrAMLimit(&d)
		if d.WaitingHelps && f.v.perUser && f.s.deadlockedAMsFillLimit(f.ask) {
			explainStuckBlockers(&d)
		}
	case api.ReasonNoIsolation:
		f.explainNoIsolation(&d)
	case api.ReasonAMDeadlock:
		f.explainDeadlock(&d)
	case api.ReasonNoRoomForWorkers:
		f.explainNoRoomForWorkers(&d)
	case api.ReasonQueueMaxCapacity:
		f.explainMaximum(&d)
	case api.ReasonLocalityDelay:
		d.Setting = queueconf.KeyNodeLocalityDelay
		d.Message = fmt.Sprintf("The application asks for %v, and waits for the nodes or racks that it names, which are too full.",
			f.ask.spec.Size)
		d.Remedy = fmt.Sprintf("Wait at most %s, after which it takes any node, or set %s to -1.",
			api.FormatDuration(f.s.conf.Locality.Round), d.Setting)
	default:
		f.explainClusterFull(&d)
	}
	return d
}

func (f Finding) explainNodes(d *api.Diagnosis) {
	size, label, leaf := f.ask.spec.Size, f.ask.spec.Label, f.ask.app.queue.conf
	asked, _, limit := formatShortfall(f.v.short)
	switch {
	case f.v.reason == api.ReasonNoNodes:
		d.Message = fmt.Sprintf("The application asks for %v, but the cluster has no node that takes containers.", size)
		d.Remedy = "Start a node with rmserver node, return a drained one to service, or run the server without --no-node."
	case f.v.reason == api.ReasonTooLarge:
		d.Message = fmt.Sprintf("The application asks for %s in one container, but the largest node that it could use has %s.",
			asked, limit)
		d.Remedy = fmt.Sprintf("Ask for at most %s, or add a larger node.", limit)
	case f.v.reason == api.ReasonCannotAccessNode:
		d.Setting = leaf.Key(queueconf.KeyLabels)
		d.Message = fmt.Sprintf("The application asks for %v on a node labelled %q, which queue %s may not use.",
			size, label, leaf.Path)
		d.Remedy = fmt.Sprintf("Add %s to %s, or move the application.", label, d.Setting)
	case label == "":
		d.Message = fmt.Sprintf("The application asks for %v on a node without a label, but every node has one.", size)
		d.Remedy = "Start a node without --label, or submit with the label of a node."
	default:
		d.Message = fmt.Sprintf("The application asks for %v on a node labelled %q, but no node has that label.", size, label)
		d.Remedy = fmt.Sprintf("Start a node with --label %s, or submit with another label.", label)
	}
}

func (f Finding) explainParallelLimit(d *api.Diagnosis) {
	app := f.ask.app
	who := fmt.Sprintf("user %q", app.user)
	d.Setting = f.s.conf.UserParallelKey(app.user)
	if q := f.v.parallelLimit.queue; q != nil {
		who, d.Setting = "queue "+q.conf.Path, q.conf.Key(queueconf.KeyMaxParallelApps)
	}
	_, _, limit := formatShortfall(f.v.short)
	d.Message = fmt.Sprintf("The application asks to start, but %s may run %s at a time and runs %d.", who, limit, f.v.short.Used)
	d.Remedy = f.raiseRemedy(d.Setting)
}

func (f Finding) explainUserOrAMLimit(d *api.Diagnosis) {
	app, leaf := f.ask.app, f.ask.app.queue.conf
	switch f.v.setting {
	case byUserLimitFactor:
		d.Setting = leaf.Key(queueconf.KeyUserLimitFactor)
	case byMinUserLimitPercent:
		d.Setting = leaf.Key(queueconf.KeyMinUserLimitPercent)
	case byUserWeight:
		d.Setting = leaf.Key("user-settings." + app.user + ".weight")
	case byAMPercent:
		d.Setting = leaf.LabelKey(f.ask.spec.Label, queueconf.KeyAMPercent)
	}
	asked, used, limit := formatShortfall(f.v.short)
	switch {
	case f.Reason == api.ReasonUserLimit:
		d.Message = fmt.Sprintf("The application asks for %s, but user %q holds %s in queue %s and is served only up to %s.",
			asked, app.user, used, leaf.Path, limit)
	case f.v.perUser:
		d.Message = fmt.Sprintf("The ApplicationMaster asks for %s, but the AMs of user %q hold %s in queue %s and may hold %s "+
			"(AM resource limit exceeded).", asked, app.user, used, leaf.Path, limit)
	default:
		d.Message = fmt.Sprintf("The ApplicationMaster asks for %s, but AMs hold %s in queue %s and may hold %s "+
			"(AM resource limit exceeded).", asked, used, leaf.Path, limit)
	}
	d.Remedy = f.raiseRemedy(d.Setting)
}

func (f Finding) explainMaximum(d *api.Diagnosis) {
	capped := f.v.at.queue.conf
	d.Setting = capped.LabelKey(f.ask.spec.Label, queueconf.KeyMaxCapacity)
	d.Remedy = f.raiseRemedy(d.Setting)
	asked, used, limit := formatShortfall(f.v.short)
	switch {
	case f.v.reason == api.ReasonBehindEarlier:
		d.Message = fmt.Sprintf("The application is behind one that asks for %s, and queue %s uses %s of its maximum of %s.",
			asked, capped.Path, used, limit)
	case f.v.reason == api.ReasonRoomWithheld:
		d.Message = fmt.Sprintf("The application asks for %s, but %s of %s is used or kept for an earlier request "+
			"that waits under the maximum of queue %s.", asked, used, limit, capped.Path)
	case f.v.permanent:
		d.Message = fmt.Sprintf("The application asks for %s in one container, more than the maximum of queue %s, which is %s.",
			asked, capped.Path, limit)
		d.Remedy = fmt.Sprintf("Raise %s, ask for at most %s, or move the application.", d.Setting, limit)
	default:
		d.Message = fmt.Sprintf("The application asks for %s, but queue %s uses %s of its maximum of %s.",
			asked, capped.Path, used, limit)
	}
}

func (f Finding) explainClusterFull(d *api.Diagnosis) {
	sh := f.ask.share
	asked, used, limit := formatShortfall(f.v.short)
	nodes, another := "the cluster uses", f.anotherNode()
	if label := sh.partition.label; label != "" {
		nodes = fmt.Sprintf("the nodes labelled %q use", label)
	} else if len(f.s.partitions) > 1 {
		nodes = "the nodes without a label use"
	}
	d.Message = fmt.Sprintf("The application asks for %s, but %s %s of %s", asked, nodes, used, limit)
	reserved := slices.IndexFunc(f.s.reserved.items, func(n *Node) bool {
		return f.ask.mayUse(n) && f.s.need(f.ask.spec.Size).FitsIn(n.free)
	})
	switch {
	case len(f.ask.reservations) > 0:
		d.Message += fmt.Sprintf("; node %s is reserved for it.", f.ask.reservations[0].name)
	case f.v.short.Used+f.v.short.Asked > f.v.short.Limit:
		d.Message += "."
	case reserved >= 0:
		n := f.s.reserved.items[reserved]
		d.Message += fmt.Sprintf(", and node %s, where it would fit, is reserved for a container of %v.",
			n.name, n.reservation.app.id)
	default:
		d.Message += ", and no single node has enough free resources."
	}
	d.Remedy = fmt.Sprintf("Wait for a container to end, or add %s.", another)
	if f.withinGuarantee() && !f.s.conf.Preemption.Enabled && f.s.anotherLeafIsPreemptable(sh) {
		d.Setting = queueconf.KeyPreemption
		d.Remedy = fmt.Sprintf("Wait for a container to end, add %s, or set %s to true so that queue %s gets its guarantee back.",
			another, d.Setting, sh.queue.conf.Path)
	}
}

// anotherNode describes a node that would join the ask's partition.
func (f Finding) anotherNode() string {
	switch label := f.ask.spec.Label; {
	case label != "":
		return fmt.Sprintf("a node labelled %q", label)
	case len(f.s.partitions) > 1:
		return "a node without a label"
	}
	return "a node"
}

func (f Finding) withinGuarantee() bool {
	sh := f.ask.share
	return sh.partition.fraction(sh.allocated.size.Add(f.ask.spec.Size)) <= sh.guaranteedFraction
}

// anotherLeafIsPreemptable reports whether another leaf holds more than preemption would leave it.
func (s *Scheduler) anotherLeafIsPreemptable(sh *share) bool {
	return slices.ContainsFunc(sh.partition.shares, func(other *share) bool { return other != sh && s.preemptable(other) })
}

// raiseRemedy advises raising a setting.
func (f Finding) raiseRemedy(setting string) string {
	if f.v.permanent {
		return fmt.Sprintf("Raise %s.", setting)
	}
	return fmt.Sprintf("Raise %s, or wait for a blocker to end.", setting)
}
