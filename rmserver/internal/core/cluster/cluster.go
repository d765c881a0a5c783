// Package cluster is the one owner of rmserver's state: the lives of
// applications, attempts, containers and nodes.
//
// Its owner calls [Apply] with a time and a command, and now and then
// [Cluster.Flush]. It must store what Flush returns before it reveals anything:
// the replies of the commands applied so far, the nodes' work, the events for
// ApplicationMasters (AMs). At the time that [Cluster.Next] gives, it applies [Tick].
//
// The package reads no clock, does no I/O and never depends on the order of a
// map, so two clusters that are given the same commands at the same times stay
// equal. Times are milliseconds since the epoch. Reads change nothing and may run
// concurrently with each other, but not with Apply or Flush.
//
// Only live work is kept. Once an application has finished and been flushed, a
// command for it fails with [ErrNotLive], and the caller must read it from the store.
// Other failures are those of package refusal, or of the queue configuration.
//
// A comment "fault point: NAME" marks a statement that a test of package sim
// disables, to prove that the simulation notices. Keep it with its statement.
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
	// NodeTimeout and MasterTimeout are how long a heartbeat may be overdue before
	// the node is declared lost, or the AM's attempt fails.
	NodeTimeout, MasterTimeout time.Duration
	// HadoopTimeout takes the place of MasterTimeout for Hadoop's AMs, which are JVMs and may register late.
	// It is also how long one may leave a container unused.
	HadoopTimeout time.Duration
	Budgets       Budgets
	// ServerUser is the name under which the server's own token is an administrator's. Under SimpleAuth everyone is one.
	ServerUser string
	SimpleAuth bool
}

// Cluster is the state of a resource manager.
type Cluster struct {
	opts    Options
	started int64

	conf        *queueconf.Config
	confVersion int64
	policy      api.HeartbeatPolicy
	sched       *scheduler.Scheduler
	space       api.StoreSpace

	apps          map[api.AppID]*app
	running       int64 // how many of apps are RUNNING
	nodes         map[string]*node
	unschedulable map[*node]struct{} // the nodes that take no new containers
	hosts         hosts
	waits         map[string]*queueWait // by path
	schedules     map[string]*schedule
	runs          appGroups[string]    // by schedule
	children      appGroups[api.AppID] // by parent
	orphans       []orphan
	accounts      map[string]*account // by user
	usedIDs       usedIDs
	totals        record.Totals
	tokens        Tokens
	credentials   Credentials
	staging       stagingArea

	nextRuns     deadlines.Heap[*schedule]
	deadlines    deadlines.Heap[*app]
	amChecks     deadlines.Heap[*app]       // of liveness
	nodeChecks   deadlines.Heap[*node]      // of liveness
	launchChecks deadlines.Heap[*container] // that a Hadoop AM has yet to start

	changes    changes
	recovering bool
}

// The errors after which the caller must look in the store.
var (
	ErrNotLive = errors.New("the application is not live")
	ErrIDUsed  = errors.New("the application id has been used")
)

// Command is one request to the cluster. If it fails it has changed nothing.
type Command[Reply any] func(c *Cluster, now int64) (Reply, error)

// None is the reply of a command that has nothing to say.
type None = struct{}

// Apply runs a command. Deadlines that are due are enforced first, so that the command
// cannot get ahead of them. Whatever can be placed afterwards is placed before Apply returns.
func Apply[Reply any](c *Cluster, now int64, command Command[Reply]) (Reply, error) {
	c.expire(now)
	c.endOrphans(now)
	reply, err := command(c, now)
	c.endOrphans(now)
	c.runScheduler(now)
	return reply, err
}

// Next returns when a [Tick] is next needed, or [deadlines.Never].
func (c *Cluster) Next() int64 {
	next := min(c.nextRuns.Next(), c.deadlines.Next(), c.amChecks.Next(), c.nodeChecks.Next(), c.launchChecks.Next(), c.staging.expiries.Next())
	if c.schedulerPaused() {
		return next
	}
	return min(next, c.sched.Next())
}

func (c *Cluster) expire(now int64) {
	for a := range c.deadlines.Expired(now) {
		c.enforceDeadline(now, a)
	}
	for n := range c.nodeChecks.Expired(now) {
		c.checkNodeLiveness(now, n)
	}
	for a := range c.amChecks.Expired(now) {
		c.checkAMLiveness(now, a)
	}
	for ctr := range c.launchChecks.Expired(now) {
		c.stop(now, ctr, record.StopUnused) // fault point: expire-unused
	}
	c.expireStaging(now)
}

// runScheduler places what it can, and runs the scheduler's timed rounds if they are due.
func (c *Cluster) runScheduler(now int64) {
	c.placeContainers(now)
	if now < c.sched.Next() || c.schedulerPaused() {
		return
	}
	c.sched.ServeOutOfTurn(now, func(sc *scheduler.Container) { c.containerAllocated(now, sc) })
	c.placeContainers(now)
	changed, toStop := c.sched.Preempt(now)
	for _, sc := range changed {
		c.updatePreemptionWarning(c.container(sc.ID))
	}
	for _, sc := range toStop {
		// Preempting an AM may already have ended the other containers of its attempt.
		if ctr := c.container(sc.ID); ctr != nil {
			c.preempt(now, ctr)
		}
	}
	c.endOrphans(now)
	c.placeContainers(now)
}

func (c *Cluster) placeContainers(now int64) {
	if c.schedulerPaused() {
		return
	}
	for sc := c.sched.Place(now); sc != nil; sc = c.sched.Place(now) {
		c.containerAllocated(now, sc)
	}
}
