package cluster_test

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// bench is a bare cluster. Every command is flushed, so what is measured includes
// making the records and the nodes' work, but not storing or sending them.
type bench struct {
	b      *testing.B
	c      *cluster.Cluster
	lastID int
	beats  int64
}

var unit = record.Size{MemoryMB: 1024, VCores: 1}

func newBench(b *testing.B, nodes int, perNode int64, settings map[string]string) *bench {
	props := map[string]string{api.ConfPrefix + "maximum-applications": "10000000"}
	for key, value := range settings {
		props[api.ConfPrefix+key] = value
	}
	if _, err := queueconf.Parse(props); err != nil {
		b.Fatal(err)
	}
	c, err := cluster.New(epoch, &record.Batch{Conf: &record.Conf{Version: 1, Properties: props}}, options)
	if err != nil {
		b.Fatal(err)
	}
	n := &bench{b: b, c: c}
	for i := range nodes {
		size := api.Size{MemoryMB: perNode * unit.MemoryMB, VCores: perNode}
		run(n, cluster.RegisterNode("n"+strconv.Itoa(i), api.NodeRegistration{Identity: "bench", Size: size}, forEver))
	}
	return n
}

func run[Reply any](n *bench, command cluster.Command[Reply]) cluster.Output {
	if _, err := cluster.Apply(n.c, epoch, command); err != nil {
		n.b.Fatal(err)
	}
	return n.c.Flush()
}

func (n *bench) submit(spec record.Spec) cluster.Output {
	n.lastID++
	spec.ID, spec.MaxAttempts, spec.Instances = api.AppID{Cluster: epoch, Seq: n.lastID}, 1, max(spec.Instances, 1)
	return run(n, cluster.Submit(&spec, nil))
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// BenchmarkPlacement places 10,000 equal requests, from their submission on.
func BenchmarkPlacement(b *testing.B) {
	const requests, rounds = 10_000, 15
	const baseline = 12_900 // placements a second: Apache YuniKorn's core in its best shape, as stated for this kind of machine
	for _, nodes := range []int{500, 5000} {
		for _, apps := range []int{2, 20, 1000} {
			b.Run(fmt.Sprintf("%d_nodes/%d_of_%d", nodes, apps, requests/apps), func(b *testing.B) {
				var times []time.Duration
				for range rounds {
					n := newBench(b, nodes, int64(requests/nodes), map[string]string{"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50"})
					runtime.GC()
					start := time.Now()
					for i := range apps {
						n.submit(record.Spec{User: "alice", Queue: []string{"root.a", "root.b"}[i%2], Size: unit, Instances: requests / apps})
					}
					times = append(times, time.Since(start))
					if placed := n.c.Metrics().ContainersAllocated; placed != requests {
						b.Fatalf("placed %d", placed)
					}
				}
				rate := requests / median(times).Seconds()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(rate, "placements/s")
				b.Logf("%.1f times the stated baseline; the target of 10 is %s", rate/baseline, verdict(rate >= 10*baseline))
			})
		}
	}
}

// BenchmarkUnrelatedEvent runs small jobs through one queue, from submission to
// exit, with and without 10,000 applications that are blocked.
func BenchmarkUnrelatedEvent(b *testing.B) {
	const blocked, queues = 10_000, 100
	settings := func(key, value string) map[string]string {
		all, names := map[string]string{"root.free.capacity": "1w"}, []string{"free"}
		for i := range queues {
			name := "q" + strconv.Itoa(i)
			names, all["root."+name+".capacity"], all["root."+name+"."+key] = append(names, name), "0.1", value
		}
		all["root.queues"] = strings.Join(names, ",")
		return all
	}
	spread := func(i int) record.Spec {
		return record.Spec{User: "u" + strconv.Itoa(i%1000), Queue: "root.q" + strconv.Itoa(i%queues), Size: unit}
	}
	for _, shape := range []struct {
		reason   api.Reason
		settings map[string]string
		spec     func(i int, s *record.Spec)
	}{
		{api.ReasonQueueMaxCapacity, settings("maximum-capacity", "0.1"), func(int, *record.Spec) {}},
		{api.ReasonUserLimit, settings("user-limit-factor", "0.5"), func(i int, s *record.Spec) { s.User = "bob" }},
		{api.ReasonMaxParallelApps, settings("max-parallel-apps", "1"), func(int, *record.Spec) {}},
		{api.ReasonAMLimit, settings("maximum-am-resource-percent", "0.0001"), func(_ int, s *record.Spec) { s.Master = true }},
		{api.ReasonNoMatchingLabel, settings("priority", "0"), func(_ int, s *record.Spec) { s.Label = "gpu" }},
		{api.ReasonTooLarge, settings("priority", "0"), func(i int, s *record.Spec) { s.Size.MemoryMB = 1<<20 + 64*int64(i) }},
	} {
		b.Run(string(shape.reason), func(b *testing.B) {
			empty, crowded := newBench(b, 50, 20, shape.settings), newBench(b, 50, 20, shape.settings)
			for i := 0; i%100 != 0 || crowded.c.Metrics().ContainersPending < blocked; i++ {
				spec := spread(i)
				shape.spec(i, &spec)
				crowded.submit(spec)
			}
			if waiters := crowded.c.QueueWaits(epoch, "root")[0].Waiters; waiters[shape.reason] < blocked {
				b.Fatalf("the applications wait for %v", waiters)
			}
			compare(b, empty, crowded, (*bench).runJob)
		})
	}

	// On a full cluster nothing can run, so the event is a job that is submitted and killed.
	b.Run(string(api.ReasonClusterFull), func(b *testing.B) {
		pair := []*bench{newBench(b, 50, 20, settings("priority", "0")), newBench(b, 50, 20, settings("priority", "0"))}
		for _, n := range pair {
			n.submit(record.Spec{User: "alice", Queue: "root.free", Size: unit, Instances: 1000})
		}
		for i := range blocked {
			pair[1].submit(spread(i))
		}
		compare(b, pair[0], pair[1], func(n *bench) {
			out := n.submit(record.Spec{User: "alice", Queue: "root.free", Size: unit})
			run(n, cluster.Kill(out.Records.Apps[0].ID, "alice", ""))
		})
	})
}

func (n *bench) runJob() {
	k := n.submit(record.Spec{User: "alice", Queue: "root.free", Size: unit}).Records.Containers[0]
	n.beats++
	run(n, cluster.NodeHeartbeat(k.Node, api.NodeHeartbeat{Session: 1, Sequence: n.beats, Containers: []api.ContainerReport{
		{ID: k.ID.String(), StartedAgoMs: new(int64(0)), Ended: true, ExitCode: new(0)},
	}}, forEver))
}

// compare takes turns between the two, so that both see the same machine.
func compare(b *testing.B, empty, crowded *bench, job func(*bench)) {
	const jobs, rounds = 1000, 21
	var times [2][]time.Duration
	for range rounds {
		for i, n := range []*bench{empty, crowded} {
			start := time.Now()
			for range jobs {
				job(n)
			}
			times[i] = append(times[i], time.Since(start)/jobs)
		}
	}
	without, with := median(times[0]), median(times[1])
	ratio := float64(with) / float64(without)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "times")
	b.Logf("%v with 10,000 blocked and %v with none; the target of at most 2 is %s", with, without, verdict(ratio <= 2))
}
