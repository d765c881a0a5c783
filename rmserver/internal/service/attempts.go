package service

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// Attempts returns the attempts of an application, oldest first. Their LogsLink is left to the front end.
func (s *Service) Attempts(_ context.Context, caller *auth.Caller, id api.AppID) ([]api.Attempt, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return nil, err
	}
	attempts := make([]api.Attempt, len(app.Attempts))
	for i := range attempts {
		attempts[i], err = s.attemptReport(&app.App, i+1)
		if err != nil {
			return nil, err
		}
	}
	return attempts, nil
}

// Attempt returns one attempt.
func (s *Service) Attempt(_ context.Context, caller *auth.Caller, id api.AttemptID) (api.Attempt, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Attempt{}, err
	}
	return s.findAttempt(id)
}

// FailAttempt stops an ApplicationMaster and its containers. The application goes on to its
// next attempt, or fails if it has none left. An attempt that has ended stays as it is.
func (s *Service) FailAttempt(ctx context.Context, caller *auth.Caller, id api.AttemptID) error {
	if err := s.Authorize(caller, Owners, Target{App: id.App}); err != nil {
		return err
	}
	if _, err := s.findAttempt(id); err != nil {
		return err
	}
	failed, err := manager.Do(s.manager, cluster.FailAttempt(id, caller.User))
	if failed && err == nil {
		s.audit(ctx, caller, "attempt.fail", id.String(), nil, auditFields{"state": string(api.AppFailed)})
	}
	return err
}

func (s *Service) findAttempt(id api.AttemptID) (api.Attempt, error) {
	app, err := s.findApp(id.App)
	if err != nil {
		return api.Attempt{}, err
	}
	if id.Seq < 1 || id.Seq > len(app.Attempts) {
		return api.Attempt{}, api.Errorf(api.CodeNotFound, "appattemptid", "%v has no attempt %d; its last is %d",
			id.App, id.Seq, len(app.Attempts))
	}
	return s.attemptReport(&app.App, id.Seq)
}
