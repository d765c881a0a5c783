package hadoop

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// queueInfo holds the limits in Hadoop's report on a queue, leaf or parent.
type queueInfo struct {
	Type                schedulerType  `json:"type"` // in root's
	Name                string         `json:"queueName"`
	State               api.QueueState `json:"state"`
	Largest             api.Size       `json:"maximumAllocation"`
	MaxLifetimeSeconds  int64          `json:"maxApplicationLifetime"`
	DefaultPriority     int32          `json:"defaultPriority"`
	DefaultLabel        string         `json:"defaultNodeLabelExpression"`
	Order               string         `json:"orderingPolicyInfo"`
	MaxParallelApps     *int64         `json:"maxParallelApps"` // from 3.4
	Absolute            bool           `json:"isAbsoluteResource"`
	MinUserLimitPercent float64        `json:"userLimit"`
	UserLimitFactor     float64        `json:"userLimitFactor"`
	byPartition

	Users  struct{ User []userInfo }
	Queues struct{ Queue []queueInfo }

	path   string
	parent *queueInfo
}

// key returns the full key of one of the queue's settings.
func (q *queueInfo) key(name string) string { return queueconf.Key(q.path, name) }

// setParallelLimits fills in max-parallel-apps, from the queue up, for a release that does not report it.
func (q *queueInfo) setParallelLimits(props queueconf.Properties) {
	const name = queueconf.KeyMaxParallelApps
	for ; q != nil; q = q.parent {
		text := cmp.Or(props.Get(q.path, name), props[api.ConfPrefix+name])
		limit, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			limit = math.MaxInt32
		}
		q.MaxParallelApps = &limit
	}
}

// leafQueues are the queues that can hold applications. Only the capacity scheduler lists any.
type leafQueues struct {
	queueconf.Index[queueInfo]
	scheduler schedulerType
	readAt    time.Time
}

func (b *Backend) readLeaves(ctx context.Context) (*leafQueues, error) {
	reply, err := readScheduler[struct{ SchedulerInfo queueInfo }](ctx, b.conn)
	if err != nil {
		return nil, err
	}
	leaves := &leafQueues{scheduler: reply.SchedulerInfo.Type, readAt: time.Now()}
	var visit func(q *queueInfo)
	visit = func(q *queueInfo) {
		for i := range q.Queues.Queue {
			child := &q.Queues.Queue[i]
			child.path, child.parent = q.path+"."+child.Name, q
			visit(child)
			if len(child.Queues.Queue) == 0 {
				leaves.Add(child.path, child)
			}
		}
	}
	reply.SchedulerInfo.path = api.RootQueue
	visit(&reply.SchedulerInfo)
	b.cache.leaves.Store(leaves)
	return leaves, nil
}

// completeQueues gives each application the path of its queue. Before 3.4, Hadoop
// reports the name as it was submitted.
func (b *Backend) completeQueues(ctx context.Context, apps ...*api.App) error {
	const maxAge = 5 * time.Second // so that a refresh of many applications reads the queues once
	began := time.Now()
	for _, app := range apps {
		if app.Queue == "" || queueconf.IsBelow(app.Queue, api.RootQueue) || app.EndReason == api.EndRejected {
			continue
		}
		leaves := b.cache.leaves.Load()
		if leaves == nil || (leaves.readAt.Before(began) && (began.Sub(leaves.readAt) > maxAge || leaves.Lookup(app.Queue) == nil)) {
			var err error
			leaves, err = b.readLeaves(ctx)
			if err != nil {
				return err
			}
		}
		if q := leaves.Lookup(app.Queue); q != nil {
			app.Queue = q.path
		}
	}
	return nil
}
