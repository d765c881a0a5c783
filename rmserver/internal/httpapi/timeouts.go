package httpapi

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

func wireTimeout(a *record.App, typ api.TimeoutType, now int64) api.Timeout {
	at := cluster.Expiry(a, typ)
	t := api.Timeout{Type: typ, ExpiryTime: cluster.ExpiryTime(at)}
	if at == 0 {
		t.RemainingSeconds = -1
	} else if a.Finished == 0 {
		t.RemainingSeconds = max(at-now, 0) / 1000
	}
	switch {
	case typ == api.Lifetime:
		t.FromQueue = a.LifetimeFrom
	case typ == api.QueueTime && a.QueueLimitMs != 0:
		t.TotalSeconds = asSeconds(&a.QueueLimitMs)
	case typ == api.RunTime && a.RunLimitMs != 0:
		t.TotalSeconds = asSeconds(&a.RunLimitMs)
	}
	return t
}

// wireTimeouts lists the lifetime, as Hadoop does, and the others only if they are set.
func wireTimeouts(a *record.App, now int64) (all api.Timeouts) {
	for _, typ := range []api.TimeoutType{api.Lifetime, api.QueueTime, api.RunTime} {
		if t := wireTimeout(a, typ, now); typ == api.Lifetime || t.TotalSeconds != nil {
			all.Timeout = append(all.Timeout, t)
		}
	}
	return all
}

func asSeconds(ms *int64) *float64 {
	if ms == nil {
		return nil
	}
	return new(seconds(*ms))
}

func asMs(seconds *float64) *int64 {
	if seconds == nil {
		return nil
	}
	return new(int64(math.Round(*seconds * 1000)))
}

// typeOf returns the type of a valid setting, which may be in any letter case.
func typeOf(t api.TimeoutSetting) api.TimeoutType {
	return api.TimeoutType(strings.ToUpper(string(t.Type)))
}

func limitOf(t api.TimeoutSetting, field string) (record.Limit, error) {
	at, total, err := t.Limit(field)
	if err != nil || at.IsZero() {
		return record.Limit{TotalMs: total.Milliseconds()}, err
	}
	return record.Limit{At: at.UnixMilli()}, nil
}

func (s *server) getTimeouts(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	return object{"timeouts": wireTimeouts(&m.App, m.now)}, err
}

func (s *server) getTimeout(r *http.Request) (any, error) {
	typ, err := api.ParseTimeoutType("type", r.PathValue("type"))
	if err != nil {
		return nil, err
	}
	m, err := s.lookUp(r)
	return object{"timeout": wireTimeout(&m.App, typ, m.now)}, err
}

func readTimeout(r *http.Request) (setting api.TimeoutSetting, err error) {
	var body struct {
		Timeout *struct {
			api.TimeoutSetting
			// These are taken so that a reply can be edited and sent back.
			Remaining any `json:"remainingTimeInSeconds"`
			FromQueue any `json:"fromQueue"`
			Warning   any `json:"warning"`
		} `json:"timeout"`
	}
	const form = `send {"timeout":{"type":"LIFETIME","expiryTime":"2030-01-31T18:00:00Z"}}`
	if err := readJSON(r, &body); err != nil {
		if e, ok := errors.AsType[*api.Error](err); ok && body.Timeout == nil {
			e.Message += "; " + form
		}
		return setting, err
	}
	if body.Timeout == nil {
		return setting, invalid("timeout", "it is missing; %s", form)
	}
	setting = body.Timeout.TimeoutSetting
	if inPath := r.PathValue("type"); inPath != "" {
		typ, err := api.ParseTimeoutType("type", inPath)
		if err != nil {
			return setting, err
		}
		if setting.Type != "" && typeOf(setting) != typ {
			return setting, invalid("timeout.type", "the body names %q and the path %s; name the same type in both", setting.Type, typ)
		}
		setting.Type = typ
	}
	return setting, nil
}

func (s *server) putTimeout(r *http.Request) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	setting, err := readTimeout(r)
	if err != nil {
		return nil, err
	}
	limit, err := limitOf(setting, "timeout")
	if err != nil {
		return nil, err
	}
	typ, field := typeOf(setting), "timeout.expiryTime"
	if setting.TotalSeconds != nil {
		field = "timeout.totalSeconds"
	}
	o, err := manager.Do(s.Manager, cluster.Observe(appSubject(id).look, cluster.SetTimeout(id, typ, limit, field)))
	set := o.Reply
	if errors.Is(err, cluster.ErrNotLive) {
		set.App, err = s.finished(id)
	} else if err == nil {
		s.audit(r, "application.timeout", id.String(), appFacts(o.Before), appFacts(&set.App))
	}
	if err != nil {
		return nil, err
	}
	silent := s.Manager.Unconfirmed(r.Context(), set.Nodes)
	t := wireTimeout(&set.App, typ, time.Now().UnixMilli())
	if a := &set.App; a.Outcome != nil && !set.Applied {
		t.Warning = fmt.Sprintf("The application has ended, or is being stopped, as %s, so its timeouts stay as they were.", a.Outcome.Reason)
	} else if len(silent) > 0 {
		t.Warning = fmt.Sprintf("The deadline is stored, but node %s has not confirmed it. "+
			"A node that stays cut off from the server ends its containers at the deadline that it last heard of.", strings.Join(silent, ", node "))
	}
	return object{"timeout": t}, nil
}

func (s *server) putGrace(r *http.Request) (any, error) {
	var body struct {
		Seconds *float64 `json:"graceSeconds"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if err := api.ValidateGrace(body.Seconds); err != nil {
		return nil, err
	}
	a, err := s.change(r, "application.grace", func(id api.AppID) cluster.Command[record.App] { return cluster.SetGrace(id, asMs(body.Seconds)) })
	return object{"graceSeconds": asSeconds(a.GraceMs)}, err
}
