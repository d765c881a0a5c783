package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Output is what has changed since the last [Cluster.Flush]. It shares nothing
// that the cluster will change again.
type Output struct {
	Records record.Batch
	Work    []Work
	Feeds   []Feed
}

// Work is every container that is wanted on one node.
type Work struct {
	Node, Identity string
	Session        int64
	Lost           bool // the node must register again
	Containers     []Order
}

// Order is one container of a node's [Work].
type Order struct {
	ID       api.ContainerID
	User     string
	Admin    bool // User submitted the application as an administrator
	Size     api.Size
	Launch   *record.Launch // nil once it has started, or is to stop
	Instance int
	Master   bool
	Submits  bool // it may submit applications
	Stop     bool
	Deadline int64  // 0 for none
	GraceMs  *int64 // nil for the server's
	// Submitted is when the application was.
	Submitted int64
}

// Feed is the events that an ApplicationMaster has not acknowledged.
type Feed struct {
	Attempt api.AttemptID
	User    string // of the application; empty if Over
	Over    bool   // the attempt has ended
	Events  []Event
}

// Event tells an ApplicationMaster about a container. The sender computes PreemptInMs from PreemptAt.
type Event struct {
	api.Event
	PreemptAt int64
}

// changes notes what to flush. An object that changes often is copied once.
type changes struct {
	batch      record.Batch // the records that are not copied from an object
	apps       dirtyList[*app]
	containers dirtyList[*container]
	nodes      dirtyList[*node]
	waits      dirtyList[*queueWait]
	schedules  dirtyList[*schedule]
	work       dirtyList[*node]
	feeds      dirtyList[*app]
	endedFeeds []Feed
	staged     []record.StagedPath
}

// dirtyList holds objects in the order in which they were first changed. Each
// has a flag of its own that says whether it is in the list.
type dirtyList[T any] struct {
	items []T
	flags []*bool
}

func (l *dirtyList[T]) add(item T, flag *bool) {
	if !*flag {
		*flag = true
		l.items = append(l.items, item)
		l.flags = append(l.flags, flag)
	}
}

func (l *dirtyList[T]) take() []T {
	for _, flag := range l.flags {
		*flag = false
	}
	return l.items
}

func (c *Cluster) saveApp(a *app)               { c.changes.apps.add(a, &a.dirty) }
func (c *Cluster) saveContainer(ctr *container) { c.changes.containers.add(ctr, &ctr.dirty) }
func (c *Cluster) saveNode(n *node)             { c.changes.nodes.add(n, &n.dirty) }
func (c *Cluster) saveSchedule(s *schedule)     { c.changes.schedules.add(s, &s.dirty) }
func (c *Cluster) notifyNode(n *node)           { c.changes.work.add(n, &n.workDirty) }
func (c *Cluster) notifyAM(a *app)              { c.changes.feeds.add(a, &a.feedDirty) }
func (c *Cluster) saveTotals()                  { c.changes.batch.Totals = new(c.totals) }

// Flush returns what has changed, and forgets it.
func (c *Cluster) Flush() Output {
	ch := c.changes
	c.changes = changes{}
	out := Output{Records: ch.batch, Feeds: ch.endedFeeds}
	b := &out.Records
	b.UsedIDs, b.DeletedIDs = c.usedIDs.flush()
	for _, a := range ch.apps.take() {
		b.Apps = append(b.Apps, a.Clone())
	}
	b.Containers = make([]record.Container, 0, len(ch.containers.items))
	for _, ctr := range ch.containers.take() {
		b.Containers = append(b.Containers, ctr.Container)
	}
	for _, n := range ch.nodes.take() {
		if c.nodes[n.Name] == n {
			b.Nodes = append(b.Nodes, n.Node)
		}
	}
	for _, w := range ch.waits.take() {
		if c.waits[w.path] == w {
			b.QueueWaits = append(b.QueueWaits, w.record())
		}
	}
	for _, s := range ch.schedules.take() {
		if c.schedules[s.Name] == s {
			b.Schedules = append(b.Schedules, s.Schedule)
		}
	}
	c.flushStaging(ch.staged, b)
	for _, n := range ch.work.take() {
		out.Work = append(out.Work, n.work())
	}
	for _, a := range ch.feeds.take() {
		if a.attempt().Outcome == nil {
			out.Feeds = append(out.Feeds, Feed{Attempt: a.attemptID(), User: a.User, Events: a.events})
		}
	}
	return out
}

// Discard forgets what has changed. It is Flush for a replica.
func (c *Cluster) Discard() {
	ch := &c.changes
	ch.apps.take()
	ch.containers.take()
	ch.nodes.take()
	ch.waits.take()
	ch.schedules.take()
	ch.work.take()
	ch.feeds.take()
	c.usedIDs.flush()
	*ch = changes{}
}
