package bench

import (
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The commands of applications whose AMs are simulated. Any other application ends at once.
const (
	satisfiedAM = "satisfied" // asks for a container that it gets
	starvedAM   = "starved"   // asks for one that fits no node
)

// overloadCallers is nodes and AMs that speak the whole protocol and follow its advice,
// but start no process.
type overloadCallers struct {
	*callers
	server *rmtest.Server

	asked      atomic.Int64 // AMs that have made their request
	unanswered atomic.Int64 // heartbeats: the backlog as seen from outside

	nodes, satisfied, starved heartbeatStats
}

// heartbeatStats counts answered heartbeats, and sums the advice in them.
type heartbeatStats struct{ heartbeats, adviceMs atomic.Int64 }

func (t *heartbeatStats) add(adviceMs int64) {
	t.heartbeats.Add(1)
	t.adviceMs.Add(adviceMs)
}

// take returns the count and the mean advice, and resets both.
func (t *heartbeatStats) take() (int64, time.Duration) {
	n := t.heartbeats.Swap(0)
	return n, time.Duration(t.adviceMs.Swap(0)) * time.Millisecond / time.Duration(max(n, 1))
}

func (c *overloadCallers) node(number int) error {
	name, from := "node-"+strconv.Itoa(number), dialer(number)
	rm, path := c.client(from, c.server.Token), "/nodes/"+name
	var reply api.NodeReply
	if err := rm.call(http.MethodPost, path+"/register", registration(name), &reply); err != nil {
		return err
	}
	reports := make(chan api.ContainerReport, 64)
	c.Go(func() error { return ignoreLost(c.pollWork(from, name, reports)) })
	timer := time.NewTimer(0)
	for beat := (api.NodeHeartbeat{Session: reply.Session}); ; beat.Containers = nil {
		timer.Reset(time.Duration(reply.NextHeartbeatMs) * time.Millisecond)
		select {
		case <-timer.C:
		case report := <-reports:
			beat.Containers = append(beat.Containers, report)
		case <-c.ctx.Done():
			return nil
		}
		beat.Sequence++
		if err := c.heartbeat(rm, path+"/heartbeat", &beat, &reply); err != nil {
			return ignoreLost(err)
		}
		c.nodes.add(reply.NextHeartbeatMs)
	}
}

func (c *overloadCallers) pollWork(from *net.Dialer, name string, reports chan<- api.ContainerReport) error {
	rm, launched := c.client(from, c.server.Token), map[string]bool{}
	for version := ""; ; {
		var work api.Work
		if err := rm.call(http.MethodGet, "/nodes/"+name+"/work?identity="+name+"&version="+version, nil, &work); err != nil {
			return err
		}
		version = work.Version
		for _, ctr := range work.Containers {
			if ctr.Launch == nil || launched[ctr.ID] {
				continue
			}
			launched[ctr.ID] = true
			report := api.ContainerReport{ID: ctr.ID, StartedAgoMs: new(int64)}
			if ctr.Master {
				c.Go(func() error { return c.master(from, ctr.Launch) })
			} else {
				report.Ended, report.ExitCode = true, new(0)
			}
			select {
			case reports <- report:
			case <-c.ctx.Done():
				return nil
			}
		}
	}
}

func (c *overloadCallers) master(from *net.Dialer, launch *api.Launch) error {
	env := launch.Environment
	rm, path := c.client(from, env[api.EnvAttemptToken]), "/apps/"+env[api.EnvAppID]+"/appattempts/"+env[api.EnvAttemptID]
	var reply api.MasterReply
	if err := rm.call(http.MethodPost, path+"/register", nil, &reply); err != nil {
		return err
	}
	ask, stats := api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 64, VCores: 1}}, &c.satisfied
	if launch.Commands.Command == starvedAM {
		ask.Size.MemoryMB, stats = 2*registration("").Size.MemoryMB, &c.starved
	}
	for beat := (api.Allocate{Asks: []api.Ask{ask}}); ; beat.Asks = nil {
		beat.Sequence++
		if err := c.heartbeat(rm, path+"/allocate", &beat, &reply); err != nil {
			return err
		}
		stats.add(reply.NextHeartbeatMs)
		if beat.Sequence == 1 {
			c.asked.Add(1)
		}
		for _, e := range reply.Events {
			beat.Seen = e.Number
		}
		if err := retry.Sleep(c.ctx, time.Duration(reply.NextHeartbeatMs)*time.Millisecond); err != nil {
			return err
		}
	}
}

func (c *overloadCallers) heartbeat(rm *rawClient, path string, beat, reply any) error {
	return load.Heartbeat(c.ctx, func() error {
		c.unanswered.Add(1)
		defer c.unanswered.Add(-1)
		return rm.call(http.MethodPost, path, beat, reply)
	})
}

func (c *overloadCallers) client(from *net.Dialer, token string) *rawClient {
	return newRawClient(c.ctx, from, c.server.URL, token)
}
