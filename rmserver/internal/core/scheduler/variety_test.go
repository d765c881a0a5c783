package scheduler

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var small = resource.Vector{resource.Memory: 1024, resource.VCores: 1}

// crowd is a scheduler with one node, and asks that each prefer a node of their own.
type crowd struct {
	*Scheduler
	submitted int
}

func newCrowd(tb testing.TB) *crowd {
	conf, err := queueconf.Parse(queueconf.Default())
	if err != nil {
		tb.Fatal(err)
	}
	c := &crowd{Scheduler: New(conf)}
	c.SetNode("n", NodeSpec{Rack: "/r", Size: small.Times(64)})
	return c
}

func (c *crowd) submit(user string) *App {
	c.submitted++
	return c.AddApp(AppSpec{ID: api.AppID{Cluster: 1, Seq: c.submitted}, User: user, Queue: "root.default"})
}

func preferring(i int, size resource.Vector) AskSpec {
	return AskSpec{ID: int64(i), Size: size, Locality: api.Locality{Nodes: []string{fmt.Sprint("n", i)}}}
}

func (c *crowd) askForMany(app *App, n int) {
	c.SetAsks(app, func() {
		for i := range n {
			c.SetAsk(1, app, preferring(i, small.Times(65)), 1)
		}
	})
}

func TestAsksThatDifferOnlyInTheirLocationsCostAPassLittle(t *testing.T) {
	c := newCrowd(t)
	tried := func(now int64, want int) {
		t.Helper()
		c.partitions[0].root().unblockLeaves()
		c.Place(now)
		if got := c.partitions[0].shares[1].classes.len(); got != want {
			t.Fatalf("at %d ms a pass tries %d requests, want %d", now, got, want)
		}
	}
	eves := c.submit("eve")
	c.askForMany(eves, 2345)
	tried(1, MaxHoldingOut+1)

	anas := c.submit("ana")
	c.SetAsk(1, anas, preferring(0, small), 1)
	if c.Place(1) != nil || c.Diagnose(anas).Reason != api.ReasonLocalityDelay {
		t.Error("another user's ask does not hold out for its node")
	}
	tried(2000, 1)

	for i := range 1234 {
		am := preferring(i, small.Times(65))
		am.Master = true
		c.SetAsk(2000, c.submit("eve"), am, 1)
	}
	tried(4000, 1+MaxHoldingOut+1)

	for _, app := range c.apps.items {
		c.DropAsks(app)
	}
	if len(c.variety) != 0 {
		t.Errorf("%v is left", c.variety)
	}
}

// checkVariety checks what is counted of each user's asks against the asks themselves.
func (w *world) checkVariety() {
	recount := &Scheduler{variety: map[string]*variety{}}
	for _, app := range w.apps {
		for _, ask := range app.asks {
			fresh := &Ask{spec: ask.spec, app: app}
			recount.countAsk(fresh, 1)
			recount.setHoldsOut(fresh, ask.decidingLocations() != "")
		}
	}
	if !reflect.DeepEqual(w.s.variety, recount.variety) {
		w.t.Fatalf("the count of the users' asks has drifted")
	}
}

// Five AMs wait for 10,000 workers each, which fit only on a node that is full.
func BenchmarkPlacingAMasterBesideManyAsks(b *testing.B) {
	c := newCrowd(b)
	start := func(user string, spec AskSpec) *Container {
		c.SetAsk(2000, c.submit(user), spec, 1)
		started := c.Place(2000)
		c.Place(2000)
		return started
	}
	c.SetNode("full", NodeSpec{Size: small.Times(65)})
	start("eve", AskSpec{Size: small.Times(65)})
	for range 5 {
		c.askForMany(start("eve", AskSpec{Size: small, Master: true}).app, 10_000)
	}
	for b.Loop() {
		am := start("ana", AskSpec{Size: small, Master: true})
		c.Release(am)
		c.RemoveApp(am.app)
	}
}
