//go:build all

package conformance

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The cluster fits 40 containers of the smallest size, so 10% is four of them.
const slots = 40

var (
	slot        = api.Size{MemoryMB: 1024, VCores: 1}
	parityNodes = load.Nodes{Count: 4, Size: api.Size{MemoryMB: 10 * 1024, VCores: 10}, Heartbeat: 30 * time.Millisecond}
	paritySite  = map[string]string{"yarn.scheduler.minimum-allocation-mb": "1024"}
)

// parityQueues are the settings that a scenario starts from. root.default is for the application that fills the cluster.
func parityQueues() map[string]string {
	keys := map[string]string{
		"resource-calculator": "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
		"root.queues":         "default,a,b,p", "root.p.queues": "x,y",
		// 3.5.0 would decide from stale figures, and give a different result each time.
		"schedule-asynchronously.enable": "false",
	}
	for path, capacity := range map[string]string{"default": "20", "a": "40", "b": "20", "p": "20", "p.x": "75", "p.y": "25"} {
		keys["root."+path+".capacity"], keys["root."+path+".maximum-capacity"] = capacity, "100"
		if path != "p" {
			keys["root."+path+".user-limit-factor"] = "100"
			keys["root."+path+".minimum-user-limit-percent"] = "100"
			keys["root."+path+".maximum-am-resource-percent"] = "1"
		}
	}
	keys["root.a.user-settings.ann.weight"] = "1"
	return schedulerKeys(keys)
}

// demand is applications of one user, each with an ApplicationMaster that asks for containers.
type demand struct {
	queue, user string
	apps        int // 1 by default
	amSlots     int // 1 by default
	asks        int
	askSlots    int // 1 by default
}

// allocations are numbers of containers, AMs' included, by "queue/user".
type allocations map[string]int

type scenario struct {
	name    string
	keys    map[string]string
	demands []demand
	want    allocations
}

func greedy(queue, user string) demand { return demand{queue: queue, user: user, asks: slots} }

var scenarios = []scenario{
	{
		name:    "guarantees are met",
		demands: []demand{greedy("default", "di"), greedy("a", "ann"), greedy("b", "bob"), greedy("x", "cy"), greedy("y", "cy")},
		want:    allocations{"default/di": 8, "a/ann": 16, "b/bob": 8, "x/cy": 6, "y/cy": 2},
	},
	{
		name:    "idle capacity is lent by guarantee",
		demands: []demand{greedy("a", "ann"), greedy("b", "bob"), greedy("y", "cy")},
		want:    allocations{"a/ann": 20, "b/bob": 10, "y/cy": 10},
	},
	{
		name:    "a queue that wants little leaves the rest",
		demands: []demand{{queue: "a", user: "ann", asks: 3}, greedy("b", "bob"), greedy("x", "cy")},
		want:    allocations{"a/ann": 4, "b/bob": 18, "x/cy": 18},
	},
	{
		name: "maximums hold on an idle cluster",
		keys: map[string]string{
			"root.b.maximum-capacity": "30", "root.p.maximum-capacity": "50", "root.p.y.maximum-capacity": "25",
		},
		demands: []demand{greedy("b", "bob"), greedy("y", "cy")},
		want:    allocations{"b/bob": 12, "y/cy": 5},
	},
	{
		name:    "a parent's maximum is shared by its children",
		keys:    map[string]string{"root.p.maximum-capacity": "30"},
		demands: []demand{greedy("x", "bob"), greedy("y", "cy"), greedy("a", "ann")},
		want:    allocations{"x/bob": 9, "y/cy": 3, "a/ann": 28},
	},
	{
		name:    "the whole container must fit under a maximum",
		keys:    map[string]string{"root.b.maximum-capacity": "30"},
		demands: []demand{{queue: "b", user: "bob", asks: 10, askSlots: 3}},
		want:    allocations{"b/bob": 4},
	},
	{
		name:    "a user ends one container above the factor",
		keys:    map[string]string{"root.a.user-limit-factor": "1", "root.b.user-limit-factor": "1.5"},
		demands: []demand{greedy("a", "ann"), greedy("b", "bob")},
		want:    allocations{"a/ann": 17, "b/bob": 13},
	},
	{
		name:    "without a minimum percent the first user takes all",
		keys:    map[string]string{"root.a.maximum-capacity": "40"},
		demands: []demand{greedy("a", "ann"), greedy("a", "bob")},
		want:    allocations{"a/ann": 15, "a/bob": 1},
	},
	{
		name:    "a minimum percent divides a queue among users",
		keys:    map[string]string{"root.a.maximum-capacity": "40", "root.a.minimum-user-limit-percent": "25"},
		demands: []demand{greedy("a", "ann"), greedy("a", "bob"), greedy("a", "cy"), greedy("a", "di")},
		want:    allocations{"a/ann": 5, "a/bob": 5, "a/cy": 5, "a/di": 1},
	},
	{
		name:    "users share borrowed capacity too",
		keys:    map[string]string{"root.a.minimum-user-limit-percent": "25"},
		demands: []demand{greedy("a", "ann"), greedy("a", "bob"), greedy("a", "cy")},
		want:    allocations{"a/ann": 15, "a/bob": 14, "a/cy": 11},
	},
	{
		name: "a weight scales a user's limit",
		keys: map[string]string{
			"root.a.maximum-capacity": "40", "root.a.minimum-user-limit-percent": "25", "root.a.user-settings.ann.weight": "2",
		},
		demands: []demand{greedy("a", "ann"), greedy("a", "bob"), greedy("a", "cy")},
		want:    allocations{"a/ann": 9, "a/bob": 5, "a/cy": 2},
	},
	{
		name:    "the AM share is a part of the queue's maximum",
		keys:    map[string]string{"root.a.maximum-capacity": "50", "root.a.maximum-am-resource-percent": "0.25"},
		demands: []demand{{queue: "a", user: "ann", apps: 4, amSlots: 2}},
		want:    allocations{"a/ann": 2},
	},
	{
		name:    "the first AM is admitted above the AM share",
		keys:    map[string]string{"root.b.maximum-am-resource-percent": "0.05"},
		demands: []demand{{queue: "b", user: "bob", apps: 2, amSlots: 4}},
		want:    allocations{"b/bob": 1},
	},
	{
		name:    "a user has a part of the AM share",
		keys:    map[string]string{"root.a.user-limit-factor": "1", "root.a.maximum-am-resource-percent": "0.125"},
		demands: []demand{{queue: "a", user: "ann", apps: 3}, {queue: "a", user: "bob", apps: 3}},
		want:    allocations{"a/ann": 2, "a/bob": 2},
	},
}

func TestSchedulersEndWithTheSameContainers(t *testing.T) {
	t.Run("rmserver", func(t *testing.T) {
		s := rmtest.Start(t, rmtest.Options{SimpleAuth: true, NoNode: true})
		configure(t, s.Client, paritySite, parityQueues())
		runScenarios(t, s.URL, func(ctx context.Context) (load.Fleet, error) {
			return load.OnRmserver(ctx, s.URL, s.Token, parityNodes)
		})
	})
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) {
			cluster := result(hadoop.Start(t.Context(), hadoop.Options{
				Version: version, NoNodes: true, YarnSite: paritySite, Scheduler: parityQueues(),
			}))(t)
			t.Cleanup(func() { check(t, cluster.Stop()) })
			runScenarios(t, cluster.URL, func(ctx context.Context) (load.Fleet, error) {
				return load.OnHadoop(ctx, cluster, parityNodes)
			})
		})
	}
}

func runScenarios(t *testing.T, url string, join func(context.Context) (load.Fleet, error)) {
	ctx, cancel := context.WithTimeout(t.Context(), 4*waitTimeout)
	defer cancel()
	fleet := result(join(ctx))(t)
	defer fleet.Close()
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			r := &scenarioRun{t: t, url: url, admin: clientOf(t, url, "admin"), fleet: fleet}
			r.awaitMetrics("the cluster is empty", func(m api.ClusterMetrics) bool { return m.AvailableMB == slots*slot.MemoryMB })
			configure(t, r.admin, parityQueues(), schedulerKeys(c.keys))
			defer r.killAll()
			r.submitAll(c.demands)
			if got := r.outcome(c.want); !maps.Equal(got, c.want) {
				t.Errorf("containers by queue and user:\n got %v\nwant %v", got, c.want)
			}
		})
	}
}

// scenarioRun is one server during one scenario.
type scenarioRun struct {
	t     *testing.T
	url   string
	admin *client.Client
	fleet load.Fleet
	apps  []string
}

func slotsOf(n int) api.Size {
	return api.Size{MemoryMB: int64(cmp.Or(n, 1)) * slot.MemoryMB, VCores: 1}
}

func (r *scenarioRun) submit(d demand) string {
	id := result(load.Submit(r.t.Context(), clientOf(r.t, r.url, d.user), d.queue, slotsOf(d.amSlots)))(r.t)
	r.apps = append(r.apps, id)
	return id
}

// submitAll makes the demands. Without preemption the first to ask would take everything, so
// another application fills the cluster until all have asked.
func (r *scenarioRun) submitAll(demands []demand) {
	var asks []load.Ask
	var asked int64
	for _, d := range demands {
		for range cmp.Or(d.apps, 1) {
			id := r.submit(d)
			if d.asks > 0 {
				asks = append(asks, load.Ask{App: id, Count: d.asks, Size: slotsOf(d.askSlots)})
				asked += int64(d.asks)
				check(r.t, r.fleet.AwaitMaster(id))
			}
		}
	}
	if len(asks) < 2 {
		for _, ask := range asks {
			check(r.t, r.fleet.Ask(ask))
		}
		return
	}
	filler := r.submit(demand{queue: "default", user: "filler"})
	check(r.t, r.fleet.Ask(load.Ask{App: filler, Count: slots - len(r.apps), Size: slot}))
	r.awaitMetrics("the cluster is full", func(m api.ClusterMetrics) bool { return m.ContainersAllocated == slots })
	for _, ask := range asks {
		check(r.t, r.fleet.Ask(ask))
	}
	r.awaitMetrics("all have asked", func(m api.ClusterMetrics) bool { return m.ContainersPending+m.ContainersReserved >= asked })
	r.kill(filler)
}

// outcome waits until as many containers are allocated as are wanted, or no more come. It
// then gives the scheduler time to allocate too many, and returns the allocations.
func (r *scenarioRun) outcome(want allocations) allocations {
	total := func(all allocations) (n int) {
		for _, count := range all {
			n += count
		}
		return n
	}
	const maxUnchanged = 50 // calls of Settle
	allocated := r.allocated()
	for unchanged := 0; total(allocated) < total(want) && unchanged < maxUnchanged; unchanged++ {
		check(r.t, r.fleet.Settle())
		if now := r.allocated(); !maps.Equal(now, allocated) {
			allocated, unchanged = now, 0
		}
	}
	check(r.t, r.fleet.Settle())
	return r.allocated()
}

func (r *scenarioRun) allocated() allocations {
	allocated := allocations{}
	live := api.AppFilter{States: []api.AppState{api.AppAccepted, api.AppRunning}}
	for _, app := range result(r.admin.Apps(r.t.Context(), live))(r.t) {
		if app.RunningContainers > 0 {
			allocated[app.Queue[strings.LastIndex(app.Queue, ".")+1:]+"/"+app.User] += app.RunningContainers
		}
	}
	return allocated
}

func (r *scenarioRun) awaitMetrics(what string, done func(api.ClusterMetrics) bool) {
	rig.Eventually(r.t, what, func() bool { return done(result(r.admin.Metrics(r.t.Context()))(r.t)) })
}

func (r *scenarioRun) kill(ids ...string) {
	for _, id := range ids {
		result(r.admin.Kill(r.t.Context(), id))(r.t)
	}
	for _, id := range ids {
		rig.Eventually(r.t, id+" has ended", func() bool { return result(r.admin.App(r.t.Context(), id))(r.t).State.Ended() })
	}
}

func (r *scenarioRun) killAll() { r.kill(r.apps...) }
