package bench

import (
	"errors"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The commands of applications that a crowd can run as masters. Any other ends at once.
const (
	fedMaster     = "fed"     // asks for a container that it gets
	starvedMaster = "starved" // asks for one that no node has room for
)

// crowd is nodes and masters that speak the whole protocol and follow its advice,
// but start no process.
type crowd struct {
	*fleet
	server *rmtest.Server

	masters    atomic.Int64
	unanswered atomic.Int64 // heartbeats: the backlog as seen from outside

	nodes, fed, starved tally
}

// tally counts answered heartbeats, and sums the advice in them.
type tally struct{ heartbeats, adviceMs atomic.Int64 }

func (t *tally) add(adviceMs int64) {
	t.heartbeats.Add(1)
	t.adviceMs.Add(adviceMs)
}

// take returns the count and the mean advice, and starts afresh.
func (t *tally) take() (int64, time.Duration) {
	n := t.heartbeats.Swap(0)
	return n, time.Duration(t.adviceMs.Swap(0)) * time.Millisecond / time.Duration(max(n, 1))
}

func (c *crowd) node(number int) error {
	name, from := "node-"+strconv.Itoa(number), dialer(number)
	l, path := c.line(from, c.server.Token), "/nodes/"+name
	var reply api.NodeReply
	if err := l.call(http.MethodPost, path+"/register", registration(name), &reply); err != nil {
		return err
	}
	news := make(chan api.ContainerReport, 64)
	c.Go(func() error { return unlessLost(c.pollWork(from, name, news)) })
	timer := time.NewTimer(0)
	for beat := (api.NodeHeartbeat{Session: reply.Session}); ; beat.Containers = nil {
		timer.Reset(time.Duration(reply.NextHeartbeatMs) * time.Millisecond)
		select {
		case <-timer.C:
		case report := <-news:
			beat.Containers = append(beat.Containers, report)
		case <-c.ctx.Done():
			return nil
		}
		beat.Sequence++
		if err := c.heartbeat(l, path+"/heartbeat", &beat, &reply); err != nil {
			return unlessLost(err)
		}
		c.nodes.add(reply.NextHeartbeatMs)
	}
}

// unlessLost lets a lost node leave quietly. It stays lost, to be counted at the end.
func unlessLost(err error) error {
	if api.CodeOf(err) == api.CodeNotRegistered {
		return nil
	}
	return err
}

func (c *crowd) pollWork(from *net.Dialer, name string, news chan<- api.ContainerReport) error {
	l, launched := c.line(from, c.server.Token), map[string]bool{}
	for version := ""; ; {
		var work api.Work
		if err := l.call(http.MethodGet, "/nodes/"+name+"/work?identity="+name+"&version="+version, nil, &work); err != nil {
			return err
		}
		version = work.Version
		for _, k := range work.Containers {
			if k.Launch == nil || launched[k.ID] {
				continue
			}
			launched[k.ID] = true
			report := api.ContainerReport{ID: k.ID, StartedAgoMs: new(int64)}
			if k.Master {
				c.Go(func() error { return c.master(from, k.Launch) })
			} else {
				report.Ended, report.ExitCode = true, new(0)
			}
			select {
			case news <- report:
			case <-c.ctx.Done():
				return nil
			}
		}
	}
}

func (c *crowd) master(from *net.Dialer, launch *api.Launch) error {
	env := launch.Environment
	l, path := c.line(from, env[api.EnvAttemptToken]), "/apps/"+env[api.EnvAppID]+"/appattempts/"+env[api.EnvAttemptID]
	var reply api.MasterReply
	if err := l.call(http.MethodPost, path+"/register", nil, &reply); err != nil {
		return err
	}
	ask, own := api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 64, VCores: 1}}, &c.fed
	if launch.Commands.Command == starvedMaster {
		ask.Size.MemoryMB, own = 2*registration("").Size.MemoryMB, &c.starved
	}
	for beat := (api.Allocate{Asks: []api.Ask{ask}}); ; beat.Asks = nil {
		beat.Sequence++
		if err := c.heartbeat(l, path+"/allocate", &beat, &reply); err != nil {
			return err
		}
		if own.add(reply.NextHeartbeatMs); beat.Sequence == 1 {
			c.masters.Add(1)
		}
		for _, e := range reply.Events {
			beat.Seen = e.Number
		}
		if err := sleep(c.ctx, time.Duration(reply.NextHeartbeatMs)*time.Millisecond); err != nil {
			return err
		}
	}
}

// heartbeat sends one until it is taken in.
func (c *crowd) heartbeat(l *line, path string, beat, reply any) error {
	for {
		c.unanswered.Add(1)
		err := l.call(http.MethodPost, path, beat, reply)
		c.unanswered.Add(-1)
		refusal, ok := errors.AsType[*api.Error](err)
		if !ok || refusal.Code != api.CodeTooEarly {
			return err
		}
		if err := sleep(c.ctx, refusal.RetryAfter()); err != nil {
			return err
		}
	}
}

func (c *crowd) line(from *net.Dialer, token string) *line {
	return newLine(c.ctx, from, c.server.URL, token)
}
