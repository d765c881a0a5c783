package httpapi_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// restrictSubmitACLs leaves root.default open, and root.etl to ana and the group etl.
func (s *testServer) restrictSubmitACLs() {
	s.t.Helper()
	s.configure(
		updating("root", "acl_submit_applications= "), updating("root.default", "acl_submit_applications=*"),
		adding("root.etl", "capacity=1w", "acl_submit_applications=ana etl"),
	)
}

func (r reply) deniedByACL(queue, field string) {
	r.t.Helper()
	r.refused(403, api.CodeForbidden, field, "may not submit to queue "+queue, queue+".acl_submit_applications")
}

func TestSubmitACLHoldsForSubmitMoveAndSchedule(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.restrictSubmitACLs()
	ana, eli, ben := s.asUser("ana"), s.asUser("eli", "staff", "etl"), s.asUser("ben", "ana")
	for _, member := range []*testServer{ana, eli, s.as(api.Token{User: "olga", Admin: true}), s} {
		equal(t, "queue", s.app(member.submit("true", inQueue("etl"))).Queue, "root.etl")
		member.put("/apps/"+member.submit("true")+"/queue", `{"queue":"etl"}`).is(200)
	}

	own := ben.submit("true")
	ben.do("POST", "/apps", ben.submission("true", inQueue("etl"))).deniedByACL("root.etl", "queue")
	ben.put("/apps/"+own+"/queue", `{"queue":"etl"}`).deniedByACL("root.etl", "queue")
	ben.put("/schedules/report", ben.yearlySchedule("true", "etl")).deniedByACL("root.etl", "application.queue")
	s.do("POST", "/apps?user.name=ben", s.submission("true", inQueue("etl"))).deniedByACL("root.etl", "queue")
	s.configure(globally(api.ConfPrefix + "queue-mappings=u:ben:etl,g:staff:etl"))
	ben.do("POST", "/apps", ben.submission("true")).deniedByACL("root.etl", "queue")
	equal(t, "the queue by a token's group", s.app(eli.submit("true")).Queue, "root.etl")
	equal(t, "ben's queue", s.app(own).Queue, "root.default")

	// A grant on an ancestor is enough.
	s.configure(updating("root", "acl_submit_applications=*"))
	sub := ben.submission("true")
	ben.do("POST", "/apps", sub).is(202)
	s.configure(updating("root", "acl_submit_applications= "))
	ben.do("POST", "/apps", sub).is(202) // a repeat of what was accepted
	ana.do("POST", "/apps", sub).refused(409, api.CodeConflict, "application-id")
}

func TestSimpleAuthHoldsAClaimedNameToTheSubmitACL(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, SimpleAuth: true, Groups: map[string][]string{"eli": {"etl"}}})
	s.restrictSubmitACLs()
	s.do("POST", "/apps", s.submission("true", inQueue("etl"))).deniedByACL("root.etl", "queue")
	s.kill(s.submitAs("eli", "true", inQueue("etl")))
}

func TestEachRunOfAScheduleNeedsTheRightToSubmit(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.restrictSubmitACLs()
	must(s.asUser("eli", "etl").Client.PutSchedule(t.Context(), s.scheduleEverySecond("elis", "true", inQueue("etl"))))(t)
	must(s.Client.PutSchedule(t.Context(), s.scheduleEverySecond("admins", "true", inQueue("etl"))))(t)
	rig.Eventually(t, "eli's schedule runs", func() bool { return s.scheduleStatus("elis").Runs > 0 })
	equal(t, "the user of a run", s.runsOf("elis")[0].User, "eli")

	s.configure(updating("root.etl", "acl_submit_applications=ana"))
	elis, admins := s.scheduleStatus("elis").Runs, s.scheduleStatus("admins").Runs
	s.Restart()
	rig.Eventually(t, "one is refused and one runs", func() bool {
		return s.scheduleStatus("elis").Refused > 1 && s.scheduleStatus("admins").Runs > admins
	})
	equal(t, "eli's runs", s.scheduleStatus("elis").Runs, elis)
	contains(t, s.scheduleStatus("elis").LastProblem, "user eli may not submit to queue root.etl")
}

func TestScheduleIsShownToOthersWithoutWhatItRuns(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	ana, ben := s.asUser("ana"), s.asUser("ben")
	ana.put("/schedules/report", ana.yearlySchedule("true", "")).is(200)
	equal(t, "what its owner sees", strings.Count(ana.get("/schedules/report").has("schedule.status.redacted", nil).body, private), 3)
	ben.get("/schedules/report").has("schedule.cron", "@yearly", "schedule.status.user", "ana", "schedule.status.redacted", true)

	// Whoever writes a schedule owns its runs, so nobody can have a command run as another.
	s.as(api.Token{User: "olga", Admin: true}).put("/schedules/report", s.yearlySchedule("false", "")).
		has("schedule.status.user", "olga")
}

func TestScheduleUnderAFreedNameKillsNoRunOfItsFormerOwner(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	ana, ben, schedule := s.asUser("ana"), s.asUser("ben"), s.scheduleEverySecond("report", forever)
	must(ana.Client.PutSchedule(t.Context(), schedule))(t)
	rig.Eventually(t, "it runs", func() bool { return s.scheduleStatus("report").Runs > 0 })
	ana.do("DELETE", "/schedules/report", nil).is(200)
	anas := s.runsOf("report")[0].ID

	schedule.Overlap = api.OverlapReplace
	must(ben.Client.PutSchedule(t.Context(), schedule))(t)
	rig.Eventually(t, "ben's schedule runs twice", func() bool { return s.scheduleStatus("report").Runs > 1 })
	equal(t, "his run before the last", s.runsOf("report")[1].State, api.AppKilled)
	equal(t, "ana's run", s.app(anas).State, api.AppAccepted)
}

func TestRightsOverAnApplicationFollowItsQueue(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.etl", "capacity=1w", "acl_administer_queue=lea"), updating("root", "acl_administer_queue=rob"))
	ana, lea, rob := s.asUser("ana"), s.asUser("lea"), s.asUser("rob")
	moved, ended := ana.submit("true", inQueue("etl")), ana.submit("true", inQueue("etl"))
	lea.put("/apps/"+moved+"/queue", `{"queue":"default"}`).is(200)
	lea.put("/apps/"+moved+"/queue", `{"queue":"etl"}`).refused(403, api.CodeForbidden, "Authorization", "belongs to user ana")
	contains(t, lea.kill(ended).Diagnostics, "killed by user lea")

	s.configure(updating("root.etl", "state=STOPPED"), api.ConfUpdate{Remove: []string{"root.etl"}})
	lea.do("GET", "/apps/"+ended+"/submission", nil).is(403)
	rob.get("/apps/" + ended + "/submission")
	ana.get("/apps/" + ended + "/submission")
	ana.do("GET", "/apps/"+ana.submission("true").ID+"/submission", nil).refused(404, api.CodeNotFound, "appid")
}
