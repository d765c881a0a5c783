package bench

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

// clusterBench is a bare cluster. Every command is flushed, so what is measured includes
// making the records and the nodes' work, but not storing or sending them.
type clusterBench struct {
	b          *testing.B
	c          *cluster.Cluster
	lastID     int
	heartbeats int64
}

const (
	clusterEpoch = 1_767_225_600_000
	// clusterAdviceMs is a heartbeat interval so long that no node times out.
	clusterAdviceMs = int64(1000 * time.Hour / time.Millisecond)
)

var clusterUnit = record.Size{MemoryMB: 1024, VCores: 1}

func newClusterBench(b *testing.B, nodes int, perNode int64, settings map[string]string) *clusterBench {
	props := map[string]string{api.ConfPrefix + "maximum-applications": "10000000"}
	for key, value := range settings {
		props[api.ConfPrefix+key] = value
	}
	if _, err := queueconf.Parse(props); err != nil {
		b.Fatal(err)
	}
	options := cluster.Options{NodeTimeout: time.Minute, MasterTimeout: time.Minute}
	c, err := cluster.New(clusterEpoch, &record.Batch{Conf: &record.Conf{Version: 1, Properties: props}}, options)
	if err != nil {
		b.Fatal(err)
	}
	n := &clusterBench{b: b, c: c}
	for i := range nodes {
		size := api.Size{MemoryMB: perNode * clusterUnit.MemoryMB, VCores: perNode}
		registration := api.NodeRegistration{Identity: "bench", Size: size, Isolation: api.IsolationOn}
		clusterApply(n, cluster.RegisterNode("n"+strconv.Itoa(i), registration, clusterAdviceMs))
	}
	return n
}

func clusterApply[Reply any](n *clusterBench, command cluster.Command[Reply]) cluster.Output {
	if _, err := cluster.Apply(n.c, clusterEpoch, command); err != nil {
		n.b.Fatal(err)
	}
	return n.c.Flush()
}

func (n *clusterBench) submit(spec record.Spec) cluster.Output {
	n.lastID++
	spec.ID, spec.MaxAttempts, spec.Instances = api.AppID{Cluster: clusterEpoch, Seq: n.lastID}, 1, max(spec.Instances, 1)
	return clusterApply(n, cluster.Submit(&spec, nil))
}

func clusterMedian(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func clusterVerdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// BenchmarkPlacement places 10,000 equal requests, from their submission on.
func BenchmarkPlacement(b *testing.B) {
	const requests, rounds = 10_000, 15
	// Placements a second: Apache YuniKorn's core in its best shape, as stated for this kind of machine.
	const baseline = 12_900
	queues := map[string]string{"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50"}
	for _, nodes := range []int{500, 5000} {
		for _, apps := range []int{2, 20, 1000} {
			b.Run(fmt.Sprintf("%d_nodes/%d_of_%d", nodes, apps, requests/apps), func(b *testing.B) {
				var times []time.Duration
				for range rounds {
					n := newClusterBench(b, nodes, int64(requests/nodes), queues)
					runtime.GC()
					start := time.Now()
					for i := range apps {
						queue := []string{"root.a", "root.b"}[i%2]
						n.submit(record.Spec{User: "alice", Queue: queue, Size: clusterUnit, Instances: requests / apps})
					}
					times = append(times, time.Since(start))
					if placed := n.c.Metrics().ContainersAllocated; placed != requests {
						b.Fatalf("placed %d", placed)
					}
				}
				rate := requests / clusterMedian(times).Seconds()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(rate, "placements/s")
				b.Logf("%.1f times the stated baseline; the target of 10 is %s", rate/baseline, clusterVerdict(rate >= 10*baseline))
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
		return record.Spec{User: "u" + strconv.Itoa(i%1000), Queue: "root.q" + strconv.Itoa(i%queues), Size: clusterUnit}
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
			empty, crowded := newClusterBench(b, 50, 20, shape.settings), newClusterBench(b, 50, 20, shape.settings)
			for i := 0; i%100 != 0 || crowded.c.Metrics().ContainersPending < blocked; i++ {
				spec := spread(i)
				shape.spec(i, &spec)
				crowded.submit(spec)
			}
			if waiters := crowded.c.QueueWaits(clusterEpoch, "root")[0].Waiters; waiters[shape.reason] < blocked {
				b.Fatalf("the applications wait for %v", waiters)
			}
			compareClusters(b, empty, crowded, (*clusterBench).runJob)
		})
	}

	// On a full cluster nothing can run, so the event is a job that is submitted and killed.
	b.Run(string(api.ReasonClusterFull), func(b *testing.B) {
		conf := settings("priority", "0")
		pair := []*clusterBench{newClusterBench(b, 50, 20, conf), newClusterBench(b, 50, 20, conf)}
		for _, n := range pair {
			n.submit(record.Spec{User: "alice", Queue: "root.free", Size: clusterUnit, Instances: 1000})
		}
		for i := range blocked {
			pair[1].submit(spread(i))
		}
		compareClusters(b, pair[0], pair[1], func(n *clusterBench) {
			out := n.submit(record.Spec{User: "alice", Queue: "root.free", Size: clusterUnit})
			clusterApply(n, cluster.Kill(out.Records.Apps[0].ID, "alice", ""))
		})
	})
}

func (n *clusterBench) runJob() {
	ctr := n.submit(record.Spec{User: "alice", Queue: "root.free", Size: clusterUnit}).Records.Containers[0]
	n.heartbeats++
	report := api.ContainerReport{ID: ctr.ID.String(), StartedAgoMs: new(int64(0)), Ended: true, ExitCode: new(0)}
	heartbeat := api.NodeHeartbeat{Session: 1, Sequence: n.heartbeats, Containers: []api.ContainerReport{report}}
	clusterApply(n, cluster.NodeHeartbeat(ctr.Node, heartbeat, clusterAdviceMs))
}

// compareClusters takes turns between the two, so that both see the same machine.
func compareClusters(b *testing.B, empty, crowded *clusterBench, job func(*clusterBench)) {
	const jobs, rounds = 1000, 21
	var times [2][]time.Duration
	for range rounds {
		for i, n := range []*clusterBench{empty, crowded} {
			start := time.Now()
			for range jobs {
				job(n)
			}
			times[i] = append(times[i], time.Since(start)/jobs)
		}
	}
	without, with := clusterMedian(times[0]), clusterMedian(times[1])
	ratio := float64(with) / float64(without)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "times")
	b.Logf("%v with 10,000 blocked and %v with none; the target of at most 2 is %s",
		with, without, clusterVerdict(ratio <= 2))
}
