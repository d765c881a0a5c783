package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Conf returns the configuration and its version.
func (c *Cluster) Conf() (*queueconf.Config, int64) { return c.conf, c.confVersion }

// Configure replaces the configuration of the given version. The new one comes
// parsed, so that parsing does not hold up the owner's loop.
func Configure(conf *queueconf.Config, replaces int64) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if replaces != c.confVersion {
			return None{}, StaleVersion(replaces, c.confVersion)
		}
		if err := cmp.Or(c.CheckConf(conf), c.checkSpaceForConf(conf)); err != nil {
			return None{}, err
		}
		c.setConf(conf, c.confVersion+1)
		c.sched.Configure(conf)
		for _, name := range slices.Sorted(maps.Keys(c.schedules)) {
			c.repeatRefusedRun(now, c.schedules[name])
		}
		return None{}, nil
	}
}

// StaleVersion is the refusal of a change to a configuration that has been replaced since it was read.
func StaleVersion(read, current int64) error {
	return refusal.Errorf(api.CodeStaleVersion, refusal.ConfVersion,
		"the configuration is at version %d, not %d; read it again and repeat the change", current, read)
}

// CheckConf refuses a configuration in which a leaf that has applications is no longer a leaf.
func (c *Cluster) CheckConf(conf *queueconf.Config) error {
	for _, before := range c.conf.Queues() {
		after := conf.Queue(before.Path)
		if !before.IsLeaf() || after != nil && after.IsLeaf() {
			continue
		}
		apps := c.listApps(before.Path)
		if apps == "" {
			continue
		}
		subject, change := refusal.RemovedQueue, "be removed"
		if after != nil {
			subject, change = refusal.AddedQueue, "be given children"
		}
		return refusal.Errorf(api.CodeQueueInUse, subject,
			"queue %s cannot %s while it holds applications (%s); stop it and wait, or move or kill them", before.Path, change, apps)
	}
	return nil
}

// listApps names the first few applications of a queue, for a message.
func (c *Cluster) listApps(path string) string {
	const maxNamed = 10
	var ids []string
	count := 0
	for a := range c.sched.Apps(path) {
		count++
		if count <= maxNamed {
			ids = append(ids, a.ID().String())
		}
	}
	if count > maxNamed {
		ids = append(ids, fmt.Sprintf("and %d more", count-maxNamed))
	}
	return strings.Join(ids, ", ")
}

// setConf stores the configuration, gives each queue a wait meter, and drops the meters of removed queues.
func (c *Cluster) setConf(conf *queueconf.Config, version int64) {
	batch := &c.changes.batch
	for _, path := range slices.Sorted(maps.Keys(c.waits)) {
		if conf.Queue(path) == nil {
			delete(c.waits, path)
			batch.DeletedQueues = append(batch.DeletedQueues, path)
		}
	}
	for _, q := range conf.Queues() {
		if c.waits[q.Path] == nil {
			c.waits[q.Path] = &queueWait{path: q.Path, parent: c.waits[queueconf.Parent(q.Path)]}
		}
	}
	c.conf, c.confVersion = conf, version
	batch.Conf = &record.Conf{Version: version, Properties: conf.Properties}
}

// Policy returns the heartbeat policy.
func (c *Cluster) Policy() api.HeartbeatPolicy { return c.policy }

// SetPolicy replaces the heartbeat policy, which must be valid.
func SetPolicy(policy api.HeartbeatPolicy) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		c.policy = policy
		c.changes.batch.Policy = new(record.Policy(policy))
		return None{}, nil
	}
}
