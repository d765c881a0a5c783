package sim

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// hadoopMaster is an AM that speaks Hadoop's protocols, as Hadoop's client library does: it sends the counts
// that it still wants when they change, repeats a call until it is answered, and acts on each reply once.
type hadoopMaster struct {
	*appMaster
	responseID int32
	wanted     [len(workerMB)]int
	changed    [len(workerMB)]bool
	host       string // that it prefers, if any
	releases   []api.ContainerID
	workers    map[api.ContainerID]int // the ask of each that has been granted, or endedWorker
}

const endedWorker = -1

func newHadoopMaster(m *appMaster) *hadoopMaster {
	h := &hadoopMaster{appMaster: m, host: pick(m.n.w, "", "", hostOf(0)), workers: map[api.ContainerID]int{}}
	for id, ask := range m.req.Asks {
		h.want(id, ask.Total)
	}
	return h
}

// hostOf puts two nodes on each host.
func hostOf(node int) string { return []string{"a.example", "b.example"}[node/2%2] }

func (h *hadoopMaster) want(ask, more int) {
	h.wanted[ask] += more
	h.changed[ask] = true
}

// callOverRPC repeats a call until it is answered. A copy of it may come late or twice,
// but not to another run of the server, since the connection ends with the server.
func callOverRPC[Reply any](h *hadoopMaster, what any, command cluster.Command[Reply], done func(Reply)) {
	w := h.n.w
	connected := w.server
	serve := func(s *server, answer func(Reply, error)) {
		if s == connected {
			submit(s, asJSON{h.attempt(), what}, command, answer)
		}
	}
	exchange(w, h.n, callTimeoutMs, serve, func(reply Reply, err error) {
		switch {
		case !h.survives(err):
		case errors.Is(err, errNoAnswer):
			callOverRPC(h, what, command, done)
		default:
			done(reply)
		}
	})
}

func (h *hadoopMaster) register() {
	command := cluster.RegisterHadoopMaster(h.attempt(), record.MasterAddress{})
	callOverRPC(h, "register", command, func(cluster.HadoopRegistration) { h.allocate() })
}

func (h *hadoopMaster) allocate() {
	w := h.n.w
	if !h.survives(nil) {
		return
	}
	if h.left == 0 {
		finish := cluster.FinishHadoopMaster(h.attempt(), api.Unregister{FinalStatus: api.StatusSucceeded}, "")
		callOverRPC(h, "finish", finish, func(cluster.None) {
			w.note("end of a Hadoop AM", h.attempt())
			w.after(w.between(0, 2*second), func() { h.n.end(h.own, new(0)) }) // it cleans up first
		})
		return
	}
	beat := cluster.HadoopHeartbeat{ResponseID: h.responseID, Rows: h.changedRows(), Releases: h.releases}
	h.releases = nil
	callOverRPC(h, beat, cluster.HadoopAllocate(h.attempt(), beat, adviceMs), func(reply cluster.HadoopReply) {
		if reply.ResponseID != h.responseID+1 {
			w.fail(Protocol, "%v sent the response id %d, and got %d", h.attempt(), h.responseID, reply.ResponseID)
		}
		h.responseID = reply.ResponseID
		for _, grant := range reply.Granted {
			h.take(grant)
		}
		for _, e := range reply.Events {
			if e.Kind == api.EventCompleted {
				h.workerEnded(e)
			}
		}
		w.after(amHeartbeatMs, h.allocate)
	})
}

func (h *hadoopMaster) changedRows() (rows []cluster.AskRow) {
	for id, mb := range workerMB {
		if !h.changed[id] {
			continue
		}
		h.changed[id] = false
		row := cluster.AskRow{RequestID: int64(id), Size: api.Size{MemoryMB: mb, VCores: 1}, Count: h.wanted[id]}
		rows = append(rows, row)
		if h.host != "" {
			row.Place = h.host
			rows = append(rows, row)
		}
	}
	return rows
}

func (h *hadoopMaster) take(grant cluster.Grant) {
	w, ask := h.n.w, int(grant.RequestID)
	if _, again := h.workers[grant.ID]; again || h.wanted[ask] == 0 || grant.Size.MemoryMB != workerMB[ask] {
		w.fail(Protocol, "%v wants %v and has had %v, and is granted %+v", h.attempt(), h.wanted, h.workers, grant)
	}
	h.workers[grant.ID] = ask
	h.want(ask, -1)
	switch {
	case w.chance(0.1):
		h.releases = append(h.releases, grant.ID)
	case w.chance(0.05):
		w.note("unused container", grant.ID)
	default:
		launch := record.Launch{Command: pick(w, succeeds, succeeds, succeeds, isFlaky), Hadoop: true}
		callOverRPC(h, []any{"start", grant.ID}, cluster.StartWorker(grant.ID, launch), func(cluster.None) {
			if w.chance(0.1) {
				callOverRPC(h, []any{"stop", grant.ID}, cluster.StopWorker(grant.ID), func(cluster.None) {})
			}
		})
	}
}

func (h *hadoopMaster) workerEnded(e cluster.Event) {
	id, _ := api.ParseContainerID(e.ContainerID)
	ask, granted := h.workers[id]
	if !granted || ask == endedWorker {
		h.n.w.fail(Protocol, "%v has had %v, and is told of the end of %v", h.attempt(), h.workers, id)
	}
	h.workers[id] = endedWorker
	if e.ExitStatus == 0 {
		h.left--
	} else {
		h.want(ask, 1)
	}
}
