package service

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// Schedules returns every schedule, by name. What each runs is loaded as the caller iterates.
func (s *Service) Schedules(_ context.Context, caller *auth.Caller) (iter.Seq2[api.Schedule, error], error) {
	if err := s.Authorize(caller, UsersThemselves, Target{}); err != nil {
		return nil, err
	}
	var views []cluster.ScheduleView
	s.manager.Read(func(c *cluster.Cluster, _ int64) { views = c.Schedules() })
	actor := s.actor(caller)
	return func(yield func(api.Schedule, error) bool) {
		for _, view := range views {
			schedule, err := s.loadSchedule(view, actor)
			if api.CodeOf(err) == api.CodeNotFound { // it was deleted meanwhile
				continue
			}
			if !yield(schedule, err) || err != nil {
				return
			}
		}
	}, nil
}

// Schedule returns one schedule.
func (s *Service) Schedule(_ context.Context, caller *auth.Caller, name string) (api.Schedule, error) {
	if err := s.Authorize(caller, UsersThemselves, Target{}); err != nil {
		return api.Schedule{}, err
	}
	view, err := s.scheduleView(name)
	if err != nil {
		return api.Schedule{}, err
	}
	return s.loadSchedule(view, s.actor(caller))
}

func (s *Service) scheduleView(name string) (view cluster.ScheduleView, err error) {
	var found bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { view, found = c.Schedule(name) })
	if !found {
		return view, refusal.Errorf(api.CodeNotFound, refusal.UnknownSchedule, "no schedule is named %q", name)
	}
	return view, nil
}

// PutSchedule creates a schedule, or replaces one that the caller manages. Its runs are submitted as the caller.
func (s *Service) PutSchedule(ctx context.Context, caller *auth.Caller, schedule *api.Schedule) (api.Schedule, error) {
	if err := s.Authorize(caller, UsersThemselves, Target{}); err != nil {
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
	whole := specFromSubmission(&schedule.Application, caller.User)
	s.setRights(whole, caller, &schedule.Application)
	release, err := s.reserveSpec(whole, name)
	if err != nil {
		return api.Schedule{}, err
	}
	defer release()
	upload := s.store.NewUpload()
	defer upload.Close()
	spec, err := s.storeSpec(upload, whole)
	var noSpace error
	if api.CodeOf(err) == api.CodeNoSpace { // a pause brings only content that is stored already
		noSpace = err
		spec.Launch, err = blob.SplitLaunch(whole.Launch, blob.Identify)
	}
	if err != nil {
		return api.Schedule{}, err
	}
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
	if noSpace != nil {
		put = ifContentIsUnchanged(name, spec, put, noSpace)
	}
	view, err := runAudited(ctx, s, caller, "schedule.put", s.scheduleTarget(name), cluster.OnScheduleAs(actor, name, put))
	if err != nil {
		return api.Schedule{}, err
	}
	view.Spec = whole
	return s.scheduleReport(&view, actor), nil
}

// DeleteSchedule removes a schedule that the caller manages, if it exists. Its runs go on.
func (s *Service) DeleteSchedule(ctx context.Context, caller *auth.Caller, name string) error {
	if err := s.Authorize(caller, UsersThemselves, Target{}); err != nil {
		return err
	}
	command := cluster.OnScheduleAs(s.actor(caller), name, cluster.DeleteSchedule(name))
	_, err := runAudited(ctx, s, caller, "schedule.delete", s.scheduleTarget(name), command)
	return err
}

// loadSchedule is scheduleReport with the content that the schedule refers to.
func (s *Service) loadSchedule(view cluster.ScheduleView, reader cluster.Actor) (api.Schedule, error) {
	report := s.scheduleReport(&view, reader)
	if report.Status.Redacted {
		return report, nil
	}
	whole, err := s.loadSpec(view.Spec)
	if errors.Is(err, store.ErrNoContent) { // the schedule has been replaced or deleted since the view
		latest, err := s.scheduleView(view.Name)
		if err != nil {
			return api.Schedule{}, err
		}
		if latest.Spec != view.Spec {
			return s.loadSchedule(latest, reader)
		}
	}
	report.Application = submissionFromSpec(whole)
	return report, err
}

// scheduleReport shows what a schedule runs only to a reader who manages it.
func (s *Service) scheduleReport(view *cluster.ScheduleView, reader cluster.Actor) api.Schedule {
	report := api.Schedule{
		Name: view.Name, Cron: view.Cron, TimeZone: view.TimeZone, IntervalMs: view.IntervalMs,
		Overlap: api.Overlap(view.Overlap), MaxLatenessMs: view.MaxLatenessMs, Paused: view.Paused,
		Application: submissionFromSpec(view.Spec),
		Status: &api.ScheduleStatus{
			User: view.Spec.User, HasSecrets: view.Spec.Launch.HasSecrets(),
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
