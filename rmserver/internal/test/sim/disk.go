package sim

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// disk holds what has been committed. It is all that survives a crash, and what the checks go by.
type disk struct {
	epoch     int64
	conf      *record.Conf
	totals    record.Totals
	apps      map[api.AppID]*storedApp
	live      []*storedApp // by id
	nodes     map[string]record.Node
	waits     map[string]record.QueueWait
	ids       map[api.AppID]record.IDRange
	schedules map[string]record.Schedule
}

type storedApp struct {
	record.App
	spec       *record.Spec
	containers []record.Container // by id, the ended ones too
}

func newDisk() *disk {
	return &disk{
		apps: map[api.AppID]*storedApp{}, nodes: map[string]record.Node{}, waits: map[string]record.QueueWait{},
		ids: map[api.AppID]record.IDRange{}, schedules: map[string]record.Schedule{},
	}
}

func (a *storedApp) attemptID() api.AttemptID { return api.AttemptID{App: a.ID, Seq: len(a.Attempts)} }

func (a *storedApp) find(id api.ContainerID) (int, bool) {
	return slices.BinarySearchFunc(a.containers, id, func(ctr record.Container, id api.ContainerID) int { return ctr.ID.Compare(id) })
}

// container returns nil for one that was never stored.
func (d *disk) container(id api.ContainerID) *record.Container {
	if a := d.apps[id.Attempt.App]; a != nil {
		if i, found := a.find(id); found {
			return &a.containers[i]
		}
	}
	return nil
}

// liveContainers yields the containers that hold resources.
func (d *disk) liveContainers(yield func(*storedApp, *record.Container) bool) {
	for _, a := range d.live {
		for i := range a.containers {
			if ctr := &a.containers[i]; ctr.Finished == 0 && !yield(a, ctr) {
				return
			}
		}
	}
}

func (d *disk) commit(b *record.Batch) {
	deleteAll(d.nodes, b.DeletedNodes)
	deleteAll(d.waits, b.DeletedQueues)
	deleteAll(d.schedules, b.DeletedSchedules)
	deleteAll(d.ids, b.DeletedIDs)
	if b.Conf != nil {
		d.conf = b.Conf
	}
	if b.Totals != nil {
		d.totals = *b.Totals
	}
	for _, r := range b.Nodes {
		d.nodes[r.Name] = r
	}
	for _, r := range b.QueueWaits {
		d.waits[r.Path] = r
	}
	for _, r := range b.Schedules {
		d.schedules[r.Name] = r
	}
	for _, r := range b.UsedIDs {
		d.ids[r.First] = r
	}
	for _, spec := range b.Specs {
		d.apps[spec.ID] = &storedApp{spec: spec}
		d.live = append(d.live, d.apps[spec.ID])
	}
	for _, r := range b.Apps {
		d.apps[r.ID].App = r
	}
	for _, r := range b.Containers {
		a := d.apps[r.ID.Attempt.App]
		if i, found := a.find(r.ID); found {
			a.containers[i] = r
		} else {
			a.containers = slices.Insert(a.containers, i, r)
		}
	}
	d.live = slices.DeleteFunc(d.live, func(a *storedApp) bool { return a.Finished != 0 })
	slices.SortFunc(d.live, func(a, b *storedApp) int { return a.ID.Compare(b.ID) })
}

func deleteAll[K comparable, V any](records map[K]V, keys []K) {
	for _, key := range keys {
		delete(records, key)
	}
}

func inOrder[V any](records map[string]V) (all []V) {
	for _, key := range slices.Sorted(maps.Keys(records)) {
		all = append(all, records[key])
	}
	return all
}

// load returns what a store gives a server that starts.
func (d *disk) load() *record.Batch {
	b := &record.Batch{
		Conf: d.conf, Totals: new(d.totals), Policy: &record.Policy{StandardMs: adviceMs, MaxMs: adviceMs, MaxScale: 1},
		Nodes: inOrder(d.nodes), QueueWaits: inOrder(d.waits), Schedules: inOrder(d.schedules),
	}
	for _, first := range slices.SortedFunc(maps.Keys(d.ids), api.AppID.Compare) {
		b.UsedIDs = append(b.UsedIDs, d.ids[first])
	}
	for _, a := range d.live {
		b.Apps = append(b.Apps, a.App)
		b.Specs = append(b.Specs, a.spec)
		b.Containers = append(b.Containers, a.containers...)
	}
	return b
}
