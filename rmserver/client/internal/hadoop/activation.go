package hadoop

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// A leaf gives containers only to the applications that it has activated, which it does while their masters
// fit into its AM limits. An application that is moved keeps its containers, but must be activated again.

// master returns the size of the application's ApplicationMaster, placed or not. It is zero in a report without its usage.
func (a *appReport) master() api.Size {
	var size api.Size
	for _, p := range a.Usage.Partitions {
		if p.AMUsed.MemoryMB > size.MemoryMB {
			size = p.AMUsed
		}
	}
	return size
}

// isHeldByAMLimit reads the diagnostics, in which Hadoop says so only until the master is placed.
func isHeldByAMLimit(a appReport) bool {
	return strings.Contains(a.Diagnostics, "AM resource limit exceeded")
}

// byActivation is for an application that holds its master, and that a pass has left out. Hadoop does not
// say which applications are not activated, only how many of each user's, so this looks for one that nothing else explains.
func (d *diagnoser) byActivation() bool {
	explained := d.count(func(a appReport) bool { return a.Queue == d.Queue && a.User == d.app.User && isHeldByAMLimit(a) })
	if d.app.RunningContainers <= 0 || d.leaf.user(d.app.User).NotActivated <= explained {
		return false
	}
	d.ask = resourceRequest{Size: d.app.master(), Label: d.app.AMNodeLabel} // what has to fit
	d.Reason, d.Setting = api.ReasonAMLimit, d.leaf.key(queueconf.ForLabel(d.ask.Label, queueconf.KeyAMPercent))
	d.Message = fmt.Sprintf("The ApplicationMaster holds %d MB, for which the AM limit of queue %s, or of user %q in it, has no room. "+
		"That can follow a move, and the application gets no more containers until there is room.",
		d.ask.Size.MemoryMB, d.Queue, d.app.User)
	d.blockedBy(func(a appReport) bool { return a.Queue == d.Queue && a.ID != d.app.ID })
	return true
}

// placedMastersMB sums the masters that other applications hold in the leaf, activated or not, of those that count.
func (d *diagnoser) placedMastersMB(counts func(appReport) bool) (mb int64) {
	for _, a := range d.live {
		if a.ID != d.app.ID && a.Queue == d.Queue && a.RunningContainers > 0 && a.AMNodeLabel == d.ask.Label && counts(a) {
			mb += a.master().MemoryMB
		}
	}
	return mb
}
