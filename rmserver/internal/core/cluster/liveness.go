package cluster

import (
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// livenessMonitor decides when a node or an ApplicationMaster is not responding. Its timeout
// runs in two halves, and the second starts when the end of the first is noticed. So
// nobody is declared lost because the server itself was suspended, as on a closed laptop.
type livenessMonitor struct{ suspect bool }

// heartbeat returns when to check next, given the interval that was advised.
func (m *livenessMonitor) heartbeat(now, advisedMs int64, limit time.Duration) int64 {
	m.suspect = false
	return now + advisedMs + limit.Milliseconds()/2
}

// check is called when no heartbeat came in time. Unless the timeout has expired, it returns when to check again.
func (m *livenessMonitor) check(now int64, limit time.Duration) (next int64, expired bool) {
	expired = m.suspect
	m.suspect = true
	return now + max(limit.Milliseconds()/2, 1), expired
}

// expectAMHeartbeat restarts the timeout of an application's ApplicationMaster.
func (c *Cluster) expectAMHeartbeat(now int64, a *app, advisedMs int64) {
	c.amChecks.Set(a, a.liveness.heartbeat(now, advisedMs, c.amTimeout(a)))
}

// expectNodeHeartbeat restarts the timeout of a node.
func (c *Cluster) expectNodeHeartbeat(now int64, n *node, advisedMs int64) {
	c.nodeChecks.Set(n, n.liveness.heartbeat(now, advisedMs, c.opts.NodeTimeout))
}

func (c *Cluster) checkAMLiveness(now int64, a *app) {
	if next, expired := a.liveness.check(now, c.amTimeout(a)); !expired {
		c.amChecks.Set(a, next)
		return
	}
	text := "The ApplicationMaster did not respond for %s beyond its advised interval."
	switch registered := a.attempt().Registered; {
	case !registered && a.spec.Launch.Hadoop:
		text = "The ApplicationMaster did not register within %s; its logs may say why. Spark registers once the job has made its session."
	case !registered:
		text = "The ApplicationMaster did not register within %s; a plain command needs no master setting."
	}
	c.failAttempt(now, now, a, failure(api.EndFailed, text, api.FormatDuration(c.amTimeout(a))))
	c.advance(now, a)
}

// checkNodeLiveness declares a node lost, or forgets one that has been lost for long.
func (c *Cluster) checkNodeLiveness(now int64, n *node) {
	if n.Lost != 0 {
		c.forgetNode(n)
		return
	}
	if next, expired := n.liveness.check(now, c.opts.NodeTimeout); !expired {
		c.nodeChecks.Set(n, next)
		return
	}
	c.declareLost(now, n)
}
