package admission

import (
	"context"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// liveQueues is what the server tells of its queues.
type liveQueues struct {
	stored   queueconf.Properties
	isHadoop bool
	// caller is known on rmserver.
	caller api.Caller
	// fromReport says that stored has only the queues and their states. Hadoop shows its
	// configuration to administrators alone, and to nobody if it is in a file.
	fromReport bool
	// creators holds the queues of such a report that create children on demand.
	creators []string
}

func (c *Checker) readQueues(ctx context.Context) (liveQueues, error) {
	caps, err := c.client.Capabilities(ctx)
	if err != nil {
		return liveQueues{}, err
	}
	conf, err := c.client.Conf(ctx)
	live := liveQueues{stored: queueconf.PropertiesOf(conf), isHadoop: caps.Kind == api.ServerHadoop}
	switch {
	case err == nil && !live.isHadoop:
		live.caller, err = c.readCaller(ctx)
	case err != nil && live.isHadoop:
		var root api.Queue
		root, err = c.client.Queues(ctx)
		live.stored, live.fromReport = queueconf.Properties{}, true
		live.addReport(root)
	}
	return live, err
}

func (l *liveQueues) addReport(q api.Queue) {
	if q.State == api.QueueStopped || q.State == api.QueueDraining {
		l.stored.Set(queueconf.Key(q.Path, queueconf.KeyState), string(api.QueueStopped))
	}
	if q.CreatesChildren {
		l.creators = append(l.creators, q.Path)
	}
	var names []string
	for _, child := range q.Children.Queue {
		names = append(names, child.Name)
		l.addReport(child)
	}
	l.stored.Set(queueconf.Key(q.Path, queueconf.KeyQueues), strings.Join(names, ","))
}

// plannedQueues is the queues as the apply will leave them.
type plannedQueues struct {
	liveQueues
	props queueconf.Properties
	// place returns the leaf that a request leads to, or "" if there is none or it cannot be known.
	// An error beside a leaf is about the limits of that leaf.
	place func(request) (leaf string, err error)
}

func (l liveQueues) with(planned []api.ConfUpdate) *plannedQueues {
	q := &plannedQueues{liveQueues: l, props: l.stored}
	for _, u := range planned {
		q.props = q.props.With(u)
	}
	if l.isHadoop {
		q.place = newHadoopPlacement(q).place
	} else {
		config, _ := queueconf.Parse(q.props) // the resource that plans what is refused warns of that
		q.place = rmserverPlacement{config, l.caller}.place
	}
	return q
}

// changesACLs reports whether the plan changes an ACL that holds for a queue.
func (q *plannedQueues) changesACLs(queue string) bool {
	for ; queue != queueconf.Global; queue = queueconf.Parent(queue) {
		for _, key := range []string{queueconf.KeySubmitACL, queueconf.KeyAdminACL} {
			if q.props.Get(queue, key) != q.stored.Get(queue, key) {
				return true
			}
		}
	}
	return false
}
