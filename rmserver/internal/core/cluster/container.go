package cluster

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// container holds resources on a node until the node reports that its process is
// gone, or is lost. Ordering a stop frees nothing.
type container struct {
	record.Container
	app   *app
	node  *node
	sched *scheduler.Container
	dirty bool
}

// exit is how a container ended.
type exit struct {
	at          int64
	code        *int // nil if no process gave one
	stoppedBy   api.StopCause
	lost        bool // with its node
	undelivered bool // its launch never reached the node
	nodeFault   bool // the node could not start it, through no fault of its application
	diagnostics string
}

// overLimit reports whether the container was killed for its use of memory or disk.
func (e exit) overLimit() bool { return e.stoppedBy == api.StopMemory || e.stoppedBy == api.StopDisk }

// costsNoAttempt reports whether the container's work is placed again, however few attempts are left.
func (ctr *container) costsNoAttempt(e exit) bool {
	return ctr.preempted(e) || e.undelivered || e.nodeFault
}

// lostWithNode reports whether the container's node was declared lost, or came back from a restart
// that interrupted its launch or its process. How long a reboot takes must not matter.
func (ctr *container) lostWithNode(e exit) bool {
	exitCodeLost := ctr.Started != 0 && e.code == nil && e.stoppedBy == ""
	return e.lost || exitCodeLost || e.stoppedBy == api.StopInterrupted
}

// endedByItself reports whether the container succeeded or failed, and was neither stopped on an order nor lost.
func (ctr *container) endedByItself(e exit) bool {
	if e.stoppedBy != "" {
		return e.overLimit()
	}
	return !ctr.lostWithNode(e) && !ctr.costsNoAttempt(e)
}

// mayHaveRun reports whether there is any sign of the container's process.
func (ctr *container) mayHaveRun() bool {
	return ctr.Started != 0 || ctr.Master && ctr.app.attempt().Registered
}

func (c *Cluster) container(id api.ContainerID) *container {
	if a := c.apps[id.Attempt.App]; a != nil {
		return a.container(id)
	}
	return nil
}

// addContainer must be given an application's containers in the order of their ids.
func (c *Cluster) addContainer(a *app, r record.Container, sc *scheduler.Container) *container {
	ctr := &container{Container: r, app: a, node: c.nodes[r.Node], sched: sc}
	a.containers = append(a.containers, ctr)
	ctr.node.containers = append(ctr.node.containers, ctr)
	return ctr
}

// containerAllocated records a container that the scheduler has allocated.
func (c *Cluster) containerAllocated(now int64, sc *scheduler.Container) {
	a := c.apps[sc.ID.Attempt.App]
	ctr := c.addContainer(a, record.Container{
		ID: sc.ID, Node: sc.Node.Name(), Size: record.SizeOf(sc.Size), Label: sc.Label,
		Master: sc.Master, Ask: sc.Ask, Priority: sc.Priority, Allocated: now,
	}, sc)
	c.saveContainer(ctr)
	attempt := a.attempt()
	attempt.Containers++
	if attempt.Containers == 1 {
		attempt.Node = ctr.Node
		c.updateDeadline(a)
	}
	if a.spec.Master && !ctr.Master {
		c.grantToAM(now, ctr)
		return
	}
	if !ctr.Master {
		ctr.Instance = a.nextInstance()
	}
	ctr.Ordered = true
	c.notifyNode(ctr.node)
	c.syncImplicitAsk(now, a)
}

func (c *Cluster) containerStarted(now int64, ctr *container, at int64) {
	if ctr.Started != 0 {
		return
	}
	a := ctr.app
	ctr.Started = max(at, ctr.Allocated)
	ctr.setLaunch(nil)
	c.saveContainer(ctr)
	c.notifyNode(ctr.node)
	if a.Launched == 0 {
		c.setRunning(a, a.Running || !a.spec.Master)
		c.startRunTime(now, a, ctr.Started)
	}
	if ctr.Master && a.attempt().Outcome == nil && !a.attempt().Registered {
		c.expectAMHeartbeat(now, a, 0)
	}
}

// stop asks a container's node to end it. The caller must then call [Cluster.advance].
func (c *Cluster) stop(now int64, ctr *container, cause record.StopCause) {
	if ctr.Stop != "" {
		return
	}
	ctr.Stop, ctr.sched.Stopping = cause, true
	ctr.setLaunch(nil)
	if !ctr.Ordered {
		c.release(now, ctr, exit{at: now, stoppedBy: api.StopOrdered})
		c.announceCompleted(ctr)
		return
	}
	c.saveContainer(ctr)
	c.notifyNode(ctr.node)
}

func (c *Cluster) stopAll(now int64, a *app, except *container) {
	for _, ctr := range slices.Clone(a.containers) {
		if ctr != except {
			c.stop(now, ctr, record.StopEnded)
		}
	}
}

// updatePreemptionWarning records that preemption has picked a container, or has spared it after all.
func (c *Cluster) updatePreemptionWarning(ctr *container) {
	ctr.PreemptAt = ctr.sched.PreemptAt
	c.saveContainer(ctr)
	// An AM gets events about the containers that it was granted, not about its own.
	if ctr.PreemptAt != 0 && ctr.app.spec.Master && !ctr.Master {
		c.announce(ctr, api.EventPreempting, &ctr.WarnedEvent)
	}
}

func (c *Cluster) preempt(now int64, ctr *container) {
	a := ctr.app
	c.stop(now, ctr, record.StopPreempted)
	c.advance(now, a)
}

// endTime corrects a report that puts the end before the start or in the future, because a clock has jumped.
func (ctr *container) endTime(now int64, e exit) int64 {
	return min(max(e.at, ctr.Allocated, ctr.Started), max(now, ctr.Allocated))
}

// release frees a container's resources and records its end.
func (c *Cluster) release(now int64, ctr *container, e exit) {
	a, n := ctr.app, ctr.node
	ctr.Finished = ctr.endTime(now, e)
	a.noteExit(&ctr.Container) // fault point: note-exit
	ctr.setLaunch(nil)
	ctr.ExitStatus, ctr.Diagnostics = api.ExitAborted, e.diagnostics
	switch {
	case ctr.preempted(e):
		ctr.ExitStatus, ctr.Diagnostics = api.ExitPreempted, "Preempted to give another queue its share."
		a.Preempted = record.SizeOf(a.Preempted.Vector().Add(ctr.Size.Vector()))
		a.PreemptedUse = ctr.addUse(a.PreemptedUse, ctr.Finished)
		if ctr.Master {
			a.PreemptedMasters++
		} else {
			a.PreemptedWorkers++
		}
	case e.stoppedBy == api.StopMemory:
		ctr.ExitStatus = api.ExitOverMemory
	case e.stoppedBy == api.StopDisk:
		ctr.ExitStatus = api.ExitOverDisk
	case ctr.stoppedForHadoopAM(e):
		ctr.ExitStatus, ctr.Diagnostics = c.hadoopExit(ctr.Stop)
	case e.code != nil:
		ctr.ExitStatus = *e.code
	}
	a.Used = ctr.addUse(a.Used, ctr.Finished)
	a.chargeEnded(endedContainerCost(&ctr.Container), 1)
	c.saveApp(a)
	c.saveContainer(ctr)

	i, _ := a.findContainer(ctr.ID)
	a.containers = slices.Delete(a.containers, i, i+1)
	i = slices.Index(n.containers, ctr)
	n.containers = slices.Delete(n.containers, i, i+1)
	if ctr.Ordered {
		c.notifyNode(n)
	}
	c.launchChecks.Remove(ctr)
	c.sched.Release(ctr.sched)
}

// preempted is false for a process that ended by itself before the order reached it.
func (ctr *container) preempted(e exit) bool {
	return ctr.Stop == record.StopPreempted && (e.stoppedBy == api.StopOrdered || e.code == nil)
}

// addUse adds size × milliseconds, up to a time, to a sum.
func (ctr *container) addUse(sum record.Size, until int64) record.Size {
	ms := max(until-ctr.Allocated, 0)
	return record.SizeOf(sum.Vector().Add(ctr.Size.Vector().Times(ms)))
}

// containerEnded handles the end of a container and all that follows from it.
func (c *Cluster) containerEnded(now int64, ctr *container, e exit) {
	a := ctr.app
	// A run timeout can have passed unseen, if the start is reported together with the end.
	if a.Outcome == nil && (e.stoppedBy == api.StopDeadline || a.deadline != 0 && a.deadline < e.at) {
		c.endAsOf(now, min(cmp.Or(a.deadline, now), ctr.endTime(now, e)), a, c.timedOut(now, a, ctr.Node))
	}
	c.release(now, ctr, e)
	switch {
	case ctr.Master:
		c.amEnded(now, ctr, e)
	case a.spec.Master:
		c.announceCompleted(ctr)
	default:
		c.instanceEnded(now, ctr, e)
	}
	c.advance(now, a)
}

// failure describes an exit that was not a success. who is the subject of the sentence.
func (e exit) failure(who string, ctr *container) *record.Outcome {
	switch {
	case e.lost:
		return failure(api.EndNodeLost, "%s was lost with node %s.", who, ctr.Node)
	case e.undelivered:
		return failure(api.EndFailed, "%s never reached node %s, and is placed again.", who, ctr.Node)
	case e.nodeFault:
		return failure(api.EndFailed, "%s could not start on node %s, and is placed again%s", who, ctr.Node, withCause(e.diagnostics))
	case e.stoppedBy == api.StopDisk:
		return failure(api.EndDiskLimit, "%s ran out of disk on node %s%s", who, ctr.Node, withCause(e.diagnostics))
	case e.stoppedBy == api.StopMemory:
		return failure(api.EndMemoryLimit, "%s ran out of memory on node %s%s", who, ctr.Node, withCause(e.diagnostics))
	case e.code != nil:
		return failure(api.EndFailed, "%s exited with code %d on node %s%s", who, *e.code, ctr.Node, withCause(e.diagnostics))
	case ctr.Started == 0 && e.stoppedBy != api.StopInterrupted:
		return failure(api.EndFailed, "%s did not start on node %s%s", who, ctr.Node, withCause(e.diagnostics))
	}
	return failure(api.EndUnknown, "%s ended on node %s without an exit code%s", who, ctr.Node, withCause(e.diagnostics))
}

// withCause ends a sentence.
func withCause(cause string) string {
	if cause == "" {
		return "."
	}
	return ": " + cause
}
