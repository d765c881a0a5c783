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

var options = cluster.Options{NodeTimeout: time.Minute, MasterTimeout: time.Minute}

// forEver is an advised interval that keeps a node or master from being missed.
const forEver = int64(1000 * time.Hour / time.Millisecond)

type failer interface{ Fatalf(string, ...any) }

// rig stands in for all that surrounds a cluster: the clock, the store, and nodes
// that do what they are told.
type rig struct {
	t   failer
	c   *cluster.Cluster
	now int64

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
	// flushed is told of each output before it is stored.
	flushed func(cluster.Output)
}

func newRig(t failer) *rig {
	r := &rig{
		t: t, now: epoch, flushed: func(cluster.Output) {},
		specs: map[api.AppID]*record.Spec{}, apps: map[api.AppID]record.App{}, containers: map[api.ContainerID]record.Container{},
		nodes: map[string]record.Node{}, waits: map[string]record.QueueWait{}, ids: map[api.AppID]record.IDRange{},
		schedules: map[string]record.Schedule{},
	}
	r.restart()
	return r
}

// apply runs a command and commits it.
func apply[Reply any](r *rig, command cluster.Command[Reply]) (Reply, error) {
	reply, err := cluster.Apply(r.c, r.now, command)
	out := r.c.Flush()
	r.flushed(out)
	r.store(out.Records)
	for _, w := range out.Work {
		if r.work[w.Node] = w.Containers; w.Gone {
			delete(r.work, w.Node)
		}
	}
	for _, f := range out.Feeds {
		if r.feeds[f.Attempt] = f.Events; f.Over {
			delete(r.feeds, f.Attempt)
		}
	}
	return reply, err
}

func must[Reply any](r *rig, command cluster.Command[Reply]) Reply {
	reply, err := apply(r, command)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	return reply
}

func (r *rig) store(b record.Batch) {
	for _, name := range b.GoneNodes {
		delete(r.nodes, name)
	}
	for _, path := range b.GoneQueues {
		delete(r.waits, path)
	}
	for _, id := range b.GoneIDs {
		delete(r.ids, id)
	}
	for _, name := range b.GoneSchedules {
		delete(r.schedules, name)
	}
	if b.Conf != nil {
		r.stored.Conf, r.stored.ConfChanges = b.Conf, nil
	}
	if b.Policy != nil {
		r.stored.Policy = b.Policy
	}
	if b.Totals != nil {
		r.stored.Totals = b.Totals
	}
	put(r.schedules, b.Schedules, func(s record.Schedule) string { return s.Name })
	put(r.specs, slices.Concat(b.Specs, b.Scrubbed), func(s *record.Spec) api.AppID { return s.ID })
	put(r.apps, b.Apps, func(a record.App) api.AppID { return a.ID })
	put(r.containers, b.Containers, func(k record.Container) api.ContainerID { return k.ID })
	put(r.nodes, b.Nodes, func(n record.Node) string { return n.Name })
	put(r.waits, b.QueueWaits, func(w record.QueueWait) string { return w.Path })
	put(r.ids, b.UsedIDs, func(ids record.IDRange) api.AppID { return ids.First })
}

func put[K comparable, V any](into map[K]V, values []V, key func(V) K) {
	for _, v := range values {
		into[key(v)] = v
	}
}

func (r *rig) appIDs() []api.AppID { return slices.SortedFunc(maps.Keys(r.apps), api.AppID.Compare) }

func (r *rig) containerIDs() []api.ContainerID {
	return slices.SortedFunc(maps.Keys(r.containers), api.ContainerID.Compare)
}

// restart throws the cluster away and makes another from what was stored.
func (r *rig) restart() {
	b := r.stored
	for _, id := range r.appIDs() {
		if a := r.apps[id]; a.Finished == 0 {
			b.Apps, b.Specs = append(b.Apps, a), append(b.Specs, r.specs[id])
		}
	}
	for _, id := range r.containerIDs() {
		if r.apps[id.Attempt.App].Finished == 0 {
			b.Containers = append(b.Containers, r.containers[id])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.nodes)) {
		b.Nodes = append(b.Nodes, r.nodes[name])
	}
	for _, name := range slices.Sorted(maps.Keys(r.schedules)) {
		b.Schedules = append(b.Schedules, r.schedules[name])
	}
	b.QueueWaits, b.UsedIDs = slices.Collect(maps.Values(r.waits)), slices.Collect(maps.Values(r.ids))

	var err error
	if r.c, err = cluster.New(r.now, &b, options); err != nil {
		r.t.Fatalf("restarting: %v", err)
	}
	r.work, r.feeds = map[string][]cluster.Order{}, map[api.AttemptID][]cluster.Event{}
	r.tick()
}

func (r *rig) tick() { must(r, cluster.Tick(func(int) api.AppID { return r.newID() })) }

// advance lets time pass, with a tick whenever the cluster wants one.
func (r *rig) advance(ms int64, after func()) {
	for end := r.now + ms; r.now < end; {
		r.now = max(min(r.c.Next(), end), r.now)
		if r.now >= r.c.Next() {
			r.tick()
			after()
		}
	}
}

func (r *rig) newID() api.AppID {
	r.lastID++
	return api.AppID{Cluster: epoch, Seq: r.lastID}
}

func (r *rig) report(node string, advisedMs int64, reports ...api.ContainerReport) error {
	r.sequence++
	beat := api.NodeHeartbeat{Session: r.nodes[node].Session, Sequence: r.sequence, Containers: reports}
	_, err := apply(r, cluster.NodeHeartbeat(node, beat, advisedMs))
	return err
}

// due returns what a node would report of its work: starts, and stops by SIGTERM.
func (r *rig) due(node string) (reports []api.ContainerReport) {
	for _, order := range r.work[node] {
		report := api.ContainerReport{ID: order.ID.String()}
		switch {
		case order.Stop:
			if report.Ended, report.StoppedBy = true, api.StopOrdered; r.containers[order.ID].Started != 0 {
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
