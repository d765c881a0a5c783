package httpapi_test

import (
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// scheduleEverySecond is a schedule that runs a command every second.
func (s *testServer) scheduleEverySecond(name, command string, options ...option) api.Schedule {
	s.t.Helper()
	work := s.submission(command, options...)
	work.ID = ""
	return api.Schedule{Name: name, IntervalMs: 1000, Overlap: api.OverlapAllow, Application: work}
}

func (s *testServer) putSchedule(schedule api.Schedule) reply {
	s.t.Helper()
	return s.put("/schedules/"+schedule.Name+"?user.name=ada", map[string]any{"schedule": schedule})
}

func (s *testServer) scheduleStatus(name string) api.ScheduleStatus {
	s.t.Helper()
	return decode[api.ScheduleStatus](s.get("/schedules/"+name), "schedule.status")
}

// runsOf returns the newest first.
func (s *testServer) runsOf(name string) []api.App {
	s.t.Helper()
	return decode[[]api.App](s.get("/apps?applicationTags="+api.ScheduleTag(name)), "apps.app")
}

func TestBadScheduleIsRefusedByField(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.short", "capacity=1w", "maximum-application-lifetime=60"))
	const work = `"am-container-spec":{"commands":{"command":"true"}},"resource":{"memory":64}`
	body := func(fields string) string { return `{"schedule":{"application":{` + work + `},` + fields + `}}` }
	application := func(fields string) string { return `"cron":"@yearly","application":{` + work + `,` + fields + `}` }
	timeout := func(fields string) string { return `"timeouts":{"timeout":[{"type":"LIFETIME",` + fields + `}]}` }
	before := s.put("/schedules/report", body(`"cron":"@monthly","paused":true`)).is(http.StatusOK).body

	const invalid = api.CodeInvalid
	for _, c := range []struct {
		fields string
		code   api.Code
		field  string
	}{
		{`"paused":false`, invalid, "cron"},
		{`"cron":"@daily","intervalMs":1000`, invalid, "cron"},
		{`"cron":"* * * *"`, invalid, "cron"},
		{`"cron":"0 * * * * *"`, invalid, "cron"},
		{`"cron":"61 * * * *"`, invalid, "cron"},
		{`"cron":"0 0 30 2 *"`, invalid, "cron"},
		{`"cron":"@every 5m"`, invalid, "cron"},
		{`"cron":"TZ=UTC 0 0 * * *"`, invalid, "cron"},
		{`"cron":5`, invalid, "schedule.cron"},
		{`"cron":"@daily","timeZone":"Mars/Olympus"`, invalid, "timeZone"},
		{`"cron":"@daily","timeZone":"Local"`, invalid, "timeZone"},
		{`"intervalMs":1000,"timeZone":"UTC"`, invalid, "timeZone"},
		{`"intervalMs":999`, invalid, "intervalMs"},
		{`"intervalMs":-1000`, invalid, "intervalMs"},
		{`"intervalMs":9223372036854775807`, invalid, "intervalMs"},
		{`"cron":"@daily","overlap":"queue"`, invalid, "overlap"},
		{`"cron":"@daily","maxLatenessMs":-1`, invalid, "maxLatenessMs"},
		{`"cron":"@daily","name":"other"`, invalid, "name"},
		{`"cron":"@daily","pause":true`, invalid, "pause"},
		{application(`"application-id":"application_1_0001"`), invalid, "application.application-id"},
		{application(`"am-container-spec":{"commands":{"command":" "}}`), invalid, "application.am-container-spec.commands.command"},
		{application(`"resource":{"memory":0}`), invalid, "application.resource.memory"},
		{application(`"graceSeconds":-1`), invalid, "application.graceSeconds"},
		{application(`"queue":"missing"`), api.CodeUnknownQueue, "application.queue"},
		{application(timeout(`"totalSeconds":0`)), invalid, "application.timeouts.timeout[0].totalSeconds"},
		{application(timeout(`"expiryTime":"2100-01-01T00:00:00Z"`)), invalid, "application.timeouts.timeout[0].expiryTime"},
		{application(`"queue":"short",` + timeout(`"totalSeconds":61`)), api.CodeOverQueueLimit, "application.timeouts"},
	} {
		for _, name := range []string{"report", "fresh"} {
			s.put("/schedules/"+name, body(c.fields)).refused(http.StatusBadRequest, c.code, c.field)
		}
	}
	s.put("/schedules/Upper", body(`"cron":"@daily"`)).refused(http.StatusBadRequest, invalid, "name")

	s.Restart()
	equal(t, "the schedule", s.get("/schedules/report").body, before)
	s.do("GET", "/schedules/fresh", nil).refused(http.StatusNotFound, api.CodeNotFound, "name")
	for range 2 {
		s.do("DELETE", "/schedules/report", nil).is(http.StatusOK)
	}
	s.get("/schedules").has("schedules.schedule", []any{})
}

func TestRunGetsItsTagScheduledTimeAndSecretsAndNoReplyShowsThem(t *testing.T) {
	s := start(t, rmtest.Options{})
	const secret = "correct-horse-battery"
	schedule := s.scheduleEverySecond("report", `echo "$YARN_SCHEDULED_TIME $PASSWORD" >"$DIR/$YARN_APPLICATION_ID"; `+forever,
		lifetime(600))
	schedule.Overlap = api.OverlapSkip
	schedule.Application.Tags.Tag = []string{"Billing"}
	schedule.Application.Launch.Secrets = api.Entries{"PASSWORD": secret}
	replies := []reply{s.putSchedule(schedule).is(http.StatusOK)}

	var status api.ScheduleStatus
	rig.Eventually(t, "a run is skipped", func() bool {
		status = s.scheduleStatus("report")
		return status.Skipped > 0
	})
	id := status.LastApplicationID
	equal(t, "runs", status.Runs, 1)
	contains(t, status.LastProblem, "skipped", id)
	equal(t, "what the run saw", s.awaitFile(id), time.UnixMilli(status.LastTime).UTC().Format(time.RFC3339)+" "+secret)
	s.get("/apps/"+id).has("app.name", "report", "app.user", "ada", "app.applicationTags", "billing,schedule:report")

	clash := schedule
	clash.Application.Launch.Environment = api.Entries{"PASSWORD": "plain"}
	replies = append(replies, s.putSchedule(clash).
		refused(http.StatusBadRequest, api.CodeInvalid, "application.am-container-spec.secret-environment"))
	for _, path := range []string{
		"/schedules", "/schedules/report", "/apps", "/apps/" + id, "/apps/" + id + "/submission", "/apps/" + id + "/appattempts",
		attemptPath(id) + "/containers", "/apps/" + id + "/diagnosis", "/nodes",
	} {
		replies = append(replies, s.get(path))
	}
	for _, r := range replies {
		if strings.Contains(r.body, secret) {
			t.Errorf("%s shows the secret: %s", r.request, r.body)
		}
	}

	s.Restart()
	s.kill(id)
	rig.Eventually(t, "there is a second run", func() bool {
		status = s.scheduleStatus("report")
		return status.Runs == 2
	})
	contains(t, s.awaitFile(status.LastApplicationID), secret)
	s.do("DELETE", "/schedules/report", nil).is(http.StatusOK)
	s.awaitRunning(status.LastApplicationID)
}

func TestNoScheduledTimeRunsTwiceThroughKillsOfTheServer(t *testing.T) {
	s := start(t, rmtest.Options{Binary: rmtest.Build(t)})
	seed := rand.Uint64()
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	schedule := s.scheduleEverySecond("tick", `echo "$YARN_SCHEDULED_TIME" >>"$DIR/ran"`)
	s.putSchedule(schedule).is(http.StatusOK)
	s.awaitFile("ran")

	awaitRun := func() {
		before := s.scheduleStatus("tick").Runs
		rig.Eventually(t, "it fires again", func() bool { return s.scheduleStatus("tick").Runs > before })
	}
	for round := range 8 {
		// Every other kill falls just after a scheduled time, while its run is stored and launched.
		pause := time.Duration(random.Int64N(int64(time.Second)))
		if round%2 == 0 {
			awaitRun()
			pause = time.Until(time.Now().Truncate(time.Second).Add(time.Second + pause/50))
		}
		time.Sleep(pause)
		s.Restart()
	}
	awaitRun()
	schedule.Paused = true
	s.putSchedule(schedule).is(http.StatusOK)
	var runs []api.App
	rig.Eventually(t, "all runs have ended", func() bool {
		runs = s.runsOf("tick")
		return !slices.ContainsFunc(runs, func(a api.App) bool { return !a.State.Ended() })
	})
	equal(t, "the count of runs", s.scheduleStatus("tick").Runs, int64(len(runs)))

	ran := map[string]int{}
	for scheduledTime := range strings.FieldsSeq(string(must(os.ReadFile(filepath.Join(s.dir, "ran")))(t))) {
		ran[scheduledTime]++
	}
	submitted := map[string]string{}
	for _, run := range runs {
		scheduledTime := must(s.Client.Submission(t.Context(), run.ID))(t).Launch.Environment[api.EnvScheduledTime]
		if other, twice := submitted[scheduledTime]; twice {
			t.Errorf("%s and %s are both for %s", run.ID, other, scheduledTime)
		}
		submitted[scheduledTime] = run.ID
		if run.EndReason == api.EndSucceeded {
			equal(t, "processes of "+run.ID, ran[scheduledTime], 1)
		}
	}
	for scheduledTime, count := range ran {
		if count > 1 || submitted[scheduledTime] == "" {
			t.Errorf("%s ran %d times, as %q", scheduledTime, count, submitted[scheduledTime])
		}
	}
}
