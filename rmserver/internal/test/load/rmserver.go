package load

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

type rmserverFleet struct {
	ctx    context.Context // its cause is the first failure
	stop   context.CancelCauseFunc
	tasks  sync.WaitGroup
	config client.Config

	mu      sync.Mutex
	changed sync.Cond
	masters map[string]*master // by application, once they have registered
	granted int
}

// OnRmserver returns when the nodes have joined a server, which should have no node of its own.
func OnRmserver(ctx context.Context, url, token string, nodes Nodes) (Fleet, error) {
	// Each node and master holds one connection for its poll, and takes another for heartbeats.
	network := &http.Transport{MaxIdleConnsPerHost: 2*nodes.Count + 1000}
	f := &rmserverFleet{config: client.Config{Endpoints: []string{url}, Token: token, Transport: network}, masters: map[string]*master{}}
	f.changed.L = &f.mu
	f.ctx, f.stop = context.WithCancelCause(ctx)
	context.AfterFunc(f.ctx, func() {
		f.update(network.CloseIdleConnections)
	})
	c, err := client.New(f.config)
	for i := 0; i < nodes.Count && err == nil; i++ {
		err = f.join(c, fmt.Sprintf("simulated-%d", i), nodes.Size)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// spawn runs a task whose failure ends the fleet.
func (f *rmserverFleet) spawn(task func() error) {
	f.tasks.Go(func() {
		if err := task(); api.CodeOf(err) != api.CodeAttemptOver {
			f.stop(err)
		}
	})
}

func (f *rmserverFleet) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	f.changed.Broadcast()
}

func (f *rmserverFleet) await(holds func() bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !holds() && f.ctx.Err() == nil {
		f.changed.Wait()
	}
	return context.Cause(f.ctx)
}

// keepBeating calls beat with each piece of news, and with the zero value when the advised
// time has passed. beat returns the next advice, and is repeated if it came too early.
func keepBeating[News any](ctx context.Context, adviceMs int64, inbox <-chan News, beat func(sequence int64, news News) (int64, error)) error {
	for sequence := int64(1); ctx.Err() == nil; sequence++ {
		var news News
		select {
		case news = <-inbox:
		case <-time.After(time.Duration(adviceMs) * time.Millisecond):
		case <-ctx.Done():
		}
		var err error
		for adviceMs, err = beat(sequence, news); err != nil; adviceMs, err = beat(sequence, news) {
			refusal, ok := errors.AsType[*api.Error](err)
			if !ok || refusal.Code != api.CodeTooEarly {
				return err
			}
			select {
			case <-time.After(refusal.RetryAfter()):
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

func (f *rmserverFleet) join(c *client.Client, name string, size api.Size) error {
	joined, err := c.RegisterNode(f.ctx, name, api.NodeRegistration{Identity: name, Size: size})
	if err != nil {
		return err
	}
	news := make(chan []api.ContainerReport)
	f.spawn(func() error { return f.takeWork(c, name, news) })
	f.spawn(func() error {
		return keepBeating(f.ctx, joined.NextHeartbeatMs, news, func(sequence int64, reports []api.ContainerReport) (int64, error) {
			reply, err := c.NodeHeartbeat(f.ctx, name, api.NodeHeartbeat{Session: joined.Session, Sequence: sequence, Containers: reports})
			return reply.NextHeartbeatMs, err
		})
	})
	return nil
}

// takeWork starts and stops a node's containers, which are all masters.
func (f *rmserverFleet) takeWork(c *client.Client, node string, news chan<- []api.ContainerReport) (err error) {
	launched := map[string]bool{}
	for work := (api.Work{}); ; {
		if work, err = c.NodeWork(f.ctx, node, node, work.Version); err != nil {
			return err
		}
		var reports []api.ContainerReport
		for _, k := range work.Containers {
			if k.Stop {
				reports = append(reports, api.ContainerReport{ID: k.ID, Ended: true, StoppedBy: api.StopOrdered})
			} else if k.Launch != nil && !launched[k.ID] {
				launched[k.ID] = true
				reports = append(reports, api.ContainerReport{ID: k.ID, StartedAgoMs: new(int64)})
				f.spawn(func() error { return f.runMaster(k.Launch.Environment) })
			}
		}
		if len(reports) > 0 {
			select {
			case news <- reports:
			case <-f.ctx.Done():
			}
		}
	}
}

type master struct {
	asks  chan []api.Ask
	asked bool  // the server has taken in its ask
	seen  int64 // the number of its last event
}

func (f *rmserverFleet) runMaster(env api.Entries) error {
	config := f.config
	config.Token = env[api.EnvAttemptToken]
	c, err := client.New(config)
	if err != nil {
		return err
	}
	attempt, err := api.ParseAttemptID(env[api.EnvAttemptID])
	if err != nil {
		return err
	}
	registered, err := c.RegisterMaster(f.ctx, attempt)
	if err != nil {
		return err
	}
	m := &master{asks: make(chan []api.Ask, 1)}
	f.update(func() { f.masters[attempt.App.String()] = m })
	f.spawn(func() error { return f.takeEvents(c, attempt, m) })
	return keepBeating(f.ctx, registered.NextHeartbeatMs, m.asks, func(sequence int64, asks []api.Ask) (int64, error) {
		beat := api.Allocate{Sequence: sequence, Asks: asks}
		f.update(func() { beat.Seen = m.seen })
		reply, err := c.Allocate(f.ctx, attempt, beat)
		f.update(func() { m.asked = m.asked || err == nil && len(asks) > 0 })
		return reply.NextHeartbeatMs, err
	})
}

func (f *rmserverFleet) takeEvents(c *client.Client, attempt api.AttemptID, m *master) error {
	for {
		reply, err := c.MasterEvents(f.ctx, attempt, m.seen)
		if err != nil {
			return err
		}
		f.update(func() {
			for _, event := range reply.Events {
				if m.seen = event.Number; event.Kind == api.EventAllocated {
					f.granted++
				}
			}
		})
	}
}

func (f *rmserverFleet) AwaitMaster(app string) error {
	return f.await(func() bool { return f.masters[app] != nil })
}

func (f *rmserverFleet) Ask(a Ask) error {
	var m *master
	if err := f.await(func() bool { m = f.masters[a.App]; return m != nil }); err != nil {
		return err
	}
	m.asks <- []api.Ask{{ID: 1, Total: a.Count, Size: a.Size}}
	return f.await(func() bool { return m.asked })
}

func (f *rmserverFleet) AwaitGranted(total int) error {
	return f.await(func() bool { return f.granted >= total })
}

// Settle has nothing to wait for: rmserver places all that it can before it answers.
func (f *rmserverFleet) Settle() error { return context.Cause(f.ctx) }

func (f *rmserverFleet) Close() {
	f.stop(errors.New("the fleet is closed"))
	f.tasks.Wait()
}
