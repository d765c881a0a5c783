package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// world is a scheduler and the little that its owner must do. Its history is a
// list of steps that hold only plain values, so a second world can replay it.
type world struct {
	t          *rapid.T
	s          *Scheduler
	now        int64
	props      map[string]string
	apps       []*App
	submitted  int
	containers []*Container
	preempted  int
	decisions  []string
}

type op struct {
	name string
	do   func(*world)
}

func newWorld(t *rapid.T, props map[string]string, history []op) *world {
	w := &world{t: t, now: 1_000_000, props: props}
	w.s = New(w.parse())
	for _, o := range history {
		w.apply(o)
	}
	return w
}

func (w *world) parse() *queueconf.Config {
	conf, err := queueconf.Parse(w.props)
	if err != nil {
		w.t.Fatalf("the generator made a bad configuration: %v", err)
	}
	return conf
}

func (w *world) set(key, value string) {
	w.props = maps.Clone(w.props)
	w.props[key] = value
	conf, err := w.s.conf.Apply(api.ConfUpdate{Global: api.Entries{key: value}})
	if err != nil {
		w.t.Fatalf("the generator made a bad change: %v", err)
	}
	w.s.Configure(conf)
}

func (w *world) apply(o op) {
	o.do(w)
	w.place()
	w.s.ServeOutOfTurn(w.now, w.allocated)
	w.place()
	_, toStop := w.s.Preempt(w.now)
	for _, c := range toStop {
		w.decisions = append(w.decisions, fmt.Sprint("preempt ", c.ID))
		w.preempted++
		w.release(c)
	}
	w.place()
	for _, n := range w.s.reserved.items {
		w.decisions = append(w.decisions, fmt.Sprint(n.name, " is reserved for ", n.reservation.app.id))
	}
}

func (w *world) place() {
	for c := w.s.Place(w.now); c != nil; c = w.s.Place(w.now) {
		w.allocated(c)
	}
}

func (w *world) allocated(c *Container) {
	w.containers = append(w.containers, c)
	w.decisions = append(w.decisions, fmt.Sprint(c.ID, " on ", c.Node.name))
	w.checkPlacement(c)
}

func (w *world) release(c *Container) {
	w.containers = slices.DeleteFunc(w.containers, func(other *Container) bool { return other == c })
	w.s.Release(c)
}

func (w *world) releaseAll(app *App) {
	for _, c := range slices.Clone(app.containers.items) {
		w.release(c)
	}
}

func (w *world) remove(app *App) {
	w.s.DropAsks(app)
	w.releaseAll(app)
	w.s.RemoveApp(app)
	w.apps = slices.DeleteFunc(w.apps, func(other *App) bool { return other == app })
}

func (w *world) app(id api.AppID) *App {
	return w.apps[slices.IndexFunc(w.apps, func(a *App) bool { return a.id == id })]
}

var (
	leaves = []string{"root.a", "root.b", "root.p.c", "root.p.d"}
	// The choices are few and small, so that limits are met often.
	queueSettings = map[string][]string{
		"capacity":                            {"0", "10", "25", "1w", "3w", "[memory=2048,vcores=2]"},
		"maximum-capacity":                    {"100", "25", "50", "75", "[memory=3072,vcores=4]"},
		"max-parallel-apps":                   {"100", "100", "0", "1", "2"},
		"priority":                            {"0", "1"},
		"disable_preemption":                  {"false", "false", "true"},
		"accessible-node-labels.gpu.capacity": {"0", "25"},
		"accessible-node-labels.gpu.maximum-capacity": {"100", "50"},
	}
	leafSettings = map[string][]string{
		"ordering-policy": {"fifo", "fair"},
		"ordering-policy.fair.enable-size-based-weight": {"false", "true"},
		"minimum-user-limit-percent":                    {"100", "50", "20"},
		"user-limit-factor":                             {"-1", "1", "2", "0.5"},
		"user-settings.bob.weight":                      {"1", "0.5", "1.5"},
		"maximum-am-resource-percent":                   {"0.1", "0.5", "1"},
		"accessible-node-labels":                        {"*", "*", " "},
	}
)

// settings lists every key that the generator sets, with its values.
func settings() map[string][]string {
	const g, rm = api.ConfPrefix, "yarn.resourcemanager.monitor.capacity.preemption."
	all := map[string][]string{
		g + "resource-calculator": {
			"org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
			"org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
		},
		g + "user.max-parallel-apps":           {"100", "2"},
		g + "rack-locality-additional-delay":   {"-1", "1"},
		g + "node-locality-delay":              {"40", "1", "-1"},
		g + "root.ordering-policy":             {"utilization", "priority-utilization"},
		"yarn.scheduler.minimum-allocation-mb": {"512", "256"},
		queueconf.KeyPreemption:                {"false", "true"},
		rm + "max_wait_before_kill":            {"500", "0"},
		rm + "monitoring_interval":             {"300"},
		rm + "natural_termination_factor":      {"1", "0.2"},
		rm + "total_preemption_per_round":      {"1", "0.1"},
	}
	for _, path := range append([]string{"root.p"}, leaves...) {
		for key, values := range queueSettings {
			all[g+path+"."+key] = values
		}
	}
	for _, path := range leaves {
		for key, values := range leafSettings {
			all[g+path+"."+key] = values
		}
	}
	return all
}

var (
	allSettings = settings()
	allKeys     = slices.Sorted(maps.Keys(allSettings))
)

func drawProps(t *rapid.T) map[string]string {
	props := map[string]string{api.ConfPrefix + "root.queues": "a,b,p", api.ConfPrefix + "root.p.queues": "c,d"}
	for _, key := range allKeys {
		props[key] = rapid.SampledFrom(allSettings[key]).Draw(t, "")
	}
	// Without the limits that keep applications from starting at all, AMs meet each other more often.
	if pick(t, true, false) {
		maps.DeleteFunc(props, func(key, _ string) bool {
			isOfParent := strings.Contains(key, "root.p.maximum")
			return strings.HasSuffix(key, "max-parallel-apps") || strings.HasSuffix(key, "maximum-capacity") && !isOfParent
		})
	}
	return props
}

func pick[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "") }

// uniform draws from 0 to n-1 without rapid's bias toward small numbers.
func uniform(t *rapid.T, n uint64) int {
	return int(rapid.Uint64().Draw(t, "") * 0x9e3779b97f4a7c15 >> 32 % n)
}

func drawAsk(t *rapid.T, id int64) AskSpec {
	spec := AskSpec{
		ID: id, Priority: pick[int32](t, 0, 1), Label: pick(t, "", "", "", "", "gpu"),
		Size: resource.Vector{
			resource.Memory: pick[int64](t, 512, 1024, 1024, 2048, 4096, 16384),
			resource.VCores: pick[int64](t, 1, 1, 1, 2, 4),
		},
	}
	spec.Locality = pick(t, api.Locality{}, api.Locality{}, api.Locality{},
		api.Locality{Nodes: []string{"n1"}}, api.Locality{Racks: []string{"r0"}})
	if uniform(t, 10) == 1 {
		spec.Strict, spec.Only = true, pick(t, Places{"h0"}, Places{"n1", "r1"})
	}
	return spec
}

func drawNode(t *rapid.T) op {
	i := rapid.IntRange(0, 3).Draw(t, "")
	name, spec := "n"+strconv.Itoa(i), NodeSpec{
		Host: "h" + strconv.Itoa(i%2), Rack: "r" + strconv.Itoa(i/2),
		Label: pick(t, "", "", "", "gpu"), Unschedulable: pick(t, false, false, false, false, true),
		Lacks: pick(t, 0, 0, 0, 0, Isolation, Java, Address, Isolation|Java),
		Size:  resource.Vector{resource.Memory: pick[int64](t, 4096, 2048, 8192), resource.VCores: pick[int64](t, 8, 2, 4)},
	}
	return op{fmt.Sprintf("node %s %+v", name, spec), func(w *world) { w.s.SetNode(name, spec) }}
}

// drawOp draws what could happen next in w.
func drawOp(t *rapid.T, w *world) op {
	kind := uniform(t, 24)
	switch {
	case kind == 19 || len(w.s.nodes) < 2 && kind < 14:
		return drawNode(t)
	case kind < 7 || len(w.apps) == 0:
		spec := AppSpec{
			ID: api.AppID{Cluster: 1, Seq: w.submitted + 1}, Submitted: w.now,
			User: pick(t, "alice", "bob", "carol"), Queue: pick(t, leaves...), Priority: pick[int32](t, 0, 0, 5),
			Admin: pick(t, false, false, true), Needs: pick(t, 0, 0, Address, Address|Java),
		}
		ask, count := drawAsk(t, 0), pick(t, 1, 2, 6)
		if pick(t, false, true) {
			ask.Master, count = true, 1
		}
		return op{fmt.Sprintf("submit %+v, %d of %+v", spec, count, ask), func(w *world) {
			app := w.s.AddApp(spec)
			app.LastContainer.Attempt.App = spec.ID
			w.apps = append(w.apps, app)
			w.submitted++
			w.s.SetAsk(w.now, app, ask, count)
		}}
	case kind < 11 && len(w.containers) > 0:
		i := rapid.IntRange(0, len(w.containers)-1).Draw(t, "")
		return op{fmt.Sprint("release ", w.containers[i].ID), func(w *world) { w.release(w.containers[i]) }}
	case kind < 13:
		ms := pick[int64](t, 100, 400, 1000, 3000)
		return op{fmt.Sprint("advance ", ms), func(w *world) { w.now += ms }}
	case kind == 13:
		key := pick(t, allKeys...)
		value := pick(t, allSettings[key]...)
		return op{"set " + key + "=" + value, func(w *world) { w.set(key, value) }}
	}
	// It is mostly AMs that change what they ask for.
	apps := slices.DeleteFunc(slices.Clone(w.apps), func(a *App) bool { return a.am == nil })
	if kind < 17 || len(apps) == 0 {
		apps = w.apps
	}
	app := pick(t, apps...)
	id := app.id
	switch kind {
	case 14:
		return op{fmt.Sprint("remove ", id), func(w *world) { w.remove(w.app(id)) }}
	case 15:
		to := pick(t, leaves...)
		return op{fmt.Sprint("move ", id, " to ", to), func(w *world) { w.s.Move(w.app(id), to) }}
	case 23:
		blacklist := pick(t, Places{"h1"}, Places{"n0", "r1"}, nil)
		return op{fmt.Sprint("blacklist ", id, " ", blacklist), func(w *world) { w.s.SetBlacklist(w.app(id), blacklist) }}
	case 16:
		p := pick[int32](t, -1, 3, 9)
		return op{fmt.Sprint("priority ", id, " ", p), func(w *world) { w.s.SetPriority(w.app(id), p) }}
	}
	ask, count := drawAsk(t, int64(len(w.decisions)*100+len(app.asks)+1)), pick(t, 1, 3, 0)
	if len(app.asks) > 0 && pick(t, false, true) ||
		slices.ContainsFunc(app.asks, func(a *Ask) bool { return a.spec.ID == ask.ID }) {
		other := ask
		ask = app.asks[0].spec
		if pick(t, false, true) {
			ask.Locality, ask.Strict, ask.Only = other.Locality, other.Strict, other.Only
		}
	}
	// An application asks for nothing else until it has its one AM.
	if i := slices.IndexFunc(app.asks, func(a *Ask) bool { return a.spec.Master }); i >= 0 {
		ask, count = app.asks[i].spec, min(count, 1)
	}
	return op{fmt.Sprintf("ask %v, %d of %+v", id, count, ask), func(w *world) { w.s.SetAsk(w.now, w.app(id), ask, count) }}
}

// runHistory runs a random history, and calls check after each step.
func runHistory(t *rapid.T, check func(w *world, props map[string]string, history []op)) *world {
	props := drawProps(t)
	t.Log(props)
	w := newWorld(t, props, nil)
	var history []op
	for range rapid.IntRange(15, 60).Draw(t, "steps") {
		o := drawOp(t, w)
		t.Log(o.name)
		history = append(history, o)
		w.apply(o)
		check(w, props, history)
	}
	return w
}
