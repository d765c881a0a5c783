package httpapi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func fetching(url string, typ api.ResourceType) option {
	return func(s *api.Submission) {
		s.Launch.LocalResources = api.LocalResources{"lib/job": {URL: url, Type: typ, Visibility: api.VisibilityPrivate, Size: 7}}
	}
}

func TestLocalResourceSurvivesARestartAndReachesTheContainer(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	script := filepath.Join(s.dir, "job.sh")
	if err := os.WriteFile(script, []byte("exit 42"), 0o600); err != nil {
		t.Fatal(err)
	}
	sub := s.submission("sh lib/job", fetching("file://"+script, api.ResourceFile))
	s.do("POST", "/apps", sub).is(202)
	s.Restart()
	s.do("POST", "/apps", sub).is(202)
	stored := decode[api.Submission](s.get("/apps/"+sub.ID+"/submission"), "submission")
	equal(t, "the resources", stored.Launch.LocalResources, sub.Launch.LocalResources)

	s.AddNode(rmtest.Node{Name: "n1"})
	equal(t, "the exit code", *s.awaitEnd(sub.ID, api.EndFailed).ExitCode, 42)
	contains(t, s.awaitEnd(s.submit("true", fetching("file:///no/such", api.ResourceFile)), api.EndFailed).Diagnostics, "lib/job",
		"no such file")
}

func TestWhatNoNodeCouldFetchIsRefusedOnEveryRoute(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 4096)
	id, call := s.submitMaster()
	for _, c := range []struct {
		url  string
		typ  api.ResourceType
		code api.Code
		word string
	}{
		{"hdfs:///apps/job.jar", api.ResourceFile, api.CodeUnsupported, "is on hdfs"},
		{"file://opt/job.jar", api.ResourceFile, api.CodeInvalid, "three slashes"},
		{"https:///job.jar", api.ResourceFile, api.CodeInvalid, "no host"},
	} {
		sub := s.submission("true", fetching(c.url, c.typ))
		s.do("POST", "/apps", sub).refused(400, c.code, "am-container-spec.local-resources", c.word)
		sub.ID = ""
		s.put("/schedules/nightly", map[string]any{"schedule": api.Schedule{Name: "nightly", IntervalMs: 60_000, Application: sub}}).
			refused(400, c.code, "application.am-container-spec.local-resources", c.word)
		call("allocate", api.Allocate{
			Sequence: 1, Launches: []api.ContainerLaunch{{ContainerID: containerOf(id, 2), Launch: sub.Launch}},
		}).
			refused(400, c.code, "launches[0].launch.local-resources", c.word)
	}
}

func TestApplicationOverItsMemoryEndsAsMemoryLimit(t *testing.T) {
	s := start(t, rmtest.Options{})
	id := s.submit("dd if=/dev/zero bs=100000000 count=1 | sleep 600")
	app := s.awaitEnd(id, api.EndMemoryLimit)
	contains(t, app.Diagnostics, "it used ", "a limit of 64 MB")
	equal(t, "the exit code", *app.ExitCode, 137)
	s.get(attemptPath(id)+"/containers/"+containerOf(id, 1)).has("container.containerExitStatus", api.ExitOverMemory)
}
