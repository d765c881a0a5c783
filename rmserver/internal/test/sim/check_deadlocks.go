package sim

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func underParent(a *storedApp) bool { return strings.HasPrefix(a.Queue, "root.p.") }

// amRoom is what some AMs leave of the nodes without a label, which is where all AMs and their workers run.
type amRoom struct {
	onNode      map[string]int64 // of each running node
	nodes       []api.Node
	underParent int64 // of the maximum of root.p
}

func (w *world) roomBeside(c *cluster.Cluster, counts func(*storedApp) bool) amRoom {
	room := amRoom{onNode: map[string]int64{}}
	for _, n := range w.nodes {
		if view, _ := c.Node(n.name); view.State == api.NodeRunning && len(view.Labels) == 0 {
			room.onNode[n.name] = nodeMB
			room.nodes = append(room.nodes, view)
		}
	}
	room.underParent = int64(len(room.onNode)) * nodeMB * 3 / 4
	if w.disk.conf.Properties[keyMaximum] == "" {
		room.underParent = 1 << 40
	}
	for a, ctr := range w.disk.liveContainers {
		if !ctr.Master || !counts(a) {
			continue
		}
		if _, running := room.onNode[ctr.Node]; running {
			room.onNode[ctr.Node] -= ctr.Size.MemoryMB
		}
		if underParent(a) {
			room.underParent -= ctr.Size.MemoryMB
		}
	}
	return room
}

func (r amRoom) fitsMaximum(a *storedApp, mb int64) bool {
	return !underParent(a) || mb <= r.underParent
}

// fits reports whether an application could have a container of that size.
func (r amRoom) fits(a *storedApp, mb int64) bool {
	return r.fitsMaximum(a, mb) && slices.ContainsFunc(r.nodes, func(n api.Node) bool { return takes(n, a) && mb <= r.onNode[n.ID] })
}

func only(a *storedApp) func(*storedApp) bool {
	return func(other *storedApp) bool { return other == a }
}

// checkReservations checks that no node is reserved for a worker that can never fit there beside its own AM.
func (w *world) checkReservations(c *cluster.Cluster, pending []demand) {
	for _, dem := range pending {
		if !dem.app.spec.Master || dem.waits.others == 0 {
			continue
		}
		room := w.roomBeside(c, only(dem.app))
		if !room.fits(dem.app, dem.firstMB) {
			w.tally["worker that cannot fit beside its AM"]++
		}
		for _, n := range w.nodes {
			// An AM's first ask is its smallest.
			fits := dem.firstMB <= room.onNode[n.name] && room.fitsMaximum(dem.app, dem.firstMB)
			if view, _ := c.Node(n.name); view.ReservedFor == dem.app.ID.String() && !fits {
				w.fail(Reservations, "node %s is reserved for %d MB of %v, whose AM leaves %+v", n.name, dem.firstMB, dem.app.ID, room)
			}
		}
	}
}

// newAMs returns the AMs that a batch, which is yet to be stored, admits. It returns none if the batch also
// changes the room that there is, since it does not say which came first.
func (w *world) newAMs(st *step) (admitted []record.Container) {
	b := &st.output.Records
	moves := slices.ContainsFunc(b.Apps, func(a record.App) bool {
		before := w.disk.apps[a.ID]
		return before != nil && before.Queue != a.Queue
	})
	if moves || st.resized || b.Conf != nil || len(b.Nodes) > 0 {
		return nil
	}
	for _, ctr := range b.Containers {
		if ctr.Master && ctr.Finished == 0 && w.disk.container(ctr.ID) == nil {
			admitted = append(admitted, ctr)
		}
	}
	return admitted
}

// checkAdmission checks that an AM which has joined others has left room for the smallest worker.
func (w *world) checkAdmission(c *cluster.Cluster, admitted []record.Container) {
	for _, am := range admitted {
		a := w.disk.apps[am.ID.Attempt.App]
		// An administrator's AM of the same batch may have come after a user's, with room on a node that takes only its workers.
		counts := func(other *storedApp) bool {
			isNew := slices.ContainsFunc(admitted, func(am record.Container) bool { return am.ID.Attempt.App == other.ID })
			return a.spec.Admin || !other.spec.Admin || !isNew
		}
		alone, all := w.roomBeside(c, only(a)), w.roomBeside(c, counts)
		if alone.fits(a, workerMB[0]) && !all.fits(a, workerMB[0]) {
			w.fail(Admission, "the AM of %v was admitted, and the AMs leave %+v\n%s", a.ID, all, w.describeLeftovers())
		}
	}
}

// blockedByOwnAM reports whether the next worker can never fit beside its AM, which is not about to be stopped.
func (s waitingApp) blockedByOwnAM() bool {
	a := s.app
	if !a.spec.Master || s.waits.others == 0 {
		return false
	}
	am := s.w.disk.container(api.ContainerID{Attempt: a.attemptID(), Seq: 1})
	return am.Stop == "" && !s.w.roomBeside(s.w.server.cluster, only(a)).fits(a, s.firstMB)
}

// confirmsDeadlock checks a diagnosis that blames AMs which wait themselves.
func (s waitingApp) confirmsDeadlock(d api.Diagnosis) bool {
	waits := func(a *storedApp) bool {
		return slices.ContainsFunc(s.w.waits.pending, func(dem demand) bool { return dem.app == a && dem.waits.others > 0 })
	}
	for _, blocker := range d.Blockers {
		id, _ := api.ParseAppID(blocker.ApplicationID)
		if a := s.w.disk.apps[id]; !a.spec.Master || !waits(a) {
			return false
		}
	}
	needed := s.firstMB
	if s.app.spec.Master && s.waits.am == 1 {
		needed *= 2 // with a worker
	}
	return len(d.Blockers) > 0 && !s.w.roomBeside(s.w.server.cluster, waits).fits(s.app, needed)
}

// confirmsNoRoom checks that a waiting AM, together with some worker, would not fit beside the other AMs.
func (s waitingApp) confirmsNoRoom(d api.Diagnosis) bool {
	if !s.app.spec.Master || s.waits.am == 0 || len(d.Blockers) == 0 {
		return false
	}
	room := s.w.roomBeside(s.w.server.cluster, func(*storedApp) bool { return true })
	worker := max(s.firstMB, s.largestDemand(func(a *storedApp) bool { return a.spec.Master }))
	user := &storedApp{spec: &record.Spec{}} // whose worker it may be
	return !room.fits(user, s.firstMB+worker) || room.underParent < s.firstMB+worker
}
