package service

import (
	"encoding/json"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// This file lists what an audit line can say of the cluster's state. What is not named
// here, such as a command or a variable, cannot reach the log.

func appTarget(id api.AppID) auditTarget[*record.App] {
	return auditTarget[*record.App]{
		name:     id.String(),
		snapshot: func(c *cluster.Cluster) *record.App { return c.Record(id) },
		fields:   appFields,
	}
}

func appFields(app *record.App) auditFields {
	if app == nil {
		return nil
	}
	fields := auditFields{
		"user": app.User, "name": app.Name, "queue": app.Queue, "state": string(detailedState(app)), "priority": app.Priority,
		"expiry": cluster.ExpiryTime(app.Expiry),
	}
	for _, typ := range timeout.Types {
		if typ.Name != api.Lifetime { // which is logged as its expiry
			fields[typ.Key+"_ms"] = app.TimeoutMs(typ.Name)
		}
	}
	if app.GraceMs != nil {
		fields["grace_ms"] = *app.GraceMs
	}
	for by, settings := range app.Managed {
		fields["managed_by_"+by] = settings
	}
	return fields
}

func (s *Service) scheduleTarget(name string) auditTarget[cluster.ScheduleView] {
	return auditTarget[cluster.ScheduleView]{
		name: name,
		snapshot: func(c *cluster.Cluster) cluster.ScheduleView {
			view, _ := c.Schedule(name)
			return view
		},
		fields: func(view cluster.ScheduleView) auditFields {
			if view.Spec == nil {
				return nil
			}
			// The digest is keyed, because a plain hash would confirm a guess at a secret.
			spec, _ := json.Marshal(view.Spec)
			return auditFields{
				"user": view.Spec.User, "groups": view.Groups, "under_acls": view.UnderACLs,
				"queue": view.Spec.Queue, "application_digest": s.auth.Sign(spec)[:16],
				"cron": view.Cron, "time_zone": view.TimeZone, "interval_ms": view.IntervalMs,
				"overlap": view.Overlap, "max_lateness_ms": view.MaxLatenessMs, "paused": view.Paused,
			}
		},
	}
}

func nodeTarget(name string) auditTarget[api.Node] {
	return auditTarget[api.Node]{
		name: name,
		snapshot: func(c *cluster.Cluster) api.Node {
			node, _ := c.Node(name)
			return node
		},
		fields: func(node api.Node) auditFields {
			if node.ID == "" {
				return nil
			}
			return auditFields{
				"state": string(node.State), "memory_mb": node.Total.MemoryMB, "vcores": node.Total.VCores,
				"rack": node.Rack, "labels": []string(node.Labels), "version": node.Version,
			}
		},
	}
}

func policyTarget() auditTarget[api.HeartbeatPolicy] {
	return auditTarget[api.HeartbeatPolicy]{
		name:     "heartbeat",
		snapshot: (*cluster.Cluster).Policy,
		fields: func(p api.HeartbeatPolicy) auditFields {
			return auditFields{
				"standard_ms": p.StandardMs, "max_ms": p.MaxMs, "master_ratio": p.MasterRatio, "node_ratio": p.NodeRatio,
				"max_scale": p.MaxScale, "automatic": p.Automatic,
			}
		},
	}
}

func tokenTarget(id string) auditTarget[*record.Token] {
	return auditTarget[*record.Token]{
		name:     id,
		snapshot: func(c *cluster.Cluster) *record.Token { return c.Tokens()[id] },
		fields: func(t *record.Token) auditFields {
			if t == nil {
				return nil
			}
			return auditFields{
				"user": t.User, "groups": t.Groups, "admin": t.Admin, "node": t.Node, "note": t.Note,
				"expiry": cluster.ExpiryTime(t.Expiry), "revoked": t.Revoked != 0,
			}
		},
	}
}

// credentialTarget leaves the expiry out, so that a renewal writes no line.
func credentialTarget(id string) auditTarget[*record.Credential] {
	return auditTarget[*record.Credential]{
		name:     id,
		snapshot: func(c *cluster.Cluster) *record.Credential { return c.Credentials()[id] },
		fields: func(credential *record.Credential) auditFields {
			if credential == nil {
				return nil
			}
			return auditFields{"user": credential.User}
		},
	}
}

// confFields has only the keys that changed, since an audit line shows no others.
func confFields(conf *queueconf.Config, version int64, changed []string) auditFields {
	fields := auditFields{"version": version}
	for _, key := range changed {
		if value, ok := conf.Properties[key]; ok {
			fields[key] = value
		}
	}
	return fields
}
