package cluster_test

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

const epoch = 1_767_225_600_000

var options = cluster.Options{NodeTimeout: time.Minute, MasterTimeout: time.Minute, HadoopTimeout: 10 * time.Minute}

// forever is an advised interval that keeps a node or AM from timing out.
const forever = int64(1000 * time.Hour / time.Millisecond)

type failer interface{ Fatalf(string, ...any) }

// harness stands in for all that surrounds a cluster: the clock, the store, and nodes
// that do what they are told.
type harness struct {
	t       failer
	c       *cluster.Cluster
	now     int64
	options cluster.Options

	// What the store would hold.
	stored     record.Batch
	specs      map[api.AppID]*record.Spec
	apps       map[api.AppID]record.App
	containers map[api.ContainerID]record.Container
	nodes      map[string]record.Node
	waits      map[string]record.QueueWait
	ids        map[api.AppID]record.IDRange
	schedules  map[string]record.Schedule

	work     map[string][]cluster.Order
	feeds    map[api.AttemptID][]cluster.Event
	sequence int64
	lastID   int
	// flushed is called with each output before it is stored.
	flushed func(cluster.Output)
}

func newHarness(t failer) *harness {
	h := &harness{
		t: t, now: epoch, options: options, flushed: func(cluster.Output) {},
		specs: map[api.AppID]*record.Spec{}, apps: map[api.AppID]record.App{}, containers: map[api.ContainerID]record.Container{},
		nodes: map[string]record.Node{}, waits: map[string]record.QueueWait{}, ids: map[api.AppID]record.IDRange{},
		schedules: map[string]record.Schedule{},
	}
	h.restart()
	return h
}

// apply runs a command and commits it.
func apply[Reply any](h *harness, command cluster.Command[Reply]) (Reply, error) {
	reply, err := cluster.Apply(h.c, h.now, command)
	out := h.c.Flush()
	h.flushed(out)
	h.store(out.Records)
	for _, w := range out.Work {
		h.work[w.Node] = w.Containers
		if w.Lost {
			delete(h.work, w.Node)
		}
	}
	for _, f := range out.Feeds {
		h.feeds[f.Attempt] = f.Events
		if f.Over {
			delete(h.feeds, f.Attempt)
		}
	}
	return reply, err
}

func must[Reply any](h *harness, command cluster.Command[Reply]) Reply {
	reply, err := apply(h, command)
	if err != nil {
		h.t.Fatalf("%v", err)
	}
	return reply
}

func (h *harness) store(b record.Batch) {
	for _, name := range b.DeletedNodes {
		delete(h.nodes, name)
	}
	for _, path := range b.DeletedQueues {
		delete(h.waits, path)
	}
	for _, id := range b.DeletedIDs {
		delete(h.ids, id)
	}
	for _, name := range b.DeletedSchedules {
		delete(h.schedules, name)
	}
	if b.Conf != nil {
		h.stored.Conf, h.stored.ConfChanges = b.Conf, nil
	}
	if b.Policy != nil {
		h.stored.Policy = b.Policy
	}
	if b.Totals != nil {
		h.stored.Totals = b.Totals
	}
	put(h.schedules, b.Schedules, func(s record.Schedule) string { return s.Name })
	put(h.specs, slices.Concat(b.Specs, b.Scrubbed), func(s *record.Spec) api.AppID { return s.ID })
	put(h.apps, b.Apps, func(a record.App) api.AppID { return a.ID })
	put(h.containers, b.Containers, func(ctr record.Container) api.ContainerID { return ctr.ID })
	for _, id := range b.DeletedContainers {
		delete(h.containers, id)
	}
	put(h.nodes, b.Nodes, func(n record.Node) string { return n.Name })
	put(h.waits, b.QueueWaits, func(w record.QueueWait) string { return w.Path })
	put(h.ids, b.UsedIDs, func(ids record.IDRange) api.AppID { return ids.First })
}

func put[K comparable, V any](into map[K]V, values []V, key func(V) K) {
	for _, v := range values {
		into[key(v)] = v
	}
}

func (h *harness) appIDs() []api.AppID {
	return slices.SortedFunc(maps.Keys(h.apps), api.AppID.Compare)
}

func (h *harness) containerIDs() []api.ContainerID {
	return slices.SortedFunc(maps.Keys(h.containers), api.ContainerID.Compare)
}

// restart throws the cluster away and makes another from what was stored.
func (h *harness) restart() {
	b := h.stored
	for _, id := range h.appIDs() {
		if a := h.apps[id]; a.Finished == 0 {
			b.Apps, b.Specs = append(b.Apps, a), append(b.Specs, h.specs[id])
		}
	}
	for _, id := range h.containerIDs() {
		if h.apps[id.Attempt.App].Finished == 0 {
			b.Containers = append(b.Containers, h.containers[id])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.nodes)) {
		b.Nodes = append(b.Nodes, h.nodes[name])
	}
	for _, name := range slices.Sorted(maps.Keys(h.schedules)) {
		b.Schedules = append(b.Schedules, h.schedules[name])
	}
	b.QueueWaits, b.UsedIDs = slices.Collect(maps.Values(h.waits)), slices.Collect(maps.Values(h.ids))

	c, err := cluster.New(h.now, &b, h.options)
	if err != nil {
		h.t.Fatalf("restarting: %v", err)
	}
	h.c = c
	h.work, h.feeds = map[string][]cluster.Order{}, map[api.AttemptID][]cluster.Event{}
	h.tick()
}

func (h *harness) tick() { must(h, cluster.Tick(func(int) api.AppID { return h.newID() })) }

// advance lets time pass, with a tick whenever the cluster wants one.
func (h *harness) advance(ms int64, after func()) {
	for end := h.now + ms; h.now < end; {
		h.now = max(min(h.c.Next(), end), h.now)
		if h.now >= h.c.Next() {
			h.tick()
			after()
		}
	}
}

func (h *harness) newID() api.AppID {
	h.lastID++
	return api.AppID{Cluster: epoch, Seq: h.lastID}
}

func (h *harness) report(node string, advisedMs int64, reports ...api.ContainerReport) error {
	h.sequence++
	beat := api.NodeHeartbeat{Session: h.nodes[node].Session, Sequence: h.sequence, Containers: reports}
	_, err := apply(h, cluster.NodeHeartbeat(node, beat, advisedMs))
	return err
}

// dueReports returns what a node would report of its work: starts, and stops by SIGTERM.
func (h *harness) dueReports(node string) (reports []api.ContainerReport) {
	for _, order := range h.work[node] {
		report := api.ContainerReport{ID: order.ID.String()}
		switch {
		case order.Stop:
			report.Ended, report.StoppedBy = true, api.StopOrdered
			if h.containers[order.ID].Started != 0 {
				report.ExitCode = new(143)
			}
		case order.Launch != nil:
			report.StartedAgoMs = new(int64(0))
		default:
			continue
		}
		reports = append(reports, report)
	}
	return reports
}

func asJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}
