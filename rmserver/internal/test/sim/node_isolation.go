package sim

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// drawIsolation may leave a node without isolation, until its agent is upgraded.
func (n *node) drawIsolation() {
	w := n.w
	n.registration.Isolation = pick(w, api.IsolationOn, api.IsolationOn, api.IsolationWaived, api.IsolationNone)
	if n.registration.Isolation != api.IsolationNone {
		return
	}
	upgrade := func() {
		w.note("agent upgrade", n.name)
		n.registration.Isolation = api.IsolationOn
		n.restartAgent(10)
	}
	w.after(w.between(faultsEndMs/2, faultsEndMs), upgrade)
	w.afterFaults(upgrade) // since a late copy of an earlier registration can undo the first
}

// takes reports whether a node may run an application.
func takes(n api.Node, a *storedApp) bool { return a.spec.Admin || n.Isolation != api.IsolationNone }

// checkIsolation checks that a batch, which is yet to be stored, gives no user's container to a node without isolation.
func (w *world) checkIsolation(b *record.Batch) {
	isolates := map[string]bool{}
	for _, n := range b.Nodes {
		isolates[n.Name] = true // it may have done so at any point of the batch
	}
	admin := map[api.AppID]bool{}
	for _, spec := range b.Specs {
		admin[spec.ID] = spec.Admin
	}
	for _, ctr := range b.Containers {
		if w.disk.container(ctr.ID) != nil || isolates[ctr.Node] || w.disk.nodes[ctr.Node].Isolation != "" {
			continue
		}
		id := ctr.ID.Attempt.App
		if a := w.disk.apps[id]; !admin[id] && (a == nil || !a.spec.Admin) {
			w.fail(Launches, "%v is a user's, and goes to node %s, which does not isolate", ctr.ID, ctr.Node)
		}
		w.note("administrator's container without isolation", ctr.ID)
	}
}
