package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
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
	sequence int64
	heard    int64 // 0 until it is heard from after a start of the server
	silence  silence
	away     bool // nobody collects its work

	dirty, workDirty bool
}

func (n *node) state() api.NodeState {
	switch {
	case n.Draining && len(n.containers) > 0:
		return api.NodeDraining
	case n.Draining: // for which going silent is the expected thing
		return api.NodeDrained
	case n.Lost != 0:
		return api.NodeLost
	case n.away:
		return api.NodeAway
	}
	return api.NodeRunning
}

func (n *node) work() Work {
	w := Work{Node: n.Name, Identity: n.Identity, Session: n.Session, Gone: n.Lost != 0, Containers: make([]Order, 0, len(n.containers))}
	for _, k := range n.containers {
		if !k.Ordered {
			continue
		}
		order := Order{
			ID: k.ID, Size: api.Size(k.Size), Instance: k.Instance, Master: k.Master, Stop: k.Stop != "",
			Deadline: k.app.deadline, GraceMs: k.app.GraceMs,
		}
		if k.Started == 0 && !order.Stop {
			order.Launch = cmp.Or(k.Launch, &k.app.spec.Launch)
		}
		w.Containers = append(w.Containers, order)
	}
	return w
}

// offer tells the scheduler how the node stands.
func (c *Cluster) offer(n *node) {
	closed := n.state() != api.NodeRunning
	if delete(c.closed, n); closed {
		c.closed[n] = struct{}{}
	}
	n.sched = c.sched.SetNode(n.Name, scheduler.NodeSpec{Rack: n.Rack, Label: n.Label, Size: api.Size(n.Size), Closed: closed})
}

func (c *Cluster) heardFrom(now int64, n *node, advisedMs int64) {
	n.heard = now
	c.nodeSilence.Set(n, n.silence.heard(now, advisedMs, c.opts.NodeTimeout))
}

// RegisterNode joins a node, or takes it back, and returns its new session.
// advisedMs is how long it will be told to wait.
func RegisterNode(name string, reg api.NodeRegistration, advisedMs int64) Command[int64] {
	return func(c *Cluster, now int64) (int64, error) {
		n := c.nodes[name]
		if n == nil {
			n = &node{Node: record.Node{Name: name}}
			c.nodes[name] = n
		} else if n.Identity != reg.Identity && n.Lost == 0 && (n.heard != 0 || len(n.containers) > 0) {
			return 0, api.Errorf(api.CodeConflict, "identity",
				"another agent has joined as %q; choose another --name, or wait until that node is declared lost", name)
		}
		n.Node = record.Node{
			Name: name, Identity: reg.Identity, Session: n.Session + 1, Draining: n.Draining,
			Size: record.Size(reg.Size), Rack: cmp.Or(reg.Rack, api.DefaultRack), Label: reg.Label, Version: reg.Version,
		}
		n.sequence, n.away = 0, false
		c.heardFrom(now, n, advisedMs)
		c.offer(n)
		c.saveNode(n)
		c.tellNode(n)
		return n.Session, nil
	}
}

// NotRegistered is the refusal of a node that the server does not count as joined.
func NotRegistered(name string) error {
	return api.Errorf(api.CodeNotRegistered, "", "node %q is unknown or was declared lost; register it again", name)
}

// NodeHeartbeat takes in a node's report, which must be valid by itself. It ignores
// news of a container that is not the node's: that is a repeat, or was written off.
func NodeHeartbeat(name string, beat api.NodeHeartbeat, advisedMs int64) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		n := c.nodes[name]
		switch {
		case n == nil || n.Lost != 0:
			return None{}, NotRegistered(name)
		case beat.Session != n.Session:
			return None{}, api.Errorf(api.CodeStaleHeartbeat, "session",
				"session %d of node %q is not the present one; register again", beat.Session, name)
		case beat.Sequence < n.sequence:
			return None{}, StaleHeartbeat(beat.Sequence, n.sequence)
		}
		c.heardFrom(now, n, advisedMs)
		if beat.Sequence == n.sequence {
			return None{}, nil
		}
		n.sequence = beat.Sequence
		for _, report := range beat.Containers {
			id, _ := api.ParseContainerID(report.ID)
			if k := c.container(id); k != nil && k.node == n && k.Ordered {
				c.takeReport(now, k, report)
			}
		}
		c.expire(now) // a start that is reported late may have used up its run time
		return None{}, nil
	}
}

func (c *Cluster) takeReport(now int64, k *container, r api.ContainerReport) {
	if r.StartedAgoMs != nil {
		c.containerStarted(now, k, now-*r.StartedAgoMs)
	}
	if r.Ended {
		c.containerEnded(now, k, exit{
			at: now - r.EndedAgoMs, code: r.ExitCode, stoppedBy: r.StoppedBy,
			diagnostics: r.Diagnostics[:min(len(r.Diagnostics), maxDiagnostics)],
		})
	}
}

// NodeAway stops placement on a node until it registers again, and takes back what
// is not among the orders that it may have collected. Its caller must see to it
// that no other order reaches the node in this session.
func NodeAway(name string, session int64, collected []Order) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		n := c.nodes[name]
		if n == nil || n.Session != session {
			return None{}, nil
		}
		n.away = true
		c.offer(n)
		recalled := exit{at: now, recalled: true, diagnostics: fmt.Sprintf("Node %s did not collect the launch.", name)}
		for _, k := range slices.Clone(n.containers) {
			runs := k.Started != 0 || k.Master && k.app.attempt().Registered
			if k.Finished == 0 && !runs && !slices.ContainsFunc(collected, func(o Order) bool { return o.ID == k.ID }) {
				c.containerEnded(now, k, recalled)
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
			c.offer(n)
			c.saveNode(n)
		}
		return n.state(), nil
	}
}

// NoSuchNode is the refusal of a name that no node has.
func NoSuchNode(name string) error {
	return api.Errorf(api.CodeNotFound, "nodeId", "no node is named %q; GET %s/nodes lists them", name, api.BasePath)
}

func (c *Cluster) nodeSilent(now int64, n *node) {
	if n.Lost != 0 {
		c.sched.RemoveNode(n.sched)
		delete(c.nodes, n.Name)
		delete(c.closed, n)
		c.changes.batch.GoneNodes = append(c.changes.batch.GoneNodes, n.Name)
		return
	}
	if at, again := n.silence.lapsed(now, c.opts.NodeTimeout); again {
		c.nodeSilence.Set(n, at)
		return
	}
	n.Lost = now
	c.offer(n)
	c.saveNode(n)
	c.tellNode(n)
	c.nodeSilence.Set(n, now+forgetLostAfter.Milliseconds())
	lost := exit{at: now, lost: true, diagnostics: fmt.Sprintf("Node %s was declared lost.", n.Name)}
	for _, k := range slices.Clone(n.containers) {
		if k.Finished == 0 { // or it went with its master
			c.containerEnded(now, k, lost)
		}
	}
}
