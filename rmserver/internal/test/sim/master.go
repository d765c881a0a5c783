package sim

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// The commands of masters.
const (
	leads      = "leads"       // until its workers have succeeded
	dies       = "dies"        // at some moment
	goesSilent = "goes silent" // likewise
)

const masterBeatMs = 1500

// master is the process in an attempt's first container.
type master struct {
	n       *node
	own     *container
	silent  bool
	left    int // workers that have yet to succeed
	granted [len(workerMB)]int
	beat    api.Allocate // the next, which holds all that was not acknowledged
}

// workerMB is the size of each ask.
var workerMB = [...]int64{512, 1024}

func startMaster(n *node, own *container, command string) {
	w, m := n.w, &master{n: n, own: own}
	for id, mb := range workerMB {
		ask := api.Ask{ID: int64(id), Total: pick(w, 0, 1, 3), Size: api.Size{MemoryMB: mb, VCores: 1}}
		m.left, m.beat.Asks = m.left+ask.Total, append(m.beat.Asks, ask)
	}
	switch command {
	case dies:
		w.after(w.between(0, 6*second), func() { n.end(own, new(1)) })
	case goesSilent:
		w.after(w.between(0, 6*second), func() { m.silent = true })
	}
	m.register()
}

func (m *master) attempt() api.AttemptID { return m.own.id.Attempt }

// goesOn reports whether the master is alive after an answer.
func (m *master) goesOn(err error) bool {
	switch code := api.CodeOf(err); {
	case m.own.phase() == ended || m.silent:
		return false
	case code == api.CodeAttemptOver:
		m.n.end(m.own, new(1))
		return false
	case code != "":
		m.n.w.fail(Protocol, "the master of %v was refused: %v", m.attempt(), err)
	}
	return true
}

func (m *master) register() {
	call(m.n.w, m.n, asJSON{m.attempt(), "register"}, cluster.RegisterMaster(m.attempt(), adviceMs), func(_ cluster.MasterReply, err error) {
		switch {
		case !m.goesOn(err):
		case err != nil:
			m.register()
		default:
			m.allocate()
		}
	})
}

func (m *master) allocate() {
	w := m.n.w
	if !m.goesOn(nil) {
		return
	}
	if m.left == 0 {
		m.unregister()
		return
	}
	m.beat.Sequence++
	beat := m.beat
	beat.Asks = append([]api.Ask(nil), beat.Asks...)
	call(w, m.n, asJSON{m.attempt(), beat}, cluster.Allocate(m.attempt(), beat, adviceMs), func(reply cluster.MasterReply, err error) {
		if !m.goesOn(err) {
			return
		}
		pause := int64(0)
		if err == nil {
			m.beat.Launches, m.beat.Releases = nil, nil
			if m.takeIn(reply.Events); len(m.beat.Launches) == 0 {
				pause = masterBeatMs
			}
		}
		w.after(pause, m.allocate)
	})
}

func (m *master) takeIn(events []cluster.Event) {
	w := m.n.w
	for _, e := range cluster.EventsAfter(events, m.beat.Seen) {
		m.beat.Seen = e.Number
		switch ask := &m.beat.Asks[e.AskID]; {
		case e.Kind == api.EventCompleted && e.ExitStatus == 0:
			m.left--
		case e.Kind == api.EventCompleted:
			ask.Total++
		case e.Kind == api.EventAllocated:
			if m.granted[e.AskID]++; m.granted[e.AskID] > ask.Total {
				w.fail(Protocol, "%v was granted %d containers of the %d that it asked for", m.attempt(), m.granted[e.AskID], ask.Total)
			}
			if w.chance(0.1) {
				m.beat.Releases = append(m.beat.Releases, e.ContainerID)
			} else {
				launch := api.Launch{Commands: api.Commands{Command: pick(w, succeeds, succeeds, succeeds, isFlaky)}}
				m.beat.Launches = append(m.beat.Launches, api.ContainerLaunch{ContainerID: e.ContainerID, Launch: launch})
			}
		}
	}
}

func (m *master) unregister() {
	command := cluster.UnregisterMaster(m.attempt(), api.Unregister{FinalStatus: api.StatusSucceeded})
	call(m.n.w, m.n, asJSON{m.attempt(), "unregister"}, command, func(_ cluster.None, err error) {
		switch {
		case !m.goesOn(err):
		case errors.Is(err, errNoAnswer):
			m.unregister()
		default:
			m.n.end(m.own, new(0))
		}
	})
}
