// Package cluster is the one owner of rmserver's state: the lives of
// applications, attempts, containers and nodes.
//
// Its owner calls [Apply] with a time and a command, and now and then
// [Cluster.Flush]. It must store what Flush returns before it reveals anything:
// the replies of the commands applied so far, the nodes' work, the masters'
// events. When the time that [Cluster.Next] gives has come, it applies [Tick].
//
// The package reads no clock, does no I/O and never depends on the order of a
// map, so two clusters that are given the same commands at the same times stay
// equal. Times are milliseconds since the epoch. Reads change nothing and may run
// side by side, but not beside Apply or Flush.
//
// Only live work is kept. Once an application has finished and been flushed, a
// command for it fails with [ErrNotLive] and its record is the store's to give.
package cluster

import (
	"errors"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Options are the settings that are not stored.
type Options struct {
	// NodeTimeout and MasterTimeout are the silence, after the advised interval,
	// that makes a node lost and fails a master's attempt.
	NodeTimeout, MasterTimeout time.Duration
}

// Cluster is the state of a resource manager.
type Cluster struct {
	opts    Options
	started int64

	conf        *queueconf.Config
	confVersion int64
	policy      api.HeartbeatPolicy
	sched       *scheduler.Scheduler

	apps      map[api.AppID]*app
	running   int64 // of apps
	nodes     map[string]*node
	closed    map[*node]struct{}    // the nodes that take no work
	waits     map[string]*queueWait // by path
	schedules map[string]*schedule
	runs      map[string][]*app // the live ones of each schedule, oldest first
	usedIDs   usedIDs
	totals    record.Totals
	tokens    Tokens

	firings       deadlines.Heap[*schedule]
	deadlines     deadlines.Heap[*app]
	masterSilence deadlines.Heap[*app]
	nodeSilence   deadlines.Heap[*node]

	changes   changes
	restoring bool
}

// The errors that send the caller to the store.
var (
	ErrNotLive = errors.New("the application is not live")
	ErrIDUsed  = errors.New("the application id has been used")
)

// Command is one request to the cluster. If it fails it has changed nothing.
type Command[Reply any] func(c *Cluster, now int64) (Reply, error)

// None is the reply of a command that has nothing to say.
type None = struct{}

// Apply runs a command. Deadlines that are due come first, so that the command
// cannot outrun them, and whatever it makes room for is placed before Apply returns.
func Apply[Reply any](c *Cluster, now int64, command Command[Reply]) (Reply, error) {
	c.expire(now)
	reply, err := command(c, now)
	c.schedule(now)
	return reply, err
}

// Next returns when a [Tick] is next needed, or [deadlines.Never].
func (c *Cluster) Next() int64 {
	return min(c.firings.Next(), c.deadlines.Next(), c.masterSilence.Next(), c.nodeSilence.Next(), c.sched.Next())
}

func (c *Cluster) expire(now int64) {
	for a := range c.deadlines.Expired(now) {
		c.end(now, a, c.timedOut(now, a, ""))
	}
	for n := range c.nodeSilence.Expired(now) {
		c.nodeSilent(now, n)
	}
	for a := range c.masterSilence.Expired(now) {
		c.masterSilent(now, a)
	}
}

func (c *Cluster) schedule(now int64) {
	c.place(now)
	if now < c.sched.Next() {
		return
	}
	c.sched.Rescue(now, func(sc *scheduler.Container) { c.granted(now, sc) })
	c.place(now)
	changed, taken := c.sched.Preempt(now)
	for _, sc := range changed {
		c.warn(c.container(sc.ID))
	}
	for _, sc := range taken {
		// Taking a master may already have ended the others of its attempt.
		if k := c.container(sc.ID); k != nil {
			c.preempt(now, k)
		}
	}
	c.place(now)
}

func (c *Cluster) place(now int64) {
	for sc := c.sched.Place(now); sc != nil; sc = c.sched.Place(now) {
		c.granted(now, sc)
	}
}

// silence measures how long a node or master has not been heard from. It runs in
// two halves, the second counted from when the first was noticed. So nobody is
// written off because the server itself stood still, as a laptop does with its lid shut.
type silence struct{ suspect bool }

// heard returns when to look again, given the interval that was advised.
func (s *silence) heard(now, advisedMs int64, timeout time.Duration) int64 {
	s.suspect = false
	return now + advisedMs + timeout.Milliseconds()/2
}

// lapsed returns when to look again, and false if the time is up.
func (s *silence) lapsed(now int64, timeout time.Duration) (int64, bool) {
	again := !s.suspect
	s.suspect = true
	return now + max(timeout.Milliseconds()/2, 1), again
}
