package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var plotPath = flag.String("plot", "", "write BenchmarkOverload's plot to this SVG `file`")

const (
	overloadNodes = 6000
	overloadAMs   = 200 // every other one is starved
	// The overload is a fall of the standard interval, to one at which the callers
	// would send 124,000 heartbeats a second.
	normalInterval, overloadInterval = 4 * time.Second, 50 * time.Millisecond
	// overloadTimeout is far below the default, so that a node can be lost within a run.
	overloadTimeout = 5 * time.Second

	normalFor    = 2 * time.Second
	overloadFor  = 25 * time.Second
	submitEvery  = 25 * time.Millisecond
	observeEvery = 100 * time.Millisecond
)

// BenchmarkOverload gives a server more heartbeats than it can answer and times
// submissions meanwhile, first with both ratios at 0 and then with the default ones.
func BenchmarkOverload(b *testing.B) {
	binary := rmtest.Build(b)
	// One core is overloaded on any machine, and leaves another to the callers.
	b.Setenv("GOMAXPROCS", "1")

	adaptive := api.DefaultHeartbeatPolicy()
	adaptive.StandardMs = overloadInterval.Milliseconds()
	off, on := overload(b, binary, withoutRatios(adaptive)), overload(b, binary, adaptive)

	measure.Heading(b, "%d nodes and %d AMs at a standard interval of %s, for %s on one core: ratio 0 / the policy",
		overloadNodes, overloadAMs, overloadInterval, overloadFor)
	both := func(show func(r *overloadResult) any) string { return fmt.Sprint(show(off), " / ", show(on)) }
	measure.Figure("heartbeats answered a second", both(func(r *overloadResult) any { return int(r.rate) }))
	measure.Figure("processor, in cores", both(func(r *overloadResult) any { return fmt.Sprintf("%.2f", r.cores) }))
	measure.Figure("backlog as the server reports it, p50", both(func(r *overloadResult) any { return r.reported.percentile(50) }))
	measure.Figure("unanswered heartbeats, p50", both(func(r *overloadResult) any { return r.unanswered.percentile(50) }))
	// Callers wait for their answers, so their number bounds any backlog. The policy must do much better.
	const bound = (overloadNodes + overloadAMs) / 5
	measure.Target("unanswered heartbeats, p99", both(func(r *overloadResult) any { return r.unanswered.percentile(99) }),
		fmt.Sprint("under ", bound), on.unanswered.percentile(99) < bound)
	for _, p := range []float64{50, 99} {
		measure.Figure(fmt.Sprintf("submit latency, p%v", p),
			both(func(r *overloadResult) any { return fmt.Sprintf("%.1f ms", r.submitMs.percentile(p)) }))
	}
	gain := off.submitMs.percentile(99) / on.submitMs.percentile(99)
	measure.Target("submit latency, p99, lower by", fmt.Sprintf("%.1f times", gain), "at least 5", gain >= 5)
	measure.Target("nodes lost", both(func(r *overloadResult) any { return r.lost }), "none", on.lost == 0)
	measure.Figure("mean advice to a node", both(func(r *overloadResult) any { return ms(r.nodeAdvice) }))
	measure.Figure("mean advice to a satisfied AM", both(func(r *overloadResult) any { return ms(r.satisfiedAdvice) }))
	measure.Figure("mean advice to a starved AM", both(func(r *overloadResult) any { return ms(r.starvedAdvice) }))
	measure.Target("heartbeats of a starved AM per satisfied one",
		both(func(r *overloadResult) any { return fmt.Sprintf("%.2f", r.starvedRatio) }), "above 1.1", on.starvedRatio > 1.1)

	if *plotPath != "" {
		check(b, os.WriteFile(*plotPath, plot(off, on), 0o644))
	}
}

// overloadResult is what one server did under the overload.
type overloadResult struct {
	reported, unanswered, submitMs series

	rate, cores, starvedRatio                  float64
	nodeAdvice, satisfiedAdvice, starvedAdvice time.Duration
	lost                                       int64
}

// series is values over time, which counts from the start of the overload.
type series struct {
	mu     sync.Mutex
	points []point
}

type point struct {
	at    time.Duration
	value float64
}

func (s *series) add(at time.Duration, value float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.points = append(s.points, point{at, value})
}

func (s *series) between(from, to time.Duration) (values []float64) {
	for _, p := range s.points {
		if p.at >= from && p.at < to {
			values = append(values, p.value)
		}
	}
	return values
}

func (s *series) percentile(p float64) float64 {
	return measure.Percentile(s.between(0, overloadFor), p)
}

func overload(b *testing.B, binary string, policy api.HeartbeatPolicy) *overloadResult {
	s := rmtest.Start(b, rmtest.Options{Binary: binary, NoNode: true, NodeTimeout: overloadTimeout, MasterTimeout: overloadTimeout})
	defer s.Stop()
	c := startOverloadCallers(b, s)
	defer c.stop()
	// The ratios are in force beforehand, so the standard interval is all that changes.
	normal := policy
	normal.StandardMs = normalInterval.Milliseconds()
	check(b, s.Client.SetHeartbeatPolicy(c.ctx, normal))
	var submissions []api.Submission
	for range (normalFor + overloadFor) / submitEvery {
		submissions = append(submissions, smallSubmission(b, s.Client, "true"))
	}

	var r overloadResult
	var probes sync.WaitGroup
	defer probes.Wait()
	start := time.Now().Add(normalFor)
	// Probes go out on time whether or not the last has returned, so a stall counts in full.
	every := func(period time.Duration, probe func(i int, at time.Duration) error) {
		probes.Go(func() {
			for i := range int((normalFor + overloadFor) / period) {
				at := time.Duration(i)*period - normalFor
				if retry.Sleep(c.ctx, time.Until(start.Add(at))) != nil {
					return
				}
				probes.Go(func() {
					if err := probe(i, at); err != nil {
						b.Error(err)
					}
				})
			}
		})
	}
	every(submitEvery, func(i int, at time.Duration) error {
		sent := time.Now()
		err := s.Client.Submit(c.ctx, submissions[i])
		r.submitMs.add(at, inMs(time.Since(sent)))
		return err
	})
	every(observeEvery, func(_ int, at time.Duration) error {
		r.unanswered.add(at, float64(c.unanswered.Load()))
		status, err := s.Client.HeartbeatStatus(c.ctx)
		r.reported.add(at, float64(status.Backlog))
		return err
	})

	c.runFor(time.Until(start))
	check(b, s.Client.SetHeartbeatPolicy(c.ctx, policy))
	before, _, _ := usage(b, s.PID())
	for _, t := range []*heartbeatStats{&c.nodes, &c.satisfied, &c.starved} {
		t.take()
	}
	c.runFor(time.Until(start.Add(overloadFor)))
	after, _, _ := usage(b, s.PID())
	var nodes, satisfied, starved int64
	nodes, r.nodeAdvice = c.nodes.take()
	satisfied, r.satisfiedAdvice = c.satisfied.take()
	starved, r.starvedAdvice = c.starved.take()
	r.rate, r.starvedRatio = float64(nodes+satisfied+starved)/overloadFor.Seconds(), float64(starved)/float64(satisfied)
	r.cores = float64(after-before) / float64(overloadFor)

	metrics, err := s.Client.Metrics(c.ctx)
	check(b, err)
	r.lost = metrics.LostNodes
	return &r
}

// startOverloadCallers returns once all nodes have joined and all AMs have asked.
func startOverloadCallers(b *testing.B, s *rmtest.Server) *overloadCallers {
	normal := withoutRatios(api.DefaultHeartbeatPolicy())
	normal.StandardMs = normalInterval.Milliseconds()
	check(b, s.Client.SetHeartbeatPolicy(b.Context(), normal))

	c := &overloadCallers{callers: newCallers(b), server: s}
	for i := range overloadNodes {
		c.Go(func() error {
			if err := retry.Sleep(c.ctx, normalInterval*time.Duration(i)/overloadNodes); err != nil {
				return err
			}
			return c.node(i)
		})
	}
	c.awaitNodes(s.Client, overloadNodes)
	for i := range overloadAMs {
		sub := smallSubmission(b, s.Client, []string{satisfiedAM, starvedAM}[i%2])
		sub.Master = true
		check(b, s.Client.Submit(c.ctx, sub))
	}
	rig.Eventually(b, "every AM has asked", func() bool {
		check(b, context.Cause(c.ctx))
		return c.asked.Load() == overloadAMs
	})
	return c
}

// smallSubmission returns one under a new id.
func smallSubmission(b *testing.B, rm *client.Client, command string) api.Submission {
	app, err := rm.NewApplication(b.Context())
	check(b, err)
	return api.Submission{
		ID: app.ID, Size: api.Size{MemoryMB: 64, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: command}},
	}
}
