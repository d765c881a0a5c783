package httpapi_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const countRun = `echo ran >>"$DIR/runs"`

func TestSubmissionWrittenForHadoopRuns(t *testing.T) {
	s := start(t, rmtest.Options{})
	id := s.do("POST", "/apps/new-application", nil).is(200).
		has("maximum-resource-capability.memory", 8192, "maximum-resource-capability.vCores", 16).at("application-id").(string)
	accepted := s.do("POST", "/apps?user.name=alice", `{
		"application-id": "`+id+`", "application-name": "a <report> & more", "application-type": "SHELL",
		"queue": "default", "priority": 3,
		"am-container-spec": {"commands": {"command": "test $A = b"}, "environment": {"entry": {"key": "A", "value": "b"}},
			"local-resources": {"entry": []}},
		"resource": {"memory": 100}, "application-tags": {"tag": ["Nightly", "b", "nightly"]}, "max-app-attempts": 2,
		"unmanaged-AM": false, "keep-containers-across-application-attempts": "false", "cancel-tokens-when-complete": true}`).is(202)
	equal(t, "Location", accepted.header.Get("Location"), s.URL+api.BasePath+"/apps/"+id)
	s.awaitEnd(id, api.EndSucceeded)
	s.get("/apps/"+id).has("app.user", "alice", "app.name", "a <report> & more", "app.applicationType", "SHELL",
		"app.queue", "root.default", "app.priority", 3, "app.applicationTags", "b,nightly",
		"app.state", "FINISHED", "app.finalStatus", "SUCCEEDED",
		"app.exitCode", 0, "app.progress", 100, "app.allocatedMB", -1)
	s.get(attemptPath(id)+"/containers").has("container.0.allocatedMB", 128, "container.0.allocatedVCores", 1)
}

func TestRepeatedSubmissionRunsOnceAndAnotherUnderItsIDIsRefused(t *testing.T) {
	s := start(t, rmtest.Options{})
	sub := s.submission(countRun+"; "+forever, lifetime(3600))
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			if err := s.Client.Submit(t.Context(), sub); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	s.awaitFile("runs")
	deadline := s.app(sub.ID).Timeouts.Of(api.Lifetime).ExpiryTime

	other := sub
	other.Name = "other"
	for _, next := range []func(){func() {}, s.Restart, func() { s.kill(sub.ID) }, s.Restart} {
		next()
		s.do("POST", "/apps", sub).is(202)
		s.do("POST", "/apps", s.get("/apps/"+sub.ID+"/submission").at("submission")).is(202)
		s.do("POST", "/apps", other).refused(409, api.CodeConflict, "application-id")
		s.do("POST", "/apps?user.name=someone-else", sub).refused(409, api.CodeConflict, "application-id")
		s.checkExpiry(sub.ID, deadline)
	}
	s.get("/metrics").has("clusterMetrics.appsSubmitted", 1, "clusterMetrics.appsKilled", 1)
	equal(t, "runs", s.awaitFile("runs"), "ran")
}

func TestSubmissionWithEmptyListsCanBeRepeated(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	body := fmt.Sprintf(`{"application-id":%q, "resource":{"memory":64}, "locality":{"nodes":[],"racks":[]},
		"application-tags":{"tag":[]}, "timeouts":{"timeout":[]},
		"am-container-spec":{"commands":{"command":"true"},"environment":{"entry":[]},"files":""}}`, s.submission("").ID)
	s.do("POST", "/apps", body).is(202)
	s.do("POST", "/apps", body).is(202)
}

func TestApplicationThatLeftTheHistoryIsNeverRunAgain(t *testing.T) {
	s := start(t, rmtest.Options{KeepFinished: 1})
	first := s.submission(countRun)
	s.do("POST", "/apps", first).is(202)
	s.awaitEnd(first.ID, api.EndSucceeded)
	s.awaitEnd(s.submit("true"), api.EndSucceeded)
	for range 2 {
		s.do("GET", "/apps/"+first.ID, nil).refused(404, api.CodeNotFound, "appid")
		s.do("GET", logPath(first.ID, 1, "stdout"), nil).refused(404, api.CodeNotFound, "containerid")
		s.do("POST", "/apps", first).refused(410, api.CodeIDExpired, "application-id")
		s.get("/metrics").has("clusterMetrics.appsSubmitted", 2)
		s.Restart()
	}
	equal(t, "runs", s.awaitFile("runs"), "ran")
}

func TestIDsRiseAcrossARestartAndAnEarlierOneStaysValid(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	earlier := s.submission("true", inQueue("missing"))
	s.do("POST", "/apps", earlier).refused(400, api.CodeUnknownQueue, "queue")
	s.Restart()
	before, after := must(api.ParseAppID(earlier.ID))(t), must(api.ParseAppID(s.submission("").ID))(t)
	if after.Cluster <= before.Cluster {
		t.Errorf("%v was issued after %v", after, before)
	}
	earlier.Queue = ""
	s.do("POST", "/apps", earlier).is(202)
}

func TestQueueLimitsRefuseASubmission(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(updating("root.default", "maximum-applications=1", "maximum-allocation-mb=1024"))
	s.do("POST", "/apps", s.submission("true", memory(1025))).refused(400, api.CodeOverQueueLimit, "resource.memory", "1025", "1024")
	first := s.submit("true")
	s.do("POST", "/apps", s.submission("true")).refused(409, api.CodeQueueFull, "queue", "maximum-applications")
	s.kill(first)
	s.submit("true")
}

func TestSmallestRequestIsRoundedUpToTheLargestMinimum(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(globally("yarn.scheduler.minimum-allocation-mb=2147483647"))
	s.get("/apps/"+s.submit("true", memory(1))).has("app.resourceRequests.0.capability.memory", 2147483647)
}

func TestASecretReachesTheProcessAndNoReply(t *testing.T) {
	const secret = "open-sesame"
	s := start(t, rmtest.Options{NoNode: true})
	sub := s.submission(`test "${#KEY}" = 11`, func(s *api.Submission) { s.Launch.Secrets = api.Entries{"KEY": secret} })
	s.do("POST", "/apps", sub).is(202)
	check := func() {
		for _, path := range []string{
			"/apps", "/apps/" + sub.ID, "/apps/" + sub.ID + "/submission", "/apps/" + sub.ID + "/appattempts",
		} {
			if body := s.get(path).is(200).body; strings.Contains(body, secret) {
				t.Errorf("%s shows the secret: %s", path, body)
			}
		}
	}
	check()
	s.Restart()
	s.AddNode(rmtest.Node{Name: "n1"})
	s.awaitEnd(sub.ID, api.EndSucceeded)
	check()
	s.do("POST", "/apps", sub).is(202) // still a repeat, though the stored secret is gone
}
