package cluster_test

import (
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// crowd is a small cluster with too much work. Its history can be replayed, once for each remedy to follow.
type crowd struct {
	*harness
	agents map[string]api.NodeRegistration
}

func replay(t failer, steps []func(*crowd)) *crowd {
	w := &crowd{harness: newHarness(t), agents: map[string]api.NodeRegistration{}}
	for _, step := range steps {
		step(w)
	}
	return w
}

// configure changes the configuration as the route does.
func (w *crowd) configure(update api.ConfUpdate) error {
	conf, version := w.c.Conf()
	next, err := conf.Apply(update)
	if err != nil {
		return err
	}
	return errOf(apply(w.harness, cluster.Configure(next, version)))
}

func (w *crowd) register(name string, reg api.NodeRegistration) {
	reg.Identity = name
	w.agents[name] = reg
	must(w.harness, cluster.RegisterNode(name, reg, forever))
}

// settle has the nodes start and stop what they are told to.
func (w *crowd) settle() {
	for busy := true; busy; {
		busy = false
		for _, name := range slices.Sorted(maps.Keys(w.work)) {
			if reports := w.dueReports(name); len(reports) > 0 {
				w.heartbeat(name, reports...)
				busy = true
			}
		}
	}
}

func (w *crowd) heartbeat(node string, reports ...api.ContainerReport) {
	w.sequence++
	must(w.harness, cluster.NodeHeartbeat(node, api.NodeHeartbeat{
		Session: w.nodes[node].Session, Sequence: w.sequence, Containers: reports, HealthReport: w.agents[node].HealthReport,
	}, forever))
}

// allocate sends a heartbeat of the application's AM. It fails if there is none.
func (w *crowd) allocate(id api.AppID, req api.Allocate) error {
	attempt := api.AttemptID{App: id, Seq: len(w.apps[id].Attempts)}
	if _, err := apply(w.harness, cluster.RegisterMaster(attempt, forever)); err != nil {
		return err
	}
	w.sequence++
	req.Sequence = w.sequence
	return errOf(apply(w.harness, cluster.Allocate(attempt, req, nil, forever)))
}

// granted counts the containers that an application has ever had.
func (w *crowd) granted(id api.AppID) (count int) {
	for _, attempt := range w.apps[id].Attempts {
		count += attempt.Containers
	}
	return count
}

// oneOf picks without rapid's bias toward the first values.
func oneOf[T any](t *rapid.T, values ...T) T { return values[uniform(t, uint64(len(values)))] }

var (
	crowdLeaves = []string{"root.a", "root.p.b", "root.p.c"}
	// Each is applied now and then to a queue for which it makes sense.
	queueLimits = [][]string{
		{"maximum-capacity", "37", "53.5", "[memory=50%,vcores=37%]", "[memory=3001]", "[memory=4999,vcores=3]", "[vcores=2]"},
		{"max-parallel-apps", "0", "1", "2"},
		{"accessible-node-labels", "ssd", " "},
		{"accessible-node-labels.gpu.maximum-capacity", "41"},
		{"disable_preemption", "true"},
	}
	leafLimits = [][]string{
		{"user-limit-factor", "0.3", "0.7", "1"},
		{"minimum-user-limit-percent", "13", "33"},
		{"user-settings.bob.weight", "0.3"},
		{"maximum-am-resource-percent", "0.07", "0.33"},
		{"maximum-allocation-mb", "4999"},
		{"ordering-policy", "fair"},
		{"default-node-label-expression", "gpu"},
		{"state", "STOPPED"},
	}
	clusterLimits = [][]string{
		{"yarn.scheduler.minimum-allocation-mb", "100", "384"},
		{"yarn.cluster.max-application-priority", "5"},
		{api.ConfPrefix + "user.max-parallel-apps", "1", "2"},
		{queueconf.KeyResourceCalculator, "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"},
		{queueconf.KeyPreemption, "true"},
	}
)

func drawTree(t *rapid.T) func(*crowd) {
	update := api.ConfUpdate{Global: api.Entries{api.ConfPrefix + queueconf.KeyAMPercent: oneOf(t, "1", "0.5")}}
	for _, path := range append([]string{"root.p"}, crowdLeaves...) {
		update.Add = append(update.Add, api.QueueUpdate{Path: path, Params: api.Entries{"capacity": oneOf(t, "1w", "2w", "7w")}})
	}
	t.Logf("%+v", update)
	return func(w *crowd) {
		if err := w.configure(update); err != nil {
			w.t.Fatalf("%v", err)
		}
	}
}

func drawLimit(t *rapid.T, leaves []string) func(*crowd) {
	leaf := oneOf(t, leaves...)
	path, limits := leaf, leafLimits
	switch uniform(t, 8) {
	case 0:
		path, limits = queueconf.Global, clusterLimits
	case 1, 2:
		limits = queueLimits
	case 3:
		path, limits = "root.p", queueLimits
	}
	// The first of each list is the most interesting.
	limit := oneOf(t, append(slices.Clone(limits), limits[0], limits[0], limits[1])...)
	update := api.ConfUpdate{Global: api.Entries{queueconf.Key(path, limit[0]): oneOf(t, limit[1:]...)}}
	t.Logf("set %v", update.Global)
	return func(w *crowd) { _ = w.configure(update) } // it may contradict an earlier one
}

const someAddress, someJava = "10.0.0.7:8041", "/opt/java"

func drawAgent(t *rapid.T, name, label string) func(*crowd) {
	reg := api.NodeRegistration{
		Size:  api.Size{MemoryMB: oneOf[int64](t, 3001, 6143, 7777, 24102), VCores: oneOf[int64](t, 3, 7, 13, 31)},
		Label: label, Isolation: api.IsolationOn, Address: someAddress, JavaHome: someJava,
	}
	switch uniform(t, 16) {
	case 11:
		reg.JavaProblem = "it is hidden"
	case 12:
		reg.JavaHome = ""
	case 10, 13:
		reg.Address = ""
	case 14:
		reg.Isolation, reg.IsolationPending = api.IsolationNone, oneOf(t, false, true)
	case 15:
		reg.HealthReport = "its disk is full"
	}
	t.Logf("node %s %+v", name, reg)
	return func(w *crowd) { w.register(name, reg) }
}

func drawSize(t *rapid.T) api.Size {
	return api.Size{
		MemoryMB: oneOf[int64](t, 333, 333, 700, 700, 1023, 1023, 1501, 2500, 4097, 30001),
		VCores:   oneOf[int64](t, 1, 1, 1, 1, 1, 1, 2, 5),
	}
}

func drawJob(t *rapid.T, leaves []string, focus focus) func(*crowd) {
	spec := record.Spec{
		User: oneOf(t, "alice", "bob"), Queue: oneOf(t, leaves...), Size: record.SizeFromWire(drawSize(t)), MaxAttempts: 3,
		Instances: oneOf(t, 1, 1, 3, 9), Priority: new(oneOf[int32](t, 0, 0, 0, 5)), Label: focus.label,
	}
	switch uniform(t, 12) {
	case 11:
		spec.Label = "gpu"
	case 9, 10:
		spec.Locality.Nodes = []string{"n1"}
	}
	if focus.masters && uniform(t, 4) > 0 {
		spec.Master, spec.Instances = true, 1
	}
	if uniform(t, 4) == 3 {
		spec.Launch.Hadoop, spec.NeedsJava = true, oneOf(t, true, true, false)
		t.Logf("the next is Hadoop's, and needs Java: %v", spec.NeedsJava)
	}
	t.Logf("submit by %s to %s: %d of %v, master %v, priority %d, label %q, %v",
		spec.User, spec.Queue, spec.Instances, spec.Size, spec.Master, *spec.Priority, spec.Label, spec.Locality)
	var workers api.Allocate
	if spec.Master && oneOf(t, false, true) {
		workers.Asks = []api.Ask{{ID: 1, Size: drawSize(t), Total: oneOf(t, 1, 4)}}
		t.Logf("its AM asks for %+v", workers.Asks)
	}
	return func(w *crowd) {
		own := spec
		own.ID = w.newID()
		_, _ = apply(w.harness, cluster.Submit(&own, nil)) // its queue may refuse it
		w.settle()
		_ = w.allocate(own.ID, workers) // it may have no AM
	}
}

// focus leads a history toward one reason, which chance alone would seldom reach.
type focus struct {
	masters bool
	label   string      // of the first node, and of most jobs
	queue   api.Entries // the settings of root.p.c, where most jobs go
	later   api.Entries // likewise, but once the jobs are there
}

var focuses = []focus{
	{},
	{masters: true},
	{masters: true, queue: api.Entries{"maximum-am-resource-percent": "0.07"}},
	{masters: true, queue: api.Entries{"maximum-am-resource-percent": "1", "maximum-capacity": "[memory=2111]"}},
	{masters: true, queue: api.Entries{"maximum-am-resource-percent": "1", "maximum-capacity": "[memory=1601]"}},
	{queue: api.Entries{"maximum-capacity": "[memory=50%,vcores=37%]"}},
	{queue: api.Entries{"user-limit-factor": "0.3"}},
	{later: api.Entries{"minimum-user-limit-percent": "13"}},
	{later: api.Entries{"user-settings.bob.weight": "0.3", "user-settings.alice.weight": "0.1"}},
	{label: "gpu", later: api.Entries{"accessible-node-labels": "ssd"}},
}

func (w *crowd) setOnLastLeaf(settings api.Entries) {
	_ = w.configure(api.ConfUpdate{Update: []api.QueueUpdate{{Path: "root.p.c", Params: settings}}}) // other limits may forbid it
}

// drawCrowd draws a history.
func drawCrowd(t *rapid.T) []func(*crowd) {
	focus := oneOf(t, focuses...)
	t.Logf("focus %+v", focus)
	leaves := append(slices.Clone(crowdLeaves[uniform(t, 3):]), "root.p.c")
	nodes := []string{"n1", "n2", "n3"}[:1+uniform(t, 3)]
	steps := []func(*crowd){drawTree(t), func(w *crowd) { w.setOnLastLeaf(focus.queue) }}
	for range uniform(t, 3) {
		steps = append(steps, drawLimit(t, leaves))
	}
	steps = append(steps, drawAgent(t, nodes[0], focus.label))
	for _, name := range nodes[1:] {
		steps = append(steps, drawAgent(t, name, oneOf(t, "", "", "", "gpu")))
	}
	for range 4 + uniform(t, 11) {
		switch uniform(t, 40) {
		case 39:
			name := oneOf(t, nodes...)
			t.Logf("drain %s", name)
			steps = append(steps, func(w *crowd) { must(w.harness, cluster.SetNodeDraining(name, true)) })
		case 37, 38:
			steps = append(steps, drawLimit(t, leaves))
		case 36:
			t.Log("advance 4s")
			steps = append(steps, func(w *crowd) { w.advance(4000, w.settle) })
		default:
			steps = append(steps, drawJob(t, leaves, focus))
		}
	}
	steps = append(steps, func(w *crowd) { w.setOnLastLeaf(focus.later) })
	if uniform(t, 20) == 19 {
		space := api.StoreSpace{State: api.SpaceCritical, Report: "the disk is full"}
		steps = append(steps, func(w *crowd) { must(w.harness, cluster.SetSpace(space)) })
	}
	return steps
}
