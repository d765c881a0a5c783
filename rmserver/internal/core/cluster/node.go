package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// forgetLostAfter is how long a lost node stays in the list.
const forgetLostAfter = 7 * 24 * time.Hour

// maxDiagnostics bounds what a node can make the server store about one container.
const maxDiagnostics = 4096

type node struct {
	record.Node
	sched      *scheduler.Node
	containers []*container

	// These are not stored, so that an idle heartbeat writes nothing.
	sequence      int64
	lastHeartbeat int64 // 0 until the first since the server started
	liveness      livenessMonitor
	away          bool   // its agent does not collect its work
	healthReport  string // why it can take no containers, by its agent's account

	dirty, workDirty bool
}

func (n *node) state() api.NodeState {
	switch {
	case n.Draining && len(n.containers) > 0:
		return api.NodeDraining
	case n.Draining: // a drained node is expected to stop responding, so this comes before lost
		return api.NodeDrained
	case n.Lost != 0:
		return api.NodeLost
	case n.away || n.healthReport != "":
		return api.NodeAway
	}
	return api.NodeRunning
}

func (n *node) work() Work {
	w := Work{Node: n.Name, Identity: n.Identity, Session: n.Session, Lost: n.Lost != 0}
	w.Containers = make([]Order, 0, len(n.containers))
	for _, ctr := range n.containers {
		if !ctr.Ordered {
			continue
		}
		order := Order{
			ID: ctr.ID, Size: ctr.Size.Wire(), Instance: ctr.Instance, Master: ctr.Master, Stop: ctr.Stop != "",
			User: ctr.app.User, Admin: ctr.app.spec.Admin, Deadline: ctr.app.deadline, GraceMs: ctr.app.GraceMs,
			Submitted: ctr.app.Submitted, Submits: ctr.maySubmit(),
		}
		if ctr.Started == 0 && !order.Stop {
			order.Launch = cmp.Or(ctr.Launch, &ctr.app.spec.Launch)
		}
		w.Containers = append(w.Containers, order)
	}
	return w
}

// syncNode passes a change of the node's size, place or state on to the scheduler.
func (c *Cluster) syncNode(n *node) {
	unschedulable := n.state() != api.NodeRunning
	if unschedulable {
		c.unschedulable[n] = struct{}{}
	} else {
		delete(c.unschedulable, n)
	}
	c.hosts.update(n)
	n.sched = c.sched.SetNode(n.Name, scheduler.NodeSpec{
		Host: n.host(), Rack: n.Rack, Label: n.Label, Size: n.Size.Vector(), Unschedulable: unschedulable,
		Lacks: n.lacks(), IsolationProblem: n.isolationProblem(), IsolationPending: n.IsolationPending,
		AddressProblem: n.addressProblem(), JavaProblem: clip(cmp.Or(n.JavaProblem, "its agent has found none"), maxProblem),
	})
}

// RegisterNode adds a node, or registers a known one again, and returns its new session.
// advisedMs is the heartbeat interval that it will be advised.
func RegisterNode(name string, reg api.NodeRegistration, advisedMs int64) Command[int64] {
	return func(c *Cluster, now int64) (int64, error) {
		n := c.nodes[name]
		if n == nil {
			n = &node{Node: record.Node{Name: name}}
			c.nodes[name] = n
		} else if n.Identity != reg.Identity && n.Lost == 0 && (n.lastHeartbeat != 0 || len(n.containers) > 0) {
			return 0, refusal.Errorf(api.CodeConflict, refusal.NodeIdentity, "another agent has joined as %q", name)
		}
		n.Node = record.Node{
			Name: name, Identity: reg.Identity, Session: n.Session + 1, Draining: n.Draining,
			Size: record.SizeFromWire(reg.Size), Rack: cmp.Or(reg.Rack, api.DefaultRack), Label: reg.Label, Version: reg.Version,
			Isolation: string(reg.Isolation), IsolationProblem: reg.IsolationProblem, IsolationPending: reg.IsolationPending,
			Address: reg.Address, AddressProblem: reg.AddressProblem, JavaHome: reg.JavaHome, JavaProblem: reg.JavaProblem,
		}
		n.sequence, n.away, n.healthReport = 0, false, clip(reg.HealthReport, maxHealthReport)
		n.lastHeartbeat = now
		c.expectNodeHeartbeat(now, n, advisedMs)
		c.syncNode(n)
		c.saveNode(n)
		c.notifyNode(n)
		return n.Session, nil
	}
}

// NotRegistered is the refusal of a node that is not registered.
func NotRegistered(name string) error {
	return refusal.Errorf(api.CodeNotRegistered, refusal.None, "node %q is unknown or was declared lost; register it again", name)
}

// NodeHeartbeat applies a node's heartbeat, which the caller has validated. It ignores the report
// of a container that the node does not hold: that is a repeat, or the container was declared lost.
func NodeHeartbeat(name string, req api.NodeHeartbeat, advisedMs int64) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		n := c.nodes[name]
		switch {
		case n == nil || n.Lost != 0:
			return None{}, NotRegistered(name)
		case req.Session != n.Session:
			return None{}, refusal.Errorf(api.CodeStaleHeartbeat, refusal.NodeSession,
				"session %d of node %q is not the present one; register again", req.Session, name)
		case req.Sequence < n.sequence:
			return None{}, StaleHeartbeat(req.Sequence, n.sequence)
		}
		n.lastHeartbeat = now
		c.expectNodeHeartbeat(now, n, advisedMs)
		if req.Sequence == n.sequence {
			return None{}, nil
		}
		n.sequence = req.Sequence
		c.updateHealth(n, req)
		for _, report := range req.Containers {
			id, _ := api.ParseContainerID(report.ID)
			if ctr := c.container(id); ctr != nil && ctr.node == n && ctr.Ordered {
				c.applyReport(now, ctr, report)
			}
		}
		c.expire(now) // a start that is reported late may have used up its run time
		return None{}, nil
	}
}

func (c *Cluster) applyReport(now int64, ctr *container, r api.ContainerReport) {
	if r.StartedAgoMs != nil {
		c.containerStarted(now, ctr, now-*r.StartedAgoMs)
	}
	if r.Ended {
		c.containerEnded(now, ctr, exit{
			at: now - r.EndedAgoMs, code: r.ExitCode, stoppedBy: r.StoppedBy,
			nodeFault:   r.StoppedBy == api.StopNodeFault && !ctr.mayHaveRun(),
			diagnostics: clip(r.Diagnostics, maxDiagnostics),
		})
	}
}

// NodeAway stops placement on a node until it registers again, and ends the containers
// that are not among the orders which it may have collected. The caller must make sure
// that no other order reaches the node in this session.
//
// A container that a Hadoop AM has yet to start is kept. That AM calls the node until it is back, and
// would take a refusal for a failure of its task.
func NodeAway(name string, session int64, collected []Order) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		n := c.nodes[name]
		if n == nil || n.Session != session {
			return None{}, nil
		}
		n.away = true
		c.syncNode(n)
		undelivered := exit{at: now, undelivered: true, diagnostics: fmt.Sprintf("Node %s did not collect the launch.", name)}
		for _, ctr := range slices.Clone(n.containers) {
			wasCollected := slices.ContainsFunc(collected, func(o Order) bool { return o.ID == ctr.ID })
			if ctr.Finished == 0 && !ctr.mayHaveRun() && !wasCollected && !ctr.awaitsHadoopAM() {
				c.containerEnded(now, ctr, undelivered)
			}
		}
		return None{}, nil
	}
}

// SetNodeDraining stops or resumes placement on a node, and returns its state.
// What runs there is left to end by itself.
func SetNodeDraining(name string, draining bool) Command[api.NodeState] {
	return func(c *Cluster, _ int64) (api.NodeState, error) {
		n := c.nodes[name]
		if n == nil {
			return "", NoSuchNode(name)
		}
		if n.Draining != draining {
			n.Draining = draining
			c.syncNode(n)
			c.saveNode(n)
		}
		return n.state(), nil
	}
}

// ResizeNode changes what a node offers, until its agent registers again. What runs there
// goes on even if it no longer fits, unless mustFit makes that a refusal.
func ResizeNode(name string, size api.Size, mustFit bool) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		n := c.nodes[name]
		if n == nil {
			return None{}, NoSuchNode(name)
		}
		if used := n.sched.Used(); mustFit && !used.FitsIn(resource.FromSize(size)) {
			return None{}, refusal.Errorf(api.CodeUnsupported, refusal.Overcommit,
				"the containers on node %s hold %v, and rmserver kills none to make them fit", name, used)
		}
		n.Size = record.SizeFromWire(size)
		c.syncNode(n)
		c.saveNode(n)
		return None{}, nil
	}
}

// NoSuchNode is the refusal of a name that no node has.
func NoSuchNode(name string) error {
	return refusal.Errorf(api.CodeNotFound, refusal.UnknownNode, "no node is named %q", name)
}

func (c *Cluster) declareLost(now int64, n *node) {
	n.Lost = now
	c.syncNode(n)
	c.saveNode(n)
	c.notifyNode(n)
	c.nodeChecks.Set(n, now+forgetLostAfter.Milliseconds())
	lost := exit{at: now, lost: true, diagnostics: fmt.Sprintf("Node %s was declared lost.", n.Name)}
	for _, ctr := range slices.Clone(n.containers) {
		// The loss of an AM, earlier in this loop, may have ended other containers of its attempt.
		if ctr.Finished == 0 {
			c.containerEnded(now, ctr, lost) // fault point: end-lost-container
		}
	}
}

func (c *Cluster) forgetNode(n *node) {
	c.sched.RemoveNode(n.sched)
	delete(c.nodes, n.Name)
	delete(c.unschedulable, n)
	c.changes.batch.DeletedNodes = append(c.changes.batch.DeletedNodes, n.Name)
}
