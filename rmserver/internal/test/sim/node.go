package sim

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// node is a machine and its agent. Unlike the real agent it keeps no record of a
// container that has ended, so it would obey an order to launch that one again.
type node struct {
	w            *world
	name         string
	registration api.NodeRegistration
	cutUntil     int64

	fullUntil       int64 // of its disk
	noticesFullDisk bool

	containers []*container
	// session is that of the agent, which is nil while that is down or not registered.
	session    *session
	generation int // rises whenever the agent stops
}

type session struct {
	number, sequence int64
	timer            int64 // only the timer with this number is still set
	inFlight         bool
}

// container is one process, or the order for one.
type container struct {
	id       api.ContainerID
	listed   bool  // in the latest work
	deadline int64 // by the true clock; 0 for none

	started, ended int64 // -1 until then
	code           *int
	stoppedBy      api.StopCause
	diagnostics    string
	acknowledged   phase
}

type phase int

const (
	ordered phase = iota
	running
	ended
)

func (ctr *container) phase() phase {
	switch {
	case ctr.ended >= 0:
		return ended
	case ctr.started >= 0:
		return running
	}
	return ordered
}

const (
	nodeMB = 4096
	label  = "gpu"
)

func (w *world) addNodes() {
	for i, name := range []string{"n1", "n2", "n3", "gpu1"}[:pick(w, 1, 2, 3, 4)] {
		n := &node{w: w, name: name, registration: api.NodeRegistration{
			Identity: name, Size: api.Size{MemoryMB: nodeMB, VCores: 8}, Rack: pick(w, "/r1", "/r2"),
			Address: fmt.Sprintf("%s:%d", hostOf(i), 8041+i),
		}}
		if i == 3 {
			n.registration.Label = label
		}
		n.drawIsolation()
		w.nodes = append(w.nodes, n)
		n.restartAgent(w.between(0, 3*second))
	}
}

func (n *node) restartAgent(downMs int64) {
	n.generation++
	n.session = nil
	generation := n.generation
	n.w.after(downMs, func() { n.register(generation) })
}

func (n *node) register(generation int) {
	if n.generation != generation {
		return
	}
	call(n.w, n, "register "+n.name, cluster.RegisterNode(n.name, n.registration, adviceMs), func(number int64, err error) {
		if n.generation != generation || err != nil {
			n.register(generation)
			return
		}
		n.session = &session{number: number}
		n.poll(n.session, version{})
		n.report()
	})
}

// survives reports whether the session goes on after an answer. If the server has ended it, another begins.
func (n *node) survives(s *session, err error) bool {
	switch code := api.CodeOf(err); {
	case n.session != s:
		return false
	case code == api.CodeNotRegistered, code == api.CodeStaleHeartbeat:
		n.restartAgent(10)
		return false
	case code != "":
		n.w.fail(Protocol, "node %s was refused: %v", n.name, err)
	}
	return true
}

func (n *node) poll(s *session, has version) {
	serve := func(s *server, answer func(delivery, error)) { s.poll(n.name, has, answer) }
	exchange(n.w, n, longPollMs+callTimeoutMs, serve, func(d delivery, err error) {
		if !n.survives(s, err) {
			return
		}
		if err == nil {
			has = d.version
			n.applyOrders(d)
		}
		n.poll(s, has)
	})
}

func (n *node) find(id api.ContainerID) *container {
	if i := slices.IndexFunc(n.containers, func(ctr *container) bool { return ctr.id == id }); i >= 0 {
		return n.containers[i]
	}
	return nil
}

func (n *node) applyOrders(d delivery) {
	w := n.w
	for _, ctr := range n.containers {
		ctr.listed = false
	}
	for _, order := range d.orders {
		ctr := n.find(order.ID)
		isNew := ctr == nil
		if isNew {
			ctr = &container{id: order.ID, started: -1, ended: -1}
			n.containers = append(n.containers, ctr)
		}
		ctr.listed, ctr.deadline = true, 0
		if order.Deadline != 0 {
			ctr.deadline = w.now + max(order.Deadline-d.sent, 0)
			w.after(ctr.deadline-w.now, func() { n.enforce(ctr) })
		}
		switch {
		case order.Stop:
			n.stop(ctr, api.StopOrdered)
		case !isNew:
		case order.Launch == nil:
			n.end(ctr, nil)
		case ctr.deadline == w.now:
			n.enforce(ctr)
		case n.diskIsFull():
			n.refuseLaunch(ctr)
		default:
			n.launch(ctr, order)
		}
	}
	for _, ctr := range n.containers {
		if !ctr.listed {
			n.stop(ctr, api.StopOrdered)
		}
	}
	n.forgetEnded()
}

func (n *node) forgetEnded() {
	n.containers = slices.DeleteFunc(n.containers, func(ctr *container) bool { return !ctr.listed && ctr.acknowledged == ended })
}

// The commands that a container can run. Any other is an AM.
const (
	succeeds = "succeeds"
	isFlaky  = "is flaky"
	hangs    = "hangs"
)

const failedFetchDiagnostics = "A local resource is missing."

func (n *node) launch(ctr *container, order cluster.Order) {
	w := n.w
	w.noteLaunch(n.name, order)
	command := order.Launch.Command
	if command == isFlaky && w.chance(0.1) {
		w.note("failed fetch", ctr.id)
		ctr.diagnostics = failedFetchDiagnostics
		n.end(ctr, nil)
		return
	}
	ctr.started = w.now
	switch command {
	case succeeds, isFlaky:
		w.after(pick[int64](w, 0, 300, 2*second, 6*second), func() { n.exit(ctr, command == isFlaky && w.chance(0.5)) })
	case hangs:
	default:
		startAM(n, ctr, order.Launch)
	}
	w.after(0, n.report)
}

// exit ends a command with the code 0, or in one of the ways in which it can fail by itself.
func (n *node) exit(ctr *container, fails bool) {
	if !fails {
		n.end(ctr, new(0))
		return
	}
	if ctr.phase() != ended && ctr.stoppedBy == "" {
		ctr.stoppedBy = pick(n.w, "", "", api.StopMemory, api.StopDisk)
	}
	n.end(ctr, new(1))
}

func (n *node) enforce(ctr *container) {
	if ctr.deadline != 0 && ctr.deadline <= n.w.now && ctr.stoppedBy == "" && ctr.phase() != ended {
		n.w.timedOutOnNode[ctr.id.Attempt.App] = true
		n.stop(ctr, api.StopDeadline)
	}
}

func (n *node) stop(ctr *container, cause api.StopCause) {
	if ctr.phase() == ended || ctr.stoppedBy != "" {
		return
	}
	ctr.stoppedBy = cause
	if ctr.phase() == ordered {
		n.end(ctr, nil)
		return
	}
	n.w.after(pick[int64](n.w, 0, 0, 2*second), func() { n.end(ctr, new(143)) })
}

func (n *node) end(ctr *container, code *int) {
	if ctr.phase() != ended {
		ctr.ended, ctr.code = n.w.now, code
		n.w.after(0, n.report)
	}
}

func (n *node) killProcesses() {
	for _, ctr := range n.containers {
		n.end(ctr, nil)
	}
}

// report sends a heartbeat with all that the server has not acknowledged.
func (n *node) report() {
	w, s := n.w, n.session
	if s == nil || s.inFlight {
		return
	}
	s.inFlight = true
	s.sequence++
	s.timer++
	req, reported := api.NodeHeartbeat{Session: s.number, Sequence: s.sequence}, map[*container]phase{}
	req.HealthReport = n.healthReport()
	for _, ctr := range n.containers {
		if ctr.phase() > ctr.acknowledged {
			req.Containers = append(req.Containers, ctr.report(w.now))
			reported[ctr] = ctr.phase()
		}
	}
	call(w, n, asJSON{n.name, req}, cluster.NodeHeartbeat(n.name, req, adviceMs), func(_ cluster.None, err error) {
		if !n.survives(s, err) {
			return
		}
		s.inFlight = false
		pause := int64(adviceMs)
		for _, ctr := range n.containers {
			if err == nil {
				ctr.acknowledged = max(ctr.acknowledged, reported[ctr])
			}
			if err != nil || ctr.phase() > ctr.acknowledged {
				pause = 0
			}
		}
		n.forgetEnded()
		timer := s.timer
		w.after(pause, func() {
			if n.session == s && s.timer == timer {
				n.report()
			}
		})
	})
}

func (ctr *container) report(now int64) api.ContainerReport {
	r := api.ContainerReport{ID: ctr.id.String()}
	if ctr.started >= 0 {
		r.StartedAgoMs = new(now - ctr.started)
	}
	if ctr.phase() == ended {
		r.Ended, r.EndedAgoMs, r.ExitCode, r.StoppedBy = true, now-ctr.ended, ctr.code, ctr.stoppedBy
		r.Diagnostics = ctr.diagnostics
	}
	if r.StoppedBy == api.StopNodeFault {
		r.Diagnostics = nodeFaultDiagnostics
	}
	return r
}
