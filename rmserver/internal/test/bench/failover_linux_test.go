//go:build all

package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkFailover kills the active server at random moments of its lease. It times
// how soon a submission is acknowledged again, and how soon a job has run.
func BenchmarkFailover(b *testing.B) {
	const kills, agents, waiting, submitters = 20, 3, 1000, 20
	c := minicluster.Start(b, minicluster.Options{
		Server: rmtest.Options{NoNode: true}, Etcd: rig.StartEtcd(b), FailoverTimeout: 2 * time.Minute,
	})
	for i := range agents {
		c.AddLinkedAgent(fmt.Sprint("agent", i+1), api.Size{MemoryMB: 2048, VCores: 3})
	}
	var submitting errgroup.Group
	submitting.SetLimit(submitters)
	for range waiting {
		submitting.Go(func() error { return submitUnplaceable(b.Context(), c.Client) })
	}
	check(b, submitting.Wait())
	// The pauses of a client's own retries would count toward the servers' figure.
	probe, err := client.New(client.Config{Endpoints: c.URLs(), Token: c.Token, Retries: -1})
	check(b, err)

	var resumed, ran []time.Duration
	for range kills {
		active, _ := c.AwaitActive()
		time.Sleep(rand.N(minicluster.Lease))
		killed := time.Now()
		active.Kill()
		awaitService(b, probe)
		resumed = append(resumed, time.Since(killed))
		c.AwaitEnd(c.Submit("true"))
		ran = append(ran, time.Since(killed))
		check(b, active.Start())
		rig.Eventually(b, "it redirects to its successor", func() bool {
			return active.Get("/cluster").Header.Get("Location") != "" && active.IsStandby()
		})
	}
	slices.Sort(resumed)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(minicluster.Lease.Seconds(), "lease-s")
	b.ReportMetric(resumed[kills/2].Seconds(), "resumed-median-s")
	b.ReportMetric(resumed[kills-1].Seconds(), "resumed-worst-s")
	b.ReportMetric(slices.Max(ran).Seconds(), "job-ran-worst-s")
	if target := minicluster.Lease + time.Second; resumed[kills-1] > target {
		b.Logf("MISS: the slowest failover took %v, and the target is %v", resumed[kills-1], target)
	}
}

// awaitService polls at an even pace, since the time that it takes is the measurement.
func awaitService(b *testing.B, rm *client.Client) {
	ctx, cancel := context.WithTimeout(b.Context(), waitTimeout)
	defer cancel()
	for range retry.Every(10 * time.Millisecond).Attempts(ctx) {
		if submitUnplaceable(ctx, rm) == nil {
			return
		}
	}
	b.Fatal("service did not resume")
}

// submitUnplaceable submits a job that fits no node.
func submitUnplaceable(ctx context.Context, rm *client.Client) error {
	fresh, err := rm.NewApplication(ctx)
	if err != nil {
		return err
	}
	job := smallJob("true")
	job.ID, job.Size.MemoryMB = fresh.ID, 1<<20
	return rm.Submit(ctx, job)
}
