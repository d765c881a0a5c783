package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

type schedule struct {
	record.Schedule
	calendar calendar.Calendar
	// held says that it has not fired since a start that found runs of it going.
	held  bool
	dirty bool
}

// catchUpMs is how long such a schedule gives the nodes to report. Its run may have
// ended while the server was down, and must not be skipped for or replaced then.
const catchUpMs = 2000

// ScheduleView is a schedule and when it fires next, which is 0 while it is paused.
type ScheduleView struct {
	record.Schedule
	Next int64
}

func (s *schedule) view() ScheduleView {
	if s.Paused {
		return ScheduleView{Schedule: s.Schedule}
	}
	return ScheduleView{s.Schedule, s.calendar.After(s.Cursor)}
}

// Schedules returns every schedule, by name.
func (c *Cluster) Schedules() []ScheduleView {
	views := make([]ScheduleView, 0, len(c.schedules))
	for _, name := range slices.Sorted(maps.Keys(c.schedules)) {
		views = append(views, c.schedules[name].view())
	}
	return views
}

// Schedule returns one schedule.
func (c *Cluster) Schedule(name string) (ScheduleView, bool) {
	if s := c.schedules[name]; s != nil {
		return s.view(), true
	}
	return ScheduleView{}, false
}

// PutSchedule makes a schedule, or replaces its settings. The calendar is that of
// the settings. A new calendar counts from now, and so does the end of a pause.
func PutSchedule(name string, settings record.ScheduleSettings, cal calendar.Calendar) Command[ScheduleView] {
	return func(c *Cluster, now int64) (ScheduleView, error) {
		// A schedule whose queue has gone wrong can still be paused.
		if _, err := c.admitRun(now, &settings, settings.Spec); err != nil && !settings.Paused {
			return ScheduleView{}, api.Within("application", err)
		}
		s := c.schedules[name]
		if s == nil {
			s = &schedule{Schedule: record.Schedule{Name: name}}
			c.schedules[name] = s
		}
		if s.Paused || s.Cron != settings.Cron || s.TimeZone != settings.TimeZone || s.IntervalMs != settings.IntervalMs {
			s.Cursor = max(s.Cursor, now)
		}
		s.ScheduleSettings, s.calendar = settings, cal
		c.saveSchedule(s)
		c.arm(s)
		return s.view(), nil
	}
}

// DeleteSchedule forgets a schedule, if there is one. Its runs go on.
func DeleteSchedule(name string) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		if s := c.schedules[name]; s != nil {
			delete(c.schedules, name)
			c.firings.Remove(s)
			c.changes.batch.GoneSchedules = append(c.changes.batch.GoneSchedules, name)
		}
		return None{}, nil
	}
}

func (c *Cluster) arm(s *schedule) {
	switch next := s.calendar.After(s.Cursor); {
	case s.Paused:
		s.held = false
		c.firings.Remove(s)
	case s.held && next < c.started+catchUpMs:
		c.firings.Set(s, c.started+catchUpMs)
	default:
		s.held = false
		c.firings.Set(s, next)
	}
}

// Tick lets time pass, and fires the schedules that are due. It calls newID for
// each run, with the number of the call from 0; a replica must be given the same ids.
func Tick(newID func(call int) api.AppID) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		calls := 0
		for s := range c.firings.Expired(now) {
			c.fire(now, s, func() api.AppID {
				calls++
				return newID(calls - 1)
			})
			s.Cursor, s.held = now, false
			c.saveSchedule(s)
			c.arm(s)
		}
		return None{}, nil
	}
}

func (c *Cluster) fire(now int64, s *schedule, newID func() api.AppID) {
	lateness := s.MaxLatenessMs
	if s.held {
		lateness += catchUpMs
	}
	at := s.calendar.Latest(max(s.Cursor, now-lateness-1), now)
	if first := s.calendar.After(s.Cursor); at != first {
		s.Missed++
		s.LastProblem = fmt.Sprintf("The run of %s was missed: the server was not running within %s of it.", instant(first), duration(s.MaxLatenessMs))
	}
	if at == 0 {
		return
	}

	// A run whose outcome is decided is on its way out, and stands in nobody's way.
	going := slices.DeleteFunc(slices.Clone(c.runs[s.Name]), func(a *app) bool { return a.Outcome != nil })
	if len(going) > 0 && s.Overlap == string(api.OverlapSkip) {
		s.Skipped++
		s.LastProblem = fmt.Sprintf("The run of %s was skipped: %v was still going.", instant(at), going[0].ID)
		return
	}
	spec := s.specFor(at)
	r, err := c.admitRun(now, &s.ScheduleSettings, spec)
	if err == nil {
		err = c.sched.CheckRoom(r.Queue, r.User, false)
	}
	if err != nil {
		s.Refused++
		s.LastProblem = fmt.Sprintf("The run of %s was refused: %v.", instant(at), err)
		return
	}
	spec.ID = newID()
	if s.Overlap == string(api.OverlapReplace) {
		for _, a := range going {
			if !actorOf(&s.ScheduleSettings).Manages(c.conf, a.User, a.Queue) {
				continue // a run of another user's schedule that had this name
			}
			c.end(now, a, outcome(api.AppKilled, api.StatusKilled, api.EndKilled, fmt.Sprintf("Schedule %s replaced the application with %v.", s.Name, spec.ID)))
		}
	}
	c.accept(now, r, spec)
	s.Runs, s.LastTime, s.LastRun, s.LastProblem = s.Runs+1, at, spec.ID.String(), ""
}

// specFor returns the submission of one instant, without its id.
func (s *schedule) specFor(at int64) *record.Spec {
	spec := *s.Spec
	spec.Name, spec.Schedule = cmp.Or(spec.Name, s.Name), s.Name
	spec.Tags = slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(spec.Tags), api.ScheduleTag(s.Name)))))
	spec.Launch.Environment = map[string]string{}
	maps.Copy(spec.Launch.Environment, s.Spec.Launch.Environment)
	spec.Launch.Environment[api.EnvScheduledTime] = time.UnixMilli(at).UTC().Format(time.RFC3339Nano)
	return &spec
}

func (c *Cluster) restoreSchedule(r record.Schedule) error {
	cal, err := calendar.New(r.Cron, r.TimeZone, r.IntervalMs)
	if err != nil {
		return fmt.Errorf("the stored schedule %s is not valid: %w", r.Name, err)
	} else if r.Spec == nil {
		return fmt.Errorf("the stored schedule %s lacks its application", r.Name)
	}
	c.schedules[r.Name] = &schedule{Schedule: r, calendar: cal, held: len(c.runs[r.Name]) > 0}
	c.arm(c.schedules[r.Name])
	return nil
}
