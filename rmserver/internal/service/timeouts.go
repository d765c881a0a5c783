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
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/timeout"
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
	return timeoutReport(&app.App, timeout.Named(typ), app.now), nil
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

	target := appTarget(id)
	snapshots, err := manager.Do(s.manager, cluster.WithSnapshots(target.snapshot, cluster.SetTimeout(id, typ, limit)))
	result := snapshots.Reply
	switch {
	case err == nil:
		s.audit(ctx, caller, "application.timeout", target.name, appFields(snapshots.Before), appFields(&result.App))
	case errors.Is(err, cluster.ErrNotLive):
		result.App, err = s.finishedApp(id)
	}
	if err != nil {
		return api.Timeout{}, err
	}

	unconfirmed := s.manager.UnconfirmedNodes(ctx, result.Nodes)
	report := timeoutReport(&result.App, timeout.Named(typ), time.Now().UnixMilli())
	switch outcome := result.App.Outcome; {
	case outcome != nil && !result.Applied:
		report.Warning = fmt.Sprintf("The application has ended, or is being stopped, as %s, so its timeouts stay as they were.",
			outcome.Reason)
	case len(unconfirmed) > 0:
		report.Warning = fmt.Sprintf("The deadline is stored, but node %s has not confirmed it. "+
			"A node that stays cut off from the server ends its containers at the deadline that it last heard of.",
			strings.Join(unconfirmed, ", node "))
	}
	return report, nil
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
		spec.SetTimeout(typ, limit)
	}
}

// specTimeouts is the inverse of [setSpecTimeouts].
func specTimeouts(spec *record.Spec) []api.TimeoutSetting {
	var settings []api.TimeoutSetting
	for _, typ := range timeout.Types {
		limit, set := spec.Timeout(typ.Name)
		if !set {
			continue
		}
		setting := api.TimeoutSetting{Type: typ.Name}
		if limit.TotalMs != 0 {
			setting.TotalSeconds = asSeconds(&limit.TotalMs)
		} else {
			setting.ExpiryTime = cluster.ExpiryTime(limit.At)
		}
		settings = append(settings, setting)
	}
	return settings
}

func timeoutReport(app *record.App, typ timeout.Type, now int64) api.Timeout {
	deadline := typ.Deadline(app)
	report := api.Timeout{Type: typ.Name, ExpiryTime: cluster.ExpiryTime(deadline)}
	if deadline == 0 {
		report.RemainingSeconds = -1
	} else if app.Finished == 0 {
		report.RemainingSeconds = max(deadline-now, 0) / 1000
	}
	if typ.Name == api.Lifetime {
		report.FromQueue = app.LifetimeFrom
	} else if ms := app.TimeoutMs(typ.Name); ms != 0 {
		report.TotalSeconds = asSeconds(new(ms))
	}
	return report
}

// timeoutReports always lists the lifetime, as Hadoop does, and the others only if they are set.
func timeoutReports(app *record.App, now int64) api.Timeouts {
	var all api.Timeouts
	for _, typ := range timeout.Types {
		if typ.Name == api.Lifetime || app.TimeoutMs(typ.Name) != 0 {
			all.Timeout = append(all.Timeout, timeoutReport(app, typ, now))
		}
	}
	return all
}
