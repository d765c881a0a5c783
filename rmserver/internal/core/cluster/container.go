package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// container holds room on a node until the node says that its process is gone,
// or is lost. Asking for a stop frees nothing.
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
	lost        bool
	recalled    bool // its node never heard of it
	diagnostics string
}

func (c *Cluster) container(id api.ContainerID) *container {
	if a := c.apps[id.Attempt.App]; a != nil {
		return a.container(id)
	}
	return nil
}

// addContainer must be given an application's containers in the order of their ids.
func (c *Cluster) addContainer(a *app, r record.Container, sc *scheduler.Container) *container {
	k := &container{Container: r, app: a, node: c.nodes[r.Node], sched: sc}
	a.containers, k.node.containers = append(a.containers, k), append(k.node.containers, k)
	return k
}

// granted takes in a container that the scheduler has allocated.
func (c *Cluster) granted(now int64, sc *scheduler.Container) {
	a := c.apps[sc.ID.Attempt.App]
	k := c.addContainer(a, record.Container{
		ID: sc.ID, Node: sc.Node.Name(), Size: record.Size(sc.Size), Label: sc.Label,
		Master: sc.Master, Ask: sc.Ask, Priority: sc.Priority, Allocated: now,
	}, sc)
	c.saveContainer(k)
	attempt := a.attempt()
	if attempt.Containers++; attempt.Containers == 1 {
		attempt.Node = k.Node
		c.watch(a)
	}
	if a.spec.Master && !k.Master {
		c.grantedToMaster(now, k)
		return
	}
	if !k.Master {
		k.Instance = a.nextInstance()
	}
	k.Ordered = true
	c.tellNode(k.node)
	c.askForOwn(now, a)
}

func (c *Cluster) containerStarted(now int64, k *container, at int64) {
	if k.Started != 0 {
		return
	}
	a := k.app
	k.Started, k.Launch = max(at, k.Allocated), nil
	c.saveContainer(k)
	c.tellNode(k.node)
	if a.Launched == 0 {
		a.Launched = k.Started
		c.setRunning(a, a.Running || !a.spec.Master)
		c.saveApp(a)
		if a.Outcome == nil {
			c.watch(a)
		}
	}
	if k.Master && a.attempt().Outcome == nil && !a.attempt().Registered {
		c.masterSilence.Set(a, a.silence.heard(now, 0, c.opts.MasterTimeout))
	}
}

// stop asks a container's node to end it. The caller must then call [Cluster.moveOn].
func (c *Cluster) stop(now int64, k *container, cause record.StopCause) {
	if k.Stop != "" {
		return
	}
	k.Stop, k.Launch, k.sched.Stopping = cause, nil, true
	if !k.Ordered {
		c.release(now, k, exit{at: now, stoppedBy: api.StopOrdered})
		c.tellOfEnd(k)
		return
	}
	c.saveContainer(k)
	c.tellNode(k.node)
}

func (c *Cluster) stopAll(now int64, a *app, except *container) {
	for _, k := range slices.Clone(a.containers) {
		if k != except {
			c.stop(now, k, record.StopEnded)
		}
	}
}

// warn records that preemption has picked a container, or has spared it after all.
func (c *Cluster) warn(k *container) {
	k.PreemptAt = k.sched.PreemptAt
	c.saveContainer(k)
	// Events are about what a master was granted, so none is about its own container.
	if k.PreemptAt != 0 && k.app.spec.Master && !k.Master {
		c.announce(k, api.EventPreempting, &k.WarnedEvent)
	}
}

func (c *Cluster) preempt(now int64, k *container) {
	a := k.app
	c.stop(now, k, record.StopPreempted)
	c.moveOn(now, a)
}

// release frees a container's room and records its end.
func (c *Cluster) release(now int64, k *container, e exit) {
	a, n := k.app, k.node
	k.Finished, k.Launch = min(max(e.at, k.Allocated, k.Started), max(now, k.Allocated)), nil
	k.ExitStatus, k.Diagnostics = api.ExitAborted, e.diagnostics
	switch {
	case k.preempted(e):
		k.ExitStatus, k.Diagnostics = api.ExitPreempted, "Preempted to give another queue its share."
		a.Preempted = record.Size{MemoryMB: a.Preempted.MemoryMB + k.Size.MemoryMB, VCores: a.Preempted.VCores + k.Size.VCores}
		a.PreemptedUse = k.addUse(a.PreemptedUse, k.Finished)
		if k.Master {
			a.PreemptedMasters++
		} else {
			a.PreemptedWorkers++
		}
	case e.stoppedBy == api.StopMemory:
		k.ExitStatus = api.ExitOverMemory
	case e.code != nil:
		k.ExitStatus = *e.code
	}
	a.Used = k.addUse(a.Used, k.Finished)
	c.saveApp(a)
	c.saveContainer(k)

	i, _ := a.findContainer(k.ID)
	a.containers = slices.Delete(a.containers, i, i+1)
	i = slices.Index(n.containers, k)
	n.containers = slices.Delete(n.containers, i, i+1)
	if k.Ordered {
		c.tellNode(n)
	}
	c.sched.Release(k.sched)
}

// preempted is false for a process that ended by itself before the order reached it.
func (k *container) preempted(e exit) bool {
	return k.Stop == record.StopPreempted && (e.stoppedBy == api.StopOrdered || e.code == nil)
}

// addUse adds size × milliseconds, up to a moment, to a sum.
func (k *container) addUse(sum record.Size, until int64) record.Size {
	ms := max(until-k.Allocated, 0)
	return record.Size{MemoryMB: sum.MemoryMB + k.Size.MemoryMB*ms, VCores: sum.VCores + k.Size.VCores*ms}
}

// containerEnded takes in the end of a container and all that follows from it.
func (c *Cluster) containerEnded(now int64, k *container, e exit) {
	a := k.app
	// A run timeout can have passed unseen, if the start is reported together with the end.
	if a.Outcome == nil && (e.stoppedBy == api.StopDeadline || a.deadline != 0 && a.deadline < e.at) {
		c.end(now, a, c.timedOut(now, a, k.Node))
	}
	c.release(now, k, e)
	switch {
	case k.Master:
		c.masterEnded(now, k, e)
	case a.spec.Master:
		c.tellOfEnd(k)
	default:
		c.instanceEnded(now, k, e)
	}
	c.moveOn(now, a)
}

// verdict describes an exit that was not a success, for the one who is named.
func (e exit) verdict(who string, k *container) *record.Outcome {
	switch {
	case e.lost:
		return failure(api.EndNodeLost, "%s was lost with node %s.", who, k.Node)
	case e.recalled:
		return failure(api.EndFailed, "%s never reached node %s, and is placed again.", who, k.Node)
	case e.stoppedBy == api.StopMemory:
		return failure(api.EndMemoryLimit, "%s ran out of memory on node %s%s", who, k.Node, because(e.diagnostics))
	case e.code != nil:
		return failure(api.EndFailed, "%s exited with code %d on node %s.", who, *e.code, k.Node)
	case k.Started == 0:
		return failure(api.EndFailed, "%s did not start on node %s%s", who, k.Node, because(e.diagnostics))
	}
	return failure(api.EndUnknown, "%s ended on node %s without an exit code%s", who, k.Node, because(e.diagnostics))
}

func because(cause string) string {
	if cause == "" {
		return "."
	}
	return fmt.Sprintf(": %s", cause)
}
