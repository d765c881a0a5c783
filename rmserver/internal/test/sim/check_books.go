package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// checkChanges looks at a batch before it is stored. What is settled must stay so.
func (w *world) checkChanges(now int64, b *record.Batch) {
	for _, spec := range b.Specs {
		w.noteSubmission(spec)
	}
	for i := range b.Containers {
		is := &b.Containers[i]
		if was := w.disk.container(is.ID); was != nil && (was.Finished != 0 || was.Node != is.Node || was.Allocated != is.Allocated) {
			w.fail(Launches, "%v was %+v, and is given out again as %+v", is.ID, *was, *is)
		}
		if is.ExitStatus == api.ExitPreempted {
			w.note("preemption", is.ID)
		}
	}
	for i := range b.Apps {
		is, was := &b.Apps[i], w.disk.apps[b.Apps[i].ID]
		if was != nil && was.Finished != 0 {
			w.fail(Books, "%v has changed after it finished", is.ID)
		}
		if is.Outcome != nil && (was == nil || was.Outcome == nil) {
			w.checkNotEarly(now, is)
		}
		if is.Finished != 0 {
			w.note("end as "+is.Outcome.Reason, is.ID, is.Outcome.Diagnostics)
		}
	}
}

// checkBooks holds the cluster's memory to the disk, and both to the size of the nodes.
func (w *world) checkBooks(c *cluster.Cluster, now int64) {
	var total int64
	byNode, byApp, masters := map[string]int64{}, map[api.AppID]int64{}, map[api.AppID]int{}
	for a, k := range w.disk.holding {
		total, byNode[k.Node], byApp[a.ID] = total+k.Size.MemoryMB, byNode[k.Node]+k.Size.MemoryMB, byApp[a.ID]+k.Size.MemoryMB
		if k.Master {
			if masters[a.ID]++; masters[a.ID] > 1 {
				w.fail(Books, "%v has two masters", a.ID)
			}
		}
	}
	for _, n := range w.nodes {
		view, _ := c.Node(n.name)
		if held := byNode[n.name]; view.Used.MemoryMB != held || held > nodeMB || held > 0 && w.disk.nodes[n.name].Lost != 0 {
			w.fail(Books, "the containers on %s hold %d MB, and the node is %+v", n.name, held, view)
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
		if !live || v.Allocated.MemoryMB != byApp[a.ID] || settingsOf(&v.App) != settingsOf(&a.App) {
			w.fail(Books, "%v is stored as %+v with %d MB, and is %+v", a.ID, a.App, byApp[a.ID], v)
		}
	}
	m, all, live := c.Metrics(), int64(len(w.disk.apps)), int64(len(w.disk.live))
	if m.AllocatedMB != total || m.AppsSubmitted != all || m.AppsPending+m.AppsRunning != live || m.AppsCompleted+m.AppsFailed+m.AppsKilled != all-live {
		w.fail(Books, "%d of %d applications are live and hold %d MB, and the totals are %+v", live, all, total, m)
	}
	if m.AppsRunning != running || m.ActiveNodes != active {
		w.fail(Books, "%d applications run and %d nodes are active, and the totals are %+v", running, active, m)
	}
}

// settings is what a client may have been told of an application.
type settings struct {
	queue                     string
	priority                  int32
	expiry, queueMs, runMs    int64
	attempts                  int
	running, outcomeIsDecided bool
}

func settingsOf(a *record.App) settings {
	return settings{a.Queue, a.Priority, a.Expiry, a.QueueLimitMs, a.RunLimitMs, len(a.Attempts), a.Running, a.Outcome != nil}
}

// checkOrders holds what the nodes are told to the disk.
func (w *world) checkOrders(s *server) {
	wanted, told := 0, 0
	for a, k := range w.disk.holding {
		if !k.Ordered {
			continue
		}
		wanted++
		orders := s.trays[k.Node].work.Containers
		i := slices.IndexFunc(orders, func(o cluster.Order) bool { return o.ID == k.ID })
		if i < 0 || orders[i].Stop != (k.Stop != "") || (orders[i].Launch != nil) != (k.Started == 0 && k.Stop == "") {
			w.fail(Books, "%v is stored as %+v, and its node is told %+v", k.ID, *k, orders)
		}
		if due := deadlineOf(&a.App); a.Outcome == nil && orders[i].Deadline != due {
			w.fail(Deadlines, "%v is due at %d, and node %s is told %d", a.ID, due, k.Node, orders[i].Deadline)
		}
	}
	for _, t := range s.trays {
		told += len(t.work.Containers)
	}
	if told != wanted {
		w.fail(Books, "the nodes are told of %d containers, and %d are stored", told, wanted)
	}
}

func (w *world) describeLeftovers() string {
	var text strings.Builder
	for _, a := range w.disk.live {
		fmt.Fprintf(&text, "%v in %s, of %d MB, %s, outcome %v", a.ID, a.Queue, a.Size.MemoryMB, a.spec.Launch.Command, a.Outcome)
		for _, k := range a.containers {
			if k.Finished == 0 {
				fmt.Fprintf(&text, ", on %s", k.Node)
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
