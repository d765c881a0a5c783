package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

type clusterSize struct{ nodes, waiting, finished, queues int }

func (s clusterSize) String() string {
	for name, count := range map[string]int{
		"nodes": s.nodes, "waiting applications": s.waiting, "finished applications": s.finished,
	} {
		if count > 0 {
			return fmt.Sprint(count, " ", name)
		}
	}
	return fmt.Sprint(s.queues, " queues")
}

// backlogQueue lets one AM run, so that the others wait.
const backlogQueue = "root.backlog"

// preload gives a new server its queues and applications. They go through the real cluster
// and store while the server is stopped, which is much faster than over the wire.
// It returns the epoch in their ids.
func preload(b *testing.B, s *rmtest.Server, size clusterSize) int64 {
	s.Stop()
	st, err := store.Open(s.DataDir, time.Now(), store.HistoryLimit{})
	check(b, err)
	stored, err := st.Load()
	check(b, err)
	now, epoch := time.Now().UnixMilli(), st.StartInfo().Epoch
	c, err := cluster.New(now, stored, cluster.Options{NodeTimeout: time.Minute})
	check(b, err)
	must := func(_ any, err error) { check(b, err) }
	_, version := c.Conf()
	must(cluster.Apply(c, now, cluster.Configure(queuesOf(b, size.queues), version)))

	// The finished ones run on a node that is then drained.
	const node = "retired"
	session, err := cluster.Apply(c, now, cluster.RegisterNode(node, registration(node), 0))
	check(b, err)
	for seq := 1; seq <= size.finished+size.waiting; seq++ {
		spec := &record.Spec{
			ID: api.AppID{Cluster: epoch, Seq: seq}, User: fmt.Sprint("user", seq%40), Name: fmt.Sprint("report-", seq),
			Instances: 1, MaxAttempts: 1, Size: record.Size{MemoryMB: 128, VCores: 1}, Launch: record.Launch{Command: "simulated"},
			Lifetime: &record.Limit{TotalMs: 3_600_000 + int64(seq)},
		}
		if seq == size.finished+1 {
			must(cluster.Apply(c, now, cluster.SetNodeDraining(node, true)))
		}
		if seq > size.finished {
			spec.Master, spec.Queue = true, backlogQueue
		}
		must(cluster.Apply(c, now, cluster.Submit(spec, nil)))
		if seq <= size.finished {
			id := api.ContainerID{Attempt: api.AttemptID{App: spec.ID, Seq: 1}, Seq: 1}
			report := api.ContainerReport{ID: id.String(), StartedAgoMs: new(int64), Ended: true, ExitCode: new(0)}
			beat := api.NodeHeartbeat{Session: session, Sequence: int64(seq), Containers: []api.ContainerReport{report}}
			must(cluster.Apply(c, now, cluster.NodeHeartbeat(node, beat, 0)))
		}
		if seq%500 == 0 || seq == size.finished+size.waiting {
			check(b, st.Commit(epoch, new(c.Flush().Records), nil))
		}
	}
	check(b, st.Close())
	s.Restart()
	return epoch
}

// queuesOf returns root.default, the backlog, and departments of 20 teams each.
func queuesOf(b *testing.B, teams int) *queueconf.Config {
	const prefix = api.ConfPrefix
	keys := map[string]string{
		prefix + "root.queues":                                 "default,backlog",
		prefix + "root.default.capacity":                       "1w",
		prefix + "root.default.maximum-am-resource-percent":    "1",
		prefix + backlogQueue + ".capacity":                    "1w",
		prefix + backlogQueue + ".maximum-am-resource-percent": "0",
		prefix + backlogQueue + ".maximum-applications":        "500000",
	}
	for i := range teams {
		department := fmt.Sprint("department", i/20)
		if i%20 == 0 {
			keys[prefix+"root.queues"] += "," + department
			keys[prefix+"root."+department+".capacity"] = "1w"
		}
		list, team := prefix+"root."+department+".queues", fmt.Sprint("team", i)
		keys[list] = strings.TrimPrefix(keys[list]+","+team, ",")
		keys[prefix+"root."+department+"."+team+".capacity"] = "1w"
	}
	conf, err := queueconf.Parse(keys)
	check(b, err)
	return conf
}
