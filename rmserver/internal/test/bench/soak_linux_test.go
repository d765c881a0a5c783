package bench

import (
	"bufio"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long the soak lasts")

// BenchmarkSoak runs real jobs at a steady rate. The history and the node's retention are
// full after 10,000 of them, and from then on nothing may grow.
func BenchmarkSoak(b *testing.B) {
	const workers, perSecond, samples, mostGrowth = 10, 100, 30, 1.1
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b)})
	callers := newCallers(b)
	pace := time.NewTicker(time.Second / perSecond)
	defer pace.Stop()
	var jobs atomic.Int64
	for range workers {
		callers.Go(func() error {
			rm := newRawClient(callers.ctx, &net.Dialer{}, s.URL, s.Token)
			for {
				<-pace.C
				if err := soakJob(rm, jobs.Add(1)); err != nil {
					return err
				}
			}
		})
	}

	gauges := []struct {
		name string
		read func() float64
	}{
		{"memory of the server, MiB", func() float64 { return float64(anonymousMemory(b, s.PID())) / (1 << 20) }},
		{"memory of its supervisor, MiB", func() float64 { return float64(anonymousMemory(b, childOf(b, s.PID()))) / (1 << 20) }},
		{"goroutines", func() float64 { return goroutines(b, s) }},
		{"descriptors of both", func() float64 { return descriptors(b, s.PID()) + descriptors(b, childOf(b, s.PID())) }},
		{"disk, MiB", func() float64 { return float64(bytesUnder(s.DataDir)) / (1 << 20) }},
	}
	values := make([][]float64, len(gauges))
	for range samples {
		callers.runFor(*soak / samples)
		for i, g := range gauges {
			values[i] = append(values[i], g.read())
		}
	}
	callers.stop()

	measure.Heading(b, "%d jobs in %v: the medians of the second and of the last third", jobs.Load(), *soak)
	for i, g := range gauges {
		second, last := measure.Percentile(values[i][samples/3:2*samples/3], 50), measure.Percentile(values[i][2*samples/3:], 50)
		measure.Target(g.name, fmt.Sprintf("%.1f and %.1f", second, last), "at most a tenth more", last <= mostGrowth*second)
	}
}

// soakJob has a job succeed, fail, be killed or run out of time, and reads what a user would.
func soakJob(rm *rawClient, number int64) error {
	id, err := rm.submit(smallJob([]string{"echo done", "echo failed >&2; exit 1", "exec sleep 60", "exec sleep 60"}[number%4]))
	switch {
	case err != nil:
	case number%4 == 2:
		err = rm.kill(id)
	case number%4 == 3:
		err = rm.setDeadline(id, time.Now().Add(20*time.Millisecond))
	}
	if err == nil {
		err = rm.awaitEnd(id)
	}
	if err == nil && number%20 == 0 {
		err = rm.call(http.MethodGet, "/containers/container"+id[len("application"):]+"_01_000001/logs/stdout", nil, nil)
	}
	if err == nil && number%100 == 0 {
		err = rm.call(http.MethodGet, "/apps?limit=50", nil, nil)
	}
	return err
}

func goroutines(b *testing.B, s *rmtest.Server) (n float64) {
	req, err := http.NewRequestWithContext(b.Context(), http.MethodGet, s.URL+"/metrics", nil)
	check(b, err)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	resp, err := http.DefaultClient.Do(req)
	check(b, err)
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), "go_goroutines %f", &n); err == nil {
			return n
		}
	}
	b.Fatal("the metrics do not count goroutines")
	return 0
}

// bytesUnder skips files that vanish while it counts.
func bytesUnder(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
