package heartbeat

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func newAdvisor() *Advisor {
	return &Advisor{Policy: api.HeartbeatPolicy{StandardMs: 1000, MaxMs: 30_000, MasterRatio: 10, NodeRatio: 40, MaxScale: 2}}
}

func attempt(n int) api.AttemptID { return api.AttemptID{App: api.AppID{Cluster: 1, Seq: n}, Seq: 1} }

// rescales returns the factor of each AM once all of them are known.
func rescales(a *Advisor, urgencies ...Urgency) []float64 {
	factors := make([]float64, len(urgencies))
	for range 2 {
		for i, s := range urgencies {
			factors[i] = a.Rescale(attempt(i), s)
		}
	}
	return factors
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-3 }

func TestIntervalIsStandardPlusBacklogTimesRatioTimesRescale(t *testing.T) {
	for _, c := range []struct {
		name    string
		kind    Kind
		backlog Backlog
		rescale float64
		want    int64
	}{
		{"idle", Master, Backlog{}, 1, 1000},
		{"idle, whatever the rescale", Master, Backlog{}, 2, 1000},
		{"one event", Master, Backlog{Master: 1}, 1, 1010},
		{"linear", Master, Backlog{Master: 100}, 1, 2000},
		{"every sender counts", Master, Backlog{Client: 20, Node: 30, Master: 50}, 1, 2000},
		{"only the delay is halved", Master, Backlog{Master: 100}, 0.5, 1500},
		{"only the delay is doubled", Master, Backlog{Master: 100}, 2, 3000},
		{"nodes have their own ratio", Node, Backlog{Master: 100}, 1, 5000},
		{"just below the cap", Node, Backlog{Node: 724}, 1, 29_960},
		{"capped", Node, Backlog{Node: 726}, 1, 30_000},
		{"capped after the rescale", Master, Backlog{Node: 2000}, 2, 30_000},
		{"capped without overflow", Node, Backlog{Node: math.MaxInt64}, 1, 30_000},
	} {
		if got := newAdvisor().Interval(c.kind, c.backlog, c.rescale); got != c.want {
			t.Errorf("%s: got %d ms, want %d", c.name, got, c.want)
		}
	}
}

func TestRatioZeroTurnsAdaptationOff(t *testing.T) {
	a := newAdvisor()
	a.Policy.MasterRatio, a.Policy.NodeRatio, a.Policy.Automatic = 0, 0, true
	backlog := Backlog{Node: 5000, Master: 5000}
	a.Observe(backlog)
	for _, kind := range []Kind{Node, Master} {
		if got := a.Interval(kind, backlog, 2); got != 1000 {
			t.Errorf("kind %d is advised %d ms", kind, got)
		}
	}
}

func TestNodesAreSlowedFirstByDefault(t *testing.T) {
	a, backlog := Advisor{Policy: api.DefaultHeartbeatPolicy()}, Backlog{Client: 100}
	if node, master := a.Interval(Node, backlog, 1), a.Interval(Master, backlog, a.Policy.MaxScale); node <= master {
		t.Errorf("a node is advised %d ms, and the least urgent master %d", node, master)
	}
}

func TestRescaleIsOneAtTheMean(t *testing.T) {
	odd := Urgency{Priority: 7, Weight: 0.3, Starvation: 0.9}
	for name, urgencies := range map[string][]Urgency{
		"alone":               {odd},
		"among equals":        {odd, odd, odd},
		"between priorities":  {{Priority: 5}, {Priority: 1}, {Priority: 9}},
		"between weights":     {{Weight: 0.25}, {Weight: 0.125}, {Weight: 0.5}},
		"between starvations": {{Starvation: 0.5}, {Starvation: 0}, {Starvation: 1}},
	} {
		if got := rescales(newAdvisor(), urgencies...)[0]; got != 1 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRescaleFollowsPriorityWeightAndStarvation(t *testing.T) {
	// Each pair is one unit apart, so half a unit from its mean.
	for name, pair := range map[string][]Urgency{
		"ten points of priority":   {{Priority: 10}, {Priority: 0}},
		"sixteen times the weight": {{Weight: 0.8}, {Weight: 0.05}},
		"all pending and none":     {{Starvation: 1}, {Starvation: 0}},
	} {
		if got := rescales(newAdvisor(), pair...); !near(got[0], 1/math.Sqrt2) || !near(got[1], math.Sqrt2) {
			t.Errorf("%s: got %v, want 1/√2 and √2", name, got)
		}
	}
}

func TestMaxScaleSetsTheSpread(t *testing.T) {
	for _, maxScale := range []float64{1, 2, 100} {
		a := newAdvisor()
		a.Policy.MaxScale = maxScale
		if got := rescales(a, Urgency{Priority: 50}, Urgency{Priority: -50}); !near(got[0], 1/maxScale) || !near(got[1], maxScale) {
			t.Errorf("with %v: got %v", maxScale, got)
		}
	}
}

func TestRescaleStaysWithinMaxScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newAdvisor()
		a.Policy.MaxScale = rapid.Float64Range(1, 100).Draw(t, "max scale")
		master, part := rapid.IntRange(0, 8), rapid.Float64Range(0, 1)
		t.Repeat(map[string]func(*rapid.T){
			"forget": func(t *rapid.T) { a.Forget(attempt(master.Draw(t, "master"))) },
			"report": func(t *rapid.T) {
				s := Urgency{
					Priority: rapid.Int32().Draw(t, "priority"), Weight: part.Draw(t, "weight"), Starvation: part.Draw(t, "starvation"),
				}
				if got := a.Rescale(attempt(master.Draw(t, "master")), s); !(got >= 1/a.Policy.MaxScale && got <= a.Policy.MaxScale) {
					t.Fatalf("got %v", got)
				}
			},
		})
	})
}

func TestMeanIsOfTheCurrentUrgencies(t *testing.T) {
	a := newAdvisor()
	rescales(a, Urgency{}, Urgency{Starvation: 1}, Urgency{Priority: 9})
	a.Rescale(attempt(1), Urgency{})
	a.Forget(attempt(2))
	a.Forget(attempt(99))
	if got := a.Rescale(attempt(0), Urgency{}); got != 1 {
		t.Errorf("once one had its containers and the other had ended, got %v", got)
	}
}

func TestAutomaticRatiosFollowTheCause(t *testing.T) {
	a := newAdvisor()
	a.Policy.Automatic = true
	// One advisor goes through all of these, so each must also undo the last.
	for _, c := range []struct {
		cause        string
		backlog      Backlog
		node, master float64
	}{
		{"nodes", Backlog{Node: 200}, 80, 1},
		{"masters", Backlog{Master: 200}, 4, 20},
		{"both alike", Backlog{Node: 100, Master: 100}, 40, 10},
		{"mostly nodes", Backlog{Client: 500, Node: 150, Master: 50}, 60, 5},
		{"clients", Backlog{Client: 200}, 40, 10},
		{"nobody", Backlog{}, 40, 10},
	} {
		for range 5000 {
			a.Observe(c.backlog)
		}
		if node, master := a.Ratio(Node), a.Ratio(Master); !near(node, c.node) || !near(master, c.master) {
			t.Errorf("caused by %s: the ratios are %v and %v, want %v and %v", c.cause, node, master, c.node, c.master)
		}
		if got, want := a.Interval(Node, Backlog{Client: 10}, 1), 1000+int64(10*c.node); got != want {
			t.Errorf("caused by %s: a node is advised %d ms, want %d", c.cause, got, want)
		}
	}
}

func TestRatiosAreThePolicysUnlessAutomatic(t *testing.T) {
	a := newAdvisor()
	for range 5000 {
		a.Observe(Backlog{Node: 200})
	}
	if node, master := a.Ratio(Node), a.Ratio(Master); node != 40 || master != 10 {
		t.Errorf("the ratios are %v and %v", node, master)
	}
}
