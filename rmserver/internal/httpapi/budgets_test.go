package httpapi_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func fileOf(name string, size int) api.Entries {
	return api.Entries{"data": name + strings.Repeat("x", size-len(name))}
}

func withDataFile(name string, size int) option {
	return func(s *api.Submission) { s.Launch.Files = fileOf(name, size) }
}

// withoutContentDir runs requests while no content can be written, so that one which tries fails with a 500.
func (s *testServer) withoutContentDir(requests func()) {
	s.t.Helper()
	dir := filepath.Join(s.DataDir, store.ContentDir)
	must(0, os.Rename(dir, dir+".away"))(s.t)
	must(0, os.WriteFile(dir, nil, 0o600))(s.t)
	requests()
	must(0, os.Remove(dir))(s.t)
	must(0, os.Rename(dir+".away", dir))(s.t)
}

func TestConcurrentRequestsStayWithinTheStoredBytes(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-stored-mb", "1"}})
	ana := s.asUser("ana")
	const size = 300_007
	subs := generate(9, func(i int) api.Submission { return ana.submission("true", withDataFile(fmt.Sprint(i), size)) })
	replies := make([]reply, len(subs))
	var requests sync.WaitGroup
	for i := range subs {
		requests.Go(func() { replies[i] = ana.do("POST", "/apps", subs[i]) })
	}
	requests.Wait()
	var accepted []api.Submission
	for i, r := range replies {
		if r.status == http.StatusAccepted {
			accepted = append(accepted, subs[i])
		} else {
			r.refused(409, api.CodeOverBudget, "", "user ana", "stored bytes is 1 MiB", "kill some", "--user-stored-mb")
		}
	}
	equal(t, "accepted submissions", len(accepted), 3)

	another := ana.submission("true", withDataFile("another", size))
	s.withoutContentDir(func() {
		ana.do("POST", "/apps", another).refused(409, api.CodeOverBudget, "")
		schedule := ana.scheduleEverySecond("s", "true", withDataFile("another", size))
		ana.do("PUT", "/schedules/s", map[string]any{"schedule": schedule}).refused(409, api.CodeOverBudget, "")
	})
	s.asUser("bob").submit("true", withDataFile("another", size))
	s.submit("true", withDataFile("of the administrator", 4*size))
	ana.submit("true", func(sub *api.Submission) { sub.Launch.Files = accepted[1].Launch.Files })

	ana.kill(accepted[0].ID)
	ana.do("POST", "/apps", another).is(http.StatusAccepted)
	ana.do("POST", "/apps", accepted[0]).is(http.StatusAccepted) // a repeat, though its file would no longer fit
}

func TestLaunchOverTheStoredBytesIsRefusedUnwritten(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-stored-mb", "3"}})
	s.registerNode("n1", 4096)
	id := s.asUser("ana").submit(forever, asMaster)
	token := s.attemptToken(0)
	call := func(action string, body any) reply {
		return s.do("POST", attemptPath(id)+"/"+action, body, "Authorization", token)
	}
	launch := func(size int) reply {
		worker := api.Launch{Commands: api.Commands{Command: "true"}, Files: fileOf("worker", size)}
		return call("allocate", api.Allocate{Sequence: 2, Launches: []api.ContainerLaunch{{ContainerID: containerOf(id, 2), Launch: worker}}})
	}
	call("register", nil).is(200)
	call("allocate", api.Allocate{Sequence: 1, Asks: asking(1)}).is(200)
	s.withoutContentDir(func() { launch(4_200_000).refused(409, api.CodeOverBudget, "", "stored bytes is 3 MiB", "send less") })
	launch(300_007).is(200)
}

func TestRepeatedLaunchIsNotRefusedForABudget(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-stored-mb", "5"}})
	s.registerNode("n1", 4096)
	ana := s.asUser("ana")
	id := ana.submit(forever, asMaster)
	token := s.attemptToken(0)
	call := func(action string, body any) reply {
		return s.do("POST", attemptPath(id)+"/"+action, body, "Authorization", token)
	}
	call("register", nil).is(200)
	call("allocate", api.Allocate{Sequence: 1, Asks: asking(1)}).is(200)
	worker := api.Launch{Commands: api.Commands{Command: "true"}, Files: fileOf("worker", 4_200_000)}
	heartbeat := api.Allocate{
		Sequence: 2, Launches: []api.ContainerLaunch{{ContainerID: containerOf(id, 2), Launch: worker}}, Releases: []string{containerOf(id, 2)},
	}
	call("allocate", heartbeat).is(200)
	ana.submit("true", withDataFile("in the worker's place", 1_100_000))
	s.withoutContentDir(func() { call("allocate", heartbeat).is(200) })
}

func TestClientWaitsOutTheRateThatARawRequestIsRefusedFor(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-runs-per-second", "1"}})
	ana := s.asUser("ana")
	// Records of this size count as eight runs each.
	large := func(sub *api.Submission) {
		sub.Locality.Nodes = generate(990, func(i int) string { return fmt.Sprintf("%0240d", i) })
	}
	r := ana.do("POST", "/apps", ana.submission("true", large)).is(http.StatusAccepted)
	for range 6 {
		ana.submit("true", large)
	}
	for tries := 0; r.status == http.StatusAccepted && tries < 300; tries++ {
		r = ana.do("POST", "/apps", ana.submission("true"))
	}
	r.refused(429, api.CodeRateLimited, "", "1 a second, and 60 at once", "--user-runs-per-second")
	equal(t, "Retry-After", r.header.Get("Retry-After"), "1")
	must(0, ana.Client.Submit(t.Context(), ana.submission("true")))(t)
}

func TestCommandLineNamesTheBudget(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-records-mb", "1"}})
	ana := s.asUser("ana")
	var r reply
	for _, places := range []int{1000, 100, 10, 0} {
		fill := func(sub *api.Submission) {
			sub.Locality.Nodes = generate(places, func(i int) string { return fmt.Sprintf("%0240d", i) })
		}
		for range 10 {
			r = ana.do("POST", "/apps", ana.submission("true", fill))
		}
	}
	r.refused(409, api.CodeOverBudget, "", "records is 1 MiB")

	tokenFile := filepath.Join(s.dir, "token")
	must(0, os.WriteFile(tokenFile, []byte(ana.Token), 0o600))(t)
	result := rmtest.Run(t, "run", "--server", s.URL, "--token-file", tokenFile, "--", "true")
	contains(t, result.Stderr, "records is 1 MiB", "--user-records-mb", "try: rmserver application -list")
}

func TestNobodyElseCanTakeAnIssuedID(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	ana, eve := s.asUser("ana"), s.asUser("eve")
	for _, owner := range []*testServer{ana, s} {
		sub := owner.submission("true")
		eve.do("POST", "/apps", sub).refused(400, api.CodeInvalid, "application-id", "issued to another user", "new-application")
		owner.do("POST", "/apps", sub).is(http.StatusAccepted)
	}
	s.do("POST", "/apps", ana.submission("true")).is(http.StatusAccepted) // an administrator may
}
