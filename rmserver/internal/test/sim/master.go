package sim

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The commands of AMs.
const (
	amSucceeds = "AM succeeds"  // once its workers have
	amCrashes  = "AM crashes"   // at some time
	amHangs    = "AM hangs"     // at some time
	amIsGreedy = "AM is greedy" // asks for a whole node, which fits only where no AM is
)

const amHeartbeatMs = 1500

// appMaster is the process in an attempt's first container.
type appMaster struct {
	n       *node
	own     *container
	hung    bool
	left    int // workers that have yet to succeed
	granted [len(workerMB)]int
	req     api.Allocate // the next, which holds all that was not acknowledged
}

// workerMB is the size of each ask.
var workerMB = [...]int64{512, 1024, nodeMB}

func startAM(n *node, own *container, launch *record.Launch) {
	w, m := n.w, &appMaster{n: n, own: own}
	for id, mb := range workerMB {
		ask := api.Ask{ID: int64(id), Size: api.Size{MemoryMB: mb, VCores: 1}}
		switch greedy := launch.Command == amIsGreedy; {
		case greedy && mb == nodeMB:
			ask.Total = pick(w, 1, 2)
		case !greedy && mb < nodeMB:
			ask.Total = pick(w, 0, 1, 3)
		}
		m.left += ask.Total
		m.req.Asks = append(m.req.Asks, ask)
	}
	switch launch.Command {
	case amCrashes:
		w.after(w.between(0, 6*second), func() { n.end(own, new(1)) })
	case amHangs:
		w.after(w.between(0, 6*second), func() { m.hung = true })
	}
	if launch.Hadoop {
		newHadoopMaster(m).register()
	} else {
		m.register()
	}
}

func (m *appMaster) attempt() api.AttemptID { return m.own.id.Attempt }

// survives reports whether the AM is alive after an answer.
func (m *appMaster) survives(err error) bool {
	switch code := api.CodeOf(err); {
	case m.own.phase() == ended || m.hung:
		return false
	case code == api.CodeAttemptOver:
		m.n.end(m.own, new(1))
		return false
	case code != "":
		m.n.w.fail(Protocol, "the AM of %v was refused: %v", m.attempt(), err)
	}
	return true
}

func (m *appMaster) register() {
	command := cluster.RegisterMaster(m.attempt(), adviceMs)
	call(m.n.w, m.n, asJSON{m.attempt(), "register"}, command, func(_ cluster.MasterReply, err error) {
		switch {
		case !m.survives(err):
		case err != nil:
			m.register()
		default:
			m.allocate()
		}
	})
}

func (m *appMaster) allocate() {
	w := m.n.w
	if !m.survives(nil) {
		return
	}
	if m.left == 0 {
		m.unregister()
		return
	}
	m.req.Sequence++
	req := m.req
	req.Asks = append([]api.Ask(nil), req.Asks...)
	allocate := cluster.Allocate(m.attempt(), req, cluster.LaunchRecords(req), adviceMs)
	call(w, m.n, asJSON{m.attempt(), req}, allocate, func(reply cluster.MasterReply, err error) {
		if !m.survives(err) {
			return
		}
		pause := int64(0)
		if err == nil {
			m.req.Launches, m.req.Releases = nil, nil
			m.handleEvents(reply.Events)
			if len(m.req.Launches) == 0 {
				pause = amHeartbeatMs
			}
		}
		w.after(pause, m.allocate)
	})
}

func (m *appMaster) handleEvents(events []cluster.Event) {
	w := m.n.w
	for _, e := range cluster.EventsAfter(events, m.req.Seen) {
		m.req.Seen = e.Number
		switch ask := &m.req.Asks[e.AskID]; {
		case e.Kind == api.EventCompleted && e.ExitStatus == 0:
			m.left--
		case e.Kind == api.EventCompleted:
			ask.Total++
		case e.Kind == api.EventAllocated:
			m.granted[e.AskID]++
			if m.granted[e.AskID] > ask.Total {
				w.fail(Protocol, "%v was granted %d containers of the %d that it asked for", m.attempt(), m.granted[e.AskID], ask.Total)
			}
			if w.chance(0.1) {
				m.req.Releases = append(m.req.Releases, e.ContainerID)
			} else {
				launch := api.Launch{Commands: api.Commands{Command: pick(w, succeeds, succeeds, succeeds, isFlaky)}}
				m.req.Launches = append(m.req.Launches, api.ContainerLaunch{ContainerID: e.ContainerID, Launch: launch})
			}
		}
	}
}

func (m *appMaster) unregister() {
	command := cluster.UnregisterMaster(m.attempt(), api.Unregister{FinalStatus: api.StatusSucceeded})
	call(m.n.w, m.n, asJSON{m.attempt(), "unregister"}, command, func(_ cluster.None, err error) {
		switch {
		case !m.survives(err):
		case errors.Is(err, errNoAnswer):
			m.unregister()
		default:
			m.n.end(m.own, new(0))
		}
	})
}
