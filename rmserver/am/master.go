// Package am is the SDK for ApplicationMasters (AMs) on rmserver.
//
// An AM is the command of an application that was submitted with `master {}`.
// It calls [Register], asks for containers, launches a process in each one that
// [Master.Events] announces, and gives the outcome to [Master.Unregister].
//
// Asks, launches and releases return at once and travel with the next heartbeat,
// which is sent without delay unless the server has a backlog. The package keeps
// the heartbeat going, at the interval that the server advises, and repeats requests
// that got no reply, so an AM need not notice a restart of the server.
package am

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// ErrClosed is the [Master.Err] of an AM that has unregistered or was closed.
var ErrClosed = errors.New("the ApplicationMaster is closed")

// Master is a registered attempt. It is safe for concurrent use.
type Master struct {
	conn    *protocol.Conn
	attempt api.AttemptID

	stop        context.CancelCauseFunc
	stopCause   func() error
	tasks       sync.WaitGroup
	events      chan api.Event
	outboxReady chan struct{} // signalled when there is something to tell the server
	inboxReady  chan struct{} // signalled when there are events to deliver

	mu        sync.Mutex
	asks      []*Ask // the id of each is its index plus 1
	outbox    outbox
	progress  float64
	sequence  int64 // of the last heartbeat
	lastEvent int64 // the number of the last event received
	inbox     []api.Event
}

// Register announces this process as the AM of the attempt that rmserver names in its
// environment, which makes the application RUNNING. If the server is unavailable, it
// keeps trying until ctx ends. Once it has returned, ctx has no effect on the AM.
func Register(ctx context.Context) (*Master, error) {
	for _, name := range []string{api.EnvAttemptID, api.EnvAttemptToken, api.EnvEndpoints} {
		if os.Getenv(name) == "" {
			return nil, fmt.Errorf("%s is not set, so rmserver did not start this process as an ApplicationMaster; "+
				"submit it as the command of a yarn_application that has a master block", name)
		}
	}
	attempt, err := api.ParseAttemptID(os.Getenv(api.EnvAttemptID))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", api.EnvAttemptID, err)
	}
	cfg, err := protocol.Config{Token: os.Getenv(api.EnvAttemptToken)}.WithEnvironment()
	if err != nil {
		return nil, err
	}
	conn, err := protocol.Connect(cfg)
	if err != nil {
		return nil, err
	}
	m := &Master{
		conn: conn, attempt: attempt,
		events: make(chan api.Event), outboxReady: make(chan struct{}, 1), inboxReady: make(chan struct{}, 1),
	}
	reply, err := m.register(ctx)
	if err != nil {
		return nil, fmt.Errorf("registering %s: %w", attempt, err)
	}

	running, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	m.stop = stop
	m.stopCause = func() error { return context.Cause(running) }
	m.tasks.Go(func() { stop(m.sendHeartbeats(running, reply)) })
	m.tasks.Go(func() { stop(m.pollEvents(running)) })
	m.tasks.Go(func() { m.deliverEvents(running) })
	return m, nil
}

// Attempt identifies this attempt. Its Seq is above 1 if an earlier AM
// failed; that AM's containers are gone, and its work is to be redone.
func (m *Master) Attempt() api.AttemptID { return m.attempt }

// Events delivers what happens to containers, in order and each event once. An AM
// that is slow to read loses none, and delays no heartbeat. The channel is closed
// when the AM stops, and [Master.Err] then says why.
func (m *Master) Events() <-chan api.Event { return m.events }

// Err is nil while the AM works. Then it is [ErrClosed], or wraps the
// server's refusal: [api.CodeAttemptOver] if the process should just exit, or for
// instance [api.CodeOverQueueLimit] for an ask that can never be met. After the
// latter kind, [Master.Unregister] can still report the failure.
func (m *Master) Err() error { return m.stopCause() }

// Launch starts a process in an allocated container, which can run only one.
// The caller may change or reuse launch afterwards.
func (m *Master) Launch(containerID string, launch api.Launch) error {
	request := api.ContainerLaunch{ContainerID: containerID, Launch: launch}
	if err := validate(api.Allocate{Launches: []api.ContainerLaunch{request}}); err != nil {
		return err
	}
	encoded, err := json.Marshal(request)
	if err != nil {
		return fmt.Errorf("encoding the launch of %s: %w", containerID, err)
	}
	return m.enqueue(func(o *outbox) { o.launches = append(o.launches, encoded) })
}

// Release gives a container back, and stops its process if it has one.
func (m *Master) Release(containerID string) error {
	if err := validate(api.Allocate{Releases: []string{containerID}}); err != nil {
		return err
	}
	return m.enqueue(func(o *outbox) { o.releases = append(o.releases, containerID) })
}

// SetProgress sets the share of the work that is done, from 0 to 1. A value outside
// that range is clamped to it, and NaN counts as 0.
func (m *Master) SetProgress(share float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.progress = 0
	if share > 0 {
		m.progress = min(share, 1)
	}
}

// Unregister closes the AM and gives the application's outcome: it has
// succeeded if failure is nil, and otherwise has failure's text as diagnostics.
// The server stops the containers that remain, and makes no further attempt.
func (m *Master) Unregister(ctx context.Context, failure error) error {
	m.Close()
	outcome := api.Unregister{FinalStatus: api.StatusSucceeded}
	if failure != nil {
		outcome = api.Unregister{FinalStatus: api.StatusFailed, Diagnostics: failure.Error()}
	}
	if _, err := persist(ctx, m, protocol.UnregisterMaster(m.attempt, outcome)); err != nil {
		return fmt.Errorf("unregistering %s: %w", m.attempt, err)
	}
	return nil
}

// Close stops the heartbeat without giving an outcome. Unless [Master.Unregister]
// follows, the attempt fails, and the application gets another if it has any left.
func (m *Master) Close() {
	m.stop(ErrClosed)
	m.tasks.Wait()
}

// validate finds the mistakes for which the server would refuse a whole heartbeat.
func validate(a api.Allocate) error {
	a.Sequence = 1
	return a.Validate()
}

// enqueue adds to what the next heartbeat carries.
func (m *Master) enqueue(add func(*outbox)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.Err(); err != nil {
		return err
	}
	add(&m.outbox)
	notify(m.outboxReady)
	return nil
}

// notify signals a channel that has a buffer of one, unless it is signalled already.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
