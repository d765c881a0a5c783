package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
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
	var reply api.MasterReply
	err := s.withStoredLaunches(caller.Attempt.App, heartbeat.Launches, func(stored []record.Launch) (err error) {
		reply, err = s.manager.Allocate(caller.Attempt, heartbeat, stored)
		return err
	})
	if api.CodeOf(err) == api.CodeNoSpace { // the AM repeats the heartbeat, and must not be declared lost meanwhile
		_, gone := manager.Do(s.manager, cluster.MasterAlive(caller.Attempt))
		err = cmp.Or(gone, err)
	}
	return reply, err
}

// withStoredLaunches stores the content of valid launches, and keeps it while command hands their records to the core.
func (s *Service) withStoredLaunches(app api.AppID, orders []api.ContainerLaunch, command func([]record.Launch) error) error {
	launches := cluster.LaunchRecords(api.Allocate{Launches: orders})
	for i := range launches {
		if err := s.resolveStagedOfWorker(app, &launches[i]); err != nil {
			return err
		}
	}
	release, err := s.reserveLaunches(app, orders, launches)
	if err != nil {
		return err
	}
	defer release()
	upload := s.store.NewUpload()
	defer upload.Close()
	for i, whole := range launches {
		stored, err := s.storeLaunch(upload, whole)
		if err != nil {
			return err
		}
		launches[i] = stored
	}
	return command(launches)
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
	return s.unregister(caller.Attempt, cluster.UnregisterMaster(caller.Attempt, withShortDiagnostics(outcome)))
}

// withShortDiagnostics truncates long diagnostics. They are not refused, since the outcome matters more than the end of its text.
func withShortDiagnostics(outcome api.Unregister) api.Unregister {
	const maxDiagnosticsBytes = 64 << 10
	outcome.Diagnostics = outcome.Diagnostics[:min(len(outcome.Diagnostics), maxDiagnosticsBytes)]
	return outcome
}

func (s *Service) unregister(attempt api.AttemptID, command cluster.Command[cluster.None]) error {
	_, err := manager.Do(s.manager, command)
	if !errors.Is(err, cluster.ErrNotLive) {
		return err
	}
	app, err := s.finishedApp(attempt.App)
	if err != nil {
		return err
	}
	return cluster.CheckUnregistered(&app, attempt)
}
