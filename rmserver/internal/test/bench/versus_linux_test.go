//go:build all

package bench

import (
	"context"
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// measure is one row of the comparison.
type measure struct {
	name, unit string
	moreIsBest bool
	target     float64 // times better than Hadoop with its own defaults
}

var (
	submitToStart  = measure{"Submit to process start, p50", "ms", false, 30}
	deadlineToGone = measure{"Deadline to process gone, p50", "ms", false, 200}
	jobsEnded      = measure{"Trivial jobs ended, 16 clients", "/s", true, 60}
	submissionRate = measure{"Submissions, 16 clients", "/s", true, 4}
	placementRate  = measure{"Placements over the wire", "/s", true, 5}
	launchToReady  = measure{"Launch to ready, with one node", "ms", false, 50}
	idleMemory     = measure{"Idle memory, with one node", "MiB", false, 12}
)

func (m measure) ratio(ours, theirs float64) float64 {
	if m.moreIsBest {
		return ours / theirs
	}
	return theirs / ours
}

// contestant is a running server.
type contestant struct {
	url, token string
	pids       []int
	join       func(context.Context, load.Nodes) (load.Fleet, error)
}

func (c contestant) line(b *testing.B) *line {
	return newLine(b.Context(), &net.Dialer{}, c.url, c.token)
}

func (c contestant) client(b *testing.B) *client.Client {
	rm, err := client.New(client.Config{Endpoints: []string{c.url}, Token: c.token})
	check(b, err)
	return rm
}

// starter starts a server with one node or none, which lasts as long as b.
type starter func(b *testing.B, withNode bool) contestant

var versusNode = api.Size{MemoryMB: 8192, VCores: 64}

func startRmserver(b *testing.B, withNode bool) contestant {
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: !withNode, NodeSize: versusNode})
	return contestant{s.URL, s.Token, []int{s.PID()}, func(ctx context.Context, nodes load.Nodes) (load.Fleet, error) {
		return load.OnRmserver(ctx, s.URL, s.Token, nodes)
	}}
}

// startHadoop lifts only those limits of Hadoop's that would refuse the load.
func startHadoop(heartbeat, timeoutScan time.Duration) starter {
	return func(b *testing.B, withNode bool) contestant {
		c, err := hadoop.Start(b.Context(), hadoop.Options{
			Version: "3.5.0", Production: true, FileStore: true, Heartbeat: heartbeat, TimeoutScan: timeoutScan,
			NoNodes: !withNode, NodeMemoryMB: int(versusNode.MemoryMB), NodeVCores: int(versusNode.VCores),
			Scheduler: map[string]string{api.ConfPrefix + "maximum-applications": "500000"},
		})
		check(b, err)
		b.Cleanup(func() { check(b, c.Stop()) })
		pids := []int{c.Managers[0].PID()}
		for _, n := range c.Nodes {
			pids = append(pids, n.PID())
		}
		return contestant{c.URL, "", pids, func(ctx context.Context, nodes load.Nodes) (load.Fleet, error) {
			// Simulated nodes beat without a pause beside the default, since that is what Hadoop places fastest with.
			if heartbeat < time.Second {
				nodes.Heartbeat = heartbeat
			}
			return load.OnHadoop(ctx, c, nodes)
		}}
	}
}

// BenchmarkAgainstHadoop puts the same load on one server after another.
func BenchmarkAgainstHadoop(b *testing.B) {
	rmtest.Build(b)
	var ours, stock, tuned = map[measure]float64{}, map[measure]float64{}, map[measure]float64{}
	for _, entry := range []struct {
		name    string
		start   starter
		figures map[measure]float64
	}{
		{"rmserver", startRmserver, ours},
		{"Hadoop", startHadoop(time.Second, 3*time.Second), stock},
		{"TunedHadoop", startHadoop(100*time.Millisecond, 100*time.Millisecond), tuned},
	} {
		stage := func(name string, run func(*testing.B)) {
			syscall.Sync() // or its commits would wait for what the last stage has left to the disk
			b.Run(entry.name+"/"+name, run)
		}
		// The first start may fetch the jars, and fills the cache of files.
		stage("first-start", func(b *testing.B) { entry.start(b, true) })
		stage("no-node", func(b *testing.B) { entry.figures[submissionRate] = submissionsASecond(b, entry.start(b, false)) })
		stage("simulated-nodes", func(b *testing.B) { entry.figures[placementRate] = placementsASecond(b, entry.start(b, false)) })
		stage("one-node", func(b *testing.B) { measureWithOneNode(b, entry.start, entry.figures) })
	}

	heading(b, "rmserver against Hadoop 3.5.0, as it comes and with heartbeats and timeout scans of 100 ms")
	fmt.Printf("  %-38s %9s %9s %7s %9s %7s\n", "", "rmserver", "Hadoop", "ratio", "tuned", "ratio")
	for _, m := range []measure{submitToStart, deadlineToGone, jobsEnded, submissionRate, placementRate, launchToReady, idleMemory} {
		if ours[m] == 0 || stock[m] == 0 { // a stage has failed, or was not chosen
			fmt.Printf("  %-38s %9.1f %9.1f   not compared\n", m.name+", "+m.unit, ours[m], stock[m])
			continue
		}
		ratio := m.ratio(ours[m], stock[m])
		fmt.Printf("  %-38s %9.1f %9.1f %7.1f %9.1f %7.1f   target %v: %s\n",
			m.name+", "+m.unit, ours[m], stock[m], ratio, tuned[m], m.ratio(ours[m], tuned[m]), m.target, verdict(ratio >= m.target))
	}
}

func measureWithOneNode(b *testing.B, start starter, figures map[measure]float64) {
	began := time.Now()
	c := start(b, true)
	figures[launchToReady] = inMs(time.Since(began))

	time.Sleep(3 * time.Second)
	for _, pid := range c.pids {
		figures[idleMemory] += float64(proportionalMemory(b, pid)) / (1 << 20)
	}

	jobsASecond(b, c, 15*time.Second) // to warm up
	figures[jobsEnded] = jobsASecond(b, c, 15*time.Second)
	figures[submitToStart] = inMs(percentile(timesToStart(b, c), 50))
	figures[deadlineToGone] = inMs(percentile(timesToEnd(b, c), 50))
}

// proportionalMemory is what a process and its children have resident. A page that
// several processes map, as the server and its supervisor do their binary, is divided among them.
func proportionalMemory(b *testing.B, pid int) (bytes uint64) {
	all, err := procfs.AllProcs()
	check(b, err)
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && (stat.PID == pid || stat.PPID == pid) {
			pages, err := p.ProcSMapsRollup()
			check(b, err)
			bytes += pages.Pss
		}
	}
	return bytes
}
