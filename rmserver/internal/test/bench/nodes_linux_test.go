package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkIdleNodes measures what nodes cost the server by merely being there.
func BenchmarkIdleNodes(b *testing.B) {
	const (
		nodes      = 10_000
		joining    = 10 * time.Second
		window     = 30 * time.Second // in which every node renews its poll
		wantCores  = 0.5
		wantMemory = 400 << 20
	)
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true})
	f := newFleet(b)
	policy := api.DefaultHeartbeatPolicy()
	check(b, s.Client.SetHeartbeatPolicy(f.ctx, withoutRatios(policy)))
	var heartbeats atomic.Int64
	for i := range nodes {
		f.Go(func() error {
			if err := sleep(f.ctx, joining*time.Duration(i)/nodes); err != nil {
				return err
			}
			return unlessLost(idleNode(f, s, i, &heartbeats))
		})
	}
	f.runFor(joining)
	f.awaitNodes(s.Client, nodes)
	check(b, s.Client.SetHeartbeatPolicy(f.ctx, policy))

	before, _, _ := usage(b, s.PID())
	began := time.Now()
	heartbeats.Store(0)
	f.runFor(window)
	after, _, peak := usage(b, s.PID())
	elapsed, answered := time.Since(began), heartbeats.Load()
	metrics, err := s.Client.Metrics(b.Context())
	check(b, err)
	f.stop()

	heading(b, "%d idle nodes under the default policy, for %s", nodes, window)
	cores := float64(after-before) / float64(elapsed)
	target("processor", fmt.Sprintf("%.2f cores", cores), fmt.Sprint("under ", wantCores), cores < wantCores)
	target("memory, the peak since the start", mib(peak), "under "+mib(wantMemory), peak < wantMemory)
	target("nodes lost", fmt.Sprint(metrics.LostNodes), "none", metrics.LostNodes == 0)
	// A server that was busy enough to slow its nodes down has not shown what idle ones cost.
	rate, full := float64(answered)/elapsed.Seconds(), nodes*1000/float64(policy.StandardMs)
	target("heartbeats a second", fmt.Sprintf("%.0f", rate), fmt.Sprintf("within a tenth of %.0f", full), rate > 0.9*full)
}

// withoutRatios is also the policy while nodes join, so that none leaves that rush
// with advice that lasts into the measurement.
func withoutRatios(p api.HeartbeatPolicy) api.HeartbeatPolicy {
	p.NodeRatio, p.MasterRatio = 0, 0
	return p
}

// idleNode makes the calls of an agent that is given no work. It has a client of
// its own, as an agent does, and so holds the same connections.
func idleNode(f *fleet, s *rmtest.Server, number int, heartbeats *atomic.Int64) error {
	name, transport := "node-"+strconv.Itoa(number), cleanhttp.DefaultPooledTransport()
	transport.DialContext = dialer(number).DialContext
	c, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.Token, Transport: transport})
	if err != nil {
		return err
	}
	reply, err := c.RegisterNode(f.ctx, name, registration(name))
	if err != nil {
		return err
	}
	f.Go(func() (err error) {
		for work := (api.Work{}); err == nil; {
			work, err = c.NodeWork(f.ctx, name, name, work.Version)
		}
		return unlessLost(err)
	})
	for beat := (api.NodeHeartbeat{Session: reply.Session}); ; heartbeats.Add(1) {
		if err := sleep(f.ctx, time.Duration(reply.NextHeartbeatMs)*time.Millisecond); err != nil {
			return err
		}
		beat.Sequence++
		if reply, err = c.NodeHeartbeat(f.ctx, name, beat); err != nil {
			return err
		}
	}
}

// dialer gives a node a loopback address of its own. From a single one, so many
// nodes would spend their time looking for a free port.
func dialer(number int) *net.Dialer {
	return &net.Dialer{
		LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 1, byte(number/250), byte(number%250+1))},
		Control: func(_, _ string, raw syscall.RawConn) (err error) {
			controlErr := raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1) })
			return errors.Join(controlErr, err)
		},
	}
}

func registration(name string) api.NodeRegistration {
	return api.NodeRegistration{Identity: name, Size: api.Size{MemoryMB: 8192, VCores: 8}}
}

// fleet runs simulated nodes and masters. The first to fail fails the benchmark.
type fleet struct {
	*errgroup.Group
	b    *testing.B
	ctx  context.Context
	stop func()
}

func newFleet(b *testing.B) *fleet {
	ctx, cancel := context.WithCancel(b.Context())
	// Real callers do not stand still together, as these would for each collection.
	usual := debug.SetGCPercent(400)
	b.Cleanup(func() { debug.SetGCPercent(usual) })
	f := &fleet{b: b}
	f.Group, f.ctx = errgroup.WithContext(ctx)
	f.stop = func() {
		cancel()
		_ = f.Wait() // all end with the error of being stopped
	}
	b.Cleanup(f.stop)
	return f
}

func (f *fleet) runFor(d time.Duration) {
	f.b.Helper()
	check(f.b, sleep(f.ctx, d))
}

func (f *fleet) awaitNodes(c *client.Client, count int64) {
	await(f.b, "the nodes to join", func() bool {
		f.runFor(100 * time.Millisecond)
		metrics, err := c.Metrics(f.ctx)
		check(f.b, err)
		return metrics.ActiveNodes+metrics.LostNodes == count
	})
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
