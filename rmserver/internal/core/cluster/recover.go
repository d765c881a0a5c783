package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// New recovers a cluster from stored records, which it does not change. They must
// include no finished application, and have their containers in the order of their ids.
// Before anything is read from the cluster, apply a [Tick].
func New(now int64, stored *record.Batch, opts Options) (*Cluster, error) {
	conf, err := cmp.Or(stored.Conf, &record.Conf{Version: 1, Properties: queueconf.Default()}).With(stored.ConfChanges)
	if err != nil {
		return nil, fmt.Errorf("the stored scheduler configuration is damaged: %w", err)
	}
	parsed, err := queueconf.Parse(conf.Properties)
	if err != nil {
		return nil, fmt.Errorf("the stored scheduler configuration is not valid: %w", err)
	}
	c := &Cluster{
		opts: opts, started: now, policy: api.DefaultHeartbeatPolicy(), sched: scheduler.New(parsed),
		apps: map[api.AppID]*app{}, nodes: map[string]*node{}, unschedulable: map[*node]struct{}{},
		waits: map[string]*queueWait{}, schedules: map[string]*schedule{}, runs: appGroups[string]{},
		children: appGroups[api.AppID]{}, accounts: map[string]*account{},
	}
	// This stores the defaults too, so that a later release's defaults do not change this cluster.
	c.setConf(parsed, conf.Version)
	if stored.Policy != nil {
		c.policy = api.HeartbeatPolicy(*stored.Policy)
	}
	if stored.Totals != nil {
		c.totals = *stored.Totals
	}
	c.recoverTokens(stored.Tokens)
	c.recoverCredentials(stored.Credentials)
	c.recoverStaging(stored.Staged)
	for _, r := range stored.UsedIDs {
		c.usedIDs.ranges = append(c.usedIDs.ranges, idRange{r.First, api.AppID{Cluster: r.LastCluster, Seq: r.LastSeq}, now})
	}
	slices.SortFunc(c.usedIDs.ranges, func(a, b idRange) int { return a.first.Compare(b.first) })
	for _, r := range stored.QueueWaits {
		if w := c.waits[r.Path]; w != nil {
			w.meter, w.ended = slices.Clone(r.Waits), r.Ended
		}
	}
	for _, r := range stored.Nodes {
		c.recoverNode(now, r)
	}
	if err := c.recoverApps(now, stored); err != nil {
		return nil, err
	}
	for _, r := range stored.Schedules {
		if err := c.recoverSchedule(r); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Cluster) recoverNode(now int64, r record.Node) {
	n := &node{Node: r}
	c.nodes[r.Name] = n
	c.syncNode(n)
	c.notifyNode(n)
	if r.Lost != 0 {
		c.nodeChecks.Set(n, r.Lost+forgetLostAfter.Milliseconds())
	} else {
		c.expectNodeHeartbeat(now, n, c.policy.MaxMs) // it may have been advised the longest interval
	}
}

func (c *Cluster) recoverApps(now int64, stored *record.Batch) error {
	c.recovering = true
	defer func() { c.recovering = false }()
	specs := make(map[api.AppID]*record.Spec, len(stored.Specs))
	for _, spec := range stored.Specs {
		specs[spec.ID] = c.resolveAdmin(spec)
	}

	// Those that have started take their places under max-parallel-apps first.
	waiting := func(r *record.App) int {
		if r.HasHadContainer() {
			return 0
		}
		return 1
	}
	records := make([]*record.App, len(stored.Apps))
	for i := range stored.Apps {
		records[i] = &stored.Apps[i]
	}
	slices.SortFunc(records, func(a, b *record.App) int {
		return cmp.Or(waiting(a)-waiting(b), cmp.Compare(b.Priority, a.Priority), a.ID.Compare(b.ID))
	})
	for _, r := range records {
		if q := c.conf.Queue(r.Queue); q == nil || !q.IsLeaf() || specs[r.ID] == nil || len(r.Attempts) == 0 {
			return fmt.Errorf("the stored application %v lacks its queue, its submission or its attempt", r.ID)
		}
		c.addApp(r.Clone(), specs[r.ID]).chargeAttempts()
	}
	for _, r := range stored.Containers {
		if err := c.recoverContainer(r); err != nil {
			return err
		}
	}
	for _, r := range records {
		c.resume(now, c.apps[r.ID])
	}
	return nil
}

func (c *Cluster) recoverContainer(r record.Container) error {
	a := c.apps[r.ID.Attempt.App]
	if a == nil || r.Finished == 0 && c.nodes[r.Node] == nil {
		return fmt.Errorf("the stored container %v lacks its application or its node", r.ID)
	}
	a.recoverEvents(&r)
	a.chargeContainer(&r)
	a.noteExit(&r)
	if r.Finished == 0 {
		sc := &scheduler.Container{
			ID: r.ID, Node: c.nodes[r.Node].sched, Size: r.Size.Vector(), Label: r.Label,
			Master: r.Master, Ask: r.Ask, Priority: r.Priority, PreemptAt: r.PreemptAt, Stopping: r.Stop != "",
		}
		c.sched.Recover(a.sched, sc)
		c.addContainer(a, r, sc)
	}
	return nil
}

// resume asks again for what an application lacked, and restarts the timeouts of its AM.
func (c *Cluster) resume(now int64, a *app) {
	attempt := a.attempt()
	a.expiredInOutage = a.deadline != 0 && a.deadline <= now
	a.sched.LastContainer.Attempt = a.attemptID()
	a.sched.LastContainer.Seq = attempt.Containers // fault point: resume-container-ids
	if am := a.amContainer(); am != nil && am.Stop == "" && (am.Started != 0 || attempt.Registered) {
		c.expectAMHeartbeat(now, a, c.policy.MaxMs)
	}
	if attempt.Outcome != nil {
		return
	}
	for _, ctr := range a.containers {
		c.expectLaunch(now, ctr)
	}
	c.syncImplicitAsk(now, a)
	c.sched.SetBlacklist(a.sched, attempt.Blacklist)
	c.sched.SetAsks(a.sched, func() {
		for i := range attempt.Asks {
			c.syncAMAsk(now, a, &attempt.Asks[i])
		}
	})
	if a.spec.Master {
		c.notifyAM(a)
	}
}
