package sim

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// node is a machine and its agent. Unlike the real agent it keeps no record of a
// container that is settled, so it would obey an order to launch that one again.
type node struct {
	w            *world
	name         string
	registration api.NodeRegistration
	cutUntil     int64

	containers []*container
	// session is that of the agent, which is nil while that is down or not registered.
	session *session
	life    int // rises whenever the agent stops
}

type session struct {
	number, sequence int64
	timer            int64 // the number of the one that counts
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
	acknowledged   phase
}

type phase int

const (
	ordered phase = iota
	running
	ended
)

func (k *container) phase() phase {
	switch {
	case k.ended >= 0:
		return ended
	case k.started >= 0:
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
		}}
		if i == 3 {
			n.registration.Label = label
		}
		w.nodes = append(w.nodes, n)
		n.restartAgent(w.between(0, 3*second))
	}
}

func (n *node) restartAgent(downMs int64) {
	n.life++
	n.session = nil
	life := n.life
	n.w.after(downMs, func() { n.register(life) })
}

func (n *node) register(life int) {
	if n.life != life {
		return
	}
	call(n.w, n, "register "+n.name, cluster.RegisterNode(n.name, n.registration, adviceMs), func(number int64, err error) {
		if n.life != life || err != nil {
			n.register(life)
			return
		}
		n.session = &session{number: number}
		n.poll(n.session, version{})
		n.report()
	})
}

// goesOn reports whether an answer leaves the session standing, and otherwise begins another.
func (n *node) goesOn(s *session, err error) bool {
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
		if !n.goesOn(s, err) {
			return
		}
		if err == nil {
			has = d.version
			n.obey(d)
		}
		n.poll(s, has)
	})
}

func (n *node) find(id api.ContainerID) *container {
	if i := slices.IndexFunc(n.containers, func(k *container) bool { return k.id == id }); i >= 0 {
		return n.containers[i]
	}
	return nil
}

func (n *node) obey(d delivery) {
	w := n.w
	for _, k := range n.containers {
		k.listed = false
	}
	for _, order := range d.orders {
		k := n.find(order.ID)
		isNew := k == nil
		if isNew {
			k = &container{id: order.ID, started: -1, ended: -1}
			n.containers = append(n.containers, k)
		}
		if k.listed, k.deadline = true, 0; order.Deadline != 0 {
			k.deadline = w.now + max(order.Deadline-d.sent, 0)
			w.after(k.deadline-w.now, func() { n.enforce(k) })
		}
		switch {
		case order.Stop:
			n.stop(k, api.StopOrdered)
		case !isNew:
		case order.Launch == nil:
			n.end(k, nil)
		case k.deadline == w.now:
			n.enforce(k)
		default:
			n.launch(k, order)
		}
	}
	for _, k := range n.containers {
		if !k.listed {
			n.stop(k, api.StopOrdered)
		}
	}
	n.retire()
}

func (n *node) retire() {
	n.containers = slices.DeleteFunc(n.containers, func(k *container) bool { return !k.listed && k.acknowledged == ended })
}

// The commands that a container can run. Any other is a master.
const (
	succeeds = "succeeds"
	isFlaky  = "is flaky"
	hangs    = "hangs"
)

func (n *node) launch(k *container, order cluster.Order) {
	w := n.w
	w.noteLaunch(n.name, order)
	k.started = w.now
	switch command := order.Launch.Command; command {
	case succeeds, isFlaky:
		code := 0
		if command == isFlaky {
			code = pick(w, 0, 1)
		}
		w.after(pick[int64](w, 0, 300, 2*second, 6*second), func() { n.end(k, &code) })
	case hangs:
	default:
		startMaster(n, k, command)
	}
	w.after(0, n.report)
}

func (n *node) enforce(k *container) {
	if k.deadline != 0 && k.deadline <= n.w.now && k.stoppedBy == "" && k.phase() != ended {
		n.w.timedOutOnNode[k.id.Attempt.App] = true
		n.stop(k, api.StopDeadline)
	}
}

func (n *node) stop(k *container, cause api.StopCause) {
	if k.phase() == ended || k.stoppedBy != "" {
		return
	}
	if k.stoppedBy = cause; k.phase() == ordered {
		n.end(k, nil)
		return
	}
	n.w.after(pick[int64](n.w, 0, 0, 2*second), func() { n.end(k, new(143)) })
}

func (n *node) end(k *container, code *int) {
	if k.phase() != ended {
		k.ended, k.code = n.w.now, code
		n.w.after(0, n.report)
	}
}

func (n *node) killProcesses() {
	for _, k := range n.containers {
		n.end(k, nil)
	}
}

// report sends a heartbeat with all that the server has not acknowledged.
func (n *node) report() {
	w, s := n.w, n.session
	if s == nil || s.inFlight {
		return
	}
	s.inFlight, s.sequence, s.timer = true, s.sequence+1, s.timer+1
	beat, told := api.NodeHeartbeat{Session: s.number, Sequence: s.sequence}, map[*container]phase{}
	for _, k := range n.containers {
		if k.phase() > k.acknowledged {
			beat.Containers, told[k] = append(beat.Containers, k.report(w.now)), k.phase()
		}
	}
	call(w, n, asJSON{n.name, beat}, cluster.NodeHeartbeat(n.name, beat, adviceMs), func(_ cluster.None, err error) {
		if !n.goesOn(s, err) {
			return
		}
		s.inFlight = false
		pause := int64(adviceMs)
		for _, k := range n.containers {
			if err == nil {
				k.acknowledged = max(k.acknowledged, told[k])
			}
			if err != nil || k.phase() > k.acknowledged {
				pause = 0
			}
		}
		n.retire()
		timer := s.timer
		w.after(pause, func() {
			if n.session == s && s.timer == timer {
				n.report()
			}
		})
	})
}

func (k *container) report(now int64) api.ContainerReport {
	r := api.ContainerReport{ID: k.id.String()}
	if k.started >= 0 {
		r.StartedAgoMs = new(now - k.started)
	}
	if k.phase() == ended {
		r.Ended, r.EndedAgoMs, r.ExitCode, r.StoppedBy = true, now-k.ended, k.code, k.stoppedBy
	}
	return r
}
