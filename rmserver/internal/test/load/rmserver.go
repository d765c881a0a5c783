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
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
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
	// Each node and AM holds one connection for its poll, and takes another for heartbeats.
	transport := &http.Transport{MaxIdleConnsPerHost: 2*nodes.Count + 1000}
	f := &rmserverFleet{
		config:  client.Config{Endpoints: []string{url}, Token: token, Transport: transport},
		masters: map[string]*master{},
	}
	f.changed.L = &f.mu
	f.ctx, f.stop = context.WithCancelCause(ctx)
	context.AfterFunc(f.ctx, func() {
		f.update(transport.CloseIdleConnections)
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

func (f *rmserverFleet) await(done func() bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !done() && f.ctx.Err() == nil {
		f.changed.Wait()
	}
	return context.Cause(f.ctx)
}

// sendHeartbeats calls send with each update, and with the zero value when the advised
// interval has passed. send returns the next advice.
func sendHeartbeats[Update any](
	ctx context.Context, adviceMs int64, updates <-chan Update, send func(sequence int64, update Update) (int64, error),
) error {
	for sequence := int64(1); ctx.Err() == nil; sequence++ {
		var update Update
		select {
		case update = <-updates:
		case <-time.After(time.Duration(adviceMs) * time.Millisecond):
		case <-ctx.Done():
		}
		err := Heartbeat(ctx, func() (err error) {
			adviceMs, err = send(sequence, update)
			return err
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Heartbeat sends one to rmserver. If the server answers that it is too early, Heartbeat
// waits for as long as the server says and sends it then. That is the pacing of the
// protocol, and any failure is returned at once.
func Heartbeat(ctx context.Context, send func() error) error {
	for {
		err := send()
		refusal, ok := errors.AsType[*api.Error](err)
		if !ok || refusal.Code != api.CodeTooEarly {
			return err
		}
		if err := retry.Sleep(ctx, refusal.RetryAfter()); err != nil {
			return err
		}
	}
}

func (f *rmserverFleet) join(c *client.Client, name string, size api.Size) error {
	joined, err := c.RegisterNode(f.ctx, name, api.NodeRegistration{Identity: name, Size: size, Isolation: api.IsolationOn})
	if err != nil {
		return err
	}
	updates := make(chan []api.ContainerReport)
	f.spawn(func() error { return f.pollWork(c, name, updates) })
	send := func(sequence int64, reports []api.ContainerReport) (int64, error) {
		beat := api.NodeHeartbeat{Session: joined.Session, Sequence: sequence, Containers: reports}
		reply, err := c.NodeHeartbeat(f.ctx, name, beat)
		return reply.NextHeartbeatMs, err
	}
	f.spawn(func() error { return sendHeartbeats(f.ctx, joined.NextHeartbeatMs, updates, send) })
	return nil
}

// pollWork starts and stops a node's containers, which are all AMs.
func (f *rmserverFleet) pollWork(c *client.Client, node string, updates chan<- []api.ContainerReport) error {
	launched := map[string]bool{}
	version := ""
	for {
		work, err := c.NodeWork(f.ctx, node, node, version)
		if err != nil {
			return err
		}
		version = work.Version
		var reports []api.ContainerReport
		for _, ctr := range work.Containers {
			if ctr.Stop {
				reports = append(reports, api.ContainerReport{ID: ctr.ID, Ended: true, StoppedBy: api.StopOrdered})
			} else if ctr.Launch != nil && !launched[ctr.ID] {
				launched[ctr.ID] = true
				reports = append(reports, api.ContainerReport{ID: ctr.ID, StartedAgoMs: new(int64)})
				f.spawn(func() error { return f.runMaster(ctr.Launch.Environment) })
			}
		}
		if len(reports) > 0 {
			select {
			case updates <- reports:
			case <-f.ctx.Done():
			}
		}
	}
}

type master struct {
	asks  chan []api.Ask
	asked bool  // the server has accepted its ask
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
	f.spawn(func() error { return f.pollEvents(c, attempt, m) })
	return sendHeartbeats(f.ctx, registered.NextHeartbeatMs, m.asks, func(sequence int64, asks []api.Ask) (int64, error) {
		beat := api.Allocate{Sequence: sequence, Asks: asks}
		f.update(func() { beat.Seen = m.seen })
		reply, err := c.Allocate(f.ctx, attempt, beat)
		f.update(func() { m.asked = m.asked || err == nil && len(asks) > 0 })
		return reply.NextHeartbeatMs, err
	})
}

func (f *rmserverFleet) pollEvents(c *client.Client, attempt api.AttemptID, m *master) error {
	for {
		reply, err := c.MasterEvents(f.ctx, attempt, m.seen)
		if err != nil {
			return err
		}
		f.update(func() {
			for _, event := range reply.Events {
				m.seen = event.Number
				if event.Kind == api.EventAllocated {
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
	if err := f.AwaitMaster(a.App); err != nil {
		return err
	}
	f.update(func() { m = f.masters[a.App] })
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
