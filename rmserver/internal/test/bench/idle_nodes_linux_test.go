package bench

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-cleanhttp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkIdleNodes measures what nodes without any work cost the server.
func BenchmarkIdleNodes(b *testing.B) {
	const (
		nodes   = 10_000
		joining = 10 * time.Second
		window  = 30 * time.Second // in which every node renews its poll
	)
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true})
	group := newCallers(b)
	policy := api.DefaultHeartbeatPolicy()
	check(b, s.Client.SetHeartbeatPolicy(group.ctx, withoutRatios(policy)))
	var heartbeats atomic.Int64
	for i := range nodes {
		group.Go(func() error {
			if err := retry.Sleep(group.ctx, joining*time.Duration(i)/nodes); err != nil {
				return err
			}
			return ignoreLost(idleNode(group, s, i, &heartbeats))
		})
	}
	group.runFor(joining)
	group.awaitNodes(s.Client, nodes)
	check(b, s.Client.SetHeartbeatPolicy(group.ctx, policy))

	before, _, _ := usage(b, s.PID())
	began := time.Now()
	heartbeats.Store(0)
	group.runFor(window)
	after, _, peak := usage(b, s.PID())
	elapsed, answered := time.Since(began), heartbeats.Load()
	metrics, err := s.Client.Metrics(b.Context())
	check(b, err)
	group.stop()

	measure.Heading(b, "%d idle nodes under the default policy, for %s", nodes, window)
	cores := float64(after-before) / float64(elapsed)
	measure.Figure("processor", fmt.Sprintf("%.2f cores", cores))
	measure.Figure("memory, the peak since the start", mib(peak))
	measure.Figure("nodes lost", fmt.Sprint(metrics.LostNodes))
	// A rate well below the full one means that the server slowed its nodes down, and understates their cost.
	rate, full := float64(answered)/elapsed.Seconds(), nodes*1000/float64(policy.StandardMs)
	measure.Figure("heartbeats a second", fmt.Sprintf("%.0f of %.0f at the standard interval", rate, full))
}

// withoutRatios turns off the adaptive part of a policy. It is also used while nodes join,
// so that no long interval from that backlog lasts into the measurement.
func withoutRatios(p api.HeartbeatPolicy) api.HeartbeatPolicy {
	p.NodeRatio, p.MasterRatio = 0, 0
	return p
}

// idleNode makes the calls of an agent that is given no work. It has a client of
// its own, as an agent does, and so holds the same connections.
func idleNode(group *callers, s *rmtest.Server, number int, heartbeats *atomic.Int64) error {
	name, transport := "node-"+strconv.Itoa(number), cleanhttp.DefaultPooledTransport()
	transport.DialContext = dialer(number).DialContext
	c, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.Token, Transport: transport})
	if err != nil {
		return err
	}
	reply, err := c.RegisterNode(group.ctx, name, registration(name))
	if err != nil {
		return err
	}
	group.Go(func() error {
		version := ""
		for {
			work, err := c.NodeWork(group.ctx, name, name, version)
			if err != nil {
				return ignoreLost(err)
			}
			version = work.Version
		}
	})
	beat := api.NodeHeartbeat{Session: reply.Session}
	for {
		if err := retry.Sleep(group.ctx, time.Duration(reply.NextHeartbeatMs)*time.Millisecond); err != nil {
			return err
		}
		beat.Sequence++
		reply, err = c.NodeHeartbeat(group.ctx, name, beat)
		if err != nil {
			return err
		}
		heartbeats.Add(1)
	}
}
