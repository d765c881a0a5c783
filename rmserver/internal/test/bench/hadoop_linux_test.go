//go:build all

package bench

import (
	"context"
	"flag"
	"net"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	baselineBinary = flag.String("baseline", "", "have BenchmarkAgainstHadoop also measure the earlier rmserver in this `file`")
	baselineRounds = flag.Int("baseline-rounds", 5, "with -baseline, how many `times` to measure each of the two builds")
)

// BenchmarkAgainstHadoop puts the same loads on one server after another: rmserver, Hadoop
// and TunedHadoop, which are the names of its sub-benchmarks. With -baseline, an earlier
// build of rmserver takes turns with this one, and the medians of the two are compared.
func BenchmarkAgainstHadoop(b *testing.B) {
	current := newSubject("rmserver", rmserverStarter(b, rmtest.Build(b)))
	baseline := newSubject("baseline", rmserverStarter(b, *baselineBinary))
	stock := newSubject("Hadoop", hadoopStarter(time.Second, 3*time.Second))
	tuned := newSubject("TunedHadoop", hadoopStarter(100*time.Millisecond, 100*time.Millisecond))

	if *baselineBinary == "" {
		measureInTurns(b, 1, current)
	} else {
		measureInTurns(b, *baselineRounds, current, baseline)
	}
	measureInTurns(b, 1, stock)
	measureInTurns(b, 1, tuned)

	printAgainstHadoop(b, current, stock, tuned)
	if *baselineBinary != "" {
		printAgainstBaseline(b, current, baseline)
	}
}

// subject is a kind of server, and what has been measured of it.
type subject struct {
	name    string
	start   serverStarter
	samples map[metric][]float64
}

func newSubject(name string, start serverStarter) *subject {
	return &subject{name: name, start: start, samples: map[metric][]float64{}}
}

func (s *subject) record(m metric, value float64) { s.samples[m] = append(s.samples[m], value) }

// stages each have a server of their own.
var stages = []struct {
	name      string
	extraRuns int // for each round after the first, if the stage is brief and noisy
	run       func(*testing.B, *subject)
}{
	{name: "launch", extraRuns: 4, run: func(b *testing.B, s *subject) {
		began := time.Now()
		s.start(b, true)
		s.record(launchToReady, inMs(time.Since(began)))
	}},
	{name: "no-node", run: func(b *testing.B, s *subject) {
		s.record(submissionRate, submissionsASecond(b, s.start(b, false)))
	}},
	{name: "simulated-nodes", run: func(b *testing.B, s *subject) {
		s.record(placementRate, placementsASecond(b, s.start(b, false)))
	}},
	{name: "one-node", run: measureWithOneNode},
}

// measureInTurns has the subjects take turns within each stage, in the opposite order in each
// round. A machine whose speed drifts then treats them alike.
func measureInTurns(b *testing.B, rounds int, subjects ...*subject) {
	for _, s := range subjects {
		// The first start may fetch the jars, and fills the cache of files.
		b.Run(s.name+"/first-start", func(b *testing.B) { s.start(b, true) })
	}
	for _, stage := range stages {
		for range rounds + (rounds-1)*stage.extraRuns {
			for _, s := range subjects {
				syscall.Sync() // or its commits would wait for the last stage's writes
				b.Run(s.name+"/"+stage.name, func(b *testing.B) { stage.run(b, s) })
			}
			slices.Reverse(subjects)
		}
	}
}

func measureWithOneNode(b *testing.B, s *subject) {
	const idleFor, window = 3 * time.Second, 15 * time.Second
	server := s.start(b, true)
	time.Sleep(idleFor)
	var memory uint64
	for _, pid := range server.pids {
		memory += measure.ProportionalMemory(b, pid)
	}
	s.record(idleMemory, float64(memory)/(1<<20))

	server.token = server.userToken("ana")
	jobsASecond(b, server, window) // to warm up
	s.record(jobsEnded, jobsASecond(b, server, window))
	s.record(submitToStart, inMs(measure.Percentile(timesToStart(b, server), 50)))
	s.record(deadlineToGone, inMs(measure.Percentile(timesToEnd(b, server), 50)))
}

// testServer is a running rmserver or Hadoop.
type testServer struct {
	url, token string
	userToken  func(user string) string
	pids       []int
	join       func(context.Context, load.Nodes) (load.Fleet, error)
}

func (s testServer) rawClient(b *testing.B) *rawClient {
	return newRawClient(b.Context(), &net.Dialer{}, s.url, s.token)
}

func (s testServer) client(b *testing.B) *client.Client {
	rm, err := client.New(client.Config{Endpoints: []string{s.url}, Token: s.token})
	check(b, err)
	return rm
}

// serverStarter starts a server with one node or none, which lasts as long as b.
type serverStarter func(b *testing.B, withNode bool) testServer

var comparisonNode = api.Size{MemoryMB: 8192, VCores: 64}

// rmserverStarter runs the server as root, so that its node isolates as it does by default.
func rmserverStarter(b *testing.B, binary string) serverStarter {
	root := rig.NewAccount(b, 0)
	return func(b *testing.B, withNode bool) testServer {
		s := rmtest.Start(b, rmtest.Options{Binary: binary, Account: root, NoNode: !withNode, NodeSize: comparisonNode})
		return testServer{s.URL, s.Token, s.UserToken, []int{s.PID()}, func(ctx context.Context, nodes load.Nodes) (load.Fleet, error) {
			return load.OnRmserver(ctx, s.URL, s.Token, nodes)
		}}
	}
}

// hadoopStarter lifts only those limits of Hadoop's that would refuse the load.
func hadoopStarter(heartbeat, timeoutScan time.Duration) serverStarter {
	return func(b *testing.B, withNode bool) testServer {
		c, err := hadoop.Start(b.Context(), hadoop.Options{
			Version: "3.5.0", Production: true, FileStore: true, Heartbeat: heartbeat, TimeoutScan: timeoutScan,
			NoNodes: !withNode, NodeMemoryMB: int(comparisonNode.MemoryMB), NodeVCores: int(comparisonNode.VCores),
			Scheduler: map[string]string{api.ConfPrefix + "maximum-applications": "500000"},
		})
		check(b, err)
		b.Cleanup(func() { check(b, c.Stop()) })
		pids := []int{c.Managers[0].PID()}
		for _, n := range c.Nodes {
			pids = append(pids, n.PID())
		}
		return testServer{c.URL, "", func(string) string { return "" }, pids, func(ctx context.Context, nodes load.Nodes) (load.Fleet, error) {
			// Against the default Hadoop, simulated nodes heartbeat without a pause: it places fastest that way.
			if heartbeat < time.Second {
				nodes.Heartbeat = heartbeat
			}
			return load.OnHadoop(ctx, c, nodes)
		}}
	}
}
