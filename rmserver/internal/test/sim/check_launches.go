package sim

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// launches is every process that any node has started, and every run of a schedule.
type launches struct {
	nodeOf         map[api.ContainerID]string
	byInstance     map[instance][]api.ContainerID
	scheduledTimes map[string]bool
}

type instance struct {
	app    api.AppID
	number int
}

func newLaunches() launches {
	return launches{map[api.ContainerID]string{}, map[instance][]api.ContainerID{}, map[string]bool{}}
}

func (w *world) noteSubmission(spec *record.Spec) {
	if w.disk.apps[spec.ID] != nil {
		w.fail(Launches, "%v is accepted a second time", spec.ID)
	}
	if at := spec.Launch.Environment[api.EnvScheduledTime]; at != "" {
		if w.launches.scheduledTimes[at] {
			w.fail(Launches, "the schedule fires a second time for %s", at)
		}
		w.launches.scheduledTimes[at] = true
		w.note("scheduled run", spec.ID)
	}
}

// noteLaunch checks that a container starts once, and only after its commit. An instance
// of a plain command runs again only if it was preempted, or was lost and has an attempt left.
func (w *world) noteLaunch(node string, order cluster.Order) {
	l, id := &w.launches, order.ID
	w.note("launch", id, node)
	if earlier, again := l.nodeOf[id]; again {
		w.fail(Launches, "%v is launched on %s, and was before on %s", id, node, earlier)
	}
	l.nodeOf[id] = node
	if ctr := w.disk.container(id); ctr == nil || ctr.Node != node {
		w.fail(Launches, "%v is launched on %s, and is stored as %+v", id, node, ctr)
	}
	if order.Instance == 0 {
		return
	}
	which, counted := instance{id.Attempt.App, order.Instance}, 0
	l.byInstance[which] = append(l.byInstance[which], id)
	for _, run := range l.byInstance[which] {
		ctr := w.disk.container(run)
		if endedByItself(ctr) && run.Compare(id) < 0 {
			w.fail(Launches, "%v runs instance %d, which has ended with the status %d in %v", id, order.Instance, ctr.ExitStatus, run)
		}
		if ctr.ExitStatus == api.ExitAborted && run.Attempt.Seq < id.Attempt.Seq {
			w.note("rerun of a lost instance", id)
		}
		if ctr.Stop != record.StopPreempted {
			counted++
		}
	}
	if allowed := w.disk.apps[which.app].spec.MaxAttempts; counted > allowed {
		w.fail(Launches, "instance %d has run in %v, with %d attempts allowed", order.Instance, l.byInstance[which], allowed)
	}
}

// endedByItself reports whether the server knows that an instance has succeeded or failed.
func endedByItself(ctr *record.Container) bool {
	if ctr.ExitStatus == api.ExitAborted {
		return ctr.Diagnostics == failedFetchDiagnostics
	}
	return ctr.Finished != 0 && ctr.ExitStatus != api.ExitPreempted
}
