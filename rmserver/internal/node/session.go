package node

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// minHeartbeatInterval applies if the server advises less.
const minHeartbeatInterval = 10 * time.Millisecond

// restartBackoff paces the replacement of a session or a supervisor that keeps ending.
var restartBackoff = retry.Backoff{Min: 10 * time.Millisecond, Max: 500 * time.Millisecond, Jitter: true}

// The refusals that a request is not repeated for.
var (
	// deniedCodes end the agent.
	deniedCodes = []api.Code{api.CodeUnauthenticated, api.CodeForbidden}
	// misconfiguredCodes end an agent that has never registered. One that has, and so
	// may have containers to look after, waits for the server to be fixed.
	misconfiguredCodes = slices.Concat(deniedCodes, []api.Code{api.CodeConflict, api.CodeInvalid, api.CodeNoRoute, api.CodeNotFound})
	// sessionOverCodes end a session. Unless it was denied, the agent registers again.
	sessionOverCodes = slices.Concat(deniedCodes, []api.Code{api.CodeNotRegistered, api.CodeStaleHeartbeat, api.CodeConflict})
)

// runSessions runs one session after another, until ctx ends or the server refuses the node.
func (a *Agent) runSessions(ctx context.Context) error {
	reply, err := a.register(ctx, misconfiguredCodes)
	if err == nil {
		close(a.registered)
	}
	shortSessions := 0
	for err == nil {
		began := time.Now()
		err = a.runSession(ctx, reply)
		if slices.Contains(deniedCodes, api.CodeOf(err)) {
			break
		}
		if time.Since(began) > restartBackoff.Max {
			shortSessions = 0
		} else {
			_ = retry.Sleep(ctx, restartBackoff.Pause(shortSessions)) // register fails if ctx has ended
			shortSessions++
		}
		reply, err = a.register(ctx, deniedCodes)
	}
	if api.CodeOf(err) != "" {
		return fmt.Errorf("the server refuses the node %s: %w", a.name, err)
	}
	return nil
}

func (a *Agent) register(ctx context.Context, final []api.Code) (api.NodeReply, error) {
	registration := a.registration
	registration.HealthReport = a.health.report()
	registration.Isolation, registration.IsolationProblem = a.isolation.announce()
	registration.IsolationPending = registration.IsolationProblem == unisolatedProblem
	port := a.port.current()
	registration.HadoopRPC, registration.Address, registration.AddressProblem = &port.rpc, port.address, port.problem
	reply, err := persist(ctx, a, "register", protocol.RegisterNode(a.name, registration), a.checkReplyEpoch, final)
	if err != nil {
		return reply, err
	}
	if a.port.follow(ctx, reply.HadoopRPC) {
		return a.register(ctx, final)
	}
	a.port.pageSecret.Store(&reply.PageSecret)
	a.log.Info("node registered", "size", registration.Size.String(), "isolation", registration.Isolation, "epoch", reply.Epoch)
	if registration.IsolationPending {
		a.log.Info("the node runs only the applications of administrators until its earlier containers have ended")
	} else if registration.Isolation == api.IsolationNone {
		a.log.Warn("the node does not isolate, so it runs only the applications of administrators unless it has --no-isolation",
			"problem", registration.IsolationProblem)
	}
	return reply, nil
}

// runSession polls for work and sends heartbeats concurrently, and returns what ended the first of the two.
func (a *Agent) runSession(ctx context.Context, registered api.NodeReply) error {
	// A log that is on its way outlives the session.
	sendLog := func(r api.LogRequest) { a.tasks.Go(func() { a.sendLog(ctx, r) }) }
	session, end := context.WithCancelCause(ctx)
	var both sync.WaitGroup
	both.Go(func() { end(a.sendHeartbeats(session, registered)) })
	both.Go(func() { end(a.pollWork(session, sendLog)) })
	both.Wait()
	return context.Cause(session)
}

// pollWork applies each version of the work before it asks for the next, since
// the server takes that request as confirmation.
func (a *Agent) pollWork(ctx context.Context, sendLog func(api.LogRequest)) error {
	version := ""
	for {
		call := protocol.NodeWork(protocol.WorkPoll{Node: a.name, Identity: a.registration.Identity, Version: version, Fetches: true})
		work, err := persist(ctx, a, "poll for work", call, a.checkWorkEpoch, sessionOverCodes)
		if err != nil {
			return err
		}
		version = work.Version
		a.containers.setDesired(work.Containers, time.Now())
		for _, request := range work.LogRequests {
			sendLog(request)
		}
		for _, signal := range work.Signals {
			if err := a.dir.Signal(signal); err != nil {
				a.log.Warn("a signal was not sent", "container", signal.ContainerID, "error", err)
			}
		}
	}
}

// sendHeartbeats sends one whenever a container or the node's health has changed, and otherwise at the advised interval.
// Changes that come while one is in flight go with the next.
func (a *Agent) sendHeartbeats(ctx context.Context, reply api.NodeReply) error {
	heartbeat := api.NodeHeartbeat{Session: reply.Session}
	// Reports hold ages, so each attempt needs fresh ones.
	call := protocol.NodeHeartbeat(a.name, func() api.NodeHeartbeat {
		heartbeat.Sequence++
		heartbeat.Containers = a.containers.unacknowledged()
		heartbeat.HealthReport = a.health.report() // after the containers, so it reflects a failed launch among them
		heartbeat.IdleApps = a.appDirs.idle()
		return heartbeat
	})
	a.containers.signalPendingReports()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-a.isolation.changed:
			return errIsolationChanged
		case <-a.containers.reportsPending:
			time.Sleep(a.containers.reportDelay())
		case <-a.health.changed:
			heartbeat.HealthChanged = true
		case <-time.After(max(milliseconds(reply.NextHeartbeatMs), minHeartbeatInterval)):
		}
		var err error
		reply, err = persist(ctx, a, "heartbeat", call, a.checkReplyEpoch, sessionOverCodes)
		if err != nil {
			return err
		}
		a.containers.acknowledge(heartbeat.Containers)
		a.appDirs.remove(reply.EndedApps)
		heartbeat.HealthChanged = false
		if a.port.follow(ctx, reply.HadoopRPC) {
			return errAddressChanged
		}
	}
}

func (a *Agent) checkReplyEpoch(reply api.NodeReply) error { return a.dataDir.checkEpoch(reply.Epoch) }

func (a *Agent) checkWorkEpoch(work api.Work) error { return a.dataDir.checkEpoch(work.Epoch) }

// persist repeats call until accept takes its reply, it is refused with one of the final
// codes, or ctx ends. It logs an outage once, not at every attempt.
func persist[T any](
	ctx context.Context, a *Agent, name string, call protocol.Call[T], accept func(T) error, final []api.Code,
) (T, error) {
	logged := ""
	onFailure := func(_ context.Context, err error) error {
		if slices.Contains(final, api.CodeOf(err)) {
			return err
		}
		if err.Error() != logged {
			logged = err.Error()
			a.log.Warn("a request failed; containers keep running and the node keeps trying", "request", name, "error", err)
		}
		return nil
	}
	reply, err := call.Persist(ctx, a.conn, protocol.Policy[T]{Accept: accept, OnFailure: onFailure})
	switch {
	case err != nil && ctx.Err() != nil:
		return reply, ctx.Err() // without the last refusal, which would pass for a final one
	case err == nil && logged != "":
		a.log.Info("the server is responding again", "request", name)
	}
	return reply, err
}
