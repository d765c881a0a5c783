package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// The operations in this file act on the attempt whose token the caller holds.

// RegisterMaster makes an application RUNNING.
func (s *Service) RegisterMaster(_ context.Context, caller *auth.Caller) (api.MasterReply, error) {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return api.MasterReply{}, err
	}
	return s.manager.RegisterMaster(caller.Attempt)
}

// Allocate applies an ApplicationMaster's heartbeat, unless it comes too early.
func (s *Service) Allocate(_ context.Context, caller *auth.Caller, heartbeat api.Allocate) (api.MasterReply, error) {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return api.MasterReply{}, err
	}
	if err := heartbeat.Validate(); err != nil {
		return api.MasterReply{}, err
	}
	for i, launch := range heartbeat.Launches {
		if err := checkFetchable(fmt.Sprintf("launches[%d].launch", i), launch.Launch); err != nil {
			return api.MasterReply{}, err
		}
	}
	reply, err := s.allocate(caller, heartbeat)
	if api.CodeOf(err) == api.CodeNoSpace { // the AM repeats the heartbeat, and must not be declared lost meanwhile
		_, gone := manager.Do(s.manager, cluster.MasterAlive(caller.Attempt))
		err = cmp.Or(gone, err)
	}
	return reply, err
}

// allocate stores the content of a valid heartbeat, and hands it to the core.
func (s *Service) allocate(caller *auth.Caller, heartbeat api.Allocate) (api.MasterReply, error) {
	launches := cluster.LaunchRecords(heartbeat)
	for i := range launches {
		if err := s.resolveStagedOfWorker(caller.Attempt.App, &launches[i]); err != nil {
			return api.MasterReply{}, err
		}
	}
	release, err := s.reserveLaunches(caller.Attempt.App, heartbeat.Launches, launches)
	if err != nil {
		return api.MasterReply{}, err
	}
	defer release()
	upload := s.store.NewUpload()
	defer upload.Close()
	for i, whole := range launches {
		stored, err := s.storeLaunch(upload, whole)
		if err != nil {
			return api.MasterReply{}, err
		}
		launches[i] = stored
	}
	return s.manager.Allocate(caller.Attempt, heartbeat, launches)
}

// AwaitEvents is an ApplicationMaster's long poll. It returns when there are events
// after the one with the given number, when ctx ends, or after a while.
func (s *Service) AwaitEvents(ctx context.Context, caller *auth.Caller, after int64) (api.MasterReply, error) {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return api.MasterReply{}, err
	}
	return s.manager.AwaitEvents(ctx, caller.Attempt, after)
}

// UnregisterMaster decides an application's outcome. It can be repeated, also after
// the application has finished.
func (s *Service) UnregisterMaster(_ context.Context, caller *auth.Caller, outcome api.Unregister) error {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return err
	}
	if err := outcome.Validate(); err != nil {
		return err
	}
	// Long diagnostics are truncated, not refused: the outcome matters more than the end of its text.
	const maxDiagnosticsBytes = 64 << 10
	outcome.Diagnostics = outcome.Diagnostics[:min(len(outcome.Diagnostics), maxDiagnosticsBytes)]
	_, err := manager.Do(s.manager, cluster.UnregisterMaster(caller.Attempt, outcome))
	if !errors.Is(err, cluster.ErrNotLive) {
		return err
	}
	app, err := s.finishedApp(caller.Attempt.App)
	if err != nil {
		return err
	}
	return cluster.CheckUnregistered(&app, caller.Attempt)
}
