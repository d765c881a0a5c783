//go:build all

package queue_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// confGenerator draws a configuration as an operator might write it. Each choice is
// usually a sound one and now and then a slip, so that many configurations have one fault or none.
type confGenerator struct {
	*rand.Rand
	props    queueconf.Properties
	slipRate float64
	// recent says that weights and the like are sound choices, and hasGPUs that the cluster counts them.
	recent, hasGPUs bool
	mixesModes      bool
	labels          []string
}

// drawnQueue is what a queue passes on to its children's choices.
type drawnQueue struct {
	path        string
	mode        api.CapacityMode
	shares      map[string]float64 // by label: a percentage, a weight or megabytes
	maxMB       float64
	labels      []string
	maxLifetime int
	stopped     bool
}

func randomConf(seed uint64, recent, hasGPUs bool) queueconf.Properties {
	g := &confGenerator{Rand: rand.New(rand.NewPCG(seed, 0)), props: queueconf.Properties{}, recent: recent, hasGPUs: hasGPUs}
	g.slipRate = pick(g, 0, 0.005, 0.02, 0.05)
	g.labels = pick(g, nil, nil, []string{"gpu"}, []string{"gpu", "ssd"})
	if g.chance(0.15) {
		g.props[queueconf.KeyLegacyMode] = "false"
		g.mixesModes = recent
	}
	if recent && g.chance(0.1) {
		g.props[api.ConfPrefix+queueconf.KeyMinUserLimitPercent] = formatted(g.between(10, 100))
	}
	root := drawnQueue{path: api.RootQueue, shares: map[string]float64{"": 100}, labels: g.labels}
	for _, label := range g.labels {
		root.shares[label] = 100
		if g.chance(0.7) {
			g.set(root.path, queueconf.ForLabel(label, queueconf.KeyCapacity), 100)
		}
	}
	g.drawLifetimes(&root)
	g.drawChildren(root, 1)
	g.drawMappings()
	return g.props
}

func pick[T any](g *confGenerator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *confGenerator) chance(p float64) bool { return g.Float64() < p }
func (g *confGenerator) slips() bool           { return g.chance(g.slipRate) }

// between returns a number with two decimals.
func (g *confGenerator) between(low, high float64) float64 {
	return math.Round((low+g.Float64()*(high-low))*100) / 100
}

func formatted(n float64) string { return strconv.FormatFloat(math.Round(n*1000)/1000, 'f', -1, 64) }

func (g *confGenerator) set(path, name string, value any) {
	g.props[queueconf.Key(path, name)] = fmt.Sprint(value)
}

func (g *confGenerator) drawChildren(parent drawnQueue, depth int) {
	names := []string{"etl", "bi", "ml", "ops", "teams", "adhoc", "users", "web", "dev", "qa", "batch", "lab"}
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:1+g.IntN(3)]
	g.set(parent.path, queueconf.KeyQueues, strings.Join(names, ","))

	mode := g.drawMode(parent)
	children := make([]drawnQueue, len(names))
	for i, name := range names {
		children[i] = drawnQueue{
			path: parent.path + "." + name, mode: mode, shares: map[string]float64{},
			maxMB: parent.maxMB, labels: parent.labels, maxLifetime: parent.maxLifetime, stopped: parent.stopped,
		}
		if g.slips() || g.mixesModes && g.chance(0.4) {
			children[i].mode = pick(g, api.Percent, api.Weight, api.Absolute)
		}
	}
	for _, label := range append([]string{""}, g.labels...) {
		if _, has := parent.shares[label]; has && (label == "" || depth == 1 || g.chance(0.9)) || g.slips() {
			g.drawShares(parent, children, label)
		}
	}
	for _, child := range children {
		isParent := depth < 3 && g.chance(0.4)
		g.drawLabels(&child)
		g.drawLifetimes(&child)
		g.drawLimits(&child, isParent)
		if isParent {
			g.drawChildren(child, depth+1)
		} else if child.mode == api.Percent && len(g.labels) == 0 && g.chance(0.1) {
			g.set(child.path, pick(g, "auto-create-child-queue.enabled", "auto-queue-creation-v2.enabled"), true)
		}
	}
}

func (g *confGenerator) drawMode(parent drawnQueue) api.CapacityMode {
	switch {
	case g.slips():
		return pick(g, api.Percent, api.Weight, api.Absolute)
	case parent.mode == api.Absolute, parent.path == api.RootQueue && g.chance(0.3):
		return api.Absolute
	case g.recent && g.chance(0.25) && (len(g.labels) == 0 || parent.mode == api.Weight || parent.path == api.RootQueue):
		return api.Weight
	}
	return api.Percent
}

// drawShares divides the parent's share of a partition, and gives some of the children a maximum.
func (g *confGenerator) drawShares(parent drawnQueue, children []drawnQueue, label string) {
	percent := 100.0
	if parent.mode == api.Percent && parent.shares[label] == 0 {
		percent = 0
	}
	if g.slips() || g.chance(0.03) {
		percent = pick(g, 0, 100, 99.95, 99.96, 99.94, 100.04, 100.05, 100.06, 0.03, g.between(1, 140))
		if g.chance(0.5) {
			g.set(parent.path, queueconf.KeyAllowZeroSum, true)
		}
	}
	megabytes := g.between(3000, 90000)
	if parent.mode == api.Absolute && !g.slips() {
		megabytes = parent.shares[label] + pick(g, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1.0)
	}
	for i := range children {
		child, part := &children[i], pick(g, 0, g.Float64(), g.Float64(), g.Float64(), g.Float64())
		if i == len(children)-1 {
			part = 1
		}
		share, size := min(math.Round(percent*part*100)/100, 100), math.Floor(megabytes*part)
		percent, megabytes = percent-share, megabytes-size
		text := formatted(math.Abs(share))
		switch child.mode {
		case api.Weight:
			share = pick(g, 0, 1, g.between(0, 9), g.between(0, 300))
			text = formatted(share) + "w"
		case api.Absolute:
			share, text = size, g.size(size)
		}
		if g.slips() && g.chance(0.3) {
			text = pick(g, "[memory=37%,vcores=2w]", "[memory=2049,vcores=41%]")
		}
		if text != "0" || g.chance(0.7) {
			g.set(child.path, queueconf.ForLabel(label, queueconf.KeyCapacity), text)
		}
		child.shares[label] = share
		if g.chance(0.3) {
			g.drawMaximum(child, label)
		}
	}
}

// size has about one vcore for each 1,000 MB.
func (g *confGenerator) size(megabytes float64) string {
	text := "[memory=" + formatted(math.Floor(megabytes))
	if vcores := int(megabytes / 1000); g.slips() {
		text += fmt.Sprint(",vcores=", g.IntN(200))
	} else if g.chance(0.8) {
		text += fmt.Sprint(",vcores=", vcores)
	}
	if g.hasGPUs && g.chance(0.15) {
		text += fmt.Sprint(",yarn.io/gpu=", g.IntN(3))
	}
	return text + "]"
}

func (g *confGenerator) drawMaximum(q *drawnQueue, label string) {
	least, text := q.shares[label], formatted(g.between(1, 100))
	switch {
	case q.mode == api.Absolute && g.chance(0.8), g.chance(0.15):
		megabytes := least + pick(g, 0, g.between(0, 9000), g.between(0, 9000))
		if q.maxMB > 0 {
			megabytes = min(megabytes, q.maxMB)
		}
		if g.slips() || g.chance(0.1) {
			megabytes = g.between(1, 60000)
		}
		text = g.size(megabytes)
		if label == "" {
			q.maxMB = megabytes
		}
	case g.chance(0.1) && label == "":
		text = "-1"
	case q.mode == api.Percent && strings.Count(q.path, ".") == 1 && !g.slips():
		text = formatted(g.between(least, 100))
	}
	g.set(q.path, queueconf.ForLabel(label, queueconf.KeyMaxCapacity), text)
}

func (g *confGenerator) drawLabels(q *drawnQueue) {
	if g.slips() {
		q.labels = pick(g, []string{"*"}, []string{"gpu", "fpga"}, []string{"ssd"})
		g.set(q.path, queueconf.KeyLabels, strings.Join(q.labels, ","))
	} else if len(g.labels) > 0 && g.chance(0.3) {
		q.labels = q.labels[:g.IntN(len(q.labels)+1)]
		g.set(q.path, queueconf.KeyLabels, strings.Join(q.labels, ",")+" ")
	}
	if g.slips() {
		g.set(q.path, queueconf.KeyDefaultLabel, pick(g, "gpu", "ssd"))
	} else if len(q.labels) > 0 && q.labels[0] != "*" && g.chance(0.2) {
		g.set(q.path, queueconf.KeyDefaultLabel, pick(g, q.labels...))
	}
}

func (g *confGenerator) drawLifetimes(q *drawnQueue) {
	if g.chance(0.25) {
		seconds := pick(g, -1, 0, 1+g.IntN(90000), 1+g.IntN(90000))
		g.set(q.path, queueconf.KeyMaxLifetime, seconds)
		if seconds >= 0 {
			q.maxLifetime = seconds
		}
	}
	if g.slips() {
		g.set(q.path, queueconf.KeyDefaultLifetime, q.maxLifetime+pick(g, 1, 1+g.IntN(5000)))
	} else if g.chance(0.2) {
		g.set(q.path, queueconf.KeyDefaultLifetime, pick(g, -1, 0, q.maxLifetime, g.IntN(q.maxLifetime+1)))
	}
}

func (g *confGenerator) drawLimits(q *drawnQueue, isParent bool) {
	sometimes := func(name string, sound any, slips ...any) {
		if len(slips) > 0 && g.slips() {
			g.set(q.path, name, pick(g, slips...))
		} else if g.chance(0.12) {
			g.set(q.path, name, sound)
		}
	}
	state := api.QueueStopped
	if !q.stopped && g.chance(0.5) {
		state = api.QueueRunning
	}
	sometimes(queueconf.KeyState, state, api.QueueRunning)
	q.stopped = q.stopped || g.props.Stopped(q.path)

	policies := [][]any{{"fifo", "fair"}, {"utilization", "priority-utilization"}}
	if isParent {
		slices.Reverse(policies)
	}
	sometimes(queueconf.KeyOrderingPolicy, pick(g, policies[0]...), policies[1]...)
	sometimes(queueconf.KeyMinUserLimitPercent, g.IntN(101), g.between(1, 99))
	sometimes(queueconf.KeyUserLimitFactor, g.between(0, 12), -1)
	sometimes("user-settings."+pick(g, "ana", "bruno.m")+".weight", g.between(0, 1.1), g.between(1, 6))
	sometimes(queueconf.KeyAMPercent, g.between(0, 1))
	sometimes(queueconf.KeyMaxApplications, g.IntN(7001)-1)
	sometimes(queueconf.KeyMaxParallelApps, g.IntN(37))
	sometimes("priority", g.IntN(19)-9)
	sometimes(queueconf.KeyMaxAllocationMB, 129+g.IntN(8064), 8192, 8193)
	sometimes(queueconf.KeyMaxAllocationVCores, 1+g.IntN(4), 5)
	sometimes("maximum-allocation", fmt.Sprintf("memory-mb=%d,vcores=%d", 129+g.IntN(8064), 1+g.IntN(4)),
		"memory-mb=3001", "memory-mb=9001,vcores=3")
}

// drawMappings names queues by their paths, by their own names, and by what lies between.
func (g *confGenerator) drawMappings() {
	tree := g.props.Tree()
	var rules []string
	for range pick(g, 0, 0, 1, 2) {
		path := pick(g, tree.Leaves()...)
		switch {
		case g.slips() || g.chance(0.05):
			path = pick(g, tree.Subtree(api.RootQueue)...) + pick(g, "", ".gone", ".gone.too", ".%user", ".gone.%user")
		case g.props.CreatesChildren(path):
			path += pick(g, ".new", ".%user", ".new.deep", ".%primary_group.%user")
		case g.chance(0.15):
			path = pick(g, queueconf.Parent(path)+".%user", "%user", "%primary_group.%user", "%secondary_group")
		}
		if segments := strings.Split(path, "."); g.chance(0.4) {
			path = strings.Join(segments[g.IntN(len(segments)):], ".")
		}
		rules = append(rules, pick(g, "u:ana:", "u:%user:", "g:eng:")+path)
	}
	g.props.Set(queueconf.KeyMappings, strings.Join(rules, ","))
	if g.chance(0.04) {
		g.props[queueconf.KeyMappingFormat] = "json"
		g.props[queueconf.KeyJSONMappings] = `{"rules":[{"type":"user","matches":"eve","policy":"reject"}]}`
	}
}
