package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// Timeouts returns an application's lifetime, and its other timeouts if they are set.
func (s *Service) Timeouts(_ context.Context, caller *auth.Caller, id api.AppID) (api.Timeouts, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Timeouts{}, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return api.Timeouts{}, err
	}
	return timeoutReports(&app.App, app.now), nil
}

// Timeout returns one of an application's timeouts, set or not. The type may be in any letter case.
func (s *Service) Timeout(_ context.Context, caller *auth.Caller, id api.AppID, typ api.TimeoutType) (api.Timeout, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Timeout{}, err
	}
	typ, err := api.ParseTimeoutType("type", string(typ))
	if err != nil {
		return api.Timeout{}, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return api.Timeout{}, err
	}
	return timeoutReport(&app.App, typ, app.now), nil
}

// SetTimeout replaces one of an application's timeouts, and waits briefly for its nodes to
// confirm that. The reply has a warning if one did not, or if the application had already ended.
func (s *Service) SetTimeout(
	ctx context.Context, caller *auth.Caller, id api.AppID, setting api.TimeoutSetting,
) (api.Timeout, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return api.Timeout{}, err
	}
	typ, limit, err := parseTimeoutSetting(setting)
	if err != nil {
		return api.Timeout{}, err
	}
	field := "timeout.expiryTime"
	if setting.TotalSeconds != nil {
		field = "timeout.totalSeconds"
	}

	target := appTarget(id)
	observed, err := manager.Do(s.manager, cluster.Observe(target.snapshot, cluster.SetTimeout(id, typ, limit, field)))
	result := observed.Reply
	switch {
	case err == nil:
		s.audit(ctx, caller, "application.timeout", target.name, appFields(observed.Before), appFields(&result.App))
	case errors.Is(err, cluster.ErrNotLive):
		result.App, err = s.finishedApp(id)
	}
	if err != nil {
		return api.Timeout{}, err
	}

	unconfirmed := s.manager.Unconfirmed(ctx, result.Nodes)
	timeout := timeoutReport(&result.App, typ, time.Now().UnixMilli())
	switch outcome := result.App.Outcome; {
	case outcome != nil && !result.Applied:
		timeout.Warning = fmt.Sprintf("The application has ended, or is being stopped, as %s, so its timeouts stay as they were.",
			outcome.Reason)
	case len(unconfirmed) > 0:
		timeout.Warning = fmt.Sprintf("The deadline is stored, but node %s has not confirmed it. "+
			"A node that stays cut off from the server ends its containers at the deadline that it last heard of.",
			strings.Join(unconfirmed, ", node "))
	}
	return timeout, nil
}

func parseTimeoutSetting(setting api.TimeoutSetting) (api.TimeoutType, record.Limit, error) {
	at, total, err := setting.Limit("timeout")
	if err != nil {
		return "", record.Limit{}, err
	}
	typ := api.TimeoutType(strings.ToUpper(string(setting.Type)))
	if at.IsZero() {
		return typ, record.Limit{TotalMs: total.Milliseconds()}, nil
	}
	return typ, record.Limit{At: at.UnixMilli()}, nil
}

// setSpecTimeouts puts the valid settings of a submission into its record.
func setSpecTimeouts(spec *record.Spec, settings []api.TimeoutSetting) {
	for _, setting := range settings {
		typ, limit, _ := parseTimeoutSetting(setting)
		switch typ {
		case api.Lifetime:
			spec.Lifetime = &limit
		case api.QueueTime:
			spec.QueueLimitMs = limit.TotalMs
		case api.RunTime:
			spec.RunLimitMs = limit.TotalMs
		}
	}
}

// specTimeouts is the inverse of [setSpecTimeouts].
func specTimeouts(spec *record.Spec) []api.TimeoutSetting {
	var settings []api.TimeoutSetting
	if limit := spec.Lifetime; limit != nil {
		lifetime := api.TimeoutSetting{Type: api.Lifetime}
		switch {
		case limit.At != 0:
			lifetime.ExpiryTime = api.FormatInstant(time.UnixMilli(limit.At))
		case limit.TotalMs != 0:
			lifetime.TotalSeconds = asSeconds(&limit.TotalMs)
		default:
			lifetime.ExpiryTime = api.Unlimited
		}
		settings = append(settings, lifetime)
	}
	if spec.QueueLimitMs != 0 {
		settings = append(settings, api.TimeoutSetting{Type: api.QueueTime, TotalSeconds: asSeconds(&spec.QueueLimitMs)})
	}
	if spec.RunLimitMs != 0 {
		settings = append(settings, api.TimeoutSetting{Type: api.RunTime, TotalSeconds: asSeconds(&spec.RunLimitMs)})
	}
	return settings
}

func timeoutReport(app *record.App, typ api.TimeoutType, now int64) api.Timeout {
	expiry := cluster.Expiry(app, typ)
	timeout := api.Timeout{Type: typ, ExpiryTime: cluster.ExpiryTime(expiry)}
	if expiry == 0 {
		timeout.RemainingSeconds = -1
	} else if app.Finished == 0 {
		timeout.RemainingSeconds = max(expiry-now, 0) / 1000
	}
	switch {
	case typ == api.Lifetime:
		timeout.FromQueue = app.LifetimeFrom
	case typ == api.QueueTime && app.QueueLimitMs != 0:
		timeout.TotalSeconds = asSeconds(&app.QueueLimitMs)
	case typ == api.RunTime && app.RunLimitMs != 0:
		timeout.TotalSeconds = asSeconds(&app.RunLimitMs)
	}
	return timeout
}

// timeoutReports always lists the lifetime, as Hadoop does, and the others only if they are set.
func timeoutReports(app *record.App, now int64) api.Timeouts {
	var all api.Timeouts
	for _, typ := range api.TimeoutTypes() {
		if timeout := timeoutReport(app, typ, now); typ == api.Lifetime || timeout.TotalSeconds != nil {
			all.Timeout = append(all.Timeout, timeout)
		}
	}
	return all
}
