package httpapi

import (
	"encoding/json"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// This file lists all that an audit line can say. What is not named here, such as
// a command or a variable, cannot reach the log.

func appSubject(id api.AppID) subject[*record.App] {
	return subject[*record.App]{id.String(), func(c *cluster.Cluster) *record.App { return c.Record(id) }, appFacts}
}

func appFacts(a *record.App) facts {
	if a == nil {
		return nil
	}
	f := facts{
		"user": a.User, "name": a.Name, "queue": a.Queue, "state": string(rawState(a)), "priority": a.Priority,
		"expiry": cluster.ExpiryTime(a.Expiry), "queue_timeout_ms": a.QueueLimitMs, "run_timeout_ms": a.RunLimitMs,
	}
	if a.GraceMs != nil {
		f["grace_ms"] = *a.GraceMs
	}
	for by, settings := range a.Managed {
		f["managed_by_"+by] = settings
	}
	return f
}

func (s *server) scheduleSubject(name string) subject[cluster.ScheduleView] {
	look := func(c *cluster.Cluster) cluster.ScheduleView {
		v, _ := c.Schedule(name)
		return v
	}
	return subject[cluster.ScheduleView]{name, look, func(v cluster.ScheduleView) facts {
		if v.Spec == nil {
			return nil
		}
		// A plain hash would confirm a guess at a secret.
		spec, _ := json.Marshal(v.Spec)
		return facts{
			"user": v.Spec.User, "groups": v.Groups, "under_acls": v.UnderACLs, "queue": v.Spec.Queue, "application_digest": s.sign(spec)[:16],
			"cron": v.Cron, "time_zone": v.TimeZone, "interval_ms": v.IntervalMs,
			"overlap": v.Overlap, "max_lateness_ms": v.MaxLatenessMs, "paused": v.Paused,
		}
	}}
}

func nodeSubject(name string) subject[api.Node] {
	look := func(c *cluster.Cluster) api.Node {
		n, _ := c.Node(name)
		return n
	}
	return subject[api.Node]{name, look, func(n api.Node) facts {
		if n.ID == "" {
			return nil
		}
		return facts{
			"state": string(n.State), "memory_mb": n.Total.MemoryMB, "vcores": n.Total.VCores,
			"rack": n.Rack, "labels": []string(n.Labels), "version": n.Version,
		}
	}}
}

func policySubject() subject[api.HeartbeatPolicy] {
	return subject[api.HeartbeatPolicy]{"heartbeat", (*cluster.Cluster).Policy, func(p api.HeartbeatPolicy) facts {
		return facts{
			"standard_ms": p.StandardMs, "max_ms": p.MaxMs, "master_ratio": p.MasterRatio, "node_ratio": p.NodeRatio,
			"max_scale": p.MaxScale, "automatic": p.Automatic,
		}
	}}
}

func tokenSubject(id string) subject[*record.Token] {
	return subject[*record.Token]{id, func(c *cluster.Cluster) *record.Token { return c.Tokens()[id] }, func(t *record.Token) facts {
		if t == nil {
			return nil
		}
		return facts{
			"user": t.User, "groups": t.Groups, "admin": t.Admin, "node": t.Node, "note": t.Note,
			"expiry": cluster.ExpiryTime(t.Expiry), "revoked": t.Revoked != 0,
		}
	}}
}

// confFacts has only the keys that changed, since the audit log shows no others.
func confFacts(conf *queueconf.Config, version int64, changed map[string]string) facts {
	f := facts{"version": version}
	for key := range changed {
		if value, has := conf.Properties[key]; has {
			f[key] = value
		}
	}
	return f
}
