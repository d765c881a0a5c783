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
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkGrowth times single operations on a cluster of the usual size, and on one
// that is ten times as large in one respect.
func BenchmarkGrowth(b *testing.B) {
	const mostGrowth = 2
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
			heading(b, "From %v to %v", dimension.of(1), dimension.of(10))
			row := func(name string, small, large float64, unit string, bounded bool) {
				value := fmt.Sprintf("%.2f to %.2f %s: %.1f", small, large, unit, large/small)
				if bounded {
					target(name, value, fmt.Sprint("at most ", mostGrowth), large <= mostGrowth*small)
				} else {
					figure(name, value)
				}
			}
			for i, op := range operations {
				row(op.name, inMs(costs[0].medians[i]), inMs(costs[1].medians[i]), "ms", true)
			}
			isHistory := dimension.name == "finished"
			row("restart", inMs(costs[0].restart), inMs(costs[1].restart), "ms", isHistory)
			row("memory", float64(costs[0].memory)/(1<<20), float64(costs[1].memory)/(1<<20), "MiB", isHistory)
		})
	}
}

// trial is one pass through the operations.
type trial struct {
	*line
	fleet           load.Fleet
	number          int
	waiter, running string
}

func (t *trial) get(path string) error { return t.call(http.MethodGet, path, nil, nil) }

func (t *trial) configure(u api.ConfUpdate) error {
	return t.call(http.MethodPut, "/scheduler-conf", u, nil)
}

var operations = []struct {
	name string
	do   func(*trial) error
}{
	{"submit one that waits", func(t *trial) (err error) {
		s := smallJob("simulated")
		s.Master, s.Queue = true, backlogQueue
		t.waiter, err = t.submit(s)
		return err
	}},
	{"read it", func(t *trial) error { return t.get("/apps/" + t.waiter) }},
	{"diagnose it", func(t *trial) error { return t.get("/apps/" + t.waiter + "/diagnosis") }},
	{"move its deadline", func(t *trial) error { return t.setDeadline(t.waiter, time.Now().Add(time.Hour)) }},
	{"kill it", func(t *trial) error { return t.kill(t.waiter) }},
	{"submit and place one, until it registers", func(t *trial) (err error) {
		s := smallJob("simulated")
		s.Master = true
		if t.running, err = t.submit(s); err != nil {
			return err
		}
		return t.fleet.AwaitMaster(t.running)
	}},
	{"list 50", func(t *trial) error { return t.get("/apps?limit=50") }},
	{"read the cluster's metrics", func(t *trial) error { return t.get("/metrics") }},
	{"change a queue", func(t *trial) error {
		update := api.QueueUpdate{Path: "root.default", Params: api.Entries{"max-parallel-apps": strconv.Itoa(1000 + t.number)}}
		return t.configure(api.ConfUpdate{Update: []api.QueueUpdate{update}})
	}},
	{"add a queue", func(t *trial) error {
		return t.configure(api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.extra", Params: api.Entries{"capacity": "1w", "state": "STOPPED"}}}})
	}},
	{"remove it", func(t *trial) error { return t.configure(api.ConfUpdate{Remove: []string{"root.extra"}}) }},
}

type costsOfSize struct {
	medians []time.Duration // of each operation
	restart time.Duration
	memory  int
}

func measureSize(b *testing.B, size clusterSize) (costs costsOfSize) {
	const trials = 60
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true, KeepFinished: max(size.finished, 10_000)})
	size.waiting, size.finished = cmp.Or(size.waiting, 100), cmp.Or(size.finished, 100)
	refill(b, s, size)
	fleet, err := load.OnRmserver(b.Context(), s.URL, s.Token, load.Nodes{Count: cmp.Or(size.nodes, 10), Size: placingNodes.Size})
	check(b, err)
	defer fleet.Close()

	times, l := make([][]time.Duration, len(operations)), newLine(b.Context(), &net.Dialer{}, s.URL, s.Token)
	for number := range trials {
		t := &trial{line: l, fleet: fleet, number: number}
		for i, op := range operations {
			began := time.Now()
			check(b, op.do(t))
			times[i] = append(times[i], time.Since(began))
			// A read waits for the copy of the cluster to take in what came before, which is no part of its own cost.
			check(b, t.get("/scheduler-conf/version"))
		}
		check(b, t.kill(t.running))
		check(b, t.awaitEnd(t.running))
	}
	for _, all := range times {
		costs.medians = append(costs.medians, percentile(all, 50))
	}
	costs.memory = ownMemory(b, s.PID())

	fleet.Close()
	var restarts []time.Duration
	for range 3 {
		s.Stop()
		began := time.Now()
		s.Restart()
		restarts = append(restarts, time.Since(began))
	}
	costs.restart = percentile(restarts, 50)
	return costs
}
