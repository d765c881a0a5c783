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
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// schedule submits an application at the times of its calendar.
type schedule struct {
	record.Schedule
	calendar calendar.Calendar
	account  *account // of its user
	// catchingUp says that it had live runs when the server started, and has not fired since.
	catchingUp bool
	dirty      bool
}

// catchUpMs is how long such a schedule gives the nodes to report. A run may have ended
// while the server was down, and must not then be treated as overlapping with the next.
const catchUpMs = 2000

// ScheduleView is a schedule and when it fires next, which is 0 while it is paused.
type ScheduleView struct {
	record.Schedule
	Next int64
}

func (s *schedule) charge(sign int) { s.account.charge(scheduleCost(&s.ScheduleSettings), sign) }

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

// PutSchedule creates a schedule, or replaces its settings. The calendar is that of
// the settings. A new calendar counts from now, and so does the end of a pause.
func PutSchedule(name string, settings record.ScheduleSettings, cal calendar.Calendar) Command[ScheduleView] {
	return func(c *Cluster, now int64) (ScheduleView, error) {
		// A schedule whose queue refuses its application can still be paused.
		if _, err := c.admitRun(now, &settings, settings.Spec); err != nil && !settings.Paused {
			return ScheduleView{}, &refusal.ScheduledAppError{Err: err}
		}
		s, account := c.schedules[name], c.accountOf(settings.Spec)
		if err := c.checkSpaceForSchedule(s, settings); err != nil {
			return ScheduleView{}, err
		}
		var replaced cost
		if s != nil && s.account == account {
			replaced = scheduleCost(&s.ScheduleSettings)
		}
		if err := account.check(scheduleCost(&settings), replaced); err != nil {
			return ScheduleView{}, err
		}
		if s == nil {
			s = &schedule{Schedule: record.Schedule{Name: name}}
			c.schedules[name] = s
		} else {
			s.charge(-1)
		}
		if s.Paused || s.Cron != settings.Cron || s.TimeZone != settings.TimeZone || s.IntervalMs != settings.IntervalMs {
			s.Cursor = max(s.Cursor, now)
			s.forgetRefusal()
		}
		s.ScheduleSettings, s.calendar, s.account = settings, cal, account
		s.charge(1)
		c.repeatRefusedRun(now, s)
		c.saveSchedule(s)
		c.planNextRun(s)
		return s.view(), nil
	}
}

// DeleteSchedule forgets a schedule, if there is one. Its runs go on.
func DeleteSchedule(name string) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		if s := c.schedules[name]; s != nil {
			s.charge(-1)
			delete(c.schedules, name)
			c.nextRuns.Remove(s)
			c.changes.batch.DeletedSchedules = append(c.changes.batch.DeletedSchedules, name)
		}
		return None{}, nil
	}
}

func (c *Cluster) planNextRun(s *schedule) {
	switch next := s.calendar.After(s.Cursor); {
	case s.Paused:
		s.catchingUp = false
		c.nextRuns.Remove(s)
	case s.catchingUp && next < c.started+catchUpMs:
		c.nextRuns.Set(s, c.started+catchUpMs)
	default:
		s.catchingUp = false
		c.nextRuns.Set(s, next)
	}
}

// Tick lets time pass, and fires the schedules that are due. It calls newID for
// each run, with the number of the call from 0; a replica must be given the same ids.
func Tick(newID func(call int) api.AppID) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		calls := 0
		for s := range c.nextRuns.Expired(now) {
			c.fire(now, s, func() api.AppID {
				calls++
				return newID(calls - 1)
			})
			s.Cursor, s.catchingUp = now, false
			c.saveSchedule(s)
			c.planNextRun(s)
		}
		return None{}, nil
	}
}

func (c *Cluster) fire(now int64, s *schedule, newID func() api.AppID) {
	s.forgetRefusal()
	lateness := s.MaxLatenessMs
	if s.catchingUp {
		lateness += catchUpMs
	}
	at := s.calendar.Latest(max(s.Cursor, now-lateness-1), now)
	if first := s.calendar.After(s.Cursor); at != first {
		s.Missed++
		s.LastProblem = fmt.Sprintf("The run of %s was missed: the server was not running within %s of it.",
			timestamp(first), duration(s.MaxLatenessMs))
	}
	if at == 0 {
		return
	}

	// A run whose outcome is decided is stopping, and does not count as an overlap.
	unfinished := slices.DeleteFunc(slices.Clone(c.runs[s.Name]), func(a *app) bool { return a.Outcome != nil })
	if len(unfinished) > 0 && s.Overlap == string(api.OverlapSkip) {
		s.Skipped++
		s.LastProblem = fmt.Sprintf("The run of %s was skipped: %v was still going.", timestamp(at), unfinished[0].ID)
		return
	}
	spec := s.specFor(at)
	r, err := c.admitRun(now, &s.ScheduleSettings, spec)
	if err == nil {
		err = c.checkAccepts(now, &r, spec)
	}
	if err != nil {
		s.Refused++
		s.LastProblem = fmt.Sprintf("The run of %s was refused: %v.", timestamp(at), err)
		if code := api.CodeOf(err); code == api.CodeQueueStopped || code == api.CodeUnknownQueue {
			s.RefusedTime, s.RefusedQueue = at, r.Queue
		}
		return
	}
	spec.ID = newID()
	if s.Overlap == string(api.OverlapReplace) {
		for _, a := range unfinished {
			if !actorOf(&s.ScheduleSettings).Manages(c.conf, a.User, a.Queue) {
				continue // a run of another user's schedule that had this name
			}
			text := fmt.Sprintf("Schedule %s replaced the application with %v.", s.Name, spec.ID)
			c.end(now, a, killed(api.EndKilled, text))
		}
	}
	c.accept(now, r, spec)
	s.Runs++
	s.LastTime, s.LastRun, s.LastProblem = at, spec.ID.String(), ""
}

func (s *schedule) forgetRefusal() { s.RefusedTime, s.RefusedQueue = 0, "" }

// repeatRefusedRun makes the latest run due again if its queue refused it, the schedule has since come to lead
// to another queue, and the run is not too late. So the steps of a queue's rename lose no run between them.
func (c *Cluster) repeatRefusedRun(now int64, s *schedule) {
	if s.RefusedTime == 0 || s.Paused || now-s.RefusedTime > s.MaxLatenessMs {
		return
	}
	if r, err := c.admitRun(now, &s.ScheduleSettings, s.Spec); err != nil || r.Queue == s.RefusedQueue {
		return
	}
	s.Cursor = s.RefusedTime - 1
	s.Refused--
	s.forgetRefusal()
	c.saveSchedule(s)
	c.planNextRun(s)
}

// specFor returns the submission for one scheduled time, without its id.
func (s *schedule) specFor(at int64) *record.Spec {
	spec := *s.Spec
	spec.Name, spec.Schedule = cmp.Or(spec.Name, s.Name), s.Name
	spec.Tags = slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(spec.Tags), api.ScheduleTag(s.Name)))))
	spec.Launch.Environment = map[string]string{}
	maps.Copy(spec.Launch.Environment, s.Spec.Launch.Environment)
	spec.Launch.Environment[api.EnvScheduledTime] = time.UnixMilli(at).UTC().Format(time.RFC3339Nano)
	return &spec
}

func (c *Cluster) recoverSchedule(r record.Schedule) error {
	cal, err := calendar.New(r.Cron, r.TimeZone, r.IntervalMs)
	if err != nil {
		return fmt.Errorf("the stored schedule %s is not valid: %w", r.Name, err)
	}
	if r.Spec == nil {
		return fmt.Errorf("the stored schedule %s lacks its application", r.Name)
	}
	r.Spec = c.resolveAdmin(r.Spec)
	s := &schedule{Schedule: r, calendar: cal, account: c.accountOf(r.Spec), catchingUp: len(c.runs[r.Name]) > 0}
	c.schedules[r.Name] = s
	s.charge(1)
	c.planNextRun(s)
	return nil
}
