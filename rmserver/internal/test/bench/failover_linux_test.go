//go:build all

package faults

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// BenchmarkFailover kills the active server at random moments of its lease. Service
// has resumed when a submission is acknowledged, and is whole when that job has run.
func BenchmarkFailover(b *testing.B) {
	const kills, waiting, submitters = 20, 1000, 20
	c := newCluster(b, "etcd").serve("--no-node").addAgents(agents)
	var filling sync.WaitGroup
	for range submitters {
		filling.Go(func() {
			for range waiting / submitters {
				if err := submitWaiter(b, c.rm); err != nil {
					b.Error(err)
				}
			}
		})
	}
	filling.Wait()
	// This client does not pause between tries, so the figure is the servers' own.
	eager, err := client.New(client.Config{Endpoints: c.urls(), Token: token, Retries: -1})
	check(b, err)

	var resumed, ran []time.Duration
	for range kills {
		active, _ := c.roles()
		time.Sleep(rand.N(lease))
		killed := time.Now()
		active.Kill()
		for submitWaiter(b, eager) != nil {
			if time.Sleep(10 * time.Millisecond); time.Since(killed) > time.Minute {
				b.Fatal("service did not resume")
			}
		}
		resumed = append(resumed, time.Since(killed))
		c.reaches(c.submit("true"), ended)
		ran = append(ran, time.Since(killed))
		check(b, active.Start())
		rig.Eventually(b, "it stands by", func() bool {
			_, header, _ := get(active.url() + "/cluster")
			return header.Get("Location") != "" && active.answers(http.StatusMethodNotAllowed)
		})
	}
	slices.Sort(resumed)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(lease.Seconds(), "lease-s")
	b.ReportMetric(resumed[kills/2].Seconds(), "resumed-median-s")
	b.ReportMetric(resumed[kills-1].Seconds(), "resumed-worst-s")
	b.ReportMetric(slices.Max(ran).Seconds(), "job-ran-worst-s")
	if target := lease + time.Second; resumed[kills-1] > target {
		b.Logf("MISS: the slowest failover took %v, and the target is %v", resumed[kills-1], target)
	}
}

// submitWaiter submits a job that fits no node.
func submitWaiter(b *testing.B, rm *client.Client) error {
	fresh, err := rm.NewApplication(b.Context())
	if err != nil {
		return err
	}
	sub := submission(fresh.ID, "true", "")
	sub.Size.MemoryMB = 1 << 20
	return rm.Submit(b.Context(), sub)
}
