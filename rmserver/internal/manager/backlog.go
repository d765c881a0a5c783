package manager

import (
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// backlogCounter counts, by kind, the events that wait for the loop or for their commit.
// Requests that the server has not yet read from their sockets are not counted.
type backlogCounter struct {
	mu      sync.Mutex
	waiting heartbeat.Backlog
}

// enter counts an event on its way to the loop, and returns the backlog ahead of it.
func (c *backlogCounter) enter(kind heartbeat.Kind) heartbeat.Backlog {
	c.mu.Lock()
	defer c.mu.Unlock()
	ahead := c.waiting
	c.waiting[kind]++
	return ahead
}

// leave ends what enter began, once the event is durable or has failed.
func (c *backlogCounter) leave(kind heartbeat.Kind) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[kind]--
}

func (c *backlogCounter) current() heartbeat.Backlog {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting
}

// Backlog returns the number of events that wait for the loop or for their commit.
func (m *Manager) Backlog() int64 { return m.backlog.current().Total() }
