package service

import (
	"cmp"
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// Schedules returns every schedule, by name.
func (s *Service) Schedules(_ context.Context, caller *auth.Caller) ([]api.Schedule, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	var views []cluster.ScheduleView
	s.manager.Read(func(c *cluster.Cluster, _ int64) { views = c.Schedules() })
	actor := s.actor(caller)
	schedules := make([]api.Schedule, len(views))
	for i := range views {
		schedules[i] = s.scheduleReport(&views[i], actor)
	}
	return schedules, nil
}

// Schedule returns one schedule.
func (s *Service) Schedule(_ context.Context, caller *auth.Caller, name string) (api.Schedule, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Schedule{}, err
	}
	var view cluster.ScheduleView
	var found bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { view, found = c.Schedule(name) })
	if !found {
		return api.Schedule{}, refusal.Errorf(api.CodeNotFound, refusal.UnknownSchedule, "no schedule is named %q", name)
	}
	return s.scheduleReport(&view, s.actor(caller)), nil
}

// PutSchedule creates a schedule, or replaces one that the caller manages. Its runs are submitted as the caller.
func (s *Service) PutSchedule(ctx context.Context, caller *auth.Caller, schedule *api.Schedule) (api.Schedule, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Schedule{}, err
	}
	if err := cmp.Or(schedule.Validate(), checkFetchable("application.am-container-spec", schedule.Application.Launch)); err != nil {
		return api.Schedule{}, err
	}
	cal, err := calendar.New(schedule.Cron, schedule.TimeZone, schedule.IntervalMs)
	if err != nil {
		return api.Schedule{}, err
	}
	name, actor := schedule.Name, s.actor(caller)
	spec := specFromSubmission(&schedule.Application, caller.User)
	spec.Admin = s.submitsAsAdmin(caller)
	put := cluster.PutSchedule(name, record.ScheduleSettings{
		Cron:          schedule.Cron,
		TimeZone:      schedule.TimeZone,
		IntervalMs:    schedule.IntervalMs,
		Paused:        schedule.Paused,
		Overlap:       string(cmp.Or(schedule.Overlap, api.OverlapSkip)),
		MaxLatenessMs: cmp.Or(schedule.MaxLatenessMs, api.DefaultMaxLatenessMs),
		Spec:          spec,
		Groups:        s.auth.Groups(caller),
		UnderACLs:     !actor.AnyQueue,
	}, cal)
	view, err := runAudited(ctx, s, caller, "schedule.put", s.scheduleTarget(name), cluster.OnScheduleAs(actor, name, put))
	if err != nil {
		return api.Schedule{}, err
	}
	return s.scheduleReport(&view, actor), nil
}

// DeleteSchedule removes a schedule that the caller manages, if it exists. Its runs go on.
func (s *Service) DeleteSchedule(ctx context.Context, caller *auth.Caller, name string) error {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return err
	}
	command := cluster.OnScheduleAs(s.actor(caller), name, cluster.DeleteSchedule(name))
	_, err := runAudited(ctx, s, caller, "schedule.delete", s.scheduleTarget(name), command)
	return err
}

// scheduleReport shows what a schedule runs only to a reader who manages it.
func (s *Service) scheduleReport(view *cluster.ScheduleView, reader cluster.Actor) api.Schedule {
	report := api.Schedule{
		Name: view.Name, Cron: view.Cron, TimeZone: view.TimeZone, IntervalMs: view.IntervalMs,
		Overlap: api.Overlap(view.Overlap), MaxLatenessMs: view.MaxLatenessMs, Paused: view.Paused,
		Application: submissionFromSpec(view.Spec),
		Status: &api.ScheduleStatus{
			User: view.Spec.User, HasSecrets: len(view.Spec.Launch.Secrets) > 0,
			NextTime: view.Next, LastTime: view.LastTime, LastApplicationID: view.LastRun, LastProblem: view.LastProblem,
			Runs: view.Runs, Skipped: view.Skipped, Missed: view.Missed, Refused: view.Refused,
		},
	}
	if !reader.ManagesSchedule(s.manager.AdmissionSnapshot().Conf, &view.Schedule) {
		report.Application.Launch = api.Launch{}
		report.Status.Redacted = true
	}
	return report
}
