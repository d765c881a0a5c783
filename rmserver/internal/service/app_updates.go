package service

import (
	"context"
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// The operations in this file leave a finished application as it is, and return its status.

// Kill ends an application. Its state is KILLING until its last container has gone.
func (s *Service) Kill(ctx context.Context, caller *auth.Caller, id api.AppID, diagnostics string) (AppStatus, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return AppStatus{}, err
	}
	const maxDiagnosticsBytes = 4096
	if len(diagnostics) > maxDiagnosticsBytes {
		return AppStatus{}, invalid("diagnostics", "has %d bytes; shorten it to %d", len(diagnostics), maxDiagnosticsBytes)
	}
	return s.updateApp(ctx, caller, "application.kill", id, cluster.Kill(id, caller.User, diagnostics))
}

// Move puts an application in another queue, to which the caller must be allowed to submit.
func (s *Service) Move(ctx context.Context, caller *auth.Caller, id api.AppID, queue string) (AppStatus, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return AppStatus{}, err
	}
	return s.updateApp(ctx, caller, "application.move", id, cluster.MoveAs(s.actor(caller), id, queue))
}

// SetPriority changes an application's priority, up to the cluster's maximum.
func (s *Service) SetPriority(ctx context.Context, caller *auth.Caller, id api.AppID, priority int32) (AppStatus, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return AppStatus{}, err
	}
	return s.updateApp(ctx, caller, "application.priority", id, cluster.SetPriority(id, priority))
}

// SetGrace changes the time from SIGTERM to SIGKILL. nil takes the server's.
func (s *Service) SetGrace(ctx context.Context, caller *auth.Caller, id api.AppID, seconds *float64) (AppStatus, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return AppStatus{}, err
	}
	if err := api.ValidateGrace(seconds); err != nil {
		return AppStatus{}, err
	}
	return s.updateApp(ctx, caller, "application.grace", id, cluster.SetGrace(id, asMs(seconds)))
}

// SetManaged notes which settings of an application one kind of Terraform resource manages.
func (s *Service) SetManaged(ctx context.Context, caller *auth.Caller, id api.AppID, managed api.Managed) (AppStatus, error) {
	if err := s.Authorize(caller, Owners, Target{App: id}); err != nil {
		return AppStatus{}, err
	}
	if err := managed.Validate(); err != nil {
		return AppStatus{}, err
	}
	return s.updateApp(ctx, caller, "application.managed", id, cluster.SetManaged(id, managed))
}

func (s *Service) updateApp(
	ctx context.Context, caller *auth.Caller, action string, id api.AppID, command cluster.Command[record.App],
) (AppStatus, error) {
	target := appTarget(id)
	snapshots, err := manager.Do(s.manager, cluster.WithSnapshots(target.snapshot, command))
	app := snapshots.Reply // unlike snapshots.After, it is set even if the command has ended the application
	switch {
	case err == nil:
		s.audit(ctx, caller, action, target.name, appFields(snapshots.Before), appFields(&app))
	case errors.Is(err, cluster.ErrNotLive):
		app, err = s.finishedApp(id)
	}
	if err != nil {
		return AppStatus{}, err
	}
	return appStatus(&app), nil
}
