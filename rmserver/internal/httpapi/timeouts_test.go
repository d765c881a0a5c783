package httpapi_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func expiring(at string) string {
	return fmt.Sprintf(`{"timeout":{"type":"LIFETIME","expiryTime":%q}}`, at)
}

func afterSubmission(app api.App, d time.Duration) string {
	return api.FormatInstant(time.UnixMilli(app.StartedTime).Add(d))
}

// checkExpiry checks every route that shows a deadline: Hadoop's, and those in the design paper of YARN-3813.
func (s *testServer) checkExpiry(id, want string) {
	s.t.Helper()
	for path, at := range map[string]string{
		"": "app.timeouts.timeout.0", "/timeouts": "timeouts.timeout.0", "/timeouts/": "timeouts.timeout.0",
		"/timeouts/LIFETIME": "timeout", "/timeout/LIFETIME": "timeout", "/timeouts/lifetime": "timeout",
	} {
		r := s.get("/apps/"+id+path).has(at+".type", "LIFETIME", at+".expiryTime", want)
		if left := decode[int64](r, at+".remainingTimeInSeconds"); (left == -1) != (want == api.Unlimited) || left < -1 {
			s.t.Errorf("%s: %d s remain until %s", r.request, left, want)
		}
	}
}

func TestLimitIsGivenChangedAndRemovedOnBothPaths(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	for _, path := range []string{"/timeout", "/timeouts/LIFETIME"} {
		id := s.submit(forever)
		s.checkExpiry(id, api.Unlimited)
		for _, step := range [][2]string{
			{"2090-01-01T00:00:00.000+0000", "2090-01-01T00:00:00.000+0000"},
			{"2090-01-01T00:00:00.000+0000", "2090-01-01T00:00:00.000+0000"},
			{"2091-01-01T10:00:00.250+1000", "2091-01-01T00:00:00.250+0000"},
			{"2080-06-01T12:00:00Z", "2080-06-01T12:00:00.000+0000"},
			{"2080-06-01T12:00:00.5-02:00", "2080-06-01T14:00:00.500+0000"},
			{api.Unlimited, api.Unlimited},
		} {
			s.put("/apps/"+id+path, expiring(step[0])).is(200).has("timeout.expiryTime", step[1])
			s.checkExpiry(id, step[1])
		}
	}
}

func TestLifetimeCountsFromSubmissionHoweverItIsSet(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id := s.submit(forever, lifetime(3600.5))
	app := s.app(id)
	s.checkExpiry(id, afterSubmission(app, 3600500*time.Millisecond))
	if left := app.Timeouts.Of(api.Lifetime).RemainingSeconds; left > 3600 || left < 3000 {
		t.Errorf("%d s of an hour remain", left)
	}

	s.put("/apps/"+id+"/timeouts/lifetime", `{"timeout":{"totalSeconds":7200}}`).is(200)
	s.checkExpiry(id, afterSubmission(app, 2*time.Hour))

	s.put("/apps/"+id+"/timeout", s.get("/apps/"+id+"/timeout/LIFETIME").body).is(200)
	s.checkExpiry(id, afterSubmission(app, 2*time.Hour))

	s.checkExpiry(s.submit(forever, func(sub *api.Submission) {
		sub.Timeouts.Timeout = []api.TimeoutSetting{{Type: api.Lifetime, ExpiryTime: "2090-01-01T00:00:00Z"}}
	}), "2090-01-01T00:00:00.000+0000")
}

func TestLifetimeRunsOutInTheQueue(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id := s.submit(forever, lifetime(0.2))
	app := s.awaitEnd(id, api.EndLifetime)
	s.get("/apps/"+id).has("app.state", "KILLED", "app.finalStatus", "KILLED", "app.launchTime", 0, "app.exitCode", nil,
		"app.timeouts.timeout.0.remainingTimeInSeconds", 0)
	contains(t, app.Diagnostics, "exceeded the lifetime period", "waited in queue root.default")
	if app.ElapsedMs < 200 {
		t.Errorf("it ended after %d ms of its 200", app.ElapsedMs)
	}

	s.put("/apps/"+id+"/timeout", expiring("2090-01-01T00:00:00Z")).is(200).
		has("timeout.expiryTime", afterSubmission(app, 200*time.Millisecond))
	equal(t, "the application after a late update", s.app(id), app)
}

func TestLifetimeEndsARunningProcessAndFreesItsResources(t *testing.T) {
	s := start(t, rmtest.Options{})
	for _, deadline := range []func(api.App) string{
		func(api.App) string { return api.FormatInstant(time.Now().Add(200 * time.Millisecond)) },
		func(app api.App) string { return afterSubmission(app, time.Millisecond) }, // has passed
	} {
		id := s.awaitRunning(s.submit(forever))
		s.put("/apps/"+id+"/timeout", expiring(deadline(s.app(id)))).is(200)
		app := s.awaitEnd(id, api.EndLifetime)
		equal(t, "exit code", app.ExitCode, new(143))
		if at, _ := app.Timeouts.Of(api.Lifetime).Expiry(); app.FinishedTime < at.UnixMilli() {
			t.Errorf("it ended at %d, before its deadline %d", app.FinishedTime, at.UnixMilli())
		}
		s.get("/metrics").has("clusterMetrics.allocatedMB", 0, "clusterMetrics.containersAllocated", 0)
	}
}

func TestExtendedOrRemovedLimitSavesARunningProcess(t *testing.T) {
	s := start(t, rmtest.Options{})
	ids := []string{s.awaitRunning(s.submit(forever)), s.awaitRunning(s.submit(forever)), s.awaitRunning(s.submit(forever))}
	soon := time.Now().Add(3 * time.Second)
	for i, later := range []string{"2090-01-01T00:00:00Z", api.Unlimited} {
		s.put("/apps/"+ids[i]+"/timeout", expiring(api.FormatInstant(soon))).is(200)
		s.put("/apps/"+ids[i]+"/timeout", expiring(later)).is(200)
	}
	s.put("/apps/"+ids[2]+"/timeout", expiring(api.FormatInstant(soon.Add(200*time.Millisecond)))).is(200)
	s.awaitEnd(ids[2], api.EndLifetime)
	for _, id := range ids[:2] {
		s.get("/apps/"+id+"/state").has("state", "RUNNING")
	}
}

func TestQueueSuppliesAndBoundsLifetimes(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(updating("root.default", "default-application-lifetime=600", "maximum-application-lifetime=3600"))
	id := s.submit(forever)
	app := s.app(id)
	s.do("POST", "/apps", s.submission(forever, lifetime(3601))).
		refused(400, api.CodeOverQueueLimit, "timeouts", "1h1s", "1h ", "root.default")
	for _, at := range []string{afterSubmission(app, 2*time.Hour), api.Unlimited} {
		s.put("/apps/"+id+"/timeout", expiring(at)).
			refused(400, api.CodeOverQueueLimit, "timeout.expiryTime", "maximum-application-lifetime")
	}
	s.put("/apps/"+id+"/timeout", expiring(afterSubmission(app, 0))).
		refused(400, api.CodeInvalid, "timeout.expiryTime", "not after the submission")
	s.put("/apps/"+id+"/timeout", s.get("/apps/"+id+"/timeouts/LIFETIME").has("timeout.fromQueue", "root.default").body).is(200)
	s.checkExpiry(id, afterSubmission(app, 10*time.Minute))
	s.put("/apps/"+id+"/timeout", expiring(afterSubmission(app, time.Hour))).is(200)
}

func TestQueueAndRunTimeEachHaveTheirOwnClock(t *testing.T) {
	s := start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 1}})
	holder := s.awaitRunning(s.submit(forever, limited(api.QueueTime, 3600)))
	s.get("/apps/"+holder+"/timeouts/queue_time").has("timeout.expiryTime", api.Unlimited, "timeout.totalSeconds", 3600)

	waiting := s.submit(forever, limited(api.RunTime, 0.05))
	if app := s.awaitEnd(s.submit(forever, limited(api.QueueTime, 0.2)), api.EndQueueTime); app.LaunchTime != 0 {
		t.Errorf("it was launched at %d", app.LaunchTime)
	}
	equal(t, "the state of one that has queued for longer than its run time", s.app(waiting).State, api.AppAccepted)

	s.put("/apps/"+holder+"/timeouts/RUN_TIME", `{"timeout":{"expiryTime":"2090-01-01T00:00:00Z"}}`).
		refused(400, api.CodeInvalid, "timeout.expiryTime", "totalSeconds")
	s.put("/apps/"+holder+"/timeouts/RUN_TIME", `{"timeout":{"totalSeconds":0.001}}`).is(200)
	s.awaitEnd(holder, api.EndRunTime)
	s.awaitEnd(waiting, api.EndRunTime)
}

func TestUpdateThatComesTooLateSaysSo(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id := s.submit(forever, lifetime(3600))
	s.kill(id)
	late := s.put("/apps/"+id+"/timeout", `{"timeout":{"type":"LIFETIME","totalSeconds":7200}}`).is(200)
	contains(t, decode[string](late, "timeout.warning"), "has ended", "KILLED")
}
