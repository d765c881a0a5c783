package bench

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	largeFileBytes = 15 << 20
	heapTarget     = 150 << 20
)

// withLargeFile gives an application a file that differs from that of any other n.
func withLargeFile(n int) func(*api.Submission) {
	return func(s *api.Submission) {
		s.Launch.Files = api.Entries{"data": fmt.Sprintf("%08d", n) + strings.Repeat("x", largeFileBytes-8)}
	}
}

// peakHeap returns the most anonymous memory that a process has while work runs.
func peakHeap(b *testing.B, pid int, work func()) int {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	peak := make(chan int, 1)
	go func() {
		var most int
		defer func() { peak <- most }()
		for range retry.Every(5 * time.Millisecond).Attempts(ctx) {
			most = max(most, anonymousMemory(b, pid))
		}
	}()
	work()
	cancel()
	return <-peak
}

func heapTargetFigure(name string, bytes int) {
	measure.Target(name, mib(bytes), "under "+mib(heapTarget), bytes < heapTarget)
}

// BenchmarkLargeFiles measures the server's heap while an ordinary user's applications have files of 15 MiB.
func BenchmarkLargeFiles(b *testing.B) {
	b.Run("40_waiting", func(b *testing.B) {
		c := minicluster.Start(b, minicluster.Options{Server: rmtest.Options{NoNode: true}})
		ana, started := c.As("ana"), time.Now()
		peak := peakHeap(b, c.PID(), func() {
			for n := range 40 {
				ana.Submit("true", withLargeFile(n))
			}
		})
		measure.Heading(b, "40 waiting applications, each with its own file of 15 MiB")
		heapTargetFigure("The server's heap at its peak", peak)
		measure.Figure("One submission", ms(time.Since(started)/40))
		c.Restart()
		heapTargetFigure("After a restart", anonymousMemory(b, c.PID()))
	})
	b.Run("60_instances", func(b *testing.B) {
		c := minicluster.Start(b, minicluster.Options{Server: rmtest.Options{NodeSize: api.Size{MemoryMB: 65536, VCores: 60}}})
		var app api.App
		peak := peakHeap(b, c.PID(), func() {
			command := fmt.Sprintf(`test $(wc -c <data) = %d && rm data`, largeFileBytes)
			app = c.AwaitEnd(c.Submit(command, withLargeFile(0), func(s *api.Submission) { s.Instances = 60 }))
		})
		if app.EndReason != api.EndSucceeded {
			b.Fatalf("the application ended as %s: %s", app.EndReason, app.Diagnostics)
		}
		measure.Heading(b, "60 instances of an application with a file of 15 MiB, on the embedded node")
		heapTargetFigure("The server's heap at its peak", peak)
	})
}
