package httpapi

import (
	"cmp"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// wireSchedule shows what a schedule runs only to those who manage it.
func (s *server) wireSchedule(v cluster.ScheduleView, to cluster.Actor) api.Schedule {
	out := api.Schedule{
		Name: v.Name, Cron: v.Cron, TimeZone: v.TimeZone, IntervalMs: v.IntervalMs, Overlap: api.Overlap(v.Overlap),
		MaxLatenessMs: v.MaxLatenessMs, Paused: v.Paused, Application: wireSubmission(v.Spec),
		Status: &api.ScheduleStatus{
			User: v.Spec.User, HasSecrets: len(v.Spec.Launch.Secrets) > 0,
			NextTime: v.Next, LastTime: v.LastTime, LastApplicationID: v.LastRun, LastProblem: v.LastProblem,
			Runs: v.Runs, Skipped: v.Skipped, Missed: v.Missed, Refused: v.Refused,
		},
	}
	if !to.ManagesSchedule(s.Manager.Terms().Conf, &v.Schedule) {
		out.Application.Launch, out.Status.Redacted = api.Launch{}, true
	}
	return out
}

func (s *server) listSchedules(r *http.Request) (any, error) {
	var views []cluster.ScheduleView
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { views = c.Schedules() })
	list, by := make([]api.Schedule, len(views)), s.actor(r)
	for i, v := range views {
		list[i] = s.wireSchedule(v, by)
	}
	return object{"schedules": object{"schedule": list}}, nil
}

func (s *server) getSchedule(r *http.Request) (any, error) {
	name := r.PathValue("schedule")
	var v cluster.ScheduleView
	var found bool
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { v, found = c.Schedule(name) })
	if !found {
		return nil, api.Errorf(api.CodeNotFound, "name", "no schedule is named %q; GET %s/schedules lists them", name, api.BasePath)
	}
	return object{"schedule": s.wireSchedule(v, s.actor(r))}, nil
}

func (s *server) putSchedule(r *http.Request) (any, error) {
	name := r.PathValue("schedule")
	body := struct {
		Schedule api.Schedule `json:"schedule"`
	}{api.Schedule{Name: name, Application: api.Submission{Size: api.Size{VCores: 1}}}}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	in := &body.Schedule
	if in.Name != name {
		return nil, invalid("name", "the body names %q and the path %q; name the same schedule in both", in.Name, name)
	}
	if err := cmp.Or(in.Validate(), checkFetchable("application.am-container-spec", in.Application.Launch)); err != nil {
		return nil, err
	}
	cal, err := calendar.New(in.Cron, in.TimeZone, in.IntervalMs)
	if err != nil {
		return nil, err
	}
	by := s.actor(r)
	put := cluster.PutSchedule(name, record.ScheduleSettings{
		Cron: in.Cron, TimeZone: in.TimeZone, IntervalMs: in.IntervalMs, Paused: in.Paused,
		Overlap: string(cmp.Or(in.Overlap, api.OverlapSkip)), MaxLatenessMs: cmp.Or(in.MaxLatenessMs, api.DefaultMaxLatenessMs),
		Spec: specOf(&in.Application, by.User), Groups: s.groups(callerOf(r)), UnderACLs: !by.AnyQueue,
	}, cal)
	v, err := audited(s, r, "schedule.put", s.scheduleSubject(name), cluster.OnScheduleAs(by, name, put))
	if err != nil {
		return nil, err
	}
	return object{"schedule": s.wireSchedule(v, by)}, nil
}

func (s *server) deleteSchedule(r *http.Request) (any, error) {
	name := r.PathValue("schedule")
	_, err := audited(s, r, "schedule.delete", s.scheduleSubject(name), cluster.OnScheduleAs(s.actor(r), name, cluster.DeleteSchedule(name)))
	return object{}, err
}
