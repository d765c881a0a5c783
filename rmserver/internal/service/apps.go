package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// App returns the report on an application.
func (s *Service) App(_ context.Context, caller *auth.Caller, id api.AppID) (App, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return App{}, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return App{}, err
	}
	return s.withPageLink(caller, appReport(&app)), nil
}

// AppStatus returns the few things about an application that callers poll for.
func (s *Service) AppStatus(_ context.Context, caller *auth.Caller, id api.AppID) (AppStatus, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return AppStatus{}, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return AppStatus{}, err
	}
	return appStatus(&app.App), nil
}

// Diagnose says why an application waits and what would help, or that it does not wait.
func (s *Service) Diagnose(_ context.Context, caller *auth.Caller, id api.AppID) (api.Diagnosis, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Diagnosis{}, err
	}
	var diagnosis api.Diagnosis
	var waits bool
	var remedies func() []api.Remedy
	actor := s.actor(caller)
	s.longRead(caller, func(c *cluster.Cluster, now int64) {
		diagnosis, waits = c.Diagnose(id)
		remedies = c.Remedies(now, actor, id)
	})
	if waits {
		// This holds up no other read, but takes a processor, so it is charged like one that does.
		began := time.Now()
		diagnosis.AddRemedies(remedies()...)
		s.readPacer.Pay(s.accountOf(caller), longReadCostFactor*time.Since(began))
		return diagnosis, nil
	}
	app, err := s.findApp(id)
	if err != nil {
		return api.Diagnosis{}, err
	}
	return api.Diagnosis{
		ApplicationID: id.String(),
		Queue:         app.Queue,
		Message:       fmt.Sprintf("The application is %s and waits for no container.", detailedState(&app.App)),
	}, nil
}

// AppWait returns how long an application has waited for containers.
func (s *Service) AppWait(_ context.Context, caller *auth.Caller, id api.AppID) (api.AppWait, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.AppWait{}, err
	}
	app, err := s.findApp(id)
	if err != nil {
		return api.AppWait{}, err
	}
	return cluster.AppWait(app.now, &app.App), nil
}

// appSnapshot is an application and the time at which it was read.
type appSnapshot struct {
	cluster.AppView
	now int64
}

// findApp finds an application, live or finished. The store is never behind the
// manager's replica, so one that finishes between the two reads is still found.
func (s *Service) findApp(id api.AppID) (app appSnapshot, err error) {
	var live bool
	s.manager.Read(func(c *cluster.Cluster, now int64) {
		app.now = now
		app.AppView, live = c.App(now, id)
	})
	if !live {
		app.App, err = s.finishedApp(id)
	}
	return app, err
}

func (s *Service) finishedApp(id api.AppID) (record.App, error) {
	app, err := s.store.FinishedApp(id)
	if app == nil {
		return record.App{}, cmp.Or(err, noSuchApp(id))
	}
	return *app, nil
}

func noSuchApp(id api.AppID) error {
	return api.Errorf(api.CodeNotFound, "appid", "application %v is unknown, or has left the history; check the id", id)
}
