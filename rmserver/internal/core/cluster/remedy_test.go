package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// diagnose is what the service replies with.
func (h *harness) diagnose(id api.AppID) (api.Diagnosis, bool) {
	d, waits := h.c.Diagnose(id)
	d.AddRemedies(h.c.Remedies(h.now, cluster.Actor{User: h.apps[id].User}, id)()...)
	return d, waits
}

func TestEveryRemedyDoesWhatItSays(t *testing.T) {
	followed := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		steps := drawCrowd(t)
		w := replay(t, steps)
		for _, id := range w.appIDs() {
			d, waits := w.diagnose(id)
			if !waits {
				continue
			}
			if len(d.Remedies) == 0 {
				t.Fatalf("there is no remedy for %v: %s", id, d.Message)
			}
			followed[string(d.Reason)]++
			for _, r := range d.Remedies {
				if err := replay(t, steps).checkRemedy(id, d, r); err != nil {
					t.Fatalf("%v\nthe remedy: %s\n%v waited: %s", err, asJSON(r), id, d.Message)
				}
				followed[string(r.Kind)]++
				for _, s := range r.Settings {
					followed["SET "+s.Key[strings.LastIndex(s.Key, ".")+1:]]++
				}
			}
		}
	})
	t.Log("followed:", followed)
	wanted := []string{
		"NO_STORE_SPACE", "NO_NODES", "NO_MATCHING_LABEL", "TOO_LARGE_FOR_ANY_NODE", "NO_ISOLATION", "MAX_PARALLEL_APPS", "AM_DEADLOCK",
		"AM_LIMIT", "QUEUE_MAX_CAPACITY", "USER_LIMIT", "NO_ROOM_FOR_WORKERS", "CLUSTER_FULL", "LOCALITY_DELAY",
		"NO_NODE_ADDRESS", "NO_JAVA",
		"SET accessible-node-labels", "SET max-parallel-apps", "SET maximum-capacity", "SET maximum-am-resource-percent",
		"SET user-limit-factor", "SET minimum-user-limit-percent", "SET weight", "SET node-locality-delay", "SET enable",
	}
	for _, kind := range api.RemedyKinds {
		wanted = append(wanted, string(kind))
	}
	for _, name := range wanted {
		if followed[name] == 0 && !t.Failed() {
			t.Errorf("no history led to %s, so the generator does not cover it", name)
		}
	}
}

// checkRemedy follows a remedy, and compares what happens with what it promised.
func (w *crowd) checkRemedy(id api.AppID, before api.Diagnosis, r api.Remedy) error {
	had := w.granted(id)
	if r.Kind == api.RemedyResubmit {
		had = 0
	}
	id, err := w.follow(id, r)
	if err != nil {
		return fmt.Errorf("it cannot be followed: %w", err)
	}
	started := w.granted(id) > had
	after, _ := w.c.Diagnose(id)
	var kept bool
	switch {
	case r.Starts:
		kept = started
	case r.Kind == api.RemedyWait: // a node that comes back may only uncover the next reason
		kept = started || after.Reason != before.Reason && (before.Reason == api.ReasonNoNodes || before.Reason == api.ReasonNoIsolation)
	case r.Kind == api.RemedyPriority:
		kept = after.Position == 1 && before.Position > 1
	case r.Kind == api.RemedyFreeSpace:
		kept = after.Reason != before.Reason
	default:
		kept = !started && after.Reason == r.NextReason && after.Reason != before.Reason
	}
	if !kept {
		return fmt.Errorf("afterwards started = %v, and the reason is %q: %s", started, after.Reason, after.Message)
	}
	return nil
}

// follow does what a remedy says, from its fields alone. It returns the application that stands for the one that waited.
func (w *crowd) follow(id api.AppID, r api.Remedy) (api.AppID, error) {
	owner := cluster.Actor{User: w.apps[id].User}
	switch r.Kind {
	case api.RemedySet:
		had := w.granted(id)
		err := w.configure(r.ConfUpdate())
		for deadline := w.now + 3_600_000; r.Settings[0].Key == queueconf.KeyPreemption && w.granted(id) == had && w.now < deadline; {
			w.advance(3000, w.settle) // preemption takes its time
		}
		return id, err
	case api.RemedyResubmit:
		spec := *w.specs[id]
		spec.ID, spec.Queue, spec.Size, spec.Label = w.newID(), w.apps[id].Queue, record.SizeFromWire(*r.Size), r.NodeLabel
		_, err := apply(w.harness, cluster.SubmitAs(owner, &spec))
		w.kill(id)
		return spec.ID, err
	case api.RemedyAskForLess:
		attempts := w.apps[id].Attempts
		old := attempts[len(attempts)-1].Asks[0]
		return id, w.allocate(id, api.Allocate{Asks: []api.Ask{
			{ID: old.ID, Size: old.Asked.Wire(), Total: old.Granted},
			{ID: old.ID + 1, Size: *r.Size, Total: old.Total - old.Granted},
		}})
	case api.RemedyResumeNode:
		return id, errOf(apply(w.harness, cluster.SetNodeDraining(r.Node, false)))
	case api.RemedyRepairNode:
		w.repair(r.Node, w.specs[id])
		return id, errOf(apply(w.harness, cluster.SetNodeDraining(r.Node, false)))
	case api.RemedyMove:
		return id, errOf(apply(w.harness, cluster.MoveAs(owner, id, r.Queue)))
	case api.RemedyPriority:
		return id, errOf(apply(w.harness, cluster.SetPriority(id, *r.Priority)))
	case api.RemedyKill:
		var victims []api.AppID
		for _, text := range r.Applications {
			victim, err := api.ParseAppID(text)
			if err != nil {
				return id, err
			}
			victims = append(victims, victim)
		}
		w.kill(victims...)
	case api.RemedyAddNode:
		if err := w.configure(r.ConfUpdate()); err != nil {
			return id, err
		}
		if r.Java != w.specs[id].NeedsJava {
			return id, fmt.Errorf("it says java = %v", r.Java)
		}
		w.register("added", api.NodeRegistration{
			Size: *r.Size, Label: r.NodeLabel, Isolation: api.IsolationOn, Address: someAddress, JavaHome: someJava,
		})
	case api.RemedyFreeSpace:
		return id, errOf(apply(w.harness, cluster.SetSpace(api.StoreSpace{State: api.SpaceOK})))
	case api.RemedyWait:
		return id, w.letAllElseEnd(id)
	default:
		return id, fmt.Errorf("the test does not know the kind %s", r.Kind)
	}
	return id, nil
}

func (w *crowd) kill(ids ...api.AppID) {
	for _, id := range ids {
		_, _ = apply(w.harness, cluster.Kill(id, "admin", "")) // it may have ended
	}
	w.settle()
}

func (w *crowd) repair(node string, spec *record.Spec) {
	reg := w.agents[node]
	reg.Isolation, reg.IsolationPending, reg.HealthReport = api.IsolationOn, false, ""
	if spec.Launch.Hadoop {
		reg.Address = someAddress
	}
	if spec.NeedsJava {
		reg.JavaHome, reg.JavaProblem = someJava, ""
	}
	w.register(node, reg)
}

// letAllElseEnd ends what ends by itself: other applications, the application's own workers, a node's ill health, and delays.
func (w *crowd) letAllElseEnd(id api.AppID) error {
	var workers []api.ContainerID
	for _, ctr := range w.containerIDs() {
		if c := w.containers[ctr]; ctr.Attempt.App == id && !c.Master && c.Finished == 0 {
			workers = append(workers, ctr)
		}
	}
	w.kill(slices.DeleteFunc(w.appIDs(), func(other api.AppID) bool { return other == id })...)
	for _, ctr := range workers {
		if !w.specs[id].Master {
			w.heartbeat(w.containers[ctr].Node, ranAndExited(ctr, new(0)))
		} else if err := w.allocate(id, api.Allocate{Releases: []string{ctr.String()}}); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.agents)) {
		if reg := w.agents[name]; reg.HealthReport != "" || reg.IsolationPending {
			w.repair(name, w.specs[id])
		}
	}
	w.advance(4000, w.settle)
	return nil
}

// With -race, this also shows that the two share no memory that either writes.
func TestRemediesAreFoundWhileTheClusterChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := replay(t, drawCrowd(t))
		ids := w.appIDs()
		if len(ids) == 0 {
			t.Skip("the queues have refused every job")
		}
		id := ids[len(ids)-1]
		owner := cluster.Actor{User: w.apps[id].User}
		want := w.c.Remedies(w.now, owner, id)()

		find, found := w.c.Remedies(w.now, owner, id), make(chan []api.Remedy, 1)
		go func() { found <- find() }()
		w.register("added", api.NodeRegistration{Size: api.Size{MemoryMB: 3001, VCores: 7}, Isolation: api.IsolationOn})
		w.setOnLastLeaf(api.Entries{"max-parallel-apps": "2"})
		w.kill(ids...)
		if got := <-found; asJSON(got) != asJSON(want) {
			t.Fatalf("the remedies are %s, and were %s while nothing changed", asJSON(got), asJSON(want))
		}
	})
}
