package sim

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// nodeFaultDiagnostics marks a container that its node could not start.
const nodeFaultDiagnostics = "The disk is full."

// fillDisk keeps a node from starting containers for a while. Its agent may never notice, except through a launch.
func (w *world) fillDisk() {
	n := pick(w, w.nodes...)
	w.note("full disk", n.name)
	n.fullUntil = min(w.now+pick[int64](w, 300, 3*second, 20*second), faultsEndMs)
	n.noticesFullDisk = pick(w, true, false)
	n.report()
}

func (n *node) diskIsFull() bool { return n.w.now < n.fullUntil }

func (n *node) healthReport() string {
	if n.diskIsFull() && n.noticesFullDisk {
		return "It is short of disk"
	}
	return ""
}

// refuseLaunch ends a container that has not started, through no fault of its application.
func (n *node) refuseLaunch(ctr *container) {
	n.w.note("node fault", ctr.id)
	n.stop(ctr, api.StopNodeFault)
}
