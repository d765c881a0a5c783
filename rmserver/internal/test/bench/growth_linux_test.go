package bench

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkGrowth times single operations on a cluster of the usual size, and on one
// that is ten times as large in one respect. The figures for 2,000 queues have no target.
func BenchmarkGrowth(b *testing.B) {
	const maxGrowth = 2
	for _, dimension := range []struct {
		name string
		of   func(times int) clusterSize
	}{
		{"nodes", func(times int) clusterSize { return clusterSize{nodes: 1000 * times} }},
		{"waiting", func(times int) clusterSize { return clusterSize{waiting: 10_000 * times} }},
		{"finished", func(times int) clusterSize { return clusterSize{finished: 100_000 * times} }},
		{"queues", func(times int) clusterSize { return clusterSize{queues: 200 * times} }},
	} {
		b.Run(dimension.name, func(b *testing.B) {
			var costs [2]costsOfSize
			for i, times := range []int{1, 10} {
				b.Run(fmt.Sprint(times, "x"), func(b *testing.B) { costs[i] = measureSize(b, dimension.of(times)) })
			}
			if costs[0].medians == nil || costs[1].medians == nil {
				return // one has failed, or was not chosen
			}
			measure.Heading(b, "From %v to %v", dimension.of(1), dimension.of(10))
			row := func(name string, small, large float64, unit string, hasTarget bool) {
				value := fmt.Sprintf("%.2f to %.2f %s: %.1f", small, large, unit, large/small)
				if hasTarget {
					measure.Target(name, value, fmt.Sprint("at most ", maxGrowth), large <= maxGrowth*small)
				} else {
					measure.Figure(name, value)
				}
			}
			for i, op := range growthOperations {
				row(op.name, inMs(costs[0].medians[i]), inMs(costs[1].medians[i]), "ms", dimension.name != "queues")
			}
			isHistory := dimension.name == "finished"
			row("restart", inMs(costs[0].restart), inMs(costs[1].restart), "ms", isHistory)
			row("memory", float64(costs[0].memory)/(1<<20), float64(costs[1].memory)/(1<<20), "MiB", isHistory)
		})
	}
}

// growthTrial is one pass through the growthOperations.
type growthTrial struct {
	*rawClient
	fleet            load.Fleet
	number           int
	waiting, running string
}

func (t *growthTrial) get(path string) error { return t.call(http.MethodGet, path, nil, nil) }

func (t *growthTrial) configure(u api.ConfUpdate) error {
	return t.call(http.MethodPut, "/scheduler-conf", u, nil)
}

var growthOperations = []struct {
	name string
	do   func(*growthTrial) error
}{
	{"submit one that waits", func(t *growthTrial) (err error) {
		s := smallJob("simulated")
		s.Master, s.Queue = true, backlogQueue
		t.waiting, err = t.submit(s)
		return err
	}},
	{"read it", func(t *growthTrial) error { return t.get("/apps/" + t.waiting) }},
	{"diagnose it", func(t *growthTrial) error { return t.get("/apps/" + t.waiting + "/diagnosis") }},
	{"move its deadline", func(t *growthTrial) error { return t.setDeadline(t.waiting, time.Now().Add(time.Hour)) }},
	{"kill it", func(t *growthTrial) error { return t.kill(t.waiting) }},
	{"submit and place one, until it registers", func(t *growthTrial) (err error) {
		s := smallJob("simulated")
		s.Master = true
		t.running, err = t.submit(s)
		if err != nil {
			return err
		}
		return t.fleet.AwaitMaster(t.running)
	}},
	{"list 50", func(t *growthTrial) error { return t.get("/apps?limit=50") }},
	{"read the cluster's metrics", func(t *growthTrial) error { return t.get("/metrics") }},
	{"change a queue", func(t *growthTrial) error {
		update := api.QueueUpdate{Path: "root.default", Params: api.Entries{"max-parallel-apps": strconv.Itoa(1000 + t.number)}}
		return t.configure(api.ConfUpdate{Update: []api.QueueUpdate{update}})
	}},
	{"add a queue", func(t *growthTrial) error {
		add := api.QueueUpdate{Path: "root.extra", Params: api.Entries{"capacity": "1w", "state": "STOPPED"}}
		return t.configure(api.ConfUpdate{Add: []api.QueueUpdate{add}})
	}},
	{"remove it", func(t *growthTrial) error { return t.configure(api.ConfUpdate{Remove: []string{"root.extra"}}) }},
}

type costsOfSize struct {
	medians []time.Duration // of each operation
	restart time.Duration
	memory  int
}

func measureSize(b *testing.B, size clusterSize) (costs costsOfSize) {
	const trials = 60
	s := rmtest.Start(b, rmtest.Options{
		Binary: rmtest.Build(b), NoNode: true, KeepFinished: max(size.finished, 10_000), Flags: []string{"--keep-finished-mb", "4096"},
	})
	size.waiting, size.finished = cmp.Or(size.waiting, 100), cmp.Or(size.finished, 100)
	epoch := preload(b, s, size)
	fleet, err := load.OnRmserver(b.Context(), s.URL, s.Token, load.Nodes{Count: cmp.Or(size.nodes, 10), Size: placementNodes.Size})
	check(b, err)
	defer fleet.Close()

	times := make([][]time.Duration, len(growthOperations))
	rm := newRawClient(b.Context(), &net.Dialer{}, s.URL, s.Token)
	for number := range trials {
		t := &growthTrial{rawClient: rm, fleet: fleet, number: number}
		for i, op := range growthOperations {
			began := time.Now()
			check(b, op.do(t))
			times[i] = append(times[i], time.Since(began))
			// A read waits until the replica has applied earlier writes. That is not the cost of the next operation.
			check(b, t.get("/scheduler-conf/version"))
		}
		check(b, t.kill(t.running))
		check(b, t.awaitEnd(t.running))
	}
	// Had the history shrunk, the trials would have timed its pruning.
	early := api.AppID{Cluster: epoch, Seq: size.finished / 100}
	check(b, rm.call(http.MethodGet, "/apps/"+early.String(), nil, nil))
	for _, all := range times {
		costs.medians = append(costs.medians, measure.Percentile(all, 50))
	}
	costs.memory = anonymousMemory(b, s.PID())

	fleet.Close()
	var restarts []time.Duration
	for range 3 {
		s.Stop()
		began := time.Now()
		s.Restart()
		restarts = append(restarts, time.Since(began))
	}
	costs.restart = measure.Percentile(restarts, 50)
	return costs
}
