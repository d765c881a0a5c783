package service

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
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
		attempts[i] = attemptReport(&app.App, i+1)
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

func (s *Service) findAttempt(id api.AttemptID) (api.Attempt, error) {
	app, err := s.findApp(id.App)
	if err != nil {
		return api.Attempt{}, err
	}
	if id.Seq < 1 || id.Seq > len(app.Attempts) {
		return api.Attempt{}, api.Errorf(api.CodeNotFound, "appattemptid", "%v has no attempt %d; its last is %d",
			id.App, id.Seq, len(app.Attempts))
	}
	return attemptReport(&app.App, id.Seq), nil
}
