package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// checkChanges looks at a batch before it is stored. What has finished must not change.
func (w *world) checkChanges(now int64, b *record.Batch) {
	for _, spec := range b.Specs {
		w.noteSubmission(spec)
	}
	for i := range b.Containers {
		after := &b.Containers[i]
		before := w.disk.container(after.ID)
		if before != nil && (before.Finished != 0 || before.Node != after.Node || before.Allocated != after.Allocated) {
			w.fail(Launches, "%v was %+v, and is given out again as %+v", after.ID, *before, *after)
		}
		if after.ExitStatus == api.ExitPreempted {
			w.note("preemption", after.ID)
		}
	}
	for i := range b.Apps {
		after, before := &b.Apps[i], w.disk.apps[b.Apps[i].ID]
		if before != nil && before.Finished != 0 {
			w.fail(Accounting, "%v has changed after it finished", after.ID)
		}
		if after.Outcome != nil && (before == nil || before.Outcome == nil) {
			w.checkNotEarly(now, after)
		}
		if after.Finished != 0 {
			w.note("end as "+after.Outcome.Reason, after.ID, after.Outcome.Diagnostics)
		}
	}
}

// checkAccounting checks that the cluster's memory agrees with the disk, and that no node is overcommitted.
func (w *world) checkAccounting(c *cluster.Cluster, now int64) {
	var total int64
	byNode, byApp, ams := map[string]int64{}, map[api.AppID]int64{}, map[api.AppID]int{}
	for a, ctr := range w.disk.liveContainers {
		total += ctr.Size.MemoryMB
		byNode[ctr.Node] += ctr.Size.MemoryMB
		byApp[a.ID] += ctr.Size.MemoryMB
		if ctr.Master {
			ams[a.ID]++
			if ams[a.ID] > 1 {
				w.fail(Accounting, "%v has two AMs", a.ID)
			}
		}
	}
	for _, n := range w.nodes {
		view, _ := c.Node(n.name)
		if held := byNode[n.name]; view.Used.MemoryMB != held || held > nodeMB || held > 0 && w.disk.nodes[n.name].Lost != 0 {
			w.fail(Accounting, "the containers on %s hold %d MB, and the node is %+v", n.name, held, view)
		}
	}
	var running, active int64
	for _, n := range c.Nodes() {
		if n.State == api.NodeRunning {
			active++
		}
	}
	for _, a := range w.disk.live {
		if a.Running {
			running++
		}
		v, live := c.App(now, a.ID)
		if !live || v.Allocated[resource.Memory] != byApp[a.ID] || settingsOf(&v.App) != settingsOf(&a.App) {
			w.fail(Accounting, "%v is stored as %+v with %d MB, and is %+v", a.ID, a.App, byApp[a.ID], v)
		}
	}
	m, all, live := c.Metrics(), int64(len(w.disk.apps)), int64(len(w.disk.live))
	if m.AllocatedMB != total || m.AppsSubmitted != all || m.AppsPending+m.AppsRunning != live ||
		m.AppsCompleted+m.AppsFailed+m.AppsKilled != all-live {
		w.fail(Accounting, "%d of %d applications are live and hold %d MB, and the totals are %+v", live, all, total, m)
	}
	var ended int64
	for _, n := range c.EndCounts(api.RootQueue) {
		ended += n
	}
	if ended != all-live {
		w.fail(Accounting, "%d applications have ended, and the counts by reason are %v", all-live, c.EndCounts(api.RootQueue))
	}
	if want := w.totalMB(c); m.TotalMB != want || m.AllocatedMB+m.AvailableMB > want {
		w.fail(Accounting, "the nodes offer or hold %d MB, and the totals are %+v", want, m)
	}
	if m.AppsRunning != running || m.ActiveNodes != active {
		w.fail(Accounting, "%d applications run and %d nodes are active, and the totals are %+v", running, active, m)
	}
}

// totalMB sums the running nodes, and what containers still hold on the others.
func (w *world) totalMB(c *cluster.Cluster) (mb int64) {
	for _, n := range w.nodes {
		if view, _ := c.Node(n.name); view.State == api.NodeRunning {
			mb += nodeMB
		} else {
			mb += view.Used.MemoryMB
		}
	}
	return mb
}

// settings is what a client may have been told of an application.
type settings struct {
	queue                     string
	priority                  int32
	expiry                    int64
	timeouts                  record.Timeouts
	attempts                  int
	running, outcomeIsDecided bool
}

func settingsOf(a *record.App) settings {
	return settings{a.Queue, a.Priority, a.Expiry, a.Timeouts, len(a.Attempts), a.Running, a.Outcome != nil}
}

// checkOrders checks that what the nodes are told agrees with the disk.
func (w *world) checkOrders(s *server) {
	wanted, told := 0, 0
	for a, ctr := range w.disk.liveContainers {
		if !ctr.Ordered {
			continue
		}
		wanted++
		orders := s.mailboxes[ctr.Node].work.Containers
		i := slices.IndexFunc(orders, func(o cluster.Order) bool { return o.ID == ctr.ID })
		if i < 0 || orders[i].Stop != (ctr.Stop != "") || (orders[i].Launch != nil) != (ctr.Started == 0 && ctr.Stop == "") {
			w.fail(Accounting, "%v is stored as %+v, and its node is told %+v", ctr.ID, *ctr, orders)
		}
		if due := deadlineOf(&a.App); a.Outcome == nil && orders[i].Deadline != due {
			w.fail(Deadlines, "%v is due at %d, and node %s is told %d", a.ID, due, ctr.Node, orders[i].Deadline)
		}
	}
	for _, box := range s.mailboxes {
		told += len(box.work.Containers)
	}
	if told != wanted {
		w.fail(Accounting, "the nodes are told of %d containers, and %d are stored", told, wanted)
	}
}

func (w *world) describeLeftovers() string {
	var text strings.Builder
	for _, a := range w.disk.live {
		fmt.Fprintf(&text, "%v in %s, of %d MB, %s, outcome %v", a.ID, a.Queue, a.Size.MemoryMB, a.spec.Launch.Command, a.Outcome)
		for _, ctr := range a.containers {
			if ctr.Finished == 0 {
				fmt.Fprintf(&text, ", on %s", ctr.Node)
			}
		}
		if w.server != nil {
			d, _ := w.server.cluster.Diagnose(a.ID)
			fmt.Fprintf(&text, ": %s %s", d.Reason, d.Message)
		}
		text.WriteString("\n")
	}
	return text.String()
}
